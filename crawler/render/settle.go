package render

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/chromedp/cdproto/runtime"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/internal/chromium"
)

const (
	lookEvery = 25 * time.Millisecond
	// patience is how long, in all, a loaded page with no request open may go on
	// changing or waiting for its timers. It is counted in looks, so that a busy
	// machine does not use it up.
	patience = 2 * time.Second
	// rewindPatience is the same for a page that has been scrolled back to its top.
	rewindPatience = 100 * time.Millisecond
	// calmLooks in a row must find nothing going on.
	calmLooks = 2
	// childLimit is how long a frame or a worker may take over a look before it counts as busy.
	childLimit = 250 * time.Millisecond
)

var (
	//go:embed watch.js
	watchScript string
	//go:embed snapshot.js
	snapshotScript string
)

// settle waits until the page has loaded, and nothing more is about to happen in it, or until giveUp says so.
func (t *tab) settle(ctx context.Context, patience time.Duration, giveUp func() bool) error {
	for left, calm := patience, 0; calm < calmLooks && !giveUp(); {
		if err := sleep(ctx, lookEvery); err != nil {
			return err
		}
		state, err := evaluate[string](ctx, t.main,
			fmt.Sprintf(`document.readyState != "complete" ? "loading" : window.__crawl?.busy(%d) ? "busy" : "calm"`, left.Milliseconds()))
		if err != nil {
			return err
		}
		childBusy := left > 0 && t.childBusy(ctx)
		switch open, moving := t.traffic.look(); {
		case open || state == "loading":
			calm = 0
		case left > 0 && childBusy:
			left, calm = left-childLimit, 0
		case left > 0 && (moving || state == "busy"):
			left, calm = left-lookEvery, 0
		default:
			calm++
		}
	}
	return nil
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// childBusy reports whether a frame or a worker is too busy to answer. An answer
// also means that any request that it has made by now has been announced.
func (t *tab) childBusy(ctx context.Context) bool {
	t.mu.Lock()
	all := slices.Collect(maps.Values(t.sessions))
	t.mu.Unlock()
	ctx, cancel := context.WithTimeout(ctx, childLimit)
	defer cancel()
	for _, a := range all {
		if a.Session != t.main {
			_, _ = evaluate[int](ctx, a.Session, "0") // one that has gone is not busy
		}
	}
	return ctx.Err() != nil
}

// snapshot returns the DOM as HTML.
func (t *tab) snapshot(ctx context.Context) ([]byte, error) {
	t.mu.Lock()
	arguments, err := json.Marshal(struct {
		URL     string   `json:"url"`
		Limit   int64    `json:"limit"`
		LeftFor []string `json:"leftFor,omitempty"`
	}{t.page.URL, t.page.MaxBody(), t.leftFor})
	t.mu.Unlock()
	if err != nil {
		return nil, err
	}
	dom, err := evaluate[*string](ctx, t.main, fmt.Sprintf("(%s)(%s)", snapshotScript, arguments))
	switch {
	case err != nil:
		return nil, err
	case dom == nil:
		return nil, failure(crawler.ErrTooLarge, "the rendered page is over the limit of %d bytes", t.page.MaxBody())
	}
	return []byte(*dom), nil
}

func evaluate[T any](ctx context.Context, s chromium.Session, expression string) (value T, err error) {
	result, err := s.Call(ctx, runtime.Evaluate, runtime.EvaluateParams{Expression: expression, ReturnByValue: new(true), AwaitPromise: new(true)})
	switch {
	case err != nil:
		return value, err
	case result.ExceptionDetails != nil || result.Result == nil:
		return value, errors.New("its scripts made the document unreadable")
	}
	return chromium.Decode[T](result.Result.Value)
}

package render

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/internal/chromium"
	"github.com/crawl/crawl/internal/urls"
)

// DefaultTimeout is what a zero [Options.Timeout] means.
const DefaultTimeout = 30 * time.Second

const (
	tabsPerCore, mostTabs = 2, 16
	// A page gets more tries when the whole browser is lost, since another page may be to blame.
	tabTries, browserTries = 2, 3
)

var (
	// ErrNoBrowser is wrapped by the error of [Open] if there is no Chromium to start.
	ErrNoBrowser = chromium.ErrNotFound
	// ErrSandbox is wrapped by the error of [Open] if the browser's sandbox cannot start. See [Options.NoSandbox].
	ErrSandbox = chromium.ErrSandbox
	// ErrSelector is wrapped by the error of [Open] if the browser cannot read one of the selectors.
	ErrSelector = errors.New("not a CSS selector that the browser knows")
	// ErrClosed is the error of rendering with a closed [Browser].
	ErrClosed = errors.New("render: the browser is closed")
)

// Options configure a [Browser]. The zero value works.
type Options struct {
	// Path names the Chromium or Chrome to run. By default the usual names are tried on PATH.
	Path string
	// Tabs is how many pages are rendered at once: by default two for each core, up to 16.
	// The last is kept for a host that has none.
	Tabs int
	// Timeout is a page's deadline. It leaves out time spent waiting for a tab or for a host's turn.
	Timeout time.Duration
	// NoSandbox runs the browser without its sandbox, so that a page that breaks into it has the user's rights.
	NoSandbox bool

	// Click holds CSS selectors. What one matches is clicked, if it is shown and enabled, again and again while the
	// page grows. A click cannot leave the page, but the site's scripts act on it. See [Report.Unmatched].
	Click []string
	// WaitFor holds CSS selectors, each of which must have matched before a page is read. A page in
	// which one has not by its deadline fails with [crawler.ErrTimeout]; one with no script does so at once.
	WaitFor []string
}

// A Browser is a [crawler.Renderer]. Crawls may share one, also at the same time.
type Browser struct {
	options Options
	tabs    *tabs
	tally   tally

	mu      sync.Mutex
	process *chromium.Browser
	closed  bool
}

// Open starts a browser, which the caller must close. ctx bounds only the start.
func Open(ctx context.Context, o Options) (*Browser, error) {
	if o.Tabs < 0 || o.Timeout < 0 {
		return nil, errors.New("render: Tabs and Timeout cannot be negative")
	}
	o.Tabs = cmp.Or(o.Tabs, min(tabsPerCore*runtime.GOMAXPROCS(0), mostTabs))
	o.Timeout = cmp.Or(o.Timeout, DefaultTimeout)
	var err error
	if o.Path, err = chromium.Find(o.Path); err != nil {
		return nil, err
	}
	process, err := chromium.Start(ctx, o.Path, o.NoSandbox)
	if err != nil {
		return nil, err
	}
	if err := checkSelectors(ctx, process, slices.Concat(o.Click, o.WaitFor)); err != nil {
		return nil, errors.Join(err, process.Close())
	}
	return &Browser{options: o, tabs: newTabs(o.Tabs), process: process}, nil
}

// Close ends the browser and removes its files.
func (b *Browser) Close() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.closed = true
	return b.process.Close()
}

// running returns the browser's process, and starts another if that has gone.
func (b *Browser) running(ctx context.Context) (*chromium.Browser, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.closed {
		return nil, ErrClosed
	}
	if isClosed(b.process.Gone()) {
		_ = b.process.Close() // a profile that cannot be removed is no reason to end a crawl
		process, err := chromium.Start(ctx, b.options.Path, b.options.NoSandbox)
		if err != nil {
			return nil, fmt.Errorf("the browser exited, and could not be started again: %w", err)
		}
		b.process = process
	}
	return b.process, nil
}

// Render implements [crawler.Renderer]. A page that has no way to run a script is left as it came.
func (b *Browser) Render(ctx context.Context, p *crawler.Page, client http.RoundTripper) ([]byte, error) {
	if !mayRunScripts(p.Body) && len(b.options.WaitFor) == 0 {
		b.tally.add(p.URL, outcome{}, true)
		return nil, nil
	}
	host := urls.Host(p.URL)
	if err := b.tabs.take(ctx, host); err != nil {
		return nil, err
	}
	defer b.tabs.giveBack(host)
	for try := 1; ; try++ {
		process, err := b.running(ctx)
		if err != nil {
			return nil, err
		}
		t := newTab(process, p, client, &b.options)
		dom, err := t.render(ctx)
		b.tally.add(p.URL, t.outcome, err == nil)
		switch lost := isClosed(process.Gone()); {
		case err == nil:
			return dom, nil
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case lost && try < browserTries:
		case crawler.KindOf(err) != "":
			return dom, err
		case try >= tabTries:
			return nil, failure(crawler.ErrBadResponse, "the page could not be rendered: %s", err.Error())
		}
	}
}

func failure[T any](kind crawler.ErrorKind, format string, detail T) error {
	return &crawler.Error{Kind: kind, Err: fmt.Errorf(format, detail)}
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

// scripting matches a script, a frame, an event handler, or the zero byte that marks UTF-16.
var scripting = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)[<:](script|i?frame|object|embed)|[\s"'/]on[a-z]+\s*=|\x00`)
})

// mayRunScripts errs towards yes.
func mayRunScripts(html []byte) bool {
	return bytes.Contains(html, []byte("<script")) || scripting().Match(html)
}

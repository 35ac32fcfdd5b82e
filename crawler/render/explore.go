package render

import (
	"context"
	_ "embed"
	"fmt"
	"slices"
	"time"

	"github.com/crawl/crawl/crawler"
)

// waitEvery is how often a page is searched for an element that it must have.
const waitEvery = 100 * time.Millisecond

var (
	//go:embed scroll.js
	scrollScript string
	//go:embed click.js
	clickScript string
)

// An explorer brings out what a page that has settled still holds back: it scrolls, clicks and waits.
type explorer struct {
	tab *tab
	// missing are the selectors that have yet to match.
	missing  []string
	scrolled bool
	// acted says that the last step did something, and so that another might.
	acted bool
}

// explore stops in an endless page while there is still time to read it, and notes that in the tab's outcome.
func explore(ctx context.Context, t *tab) error {
	e := explorer{tab: t, missing: slices.Clone(t.options.WaitFor)}
	err := e.run(ctx)
	if len(e.missing) > 0 && (err == nil || crawler.KindOf(err) == crawler.ErrTimeout) {
		return failure(crawler.ErrTimeout, "nothing in the page came to match %q", e.missing[0])
	}
	if err != nil || !e.scrolled {
		return err
	}
	// A page may change its title, or the rows that it shows, as it is scrolled.
	if _, err := evaluate[bool](ctx, t.main, "window.__crawl.rewind()"); err != nil {
		return err
	}
	return t.settle(ctx, rewindPatience, t.traffic.runningOut)
}

func (e *explorer) run(ctx context.Context) error {
	for waited := false; ; {
		wasMissing := len(e.missing) > 0
		err := e.step(ctx)
		switch {
		case err != nil, e.acted:
		case len(e.missing) == 0 && wasMissing && waited: // more may come with it
			err = e.tab.settle(ctx, patience, e.tab.traffic.runningOut)
		case len(e.missing) == 0 || !mayRunScripts(e.tab.page.Body):
			return nil
		default:
			waited, err = true, sleep(ctx, waitEvery)
		}
		if err != nil {
			return err
		}
	}
}

// searchThen strikes off the selectors that match now, and returns the value of an action. One stays off, since the
// action may remove its element. The page does both in one turn, so that no element can come between them.
func (e *explorer) searchThen(ctx context.Context, action string) (bool, error) {
	const script = "(async () => ({found: %s?.filter((s) => document.querySelector(s)), acted: await %s}))()"
	turn, err := evaluate[struct {
		Found []string `json:"found"`
		Acted bool     `json:"acted"`
	}](ctx, e.tab.main, fmt.Sprintf(script, jsValue(e.missing), action))
	e.missing = slices.DeleteFunc(e.missing, func(selector string) bool { return slices.Contains(turn.Found, selector) })
	e.tab.outcome.matched = append(e.tab.outcome.matched, turn.Found...)
	return turn.Acted, err
}

// step scrolls or clicks, and lets the page settle. At a limit it only looks whether it could have.
func (e *explorer) step(ctx context.Context) error {
	t := e.tab
	// The page must still fit its limit when it is read.
	full, err := evaluate[bool](ctx, t.main, fmt.Sprintf("document.documentElement?.outerHTML.length > %d", t.page.MaxBody()/2))
	if err != nil {
		return err
	}
	hurried := t.traffic.runningOut()
	more, err := e.act(ctx, full || hurried)
	switch {
	case err != nil:
		return err
	case full || hurried:
		t.outcome.cutShort = t.outcome.cutShort || more || hurried && e.acted
		e.acted = false
	case more:
		e.acted = true
		return t.settle(ctx, patience, t.traffic.runningOut)
	default:
		e.acted = false
	}
	return nil
}

// act scrolls before it clicks, since a page may show a button only once it is in view.
func (e *explorer) act(ctx context.Context, onlyLook bool) (bool, error) {
	t := e.tab
	moved, err := e.searchThen(ctx, fmt.Sprintf("(%s)(%t).catch(() => false)", scrollScript, onlyLook))
	if moved || err != nil {
		e.scrolled = e.scrolled || !onlyLook
		return moved, err
	}
	for _, selector := range t.options.Click {
		clicked, err := e.searchThen(ctx, fmt.Sprintf("(%s)(%s, %t)", clickScript, jsValue(selector), onlyLook))
		if err != nil {
			return false, err
		}
		if clicked {
			t.polls.forget()
			t.outcome.matched = append(t.outcome.matched, selector)
			return true, nil
		}
	}
	return false, nil
}

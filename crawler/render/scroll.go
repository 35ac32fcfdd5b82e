package render

import (
	"context"
	_ "embed"
	"fmt"
)

//go:embed scroll.js
var scrollScript string

// scroll goes to the end of a page that has settled, for as long as it grows. An endless
// page is no error: the scrolling stops while there is still time to read it.
func (t *tab) scroll(ctx context.Context) error {
	scrolled := false
	for !t.traffic.runningOut() {
		moved, err := evaluate[bool](ctx, t.main, fmt.Sprintf("(%s)(%d).catch(() => false)", scrollScript, t.page.MaxBody()))
		if err != nil {
			return err
		}
		if !moved {
			break
		}
		scrolled = true
		if err := t.settle(ctx, patience, t.traffic.runningOut); err != nil {
			return err
		}
	}
	if !scrolled {
		return nil
	}
	// A page may change its title, or the rows that it shows, as it is scrolled.
	if _, err := evaluate[bool](ctx, t.main, "window.__crawl.rewind()"); err != nil {
		return err
	}
	return t.settle(ctx, rewindPatience, t.traffic.runningOut)
}

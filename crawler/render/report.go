package render

import (
	"slices"
	"sync"
)

const namedPages = 10

// A Report says what a [Browser] may have missed, in all the pages that it has been given.
type Report struct {
	// Unmatched are the selectors of [Options.Click] and [Options.WaitFor] that found nothing in any page.
	Unmatched []string
	// CutShort counts the pages, such as endless feeds, that were read with more still to scroll or click. That is
	// done once a page has used two thirds of its time or its requests, or half of [crawler.Crawler.MaxBody].
	CutShort int64
	// FirstCutShort holds the URLs of the first ten.
	FirstCutShort []string
}

// Report returns the report so far. It is empty until a page has been given.
func (b *Browser) Report() Report {
	t := &b.tally
	t.mu.Lock()
	defer t.mu.Unlock()
	r := Report{CutShort: t.cutShort, FirstCutShort: slices.Clone(t.firstCutShort)}
	for _, selector := range slices.Concat(b.options.Click, b.options.WaitFor) {
		if t.matched != nil && !t.matched[selector] {
			r.Unmatched = append(r.Unmatched, selector)
		}
	}
	return r
}

// An outcome is what came of exploring one page.
type outcome struct {
	matched  []string
	cutShort bool
}

// A tally adds outcomes up.
type tally struct {
	mu            sync.Mutex
	matched       map[string]bool // nil before the first page
	cutShort      int64
	firstCutShort []string
}

// add counts a page as cut short only if it was read, since any other has an error that says more.
func (t *tally) add(url string, o outcome, read bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.matched == nil {
		t.matched = map[string]bool{}
	}
	for _, selector := range o.matched {
		t.matched[selector] = true
	}
	if o.cutShort && read {
		if t.cutShort++; t.cutShort <= namedPages {
			t.firstCutShort = append(t.firstCutShort, url)
		}
	}
}

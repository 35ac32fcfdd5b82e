package crawler

import (
	"errors"
	"slices"

	"github.com/crawl/crawl/frontier"
	"github.com/crawl/crawl/internal/failure"
	"github.com/crawl/crawl/internal/fetch"
	"github.com/crawl/crawl/internal/trap"
	"github.com/crawl/crawl/internal/urls"
)

const (
	trapsKept  = 100
	paramsKept = 8
)

var errEndless = errors.New("the site makes up URLs like this one without end, and hundreds in a row have brought nothing new")

// A Trap is URLs of one shape that a site makes up without end.
type Trap struct {
	// Shape is the host and the path, with N for each number and a question mark for a query.
	Shape   string
	Example string
	// Params names the first few parameters of its URLs.
	Params []string
	// URLs counts those that this run has left out, whether queued or only linked to.
	URLs int64
}

// refuseTrap returns why an entry is not worth requesting, or nil. The host's mutex is held.
func refuseTrap(h *host, e *frontier.Entry) *Error {
	named := e.Flags&(fromSeed|listed) != 0
	if err := urls.Trap(e.URL); err != nil && (!named && !h.run.FollowTraps || len(e.URL) > urls.MaxLength) {
		return failure.New(ErrTrap, err)
	}
	if named || h.run.FollowTraps || !h.polite.Traps().IsTrap(e.URL, sourceOf(e)) {
		return nil
	}
	h.run.counters.trapped(e.URL)
	return failure.New(ErrTrap, errEndless)
}

// sourceFlags is how an entry stores what led to it.
var sourceFlags = [...]uint8{trap.Unread: 0, trap.Stale: fromStale, trap.News: fromNews, trap.Fenced: fromStale | fromNews}

func sourceOf(e *frontier.Entry) trap.Source {
	return trap.Source(slices.Index(sourceFlags[:], e.Flags&(fromStale|fromNews)))
}

// judgeLinks shows a finished page to its host's detector, and returns the entries that are still to be queued.
func judgeLinks(h *host, t *task, found []frontier.Entry) []frontier.Entry {
	p, detector := t.page, h.polite.Traps()
	if h.run.FollowTraps || p.Body == nil || p.Kind != KindPage && p.Kind != KindSitemap || !fetch.Successful(p.StatusCode) {
		return found
	}
	if p.Kind == KindSitemap || t.mayBeSitemap() {
		for i := range found {
			found[i].Flags |= listed
		}
		return found
	}
	// A verdict holds from the page after the one that proves it, so that some URL has a record of it.
	proved := len(detector.Families) > 0 && !detector.NearsVerdict()
	source, changed := detector.Observe(&trap.Page{URL: p.URL, Body: p.Body, Number: h.lease.done, From: sourceOf(&t.entry),
		NoFollow: t.links.ignoredNoFollow || !p.IsHTML() && sourceOf(&t.entry) == trap.Fenced, Seed: p.seed,
		Links: func() []string { return pageLinks(p) }})
	if changed {
		h.polite.TrapsChanged()
	}
	if source == trap.Unread {
		return found
	}
	for i := range found {
		e := &found[i]
		if e.Host != h.name || Kind(e.Kind) != KindPage {
			continue
		}
		e.Flags |= sourceFlags[source]
		// Under a limit, levels keep their order so that each page gets its true depth.
		if source != trap.News && detector.Doubts(e.URL) && h.run.MaxDepth == 0 {
			e.Priority = min(e.Priority, -1)
		}
	}
	return slices.DeleteFunc(found, func(e frontier.Entry) bool {
		isTrap := proved && e.Flags&fromStale != 0 && detector.IsTrap(e.URL, source)
		if isTrap {
			h.run.counters.trapped(e.URL)
		}
		return isTrap
	})
}

func pageLinks(p *Page) (urls []string) {
	for _, link := range p.Links() {
		if link.Err == nil && link.Kind == KindPage {
			urls = append(urls, link.Queued)
		}
	}
	return urls
}

func (c *counters) trapped(url string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	host, family := urls.Host(url), trap.FamilyOf(url)
	t := c.traps[host+family]
	if t == nil {
		if len(c.traps) == trapsKept {
			return
		}
		if c.traps == nil {
			c.traps = map[string]*Trap{}
		}
		t = &Trap{Shape: host + trap.ShapeOf(url), Example: url}
		c.traps[host+family] = t
	}
	if t.URLs++; t.Shape != host+trap.ShapeOf(url) {
		t.Shape = host + family
	}
	for _, name := range trap.ParamsOf(url) {
		if len(t.Params) < paramsKept && !slices.Contains(t.Params, name) {
			t.Params = append(slices.Clip(t.Params), name)
		}
	}
}

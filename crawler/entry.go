package crawler

import (
	"fmt"
	"math"
	"slices"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/crawl/crawl/frontier"
	"github.com/crawl/crawl/internal/failure"
	"github.com/crawl/crawl/internal/urls"
)

const maxRedirects = 10

// An entry's flags, which a redirect inherits. The values are stored.
const (
	fromSeed  uint8 = 1 << iota
	cookieSet       // a hop of this chain set a cookie
	cameBack        // the chain has had its one return to a URL
	sentAside       // the last hop was a temporary redirect within the host
	fromStale       // the page that led here brought nothing new
	fromNews        // it was read, and brought something
	listed          // a sitemap names the URL, or the caller has made the request
)

func newEntry(url string, kind Kind) frontier.Entry {
	return frontier.Entry{URL: url, Host: urls.Host(url), Key: urls.Key(url), Kind: uint8(kind)}
}

func setsCookie(p *Page) bool { return len(p.Header["Set-Cookie"]) > 0 }

// retryAtOnce spots a redirect to the same page, by a site that takes a session id
// out of the URL or that checks for cookies. It is asked once more.
func retryAtOnce(e *frontier.Entry, p *Page) bool {
	if p.Location == p.URL && e.URL != p.URL {
		e.URL = p.URL
		return true
	}
	if p.Location == "" || e.Flags&cameBack != 0 || !setsCookie(p) || urls.Key(p.Location) != e.Key {
		return false
	}
	e.Flags |= cookieSet | cameBack
	return true
}

// redirectEntry returns the entry for a page's Location, or why the chain must end here.
func redirectEntry(from *frontier.Entry, p *Page, known redirects) (frontier.Entry, error) {
	e := newEntry(p.Location, p.Kind)
	e.Depth, e.Priority, e.Flags, e.Referrer = from.Depth, from.Priority, from.Flags, referrerAfterRedirect(from)
	d := detailsOf(from)
	wasGET := d.isGET()
	d.redirect(p.StatusCode, from.URL, e.URL)
	d.queueAs(&e)
	e.Chain = append(slices.Clip(from.Chain), from.Key)
	if setsCookie(p) {
		e.Flags |= cookieSet
	}
	if e.Flags &^= sentAside; wasGET && isTemporary(p.StatusCode) && e.Host == from.Host {
		e.Flags |= sentAside
	}
	if e.Flags&sentAside != 0 || !wasGET { // it may be a gate, or show what the next request would replace
		e.Priority = min(e.Priority, math.MaxInt16-1) + 1
	}
	switch loops := known.closesLoop(from.Key, e.Key) || slices.Contains(e.Chain, e.Key); {
	case len(e.Chain) > maxRedirects:
		return e, failure.New(ErrRedirectLoop, fmt.Errorf("more than %d redirects in a row", maxRedirects))
	case loops && d.onlyOnce():
		return e, errNotRetried(p, fmt.Errorf("the redirects lead back to %s", p.Location))
	case loops && e.Flags&(cookieSet|cameBack) == cookieSet:
		e.Flags |= cameBack
		e.IfSeen = frontier.Repeat
	case loops:
		return e, failure.New(ErrRedirectLoop, fmt.Errorf("the redirects lead back to %s", p.Location))
	}
	return e, nil
}

// followRedirect collects the entry for a page's Location, if it has one.
func followRedirect(c *collector) {
	p := c.page
	if url := c.task.turnedAway; url != "" {
		c.offerEntry(entryTurnedAway(&c.task.entry, url))
	}
	if p.Location == "" {
		return
	}
	e, err := redirectEntry(&c.task.entry, p, c.task.run.redirects)
	if err != nil {
		p.Err = err
		return
	}
	if e.IfSeen == frontier.Drop && (c.rules.MaxDepth != 0 || p.seed) {
		e.IfSeen = frontier.Promote // a link may have queued the target deeper, and as no seed
	}
	if p.seed && !c.rules.Roots.Has(e.URL) && !c.rules.Excludes(e.URL) {
		c.notes = append(c.notes, c.rules.Roots.NoteFor(e.URL))
	}
	c.offerEntry(e)
}

// keptRedirects is how many of a run's redirects are remembered, in about 5 MB.
const keptRedirects = 1 << 16

// redirects says where URLs have led, by key. A chain sees a loop by itself only
// if it is followed all the way, and the seen set stops one whose URLs are all linked.
type redirects struct{ *lru.Cache[uint64, uint64] }

func newRedirects() redirects {
	known, _ := lru.New[uint64, uint64](keptRedirects) // fails only for a size below 1
	return redirects{known}
}

// closesLoop notes a redirect, and reports whether those that are known lead from its target back to it.
func (r redirects) closesLoop(from, to uint64) bool {
	r.Add(from, to)
	for hops, ok := 0, true; ok && hops < maxRedirects; hops++ {
		if to, ok = r.Peek(to); ok && to == from {
			return true
		}
	}
	return false
}

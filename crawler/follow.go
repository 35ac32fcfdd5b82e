package crawler

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/crawl/crawl/frontier"
	"github.com/crawl/crawl/internal/urls"
)

// NoFollow keeps the crawl from following the page's own links, or its
// redirect. Links given to [Page.Follow] are still followed.
func (p *Page) NoFollow() { p.noFollow = true }

// Follow queues a link, which may be relative to the page. Like any other link
// it is subject to scope, depth and robots.txt, and is dropped if its URL has
// been queued before. It fails if the link is not an http or https URL.
func (p *Page) Follow(link string, options ...FollowOption) error {
	ref, err := p.resolve(link)
	if err != nil {
		return err
	}
	e := newEntry(string(ref.URL), KindPage)
	e.Depth, e.Referrer = p.Depth+1, p.URL
	for _, option := range options {
		option.apply(&e)
	}
	if p.scripted {
		addRoute(&e, link)
	}
	p.followed = append(p.followed, e)
	return nil
}

// QueueFollowed queues the links given to [Page.Follow] so far, which otherwise wait in memory
// until the page is done. It is for a processor that follows a great many. They stay queued
// even if the page is never finished. An error is the frontier's, and should end the crawl.
func (p *Page) QueueFollowed() error {
	if p.collector == nil {
		return nil
	}
	return p.collector.queueFollowed()
}

// Resolve makes a link on the page absolute, as a browser would, and keeps its
// fragment. It fails if the link is not an http or https URL.
func (p *Page) Resolve(link string) (string, error) {
	ref, err := p.resolve(link)
	if ref.HasFragment {
		return string(ref.URL) + "#" + string(ref.Fragment), err
	}
	return string(ref.URL), err
}

func (p *Page) resolve(link string) (urls.Ref, error) {
	ensureScanned(p)
	var resolver urls.Resolver
	resolver.Reset(cmp.Or(p.base, p.URL), p.encoding)
	ref, err := resolver.Resolve([]byte(link))
	if err != nil {
		return urls.Ref{}, fmt.Errorf("link %.200q: %w", link, err)
	}
	return ref, nil
}

// A FollowOption changes how [Page.Follow] queues a link.
type FollowOption struct{ apply func(*frontier.Entry) }

// Priority orders a link among its host's: higher goes first. The default is 0,
// and the range is that of an int16.
func Priority(n int) FollowOption {
	return FollowOption{func(e *frontier.Entry) { e.Priority = int16(min(max(n, math.MinInt16), math.MaxInt16)) }}
}

// Data attaches bytes that reach the linked page as [Page.Data], through redirects and any frontier.
func Data(data []byte) FollowOption {
	return FollowOption{func(e *frontier.Entry) { e.Data = slices.Clone(data) }}
}

// FoundAt queues a link as if another page held it, such as one from an earlier
// crawl: it gives the linked page's Referrer, Depth and Kind.
func FoundAt(referrer string, depth int, kind Kind) FollowOption {
	return FollowOption{func(e *frontier.Entry) {
		e.Referrer, e.Depth, e.Kind = referrer, max(0, depth), uint8(min(kind, KindSitemap))
	}}
}

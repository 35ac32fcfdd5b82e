package crawler

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/crawl/crawl/frontier"
	"github.com/crawl/crawl/internal/urls"
)

// NoFollow keeps the crawl from following the page's own links, or its
// redirect. Links given to [Page.Follow] are still followed.
func (p *Page) NoFollow() { p.noFollow = true }

// Follow queues a link, which may be relative to the page. Like any other link it is subject
// to scope, depth and robots.txt, and is dropped if its URL has been queued before. That is no
// error: to learn of it, give [WhyNot]. Follow fails if the link is not an http or https URL.
func (p *Page) Follow(link string, options ...FollowOption) error {
	return p.follow(link, following{}, options)
}

// FollowFile is Follow for one of an item's files, such as an image on another host. It is
// fetched as an asset wherever it is, even past [Crawler.MaxDepth], and its [Page.Body] is kept
// whatever its type. For one over [Crawler.MaxBody], call [Page.StreamBody] in [Crawler.OnHeaders].
func (p *Page) FollowFile(link string, options ...FollowOption) error {
	return p.follow(link, following{entry: frontier.Entry{Kind: uint8(KindAsset)}, details: details{Anywhere: true, File: true}}, options)
}

// FollowRequest is Follow for any request, whose URL may be relative to the page. It is never taken
// for a trap, and one that is not a GET, HEAD or OPTIONS is sent even if its URL looks like an
// action. FollowRequest also fails if the method or the header is bad, or the request too large.
func (p *Page) FollowRequest(r Request, options ...FollowOption) error {
	d, err := r.details()
	if err != nil {
		return err
	}
	return p.follow(r.URL, following{entry: frontier.Entry{Flags: listed}, details: d}, options)
}

// A following is a link that is being followed by hand.
type following struct {
	entry   frontier.Entry
	details details
	whyNot  *error
}

func (p *Page) follow(link string, f following, options []FollowOption) error {
	ref, err := p.resolve(link)
	if err != nil {
		return err
	}
	e := &f.entry
	e.URL, e.Key, e.Depth, e.Referrer = string(ref.URL), urls.Key(ref.URL), p.Depth+1, p.URL
	for _, option := range options {
		option.apply(&f)
	}
	if p.scripted && f.details.isGET() {
		addRoute(e, link)
	}
	if p.collector != nil && f.details.isGET() && e.Referrer == p.URL { // one from an earlier crawl stays as it was there
		p.collector.normalize(e)
	}
	f.details.queueAs(e)
	p.followed = append(p.followed, *e)
	if f.whyNot != nil {
		if *f.whyNot = nil; p.collector != nil {
			*f.whyNot = p.collector.whyNot(*e)
		}
	}
	return nil
}

// Followed returns what has been followed by hand and is still to be queued. It lets
// a test show a processor a Page of its own making, and see what that leads to.
func (p *Page) Followed() (requests []Request) {
	for i := range p.followed {
		d := detailsOf(&p.followed[i])
		requests = append(requests, d.request(p.followed[i].URL))
	}
	return requests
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
	if len(link) > maxWritten {
		return urls.Ref{}, fmt.Errorf("link %.200q: %w", link, urls.ErrTooLong)
	}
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
type FollowOption struct{ apply func(*following) }

// Priority orders a link among its host's: higher goes first. The default is 0,
// and the range is that of an int16.
func Priority(n int) FollowOption {
	return FollowOption{func(f *following) { f.entry.Priority = int16(min(max(n, math.MinInt16), math.MaxInt16)) }}
}

// Data attaches bytes that reach the linked page as [Page.Data], through redirects and any
// frontier. They do so whatever other links the page has to that URL, but not if another page has queued it.
func Data(data []byte) FollowOption {
	return FollowOption{func(f *following) { f.details.Data = data }}
}

// Anywhere follows a link and its redirects out of the scope, which stays as it is.
// [Crawler.Exclude], robots.txt and the guard on private addresses still hold.
func Anywhere() FollowOption {
	return FollowOption{func(f *following) { f.details.Anywhere = true }}
}

// WhyNot sets reason to why the link is not going to be queued: a [*SkipError], or an error that
// wraps [ErrSeen]. Otherwise it sets it to nil. A large or shared crawl may find out only later
// that it has seen the link. One that robots.txt forbids is queued, and gets a page with [ErrRobots].
func WhyNot(reason *error) FollowOption {
	return FollowOption{func(f *following) { f.whyNot = reason }}
}

// FoundAt queues a link as if another page held it, such as one from an earlier
// crawl: it gives the linked page's Referrer, Depth and Kind.
func FoundAt(referrer string, depth int, kind Kind) FollowOption {
	return FollowOption{func(f *following) {
		f.entry.Referrer, f.entry.Depth, f.entry.Kind = referrer, max(0, depth), uint8(min(kind, KindSitemap))
	}}
}

// ErrSeen says that a link was not followed because the crawl has queued it before.
var ErrSeen = errors.New("the crawl has seen it")

// A SkipError says which of the crawl's rules keeps a link from being followed.
type SkipError struct {
	URL    string
	Reason SkipReason
}

func (e *SkipError) Error() string { return fmt.Sprintf("%s is not followed: %s", e.URL, e.Reason) }

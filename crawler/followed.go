package crawler

import (
	"fmt"
	"slices"

	"github.com/crawl/crawl/frontier"
	"github.com/crawl/crawl/internal/admit"
	"github.com/crawl/crawl/internal/urls"
)

// obeyProcessor applies NoFollow, and puts the links that were followed by hand
// first, so that their priority wins over the same link found by the scan.
func (c *collector) obeyProcessor() {
	if c.page.noFollow {
		c.skipped[SkipProcessor] += int64(len(c.entries))
		clear(c.entries)
		c.entries = c.entries[:0]
	}
	scanned := len(c.entries)
	c.offerFollowed()
	if followed := len(c.entries) - scanned; followed > 0 {
		c.entries = slices.Concat(c.entries[scanned:], c.entries[:scanned])
		shareData(c.entries, followed)
	}
}

func (c *collector) offerFollowed() {
	for _, e := range c.page.followed {
		c.offerEntry(e)
	}
	c.page.followed = c.page.followed[:0]
}

// queueFollowed gives the frontier the links that were followed by hand, ahead of the page's commit.
func (c *collector) queueFollowed() error {
	r, scanned := c.task.run, len(c.entries)
	c.offerFollowed()
	shareData(c.entries[scanned:], len(c.entries)-scanned)
	err := r.Frontier.Add(r.ctx, c.entries[scanned:], nil)
	c.entries = slices.Delete(c.entries, scanned, len(c.entries))
	return err
}

// shareData gives what was attached to a followed link to the page's other
// links to the same URL, of which the frontier may keep any. The followed ones come first.
func shareData(entries []frontier.Entry, followed int) {
	attached := map[uint64]*frontier.Entry{}
	for i := range entries[:followed] {
		if e := &entries[i]; len(e.Data) > 0 && (attached[e.Key] == nil || detailsOf(attached[e.Key]).Data == nil) {
			attached[e.Key] = e
		}
	}
	for i := range entries {
		if e, from := &entries[i], attached[entries[i].Key]; from != nil && e.IfSeen != frontier.Repeat {
			e.Data, e.Packed = from.Data, from.Packed
		}
	}
}

// normalize gives a followed link the URL and the key that the scan would.
func (c *collector) normalize(e *frontier.Entry) {
	written := e.URL
	name, request := c.rules.Normalizer.Apply([]byte(urls.WithoutRoute(written)))
	e.Key, e.URL = urls.Key(name), string(request)
	addRoute(e, written)
}

// judge completes an entry's link, and reports whether the rules admit it.
func (c *collector) judge(e *frontier.Entry, link *admit.Link) (why SkipReason, ok bool) {
	link.URL, e.Host = e.URL, urls.Host(e.URL)
	link.Exempt = e.Flags&fromSeed != 0 || link.Kind == KindSitemap && (e.Host == c.task.entry.Host || len(e.Chain) > 0)
	if e.Packed {
		d := detailsOf(e)
		link.Exempt, link.Meant = link.Exempt || d.Anywhere, !d.isSafe()
	}
	return c.admit(link)
}

// whyNot returns why a followed link is not going to be queued, as far as that is known yet.
func (c *collector) whyNot(e frontier.Entry) error {
	switch why, ok := c.judge(&e, &admit.Link{Kind: Kind(e.Kind), Depth: e.Depth}); {
	case !ok && why != admit.NotAPage:
		return &SkipError{URL: admit.WithoutTokens(e.URL), Reason: why}
	case !ok, e.IfSeen != frontier.Repeat && c.task.run.Frontier.Seen(e.Key):
		return fmt.Errorf("%s is not followed: %w", e.URL, ErrSeen)
	}
	return nil
}

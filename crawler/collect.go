package crawler

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"sync"

	"github.com/crawl/crawl/frontier"
	"github.com/crawl/crawl/internal/admit"
	"github.com/crawl/crawl/internal/failure"
	"github.com/crawl/crawl/internal/fetch"
	"github.com/crawl/crawl/internal/scan"
	"github.com/crawl/crawl/internal/sitemap"
	"github.com/crawl/crawl/internal/urls"
)

const (
	// linkBytes bounds what one page's links may cost, counting each URL's
	// length, and entryBytes more for each that is new.
	linkBytes  = 128 << 20
	entryBytes = 256
	manyLinks  = 10_000
	// storedURLBytes is where a URL that is far over the limit is cut, for its record.
	storedURLBytes = 8 << 10
	// maxWritten is the most of a link that is resolved. Escaping can make one nine times as long.
	maxWritten = 1 << 20
)

var errTooManyLinks = errors.New("the page has over 500,000 links or 128 MiB of them; the rest were not followed")

// A collector gathers the URLs that one page leads to, and counts those that are not followed.
type collector struct {
	task    *task
	page    *Page
	rules   *admit.Rules
	verbose bool

	entries []frontier.Entry
	notes   []string
	spent   int
	skipped [admit.Reasons]int64
	outside []string // the host of each link out of scope
	actions []string // the first links that were skipped because they act
	// offered drops repeats, on a page with so many new links that they would matter.
	offered map[uint64]bool

	ignoredNoFollow         bool
	policyRead, policyHides bool // the page's referrer policy
}

var collectors = sync.Pool{New: func() any { return new(collector) }}

func (c *collector) reset(t *task) {
	if len(c.entries)+len(c.outside) >= manyLinks {
		c.entries, c.outside = nil, nil
	}
	clear(c.entries)
	clear(c.outside)
	*c = collector{entries: c.entries[:0], outside: c.outside[:0]}
	if t != nil {
		c.task, c.page, c.rules, c.verbose = t, t.page, &t.run.rules, t.run.Logger.Enabled(t.run.ctx, slog.LevelDebug)
		t.page.collector = c
	}
}

// addBodyAndHeader scans the page, and collects its links.
func (c *collector) addBodyAndHeader(s *scratch) {
	r, p, noFollow := c.task.run, c.page, false
	s.scan(p, scan.Options{Assets: r.Assets, Anchors: r.surveyor != nil, Agent: r.polite.Agent}, func(found *scan.Result) {
		p.Title, noFollow = found.Title, found.NoFollow
		if r.surveyor != nil {
			s.survey.take(p, found, r.surveyor)
		}
		c.addScanned(found.Links, s.survey.Links, &s.resolver, c.obeysNoFollow(noFollow))
	})
	c.addHeader(&s.resolver, noFollow)
	c.addSitemap(&s.resolver)
}

// addScanned collects what the scanner found. If the links have been surveyed, their keys spare most of the work.
func (c *collector) addScanned(links []scan.Link, surveyed []SurveyedLink, resolver *urls.Resolver, noFollow bool) {
	p := c.page
	if !fetch.Successful(p.StatusCode) || !p.InScope() && (p.Kind != KindAsset || !p.IsCSS()) {
		return
	}
	isOwnBase := p.base == "" && urls.Route(p.URL) == ""
	for i := range links {
		found := &links[i]
		if p.scripted {
			c.offerRoute(found, resolver, noFollow)
		}
		if len(found.Value) > 0 && found.Value[0] == '#' && isOwnBase {
			continue
		}
		if i < len(surveyed) && surveyed[i].Key != 0 && c.task.run.Frontier.Seen(surveyed[i].Key) {
			continue
		}
		key, url, ok := c.resolve(found.Value, resolver)
		if !ok {
			return
		}
		if url != "" {
			c.offer(frontier.Entry{URL: url, Key: key, Referrer: p.URL}, c.linkOf(found, noFollow))
		}
	}
}

func (c *collector) linkOf(found *scan.Link, noFollow bool) admit.Link {
	link := admit.Link{Kind: kindOf(found), Depth: c.page.Depth + 1, NoFollow: noFollow}
	if found.Tag != "" {
		link.Markup = c.page.Body[found.TagStart:]
	}
	return link
}

// resolve returns a link's URL if that is new, and reports whether there is room for more. It is
// the crawl's inner loop: a link that has been seen is dropped before anything is allocated for it.
func (c *collector) resolve(written []byte, resolver *urls.Resolver) (key uint64, url string, room bool) {
	seen, fingerprint := c.task.host.seenLinks, resolver.Fingerprint(written)
	if seen.Has(fingerprint) {
		return 0, "", true
	}
	ref, err := resolver.Resolve(written[:min(len(written), maxWritten)]) // what is left is still too long, or lacks only part of its fragment
	if c.spent += len(ref.URL); c.spent > linkBytes {
		c.page.Err = failure.New(ErrTooLarge, errTooManyLinks)
		return 0, "", false
	}
	switch {
	case errors.Is(err, urls.ErrScheme):
		c.skip(SkipScheme, written)
	case err != nil:
		c.skip(SkipInvalid, written)
	default:
		name, request := c.rules.Normalizer.Apply(ref.URL)
		if key = urls.Key(name); c.task.run.Frontier.Seen(key) {
			seen.Add(fingerprint)
		} else if !c.repeats(key) {
			url = string(request[:min(len(request), storedURLBytes)])
		}
	}
	return key, url, true
}

func (c *collector) repeats(key uint64) bool {
	if len(c.entries)+len(c.outside) < manyLinks {
		return false
	}
	if c.offered == nil {
		c.offered = map[uint64]bool{}
	}
	seen := c.offered[key]
	c.offered[key] = true
	return seen
}

// offer keeps an entry if the rules admit its link, which gives its kind and depth.
func (c *collector) offer(e frontier.Entry, link admit.Link) {
	switch why, ok := c.judge(&e, &link); {
	case ok:
		e.Kind, e.Depth = uint8(link.Kind), link.Depth
		if e.Host != c.task.entry.Host && len(e.Chain) == 0 && c.hidesReferer(link.Markup) {
			e.Flags |= noReferer
		}
		c.spent += entryBytes
		c.entries = append(c.entries, e)
	case why == admit.NotAPage:
	case why == SkipAction, why == SkipLogout:
		shown := admit.WithoutTokens(e.URL)
		if c.skip(why, []byte(shown)); len(c.actions) < actionsShown {
			c.actions = append(c.actions, shown)
		}
	default:
		if c.skip(why, []byte(e.URL)); why == SkipScope {
			c.outside = append(c.outside, e.Host)
		}
	}
}

func (c *collector) offerEntry(e frontier.Entry) {
	if len(e.Chain) > 0 {
		inheritRoute(&e, c.page)
	}
	c.offer(e, admit.Link{Kind: Kind(e.Kind), Depth: e.Depth})
}

func (c *collector) skip(why SkipReason, link []byte) {
	if c.skipped[why]++; c.verbose {
		c.task.run.Logger.Debug("not followed", "reason", why.String(), "url", fmt.Sprintf("%.500s", string(link)), "page", c.page.URL)
	}
}

// addRedirect collects a redirect's target. Only a seed's redirect widens the scope.
func (c *collector) addRedirect() {
	p := c.page
	if c.task.response.BadLocation {
		p.Err = failure.New(ErrBadResponse, fmt.Errorf("the redirect's target %.200q is not a URL", p.Header.Get("Location")))
	}
	if p.Err == nil {
		followRedirect(c)
	}
}

// addSitemap collects the URLs that a sitemap lists. They are one level deeper; nested sitemaps are not.
func (c *collector) addSitemap(resolver *urls.Resolver) {
	p := c.page
	mislabelled := p.seed && p.IsHTML() && len(c.entries) == 0 && isOtherXML(p.Body)
	if p.Body == nil || !fetch.Successful(p.StatusCode) || p.Kind != KindSitemap && !c.task.mayBeSitemap() && !mislabelled {
		return
	}
	resolver.Reset(p.URL, nil)
	read := sitemap.Read
	if sitemap.IsLLMSTxt(p.URL) {
		read = sitemap.ReadWithMarkdown
	}
	err := read(bytes.NewReader(p.Body), func(loc []byte, nested bool) {
		link := admit.Link{Kind: KindPage, Depth: p.Depth + 1}
		if nested {
			link = admit.Link{Kind: KindSitemap, Depth: p.Depth}
		}
		if key, url, _ := c.resolve(loc, resolver); url != "" {
			c.offer(frontier.Entry{URL: url, Key: key, Referrer: p.URL}, link)
		}
	})
	switch {
	case err == nil, errors.Is(err, sitemap.ErrNotSitemap) && (p.Kind != KindSitemap || p.IsHTML()):
	case errors.Is(err, sitemap.ErrLimit):
		p.Err = failure.New(ErrTooLarge, err)
	default:
		p.Err = failure.New(ErrBadResponse, fmt.Errorf("the sitemap could not be read: %w", failure.Brief(err)))
	}
}

// isOtherXML reports whether a body has an XML declaration, and does not plainly go on as XHTML.
func isOtherXML(body []byte) bool {
	if !bytes.HasPrefix(body, []byte("<?xml")) {
		return false
	}
	_, rest, _ := bytes.Cut(body, []byte("?>"))
	rest = bytes.TrimSpace(rest)
	return !bytes.HasPrefix(rest, []byte("<!DOCTYPE html")) && !bytes.HasPrefix(rest, []byte("<html"))
}

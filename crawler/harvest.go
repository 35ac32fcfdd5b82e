package crawler

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/crawl/crawl/frontier"
	"github.com/crawl/crawl/internal/admit"
	"github.com/crawl/crawl/internal/scan"
	"github.com/crawl/crawl/internal/urls"
)

const (
	// harvestBytes bounds what one page's links may cost, counting each URL's
	// length, and entryBytes more for each that is new.
	harvestBytes = 128 << 20
	entryBytes   = 256
	manyLinks    = 10_000
	// assetDepths is how far past MaxDepth sheets may go on importing sheets.
	assetDepths = 8
	// storedURLBytes is where a URL that is far over the limit is cut, for its record.
	storedURLBytes = 8 << 10
)

var errTooManyLinks = errors.New("the page has over 500,000 links or 128 MiB of them; the rest were not followed")

// A harvest is the URLs that one page produces, and the count of those that it does not.
type harvest struct {
	page    *Page
	entries []frontier.Entry
	notes   []string
	spent   int
	skipped [reasons]int64
	outside []string // the host of each link out of scope
	actions []string // the first links that were skipped because they act
	// offered drops repeats, on a page with so many new links that they would matter.
	offered map[uint64]bool
}

func (h *harvest) reset(p *Page) {
	if len(h.entries)+len(h.outside) >= manyLinks {
		h.entries, h.outside = nil, nil
	}
	clear(h.entries)
	clear(h.outside)
	*h = harvest{page: p, entries: h.entries[:0], outside: h.outside[:0]}
}

// links gathers what the scanner found. It is the crawl's inner loop: a link
// that has been seen is dropped before anything is allocated for it.
func (h *harvest) links(links []scan.Link, resolver *urls.Resolver, banned bool) {
	p := h.page
	if !successful(p.StatusCode) || !p.InScope() && (p.Kind != KindAsset || !p.IsCSS()) {
		return
	}
	for i := range links {
		link := &links[i]
		if len(link.Value) > 0 && link.Value[0] == '#' && p.base == p.URL {
			continue
		}
		kind := kindOf(link)
		if !h.link(link, resolver, kind, p.Depth+1, banned && kind == KindPage) {
			return
		}
	}
}

// link gathers one link, and reports whether there is room for more.
func (h *harvest) link(link *scan.Link, resolver *urls.Resolver, kind Kind, depth int, banned bool) bool {
	written := link.Value
	menu, fingerprint := h.page.host.menu, resolver.Fingerprint(written)
	if menu.Has(fingerprint) {
		return true
	}
	ref, err := resolver.Resolve(written)
	if h.spent += len(ref.URL); h.spent > harvestBytes {
		h.page.Err = failure(ErrTooLarge, errTooManyLinks)
		return false
	}
	switch {
	case errors.Is(err, urls.ErrScheme):
		h.skip(SkipScheme, written)
	case err != nil:
		h.skip(SkipInvalid, written)
	default:
		key := urls.Key(ref.URL)
		if h.page.run.Frontier.Seen(key) {
			menu.Add(fingerprint)
			break
		}
		if h.repeats(key) {
			break
		}
		if banned {
			h.skip(SkipNoFollow, ref.URL)
			break
		}
		url := string(ref.URL[:min(len(ref.URL), storedURLBytes)])
		if r := h.page.run; r.signedIn && link.Tag != "" && admit.MarkupActs(h.page.Body, link.TagStart) && !admit.NamesLink(r.Include, url) {
			h.skipAction(url)
			break
		}
		h.offer(frontier.Entry{URL: url, Host: urls.Host(url), Key: key, Kind: uint8(kind), Depth: depth, Referrer: h.page.URL})
	}
	return true
}

func (h *harvest) repeats(key uint64) bool {
	if len(h.entries)+len(h.outside) < manyLinks {
		return false
	}
	if h.offered == nil {
		h.offered = map[uint64]bool{}
	}
	seen := h.offered[key]
	h.offered[key] = true
	return seen
}

// offer keeps an entry if the crawl's settings admit it.
func (h *harvest) offer(e frontier.Entry) {
	r, kind := h.page.run, Kind(e.Kind)
	seed := e.Flags&fromSeed != 0
	inScope := seed || r.scope.has(e.URL) || kind == KindSitemap && e.Host == h.page.entry.Host
	included := seed || kind == KindSitemap || r.included(e.URL)
	depthLimit := max(0, r.MaxDepth)
	if kind == KindAsset || !inScope || !included {
		depthLimit += assetDepths
	}
	switch {
	case strings.HasSuffix(e.URL, robotsPath) && urls.Target(e.URL) == robotsPath && !seed && !r.IgnoreRobots:
		return // it is fetched once, and is no page
	case matchesAny(r.Exclude, e.URL):
		h.skip(SkipExcluded, []byte(e.URL))
		return
	case r.MaxDepth != 0 && e.Depth > depthLimit:
		h.skip(SkipDepth, []byte(e.URL))
		return
	case inScope && included:
		if kind == KindOutside {
			e.Kind = uint8(KindPage)
		}
	case kind == KindAsset && r.OutsideAssets, kind == KindSitemap && len(e.Chain) > 0:
	case r.OutsideLinks:
		e.Kind = uint8(KindOutside)
	case inScope:
		h.skip(SkipExcluded, []byte(e.URL))
		return
	default:
		h.skip(SkipScope, []byte(e.URL))
		h.outside = append(h.outside, e.Host)
		return
	}
	if r.acts(e.URL, kind == KindAsset) {
		h.skipAction(e.URL)
		return
	}
	h.spent += entryBytes
	h.entries = append(h.entries, e)
}

func (h *harvest) skipAction(url string) {
	why, shown := SkipAction, admit.WithoutTokens(url)
	if admit.LogsOut(url) {
		why = SkipLogout
	}
	h.skip(why, []byte(shown))
	if len(h.actions) < actionsShown {
		h.actions = append(h.actions, shown)
	}
}

func (h *harvest) skip(why SkipReason, link []byte) {
	h.skipped[why]++
	if r := h.page.run; r.verbose {
		r.Logger.Debug("not followed", "reason", why.String(), "url", fmt.Sprintf("%.500s", string(link)), "page", h.page.URL)
	}
}

// redirect gathers a redirect's target. Only a seed's redirect widens the scope.
func (h *harvest) redirect() {
	p := h.page
	e, ok := p.redirect()
	if !ok {
		return
	}
	if p.IsSeed() && !p.run.scope.has(e.URL) && !matchesAny(p.run.Exclude, e.URL) {
		h.notes = append(h.notes, scopeNote+p.run.scope.rootOf(e.URL))
	}
	h.offer(e)
}

// obeyProcessor applies NoFollow, and puts the links that were followed by hand
// first, so that their priority and data win over the same link found by the scan.
func (h *harvest) obeyProcessor() {
	p := h.page
	if p.noFollow {
		h.skipped[SkipProcessor] += int64(len(h.entries))
		clear(h.entries)
		h.entries = h.entries[:0]
	}
	scanned := len(h.entries)
	for _, e := range p.followed {
		h.offer(e)
	}
	if scanned > 0 && scanned < len(h.entries) {
		h.entries = slices.Concat(h.entries[scanned:], h.entries[:scanned])
	}
}

func (r *run) included(url string) bool { return len(r.Include) == 0 || matchesAny(r.Include, url) }

// acts reports whether requesting a URL could change something for the user who is signed in.
func (r *run) acts(url string, embedded bool) bool {
	return r.signedIn && admit.Acts(url, embedded, r.Include)
}

func matchesAny(patterns []*regexp.Regexp, url string) bool {
	return slices.ContainsFunc(patterns, func(re *regexp.Regexp) bool { return re.MatchString(url) })
}

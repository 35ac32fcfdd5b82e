package changes

import (
	"slices"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/internal/urls"
)

// plan decides how each old URL is queued, and fetches a page whole where a 304
// would hide links that this crawl wants and the earlier one did not record.
func (t *Tracker) plan() {
	deepest := 0
	for _, e := range t.entries {
		if e.html {
			deepest = max(deepest, e.depth)
		}
	}
	finished := t.extent.Finished()
	goesDeeper := finished != nil && finished.Depth != nil && *finished.Depth <= deepest &&
		(t.settings.MaxDepth == 0 || t.settings.MaxDepth > deepest)
	wantsAssets := t.settings.Assets && !slices.ContainsFunc(t.entries, func(e *entry) bool { return e.embedded })
	for _, e := range t.entries {
		e.kind = t.kindOf(e)
		if finished == nil || e.html && (wantsAssets || goesDeeper && e.depth == deepest) {
			e.lines = nil
		}
		// Only a chain that is walked from its start shows a loop, or widens the scope for a seed.
		if e.depth == 0 && e.location != "" && t.redirectTo(e) != nil {
			e.skipped = true
		}
	}
	for _, e := range t.entries {
		if e.looped {
			t.skipChain(e)
		}
	}
	t.addReferrers()
}

// redirectTo returns the entry whose redirect led to e, if one did.
func (t *Tracker) redirectTo(e *entry) *entry {
	if from := t.find(e.referrer); from != nil && from != e && from.location != "" {
		return from
	}
	return nil
}

func (t *Tracker) skipChain(end *entry) {
	for e := end; !e.skipped && t.redirectTo(e) != nil; e = t.redirectTo(e) {
		e.skipped = true
	}
}

// kindOf works out why a URL was queued, which a record does not say.
func (t *Tracker) kindOf(e *entry) crawler.Kind {
	from, limit := t.find(e.referrer), t.settings.MaxDepth
	switch {
	case e.html || from == nil:
	case e.depth == 0 && from.location == "": // only a sitemap index lists URLs at its own depth
		return crawler.KindSitemap
	case t.settings.Assets && (limit == 0 || from.depth <= max(0, limit) || from.css):
		return crawler.KindAsset
	}
	return crawler.KindPage
}

// addReferrers queues the pages that a filter kept out of the old file, which is where new links will appear.
func (t *Tracker) addReferrers() {
	added := map[string]bool{}
	for _, e := range t.entries {
		if e.depth > 1 && e.referrer != "" && t.find(e.referrer) == nil && !added[e.referrer] {
			added[e.referrer] = true
			t.entries = append(t.entries, &entry{url: e.referrer, depth: e.depth - 1})
		}
	}
}

// queueOld is called for the page at the end of each seed's redirects, when they have widened the scope.
func (t *Tracker) queueOld(seed *crawler.Page) {
	for _, e := range t.claim(seed) {
		if !e.skipped {
			// What is no URL has no page to revisit.
			_ = seed.Follow(e.url, crawler.FoundAt(e.referrer, e.depth, e.kind))
		}
	}
}

// claim gives the first seed every old URL. A later one gets those of the
// part of the scope that its redirects may have added, once for each part.
func (t *Tracker) claim(seed *crawler.Page) []*entry {
	t.mu.Lock()
	defer t.mu.Unlock()
	site := t.siteOf(seed.URL)
	part := site
	if t.settings.Scope == crawler.ScopePath {
		part = seed.URL
	}
	first, again := len(t.queued) == 0, t.queued[part]
	switch {
	case first:
		t.queued[part] = true
		return t.entries
	case again || seed.Referrer == "":
		return nil
	case t.bySite == nil:
		t.bySite = map[string][]*entry{}
		for _, e := range t.entries {
			if t.find(e.url) == e {
				key := t.siteOf(e.url)
				t.bySite[key] = append(t.bySite[key], e)
			}
		}
	}
	t.queued[part] = true
	return t.bySite[site]
}

func (t *Tracker) siteOf(url string) string { return t.settings.Scope.SiteOf(urls.Host(url)) }

package changes

import (
	"iter"
	"slices"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/internal/hashset"
	"github.com/crawl/crawl/internal/urls"
)

// queueEvery is how many old URLs a page holds before they go to the frontier.
const queueEvery = 8192

// plan decides how each old URL is queued, and fetches a page whole where a 304
// would hide links that this crawl wants and the earlier one did not record.
func (t *Tracker) plan() {
	deepest := 0
	for e := range t.all() {
		if e.html {
			deepest = max(deepest, int(e.depth))
		}
	}
	finished := t.extent.Finished()
	goesDeeper := finished != nil && finished.Depth != nil && *finished.Depth <= deepest &&
		(t.settings.MaxDepth == 0 || t.settings.MaxDepth > deepest)
	wantsAssets := t.settings.Assets && !slices.ContainsFunc(t.entries, func(e entry) bool { return e.embedded })
	otherRules := finished != nil && !finished.SameRules(&t.settings)
	for e := range t.all() {
		e.kind = t.kindOf(e)
		if finished == nil || e.html && (wantsAssets || otherRules || goesDeeper && int(e.depth) == deepest) {
			e.conditional = false
		}
		// Only a chain that is walked from its start shows a loop, or widens the scope for a seed.
		if e.depth == 0 && e.redirects && t.redirectTo(e) != nil {
			e.skipped = true
		}
	}
	for e := range t.all() {
		if e.looped {
			t.skipChain(e)
		}
	}
}

func (t *Tracker) all() iter.Seq[*entry] {
	return func(yield func(*entry) bool) {
		for i := range t.entries {
			if !yield(&t.entries[i]) {
				return
			}
		}
	}
}

// redirectTo returns the entry whose redirect led to e, if one did.
func (t *Tracker) redirectTo(e *entry) *entry {
	if from := t.withKey(e.referrer); from != nil && from != e && from.redirects {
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
	from, limit := t.withKey(e.referrer), t.settings.MaxDepth
	switch {
	case e.html || from == nil:
	case e.depth == 0 && !from.redirects: // only a sitemap index lists URLs at its own depth
		return crawler.KindSitemap
	case t.settings.Assets && (limit == 0 || int(from.depth) <= max(0, limit) || from.css):
		return crawler.KindAsset
	}
	return crawler.KindPage
}

// queueOld is called for the page at the end of each seed's redirects, when they have widened the scope.
func (t *Tracker) queueOld(seed *crawler.Page) error {
	claimed, err := t.claim(seed)
	if err != nil {
		return err
	}
	var referrers hashset.Set
	count := 0
	for e := range claimed {
		old, err := t.spool.readVisit(e.place)
		if err != nil {
			return err
		}
		// Follow fails only for what is no URL, and so has no page to revisit.
		if !e.skipped {
			_ = seed.Follow(old.url, crawler.FoundAt(old.referrer, int(e.depth), e.kind))
		}
		// A page that a filter kept out of the old file is where new links will appear.
		if e.depth > 1 && old.referrer != "" && t.withKey(e.referrer) == nil && referrers.Add(e.referrer) {
			_ = seed.Follow(old.referrer, crawler.FoundAt("", int(e.depth)-1, crawler.KindPage))
		}
		if count++; count%queueEvery == 0 {
			if err := seed.QueueFollowed(); err != nil {
				return err
			}
		}
	}
	return nil
}

// claim gives the first seed every old URL. A later one gets those of the
// part of the scope that its redirects may have added, once for each part.
func (t *Tracker) claim(seed *crawler.Page) (iter.Seq[*entry], error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	site := t.siteOf(seed.URL)
	part := site
	if t.settings.Scope == crawler.ScopePath {
		part = urls.Key(seed.URL)
	}
	first, again := len(t.queued) == 0, t.queued[part]
	switch {
	case first:
		t.queued[part] = true
		return t.all(), nil
	case again || seed.Referrer == "":
		return slices.Values([]*entry{}), nil
	case t.bySite == nil:
		t.bySite = map[uint64][]*entry{}
		for e := range t.all() {
			old, err := t.spool.readVisit(e.place)
			if err != nil {
				return nil, err
			}
			key := t.siteOf(old.url)
			t.bySite[key] = append(t.bySite[key], e)
		}
	}
	t.queued[part] = true
	return slices.Values(t.bySite[site]), nil
}

// siteOf returns a key for the site that a URL belongs to.
func (t *Tracker) siteOf(url string) uint64 { return urls.Key(t.settings.Scope.SiteOf(urls.Host(url))) }

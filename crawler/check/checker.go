package check

import (
	"context"
	"errors"
	"net/http"
	"regexp"
	"sync"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/internal/admit"
	"github.com/crawl/crawl/internal/spool"
)

// Options tune a check.
type Options struct {
	// Accept lists statuses that are not faults.
	Accept []int
	// Offline skips the links that leave the scope.
	Offline bool
	// OutsideWarns makes the failure of a link that leaves the scope a warning.
	OutsideWarns bool
	// Folder is set if the site is a local folder, whose own plugin must come first.
	Folder *Folder
	// Baseline holds the findings to leave out of the Result.
	Baseline *Baseline
	// Cache spares the outside links that were fine lately, and learns of more.
	Cache *Cache
	// Redirects are old URLs that must lead to new ones.
	Redirects *RedirectMap

	// KeepRedirected has [Checker.Walk] also give the sound links that pass through a redirect.
	KeepRedirected bool
	// Observe is shown each page with what the check has read of it. It runs concurrently with itself.
	Observe func(*Visit) error
}

// A Visit is a page, with what a check has read of it. It is valid until Observe returns.
type Visit struct {
	*crawler.Page
	ID ID
	// Source is nil unless the page's links are checked.
	Source *Source
	// Links leave out those that are not checked. Targets has the ID of each.
	Links   []crawler.Link
	Targets []ID

	survey *crawler.Survey // nil if the page was not read
}

// A Source is a page or a style sheet that holds links.
type Source struct {
	URL string
	// File is its path, if the site is a local folder.
	File string
}

// A Checker gathers the links of one crawl. Give the crawler its Plugin, and then ask for the Result.
type Checker struct {
	options Options
	exclude []*regexp.Regexp
	// coversHosts says that a link to its own page's host is in scope.
	coversHosts bool
	normalizer  *admit.Normalizer
	renders     bool
	listed      ID // a folder's pages have the numbers up to this

	mu       sync.Mutex
	targets  targets
	open     spool.Spool     // a record for each source that has open links
	deferred spool.Spool     // and one for each that has deferred links
	wanted   map[ID][]string // the fragments that links name in outside pages that are yet to come
	sitemaps map[string]*Source
	seeds    []ID
	links    int64
	sources  int64
}

// New returns a checker that has seen nothing.
func New(o Options) *Checker {
	c := &Checker{options: o, targets: targets{ids: map[uint64]ID{}}, wanted: map[ID][]string{}, sitemaps: map[string]*Source{}}
	if o.Folder != nil {
		for _, page := range o.Folder.Seeds {
			c.listed = max(c.listed, c.targets.id(page))
		}
	}
	return c
}

// Close frees what the check holds, in memory and in temporary files. The checker is then of no use, but its Result stays valid.
func (c *Checker) Close() error {
	c.targets = targets{}
	return errors.Join(c.open.Close(), c.deferred.Close())
}

// Plugin has the crawl fetch assets and outside links, and look past nofollow. The
// crawl's Exclude also silences the links that match, with or without their fragment.
func (c *Checker) Plugin() crawler.Plugin {
	return crawler.Plugin{Configure: c.configure, Wrap: c.wrap, OnHeaders: c.onHeaders, Process: c.process}
}

func (c *Checker) configure(settings *crawler.Crawler) error {
	if settings.Frontier.Durable() {
		return errors.New("check: the links seen are held in memory, so a resumed or shared run would miss broken ones")
	}
	c.exclude, c.coversHosts = settings.Exclude, settings.Scope != crawler.ScopePath && len(settings.Include) == 0
	c.normalizer = admit.NewNormalizer(settings.DropParams, settings.KeepParams, settings.Normalize)
	settings.Assets, settings.OutsideAssets, settings.OutsideLinks = true, !c.options.Offline, !c.options.Offline
	settings.SurveyLinks, c.renders = true, settings.Renderer != nil
	settings.IgnoreNoFollow = true // it speaks to search engines, and does not make a link sound
	return nil
}

func (c *Checker) wrap(next http.RoundTripper) http.RoundTripper { return layer{c, next} }

// A layer keeps the requests whose answer is known off the network.
type layer struct {
	*Checker
	next http.RoundTripper
}

func (l layer) RoundTrip(req *http.Request) (*http.Response, error) {
	p := crawler.PageOf(req)
	if p == nil || p.Kind == crawler.KindRobots {
		return l.next.RoundTrip(req)
	}
	resp := &http.Response{Header: http.Header{}, Body: http.NoBody, Request: req}
	if l.options.Folder.cannotReach(p.URL) {
		resp.StatusCode = http.StatusNotFound
	} else if !l.answerFromCache(p, resp) {
		return l.next.RoundTrip(req)
	}
	return resp, nil
}

func (c *Checker) process(_ context.Context, p *crawler.Page) error {
	if p.Method() != http.MethodGet { // its outcome says nothing of a link to its URL
		return nil
	}
	v := Visit{Page: p}
	var stub *crawler.Link
	var owner string
	if successful(p) {
		v.Source, owner = c.sourceOf(p)
		if v.Source != nil || p.IsHTML() {
			v.survey = p.Survey()
			stub = refreshOf(p, v.survey)
		}
	}
	c.options.Redirects.steer(p, stub)
	if stub != nil && !p.InScope() && p.Data == nil && len(c.wantedIn(p.URL)) > 0 {
		_ = p.Follow(stub.URL, crawler.Data([]byte("behind a stub"))) // it has been resolved once already
	}
	c.record(&v, c.outcomeOf(&v), stub, owner)
	links := idlePageLinks.Get().(*pageLinks)
	defer links.recycle()
	if v.Source != nil {
		c.findOpen(&v, links)
	}
	if err := c.keep(&v, links); err != nil || c.options.Observe == nil {
		return err
	}
	v.Links, v.Targets = links.links, links.targets
	return c.options.Observe(&v)
}

// sourceOf returns nil for a page whose links are not checked, and then any URL that stands for its file.
func (c *Checker) sourceOf(p *crawler.Page) (source *Source, owner string) {
	if p.Body == nil || !p.InScope() || c.options.Redirects.isAlone() {
		return nil, ""
	}
	file, owner := c.options.Folder.claim(p.URL, p.Header.Get("Content-Location"))
	if owner != "" {
		return nil, owner
	}
	return &Source{URL: p.URL, File: file}, ""
}

// record stores a page's outcome.
func (c *Checker) record(v *Visit, o outcome, stub *crawler.Link, owner string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	p := v.Page
	v.ID = c.targets.id(p.URL)
	switch {
	case p.Location != "":
		o.next = c.targets.redirectOf(p)
	case owner != "" && owner != leftOut:
		o.next = &hop{kind: sameFile, to: c.targets.id(owner)}
	case stub != nil:
		o.next = &hop{kind: refresh, to: c.targets.id(stub.Queued), fragment: stub.Fragment, hasFragment: stub.Fragment != ""}
	}
	t := c.targets.at(v.ID)
	if t.outcome = o; t.url != p.URL { // the outcome may replace a redirect that came back with a cookie
		t.url, t.plain = p.URL, false
	}
	if fragments := c.wanted[v.ID]; fragments != nil {
		if delete(c.wanted, v.ID); o.next != nil {
			c.wanted[o.next.to] = append(c.wanted[o.next.to], fragments...)
		}
	}

	if p.IsSeed() && p.Referrer == "" && !c.options.Folder.isSpare(p.URL) && !c.options.Redirects.isAlone() {
		c.seeds = append(c.seeds, v.ID)
	}
	if sitemap := c.sitemaps[p.Referrer]; sitemap != nil {
		if c.links++; !c.isFine(address{to: v.ID}) {
			entry := openLink{to: v.ID, count: 1}
			c.open.Add(entry.appendTo(startRecord(nil, sitemap), nil, &crawler.Link{}))
		}
	}
	if v.Source == nil {
		return
	}
	if c.sources++; !p.IsHTML() && !p.IsCSS() { // any such page may be a sitemap
		c.sitemaps[p.URL] = v.Source
	}
}

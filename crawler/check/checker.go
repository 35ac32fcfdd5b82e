package check

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"sync"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/internal/admit"
	"github.com/crawl/crawl/internal/urls"
)

// Options tune a check.
type Options struct {
	// Accept lists statuses that are not faults.
	Accept []int
	// Offline skips the links that leave the scope.
	Offline bool
	// Folder is set if the site is a local folder, whose own plugin must come first.
	Folder *Folder
}

// A Checker gathers the links of one crawl. Give the crawler its Plugin, and then ask for the Result.
type Checker struct {
	options Options
	exclude []*regexp.Regexp

	mu         sync.Mutex
	targets    map[uint64]*target
	references map[address]*reference
	waiting    map[uint64]*waitingList // by the key of a URL that has no outcome yet
	sitemaps   map[string]*Source      // by URL: any page of the site that is neither HTML nor a sheet may be one
	seeds      []string
	links      int64
	sources    int64
}

// A Source is a page or a style sheet that holds links.
type Source struct {
	URL string
	// File is its path, if the site is a local folder.
	File string
}

// An address is where a link leads, as it was spelt.
type address struct {
	url, fragment string
	embedded      bool // the fragment is an asset's, and names no place to scroll to
}

func (a address) String() string {
	if a.fragment == "" {
		return a.url
	}
	return a.url + "#" + a.fragment
}

// New returns a checker that has seen nothing.
func New(o Options) *Checker {
	return &Checker{options: o, targets: map[uint64]*target{}, references: map[address]*reference{},
		waiting: map[uint64]*waitingList{}, sitemaps: map[string]*Source{}}
}

// Plugin has the crawl fetch assets and outside links, and look past nofollow. The
// crawl's Exclude also silences the links that match, with or without their fragment.
func (c *Checker) Plugin() crawler.Plugin {
	return crawler.Plugin{Configure: c.configure, Wrap: c.options.Folder.wrap, OnHeaders: c.onHeaders, Process: c.process}
}

func (c *Checker) configure(settings *crawler.Crawler) error {
	if settings.Frontier.Durable() {
		return errors.New("check: the links seen are held in memory, so a resumed or shared run would miss broken ones")
	}
	c.exclude = settings.Exclude
	settings.Assets, settings.OutsideAssets, settings.OutsideLinks = true, !c.options.Offline, !c.options.Offline
	settings.IgnoreNoFollow = true // it speaks to search engines, and does not make a link sound
	return nil
}

func (c *Checker) process(_ context.Context, p *crawler.Page) error {
	var links []crawler.Link
	var anchors []string
	var source *Source
	if successful(p) {
		if source = c.sourceOf(p); source != nil {
			links, anchors = p.LinksAndAnchors()
			links = slices.DeleteFunc(links, func(link crawler.Link) bool { return isMetadata(p, link) })
		} else {
			anchors = p.Anchors()
		}
	}
	open := c.record(p, newTarget(p, anchors, c.options.Accept), source, links)
	// Reading a link's text is the costly part, so it is done for few links, and outside the lock.
	for i := range open {
		open[i].text = p.LinkText(*open[i].link)
		c.options.Folder.steer(p, open[i].link)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, o := range open {
		o.reference.add(source, o.link.Line, o.text)
	}
	return nil
}

// sourceOf returns nil for a page whose links are not checked.
func (c *Checker) sourceOf(p *crawler.Page) *Source {
	if p.Body == nil || !p.InScope() {
		return nil
	}
	file, isAlias := c.options.Folder.claim(p.URL)
	if isAlias {
		return nil
	}
	return &Source{URL: p.URL, File: file}
}

// An openLink is the first on its page to an address that is not known to be fine.
type openLink struct {
	link      *crawler.Link
	reference *reference
	text      string
}

// record stores a page's outcome and counts its links.
func (c *Checker) record(p *crawler.Page, t *target, source *Source, links []crawler.Link) (open []openLink) {
	c.mu.Lock()
	defer c.mu.Unlock()
	key := urls.Key(p.URL)
	c.targets[key] = t // replacing a redirect that came back with a cookie
	if list := c.waiting[key]; list != nil {
		delete(c.waiting, key)
		for _, r := range list.references {
			c.settle(r)
		}
	}

	if p.IsSeed() && p.Referrer == "" && !c.options.Folder.isSpare(p.URL) {
		c.seeds = append(c.seeds, p.URL)
	}
	if sitemap := c.sitemaps[p.Referrer]; sitemap != nil {
		if r := c.count(&crawler.Link{URL: p.URL}, sitemap); r != nil {
			r.add(sitemap, 0, "")
		}
	}
	if source == nil {
		return nil
	}
	if c.sources++; !p.IsHTML() && !p.IsCSS() {
		c.sitemaps[p.URL] = source
	}
	for i := range links {
		if r := c.count(&links[i], source); r != nil {
			open = append(open, openLink{link: &links[i], reference: r})
		}
	}
	return open
}

// count counts a link, and returns its reference if its place must be kept.
func (c *Checker) count(link *crawler.Link, source *Source) *reference {
	fault := writtenFault(link)
	if fault == nil && errors.Is(link.Err, crawler.ErrNotHTTP) {
		return nil
	}
	c.links++
	to := address{link.URL, link.Fragment, link.Kind == crawler.KindAsset && link.Fragment != ""}
	if fault == nil && c.follow(to).state == fine && !c.options.Folder.cannotReach(link.URL) {
		return nil
	}
	r := c.references[to]
	if r == nil {
		r = c.refer(to, fault)
	}
	if r.links++; r.excluded || r.lastSource == source {
		return nil
	}
	r.lastSource = source
	return r
}

func (c *Checker) refer(to address, fault *Fault) *reference {
	if fault == nil && c.options.Folder.cannotReach(to.url) {
		fault = faultOf(Warning, outsideFolder, "the link leaves the folder, and only --base-url can say where to")
	}
	r := &reference{address: to, fault: fault, excluded: admit.MatchesAny(c.exclude, to.url) || admit.MatchesAny(c.exclude, to.String())}
	if c.references[to] = r; fault == nil && !r.excluded {
		c.settle(r)
	}
	return r
}

// settle forgets a reference that has proved fine, or has it wait for the next URL on its way.
func (c *Checker) settle(r *reference) {
	switch v := c.follow(r.address); v.state {
	case fine:
		delete(c.references, r.address)
	case unfetched:
		list := c.waiting[v.key]
		if list == nil {
			list = new(waitingList)
			c.waiting[v.key] = list
		}
		list.references = append(list.references, r)
		list.needsAnchors = list.needsAnchors || r.fragment != "" && namesAnchor(v.fragment)
	}
}

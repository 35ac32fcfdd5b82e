package check

import (
	"slices"
	"strings"
	"sync"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/internal/spool"
	"github.com/crawl/crawl/internal/urls"
)

// An address is where a link leads.
type address struct {
	to       ID
	fragment string
	embedded bool // the fragment is an asset's, and names no place to scroll to
}

// A spelling is an address as a page writes it. written is the link's URL, unless that is its target's.
type spelling struct {
	address
	written string
}

// An openLink is the first on its page to an address that is not known to be fine.
type openLink struct {
	spelling
	url   string
	link  *crawler.SurveyedLink
	count int
}

// These bound what is kept for the next page. Clearing a map costs its whole size.
const (
	mostReusedPlaces = 512
	mostReusedLinks  = 32 << 10
)

// pageLinks is the reusable memory for checking one page's links.
type pageLinks struct {
	open             []openLink
	places           map[spelling]int // in open
	record, deferred spool.Record
	links            []crawler.Link
	targets          []ID
}

var idlePageLinks = sync.Pool{New: func() any { return &pageLinks{places: map[spelling]int{}} }}

func (l *pageLinks) recycle() {
	if len(l.open) > mostReusedPlaces {
		l.places = map[spelling]int{}
	}
	clear(l.places)
	clear(l.open)
	clear(l.links)
	if len(l.open)+len(l.links) <= mostReusedLinks {
		l.open, l.links, l.targets = l.open[:0], l.links[:0], l.targets[:0]
		idlePageLinks.Put(l)
	}
}

// findOpen counts a page's links, and lists those that must be judged later.
func (c *Checker) findOpen(v *Visit, l *pageLinks) {
	c.mu.Lock()
	defer c.mu.Unlock()
	var s spelling
	canDefer := c.canDefer(v)
	l.deferred = startRecord(l.deferred[:0], v.Source)
	noneDeferred := len(l.deferred)
	var previous uint64 // the key that s.to is for
	for i := range v.survey.Links {
		link := &v.survey.Links[i]
		if lacksRelation(v, link) {
			continue
		}
		if link.Key == 0 || link.Key != previous {
			s.to, s.written = c.targetOf(v.survey, link)
		}
		if previous = link.Key; s.to == 0 {
			continue
		}
		if c.links++; c.options.Observe != nil {
			l.observe(v.survey.Locate(link), s.to, c.urlOf(s))
		}
		switch s.fragment, s.embedded = link.Fragment, link.Kind == crawler.KindAsset && link.Fragment != ""; {
		case canDefer && c.isAwaited(&s):
			l.deferred = appendDeferred(l.deferred, s.address, link.Start)
			c.wantAnchor(&s, v.URL)
		case !c.isFine(s.address) && l.add(s, c.urlOf(s), link):
			c.wantAnchor(&s, v.URL)
		}
	}
	if len(l.deferred) > noneDeferred {
		c.deferred.Add(l.deferred)
	}
}

// observe lists a link for [Options.Observe].
func (l *pageLinks) observe(link crawler.Link, to ID, url string) {
	if link.URL == "" {
		link.URL, link.Queued = url, url
	}
	l.links, l.targets = append(l.links, link), append(l.targets, to)
}

// add reports whether an open link is the page's first with its spelling.
func (l *pageLinks) add(s spelling, url string, link *crawler.SurveyedLink) bool {
	first, repeated := l.places[s]
	if repeated {
		l.open[first].count++
	} else {
		l.places[s], l.open = len(l.open), append(l.open, openLink{s, url, link, 1})
	}
	return !repeated
}

func (c *Checker) urlOf(s spelling) string {
	if s.written != "" {
		return s.written
	}
	return c.targets.at(s.to).url
}

func (c *Checker) isFine(link address) bool {
	if t := c.targets.at(link.to); t.next == nil && link.fragment == "" { // as most are
		return t.content != unknown && t.fault == nil
	}
	v := c.follow(link)
	return v.state == fine && (v.redirects == 0 || !c.options.KeepRedirected)
}

// wantAnchor notes that another host's page must be read. Those of the site are read anyway.
func (c *Checker) wantAnchor(link *spelling, page string) {
	if link.fragment == "" || c.options.Offline {
		return
	}
	v := c.follow(link.address)
	if v.state != unfetched || !namesAnchor(v.fragment) || v.redirects == 0 && urls.Host(c.urlOf(*link)) == urls.Host(page) && c.coversHosts {
		return
	}
	if fragments := c.wanted[v.last]; !slices.Contains(fragments[max(0, len(fragments)-8):], v.fragment) {
		c.wanted[v.last] = append(fragments, strings.Clone(v.fragment))
	}
}

// keep spools a page's open links. Reading their text is the costly part, so it is done outside the lock.
func (c *Checker) keep(v *Visit, l *pageLinks) error {
	if len(l.open) == 0 {
		return nil
	}
	l.record = startRecord(l.record[:0], v.Source)
	for i := range l.open {
		open := &l.open[i]
		link := v.survey.Locate(open.link)
		if l.record = open.appendTo(l.record, v.Page, &link); link.Err == nil {
			c.options.Folder.steer(v.Page, open.url)
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.open.Add(l.record)
	return c.open.Err()
}

func startRecord(r spool.Record, source *Source) spool.Record {
	return r.Text(source.URL).Text(source.File)
}

// appendTo is undone by [Checker.judgeSource]. The page is nil for a sitemap's entry.
func (o *openLink) appendTo(r spool.Record, p *crawler.Page, link *crawler.Link) spool.Record {
	text, rel := wordsOf(p, link)
	return r.Int(int(o.to)).Text(o.fragment).Bool(o.embedded).Int(o.count).
		Int(link.Line).Bool(link.Kind == crawler.KindAsset).Bool(p == nil).Text(o.written).Text(text).Text(link.Tag).Text(rel)
}

// wordsOf returns a link's text or, for a link element, its relations.
func wordsOf(p *crawler.Page, link *crawler.Link) (text, rel string) {
	switch link.Tag {
	case "":
		return "", ""
	case "link":
		return "", strings.ToLower(p.LinkAttr(*link, "rel"))
	}
	return p.LinkText(*link), ""
}

package check

import (
	"slices"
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

// mostReused bounds the map of a page's open links, since clearing it costs its whole size.
const mostReused = 512

// An openLink is the first on its page to an address that is not known to be fine.
type openLink struct {
	spelling
	link  *crawler.Link
	count int
}

// openLinks gives a visit its Targets, and returns the links that must be judged later.
func (c *Checker) openLinks(v *Visit) (open []openLink) {
	if len(c.opened) > mostReused || c.opened == nil {
		c.opened = map[spelling]int{}
	}
	clear(c.opened)
	c.links += int64(len(v.Links))
	v.Targets = make([]ID, len(v.Links))
	for i := range v.Links {
		link := &v.Links[i]
		if i > 0 && link.URL == v.Links[i-1].URL {
			v.Targets[i] = v.Targets[i-1]
		} else {
			v.Targets[i] = c.targetOf(link)
		}
		s := spelling{address: address{v.Targets[i], link.Fragment, link.Kind == crawler.KindAsset && link.Fragment != ""}}
		if c.isFine(s.address) {
			continue
		}
		if link.URL != c.targets.at(s.to).url {
			s.written = link.URL
		}
		if first, repeated := c.opened[s]; repeated {
			open[first].count++
			continue
		}
		c.opened[s], open = len(open), append(open, openLink{s, link, 1})
		c.wantAnchor(s.address, link.URL, v.URL)
	}
	return open
}

// targetOf numbers a link's URL. One that is at fault whatever a server says has its outcome at once.
func (c *Checker) targetOf(link *crawler.Link) ID {
	id := c.targets.id(link.Queued)
	if t := c.targets.at(id); t.content == unknown {
		if t.fault = writtenFault(link); t.fault == nil && c.options.Folder.cannotReach(link.URL) {
			t.fault = leavesFolder
		}
		if t.fault != nil {
			t.content = unread
		}
	}
	return id
}

func (c *Checker) isFine(link address) bool {
	v := c.follow(link)
	return v.state == fine && (v.redirects == 0 || !c.options.KeepRedirected)
}

// wantAnchor notes that another host's page must be read. Those of the site are read anyway.
func (c *Checker) wantAnchor(link address, url, page string) {
	if link.fragment == "" || c.options.Offline {
		return
	}
	v := c.follow(link)
	if v.state != unfetched || !namesAnchor(v.fragment) || v.redirects == 0 && urls.Host(url) == urls.Host(page) && c.coversHosts {
		return
	}
	if fragments := c.wanted[v.last]; !slices.Contains(fragments[max(0, len(fragments)-8):], v.fragment) {
		c.wanted[v.last] = append(fragments, v.fragment)
	}
}

var records = sync.Pool{New: func() any { return new(spool.Record) }}

// keep spools a page's open links. Reading their text is the costly part, so it is done outside the lock.
func (c *Checker) keep(v *Visit, open []openLink) error {
	if len(open) == 0 {
		return nil
	}
	record := records.Get().(*spool.Record)
	defer records.Put(record)
	*record = startRecord((*record)[:0], v.Source)
	for i := range open {
		*record = open[i].appendTo(*record, v.Page)
		c.options.Folder.steer(v.Page, open[i].link)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.open.Add(*record)
	return c.open.Err()
}

func startRecord(r spool.Record, source *Source) spool.Record {
	return r.Text(source.URL).Text(source.File)
}

// appendTo is undone by [Checker.judgeSource]. The page is nil for a sitemap's entry.
func (o *openLink) appendTo(r spool.Record, p *crawler.Page) spool.Record {
	var text, rel string
	switch o.link.Tag {
	case "":
	case "link":
		rel = relOf(p, o.link)
	default:
		text = p.LinkText(*o.link)
	}
	return r.Int(int(o.to)).Text(o.fragment).Bool(o.embedded).Int(o.count).
		Int(o.link.Line).Bool(o.link.Kind == crawler.KindAsset).Bool(p == nil).Text(o.written).Text(text).Text(o.link.Tag).Text(rel)
}

package audit

import (
	"net/http"
	"path/filepath"

	"github.com/zeebo/xxh3"

	"github.com/crawl/crawl/crawler/check"
	"github.com/crawl/crawl/internal/robots"
	"github.com/crawl/crawl/internal/spool"
)

// pageOf returns nil if the HTML is refused. The crawl counts that among its errors.
func pageOf(v *check.Visit) *Page {
	doc, err := v.Document()
	if err != nil {
		return nil
	}
	return newPage(v, doc.Nodes[0])
}

// readPage tests the rules about one page, and keeps what the others need.
func (a *Auditor) readPage(v *check.Visit) {
	links := appendLinks(make(spool.Record, 0, 3*len(v.Links)+8), v)
	p := pageOf(v)
	if p == nil || a.site.Local && filepath.Base(p.File) == "404.html" { // hosts serve that with its status
		a.mu.Lock()
		defer a.mu.Unlock()
		a.links.Add(links)
		return
	}
	n := a.nodeOf(p, v)
	summary := a.testPage(p, appendSummary(make(spool.Record, 0, 1024), p, v))
	versions := p.versions(a.checker.ID)

	a.mu.Lock()
	defer a.mu.Unlock()
	s := &a.site
	*s.node(v.ID) = n
	a.summaries.Add(summary)
	a.links.Add(links)
	addVersions(&s.translations.inPages, v.ID, versions)
	if p.Refresh == "" {
		if s.all.add(p.NoIndex); !looksGenerated(p.URL) {
			s.plain.add(p.NoIndex)
		}
	}
	origin := originOf(p.URL)
	if h := s.hosts[origin]; h == nil || len(p.URL) < len(h.page) || len(p.URL) == len(h.page) && p.URL < h.page {
		s.hosts[origin] = &host{p.URL, p.Header.Clone()}
	}
}

// nodeOf also completes the page.
func (a *Auditor) nodeOf(p *Page, v *check.Visit) node {
	n := node{traits: read, title: hashOf(p.Title), description: hashOf(p.Description)}
	folder := a.options.Check.Folder
	if len(p.Canonicals) > 0 && !folder.SameFile(p.URL, p.Canonicals[0]) {
		if id := a.checker.ID(p.Canonicals[0]); id != v.ID && id != a.checker.ID(p.URL) {
			n.canonical = id
		}
	}
	if to := a.checker.Target(v.ID).Refresh; to != 0 {
		p.Refresh = a.checker.Target(to).URL
	}
	p.Indexable = !p.NoIndex && n.canonical == 0 && p.Refresh == ""
	n.set(indexable, p.Indexable)
	n.set(noIndex, p.NoIndex)
	n.set(start, folder == nil && p.IsSeed() || folder != nil && p.URL == folder.Site().Base)
	if p.NoIndex && !a.IsProbe(v.Page) {
		return n
	}
	d := digestOf(&p.markup)
	if p.Words, n.sketch = d.words, d.sketch(); d.words > 0 {
		n.content = d.hash
	}
	n.set(hasProse, d.prose > 0)
	n.set(sketched, d.comparable())
	n.set(listing, p.isListing())
	n.set(continuesList, p.continuesList())
	return n
}

func hashOf(text string) uint64 {
	if text == "" {
		return 0
	}
	return xxh3.HashString(text)
}

// testPage appends a page's findings to its summary. They wait there, since it may yet prove to be a soft 404.
func (a *Auditor) testPage(p *Page, r spool.Record) spool.Record {
	var rule int
	type identity struct {
		rule         int
		url, message string
	}
	reported := map[identity]bool{}
	report := func(f Finding) {
		if same := (identity{rule, f.URL, f.Message}); f.URL != "" {
			if reported[same] {
				return
			}
			reported[same] = true
		}
		r = f.appendTo(r.Int(rule))
	}
	for rule = range a.rules {
		if test := a.rules[rule].Page; test != nil {
			test(p, report)
		}
		if test := a.rules[rule].Content; test != nil && p.Indexable {
			test(p, report)
		}
	}
	return r
}

// readProbe keeps the site's answer to a URL that cannot exist, if that is a page.
func (a *Auditor) readProbe(v *check.Visit) {
	v.NoFollow() // where it redirects is a page in its own right, such as the one for signing in
	if v.StatusCode != http.StatusOK || v.Body == nil {
		return
	}
	visit := *v
	visit.Source = new(check.Source)
	if p := pageOf(&visit); p != nil {
		a.site.notFound = new(a.nodeOf(p, &visit))
	}
}

// readOther notes what matters of a URL that is no HTML page of the site.
func (a *Auditor) readOther(v *check.Visit) {
	hidden := robots.NoIndex(v.Header["X-Robots-Tag"], searchEngine)
	heavy := isImage(v.Page) && v.Size > heaviestImage
	if !hidden && !heavy {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.site.node(v.ID).set(noIndex, hidden); heavy {
		a.site.heavy[v.ID] = v.Size
	}
}

package audit

import (
	"github.com/crawl/crawl/crawler/check"
	"github.com/crawl/crawl/internal/spool"
)

// A Summary is what is known of an HTML page of the site once the crawl has ended.
type Summary struct {
	ID                 check.ID
	URL, File          string
	Title, Description string
	// Canonical is the other page that this one names as canonical, or zero.
	Canonical check.ID
	// Indexable is as for a [Page], and false for a Soft404 too.
	Indexable, NoIndex, Soft404 bool
	// Start says that it is a seed, or a folder's root page. Linked says that another page names it.
	Start, Linked, InSitemap bool
	// Deep says that it takes more than four clicks to get there from a start.
	Deep bool

	canonicalLine int
	images        []image
}

type image struct {
	id   check.ID
	line int
}

// appendSummary is undone by [Site.readSummary]. The page's findings follow it in the record.
func appendSummary(r spool.Record, p *Page, v *check.Visit) spool.Record {
	r = r.Int(int(v.ID)).Text(p.File).Text(shorten(p.Title)).Text(shorten(p.Description)).Int(p.canonicalLine)
	listed := map[check.ID]bool{}
	for i := range v.Links {
		if id := v.Targets[i]; (v.Links[i].Tag == "img" || v.Links[i].Tag == "source") && !listed[id] {
			r, listed[id] = r.Int(int(id)).Int(v.Links[i].Line), true
		}
	}
	return r.Int(0)
}

func (s *Site) readSummary(r *spool.Reader) *Summary {
	p := &Summary{ID: check.ID(r.Int()), File: r.Text(), Title: r.Text(), Description: r.Text(), canonicalLine: r.Int()}
	for id := r.Int(); id != 0; id = r.Int() {
		p.images = append(p.images, image{check.ID(id), r.Int()})
	}
	n := s.node(p.ID)
	p.URL, p.Canonical, p.Deep = s.Target(p.ID).URL, n.canonical, s.hasStart && n.nearness == 0
	p.Indexable, p.NoIndex, p.Soft404 = n.is(indexable), n.is(noIndex), n.is(soft404)
	p.Start, p.Linked, p.InSitemap = n.is(start), n.is(linked), n.is(inSitemap)
	return p
}

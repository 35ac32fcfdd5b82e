package audit

import (
	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/crawler/check"
	"github.com/crawl/crawl/internal/spool"
)

// appendLinks writes a page and the pages that it names. One that cannot be clicked is negative.
func appendLinks(r spool.Record, v *check.Visit) spool.Record {
	r = r.Int(int(v.ID))
	last := 0
	for i := range v.Links {
		to := int(v.Targets[i])
		if v.Links[i].Tag == "link" {
			to = -to
		}
		if v.Links[i].Kind == crawler.KindPage && to != last && v.Targets[i] != v.ID {
			r, last = r.Int(to), to
		}
	}
	return r
}

// countClicks marks the pages that others name, and those near the start. The order of
// the crawl cannot tell, since sitemaps feed it too. Each pass settles one more click.
func (s *Site) countClicks(links *spool.Spool) {
	for _, n := range s.eachNode() {
		if n.is(start) {
			n.nearness, s.hasStart = maxClicks+1, true
		}
	}
	for pass := range maxClicks + 1 {
		for r := range links.All() {
			id := check.ID(r.Int())
			from := s.node(id)
			if from.canonical != 0 { // to reach a copy is to reach the page
				original := s.node(s.final(from.canonical))
				original.nearness = max(original.nearness, from.nearness)
			}
			if pass > 0 && from.nearness != uint8(maxClicks+2-pass) {
				continue
			}
			for r.More() {
				to := r.Int()
				end := s.final(check.ID(max(to, -to)))
				if end == id {
					continue
				}
				n := s.node(end) // a script often offers the versions that only hreflang names
				if n.traits |= linked; from.nearness > 0 && (to > 0 || s.translations.names(id, end)) {
					n.nearness = max(n.nearness, from.nearness-1)
				}
			}
		}
	}
}

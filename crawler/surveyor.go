package crawler

import (
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/crawl/crawl/internal/admit"
	"github.com/crawl/crawl/internal/scan"
	"github.com/crawl/crawl/internal/urls"
)

const (
	recentNames = 1 << 12
	// longestRecent and mostReusedLinks bound what an idle surveyor holds.
	longestRecent   = 256
	mostReusedLinks = 8 << 10
)

// A surveyor turns the crawl's own scan into a page's links and anchors, for [Crawler.SurveyLinks].
// A nil one reuses nothing.
type surveyor struct {
	links   []Link
	anchors []string
	reused  []Link

	// recent spares most links their strings, since neighbouring pages link to the same URLs.
	recent     *[recentNames]linkNames
	normalizer *admit.Normalizer // the one that recent was made with
}

type linkNames struct{ url, queued string }

func (s *surveyor) survey(p *Page, found *scan.Result, resolver *urls.Resolver) {
	if s.recent == nil || s.normalizer != p.normalizer {
		s.recent, s.normalizer = new([recentNames]linkNames), p.normalizer
	}
	s.links, s.anchors, p.surveyed = linksOf(p, found, resolver, s), anchorsOf(found), s
}

// room returns an empty slice that can hold n links.
func (s *surveyor) room(p *Page, n int) []Link {
	if s == nil || !p.reused || n > mostReusedLinks {
		return make([]Link, 0, n)
	}
	s.reused = slices.Grow(s.reused[:0], n)
	return s.reused
}

// names returns a link's URL and Queued.
func (s *surveyor) names(p *Page, resolved []byte) (url, queued string) {
	if string(resolved) == p.URL { // a seed or a redirect's target is not normalized
		return p.URL, p.URL
	}
	names := &linkNames{}
	if s != nil && len(resolved) <= longestRecent {
		names = &s.recent[xxh3.Hash(resolved)%recentNames]
	}
	if names.url != string(resolved) {
		names.url = string(resolved)
		names.queued = names.url
		if name, _ := p.normalizer.Apply(resolved); string(name) != names.url {
			names.queued = string(name)
		}
	}
	return names.url, names.queued
}

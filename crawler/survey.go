package crawler

import (
	"cmp"
	"slices"
	"strings"

	"github.com/crawl/crawl/internal/scan"
	"github.com/crawl/crawl/internal/urls"
)

// mostReusedLinks bounds what an idle Survey holds.
const mostReusedLinks = 32 << 10

// A Survey is [Page.Links] and [Page.Anchors] for a processor that reads every page and wants the
// whole of only a few links, as a link checker does. It is valid until the processor returns.
type Survey struct {
	Links   []SurveyedLink
	Anchors [][]byte

	found    []scan.Link
	odd      []Link // those without a key
	reader   linkReader
	resolver urls.Resolver
}

// A SurveyedLink is as much of a [Link] as is known without resolving it.
type SurveyedLink struct {
	// Key is a hash of the link's URL. Links with the same one have the same URL, on any page, and that is
	// also their Queued. It is zero if the link must be resolved to be known, as one with an Err must.
	Key           uint64
	Fragment, Tag string
	Start         int
	Kind          Kind
	Refresh       bool

	index int32 // in found or, without a key, in odd
}

// Survey lists the page's links and anchors. With [Crawler.SurveyLinks] it costs no scan, and allocates
// nothing for a link. Otherwise it is no cheaper than [Page.LinksAndAnchors], and every Key is zero.
func (p *Page) Survey() *Survey {
	if p.surveyed != nil {
		return p.surveyed
	}
	s := new(Survey)
	links, anchors := p.LinksAndAnchors()
	s.addOdd(links...)
	for _, anchor := range anchors {
		s.Anchors = append(s.Anchors, []byte(anchor))
	}
	return s
}

// Resolve returns the whole of one of the survey's Links.
func (s *Survey) Resolve(link *SurveyedLink) Link {
	whole := s.Locate(link)
	if link.Key != 0 {
		ref, _ := s.resolver.Resolve(s.found[link.index].Value) // one that fails has no key
		whole.URL = string(ref.URL)
		whole.Queued = whole.URL
	}
	return whole
}

// Locate is [Survey.Resolve] for a caller that knows where the link leads: URL and Queued may be left empty.
func (s *Survey) Locate(link *SurveyedLink) Link {
	if link.Key == 0 {
		return s.odd[link.index]
	}
	located := s.reader.locate(&s.found[link.index])
	located.Fragment = link.Fragment
	return located
}

// take surveys what the crawl's own scan found, and lends the result to the page.
func (s *Survey) take(p *Page, found *scan.Result, keys *surveyor) {
	s.resolver.Reset(cmp.Or(p.base, p.URL), p.encoding)
	s.found, s.Anchors, s.reader, p.surveyed = found.Links, found.Anchors, newLinkReader(p, &s.resolver), s
	s.Links = slices.Grow(s.Links, len(found.Links))
	var fragments strings.Builder // which makes one string of many
	for i := range found.Links {
		from, key := &found.Links[i], uint64(0)
		fragment, plain := urls.PlainFragment(from.Value)
		if plain {
			key = keys.keyOf(from.Value, &s.resolver)
		}
		if key == 0 {
			link := s.reader.read(from)
			if !s.reader.afford(len(link.URL)) {
				return
			}
			s.addOdd(link)
			continue
		}
		if !s.reader.afford(0) {
			return
		}
		start := fragments.Len()
		fragments.Write(fragment)
		s.Links = append(s.Links, SurveyedLink{key, fragments.String()[start:], from.Tag, from.Start, kindOf(from), from.Syntax == scan.Refresh, int32(i)})
	}
	s.addOdd(headerLinks(p)...)
}

func (s *Survey) addOdd(links ...Link) {
	for _, link := range links {
		s.Links = append(s.Links, SurveyedLink{0, link.Fragment, link.Tag, link.Start, link.Kind, link.Refresh, int32(len(s.odd))})
		s.odd = append(s.odd, link)
	}
}

// reset takes the survey back from its page.
func (s *Survey) reset() {
	if s.reader.page == nil {
		return
	}
	if len(s.Links) > mostReusedLinks {
		s.Links, s.odd = nil, nil
	}
	clear(s.Links)
	clear(s.odd)
	s.reader.page.surveyed = nil
	*s = Survey{Links: s.Links[:0], odd: s.odd[:0], resolver: s.resolver}
}

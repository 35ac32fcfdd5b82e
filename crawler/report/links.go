package report

import (
	"encoding/binary"
	"iter"
	"slices"

	"github.com/crawl/crawl/crawler"
)

// longestChain is one hop more than a crawl follows.
const longestChain = 12

// pack sorts a set of numbers, and writes each as a varint of its difference from the one before.
func pack[T ~int32](set []T) []byte {
	slices.Sort(set)
	packed, before := make([]byte, 0, 3*len(set)), T(0)
	for _, n := range slices.Compact(set) {
		packed, before = binary.AppendUvarint(packed, uint64(n-before)), n
	}
	return packed
}

func (s *Site) packLinks(links []string) span {
	ids := make([]urlID, len(links))
	for i, link := range links {
		ids[i] = s.urls.id(link)
	}
	return s.arena.put(pack(ids))
}

// linksOf yields the URLs that a record lists.
func (s *Site) linksOf(e *entry) iter.Seq[urlID] {
	return func(yield func(urlID) bool) {
		id := urlID(0)
		for packed := s.arena.bytes(e.links); len(packed) > 0; {
			step, n := binary.Uvarint(packed)
			if id, packed = id+urlID(step), packed[n:]; !yield(id) {
				return
			}
		}
	}
}

// unlistedReferrer returns a URL's referrer if that is the only sign of the link: the referrer's
// own record lists no links, as a sitemap's does not, and does not show that the link has gone.
func (s *Site) unlistedReferrer(e *entry) urlID {
	from := s.entryOf(e.referrer)
	if from != nil && (from.links != span{} || from.location != 0 || from.outcome == broken || from.listsLinks && from.record > e.record) {
		return 0
	}
	return e.referrer
}

// allLinks yields each page with each fetched URL that it links to.
func (s *Site) allLinks(yield func(urlID, *entry) bool) {
	for _, e := range s.entries {
		if from := s.unlistedReferrer(e); from != 0 && !yield(from, e) {
			return
		}
		for id := range s.linksOf(e) {
			if to := s.entryOf(id); to != nil && to != e && !yield(e.url, to) {
				return
			}
		}
	}
}

// chain returns a URL and those that its redirects lead through. A loop ends with the URL that it returns to.
func (s *Site) chain(e *entry) []urlID {
	chain := []urlID{e.url}
	for ; e != nil && e.location != 0 && len(chain) < longestChain; e = s.entryOf(e.location) {
		loops := slices.Contains(chain, e.location)
		if chain = append(chain, e.location); loops {
			break
		}
	}
	return chain
}

// chains returns every run of redirects from its start, longest first.
func (s *Site) chains() (chains [][]urlID) {
	isTarget, listed := map[urlID]bool{}, map[urlID]bool{}
	for _, e := range s.entries {
		isTarget[e.location] = true
	}
	// Starts come first. What they do not reach is a closed loop, or the rest of an overlong chain.
	for _, targets := range []bool{false, true} {
		for _, e := range s.entries {
			if e.location == 0 || listed[e.url] || isTarget[e.url] != targets {
				continue
			}
			chain := s.chain(e)
			for _, hop := range chain[:len(chain)-1] {
				listed[hop] = true
			}
			chains = append(chains, chain)
		}
	}
	slices.SortStableFunc(chains, func(a, b []urlID) int { return len(b) - len(a) })
	return chains
}

// markLoops fails the redirects that lead back to themselves. A crawl does not, if it had seen both ends already.
func (s *Site) markLoops() {
	for _, e := range s.entries {
		if e.location != 0 && e.outcome == redirected && slices.Contains(s.chain(e)[1:], e.url) {
			e.outcome, e.status = broken, s.phrases.of(kindNames[crawler.ErrRedirectLoop])
			e.errorText = s.phrases.of("the redirects lead back to this URL")
		}
	}
}

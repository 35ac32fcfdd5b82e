package audit

import (
	"cmp"
	"iter"
	"slices"

	"github.com/crawl/crawl/crawler/check"
)

const (
	// nearlySame is how many bins two sketches share when their texts have nine tenths in common.
	nearlySame = 58
	// sameTemplate is how many an error page shares with another that quotes a different URL.
	sameTemplate = 32
	// neighbours bounds how many pages of a bucket each is compared with.
	neighbours = 8
)

// A group is pages that have something in common. first and second are the least by URL.
type group struct {
	first, second check.ID
	size          int32
}

type keyed struct {
	key uint64
	id  check.ID
}

// buckets yields the indexable pages that share a key other than zero, in the order of their URLs.
func (s *Site) buckets(keyOf func(check.ID, *node) uint64) iter.Seq[[]keyed] {
	return func(yield func([]keyed) bool) {
		pages := slices.Grow(s.keys[:0], s.all.pages)
		for id, n := range s.eachNode() {
			if key := keyOf(id, n); key != 0 && n.is(indexable) {
				pages = append(pages, keyed{key, id})
			}
		}
		s.keys = pages
		slices.SortFunc(pages, func(a, b keyed) int { return cmp.Compare(a.key, b.key) })
		for size := 0; len(pages) > 0; pages = pages[size:] {
			for size = 1; size < len(pages) && pages[size].key == pages[0].key; {
				size++
			}
			if size > 1 && !yield(s.byURL(pages[:size])) {
				return
			}
		}
	}
}

func (s *Site) byURL(pages []keyed) []keyed {
	slices.SortFunc(pages, func(a, b keyed) int { return cmp.Compare(s.Target(a.id).URL, s.Target(b.id).URL) })
	return pages
}

// groupBy leaves out the pages that may rightly be alike: those with the exempt trait, and versions of one page for different regions.
func (s *Site) groupBy(keyOf func(*node) uint64, exempt trait) map[check.ID]*group {
	groups := map[check.ID]*group{}
	for bucket := range s.buckets(func(_ check.ID, n *node) uint64 {
		if n.is(exempt) {
			return 0
		}
		return keyOf(n)
	}) {
		first := bucket[0].id
		if bucket = slices.DeleteFunc(slices.Clone(bucket), func(k keyed) bool { return k.id != first && s.translations.names(first, k.id) }); len(bucket) > 1 {
			g := &group{first, bucket[1].id, int32(len(bucket))}
			for _, page := range bucket {
				groups[page.id] = g
			}
		}
	}
	return groups
}

// findSimilar compares only the pages whose sketches share a band of eight bins.
func (s *Site) findSimilar() map[check.ID]check.ID {
	similar := map[check.ID]check.ID{}
	for band := range sketchBins / 8 {
		for bucket := range s.buckets(func(id check.ID, n *node) uint64 {
			if g := s.copies[id]; !n.is(sketched) || n.is(listing) || g != nil && g.first != id {
				return 0
			}
			return 1<<32 | n.sketch[band/2]>>(band%2*32)&(1<<32-1)
		}) {
			for i, page := range bucket {
				for _, other := range bucket[max(0, i-neighbours):i] {
					if s.node(page.id).sketch.agreeing(&s.node(other.id).sketch) >= nearlySame && !s.translations.names(page.id, other.id) {
						similar[page.id], similar[other.id] = cmp.Or(similar[page.id], other.id), cmp.Or(similar[other.id], page.id)
					}
				}
			}
		}
	}
	for id := range s.copies {
		delete(similar, id)
	}
	return similar
}

// looksLike reports whether a page is the same answer as another, but for a URL that it may quote.
func (n *node) looksLike(other *node) bool {
	if n.content == other.content {
		return n.content != 0
	}
	agreeing := n.sketch.agreeing(&other.sketch)
	return n.is(hasProse) && (agreeing >= nearlySame || agreeing >= sameTemplate && n.title == other.title)
}

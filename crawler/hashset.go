package crawler

import (
	"maps"
	"slices"
)

// A hashSet holds a million seeds' hashes in 8 MB, a quarter of what a map takes. The zero value is empty.
type hashSet struct {
	sorted []uint64
	recent map[uint64]struct{} // merged into sorted once it is a fair share of the whole
}

func (s *hashSet) has(hash uint64) bool {
	if _, found := s.recent[hash]; found {
		return true
	}
	_, found := slices.BinarySearch(s.sorted, hash)
	return found
}

func (s *hashSet) add(hash uint64) (isNew bool) {
	if s.has(hash) {
		return false
	}
	if s.recent == nil {
		s.recent = map[uint64]struct{}{}
	}
	if s.recent[hash] = struct{}{}; len(s.recent) > 4096+len(s.sorted)/8 {
		merged := append(make([]uint64, 0, len(s.sorted)+len(s.recent)), s.sorted...)
		s.sorted = slices.AppendSeq(merged, maps.Keys(s.recent))
		slices.Sort(s.sorted)
		s.recent = nil
	}
	return true
}

// Package hashset is a compact set of 64-bit hashes.
package hashset

import (
	"maps"
	"slices"
)

// A Set holds a million seeds' hashes in 8 MB, a quarter of what a map takes. The zero value is empty.
type Set struct {
	sorted []uint64
	recent map[uint64]struct{} // merged into sorted once it is a fair share of the whole
}

// Has reports whether the hash has been added.
func (s *Set) Has(hash uint64) bool {
	if _, found := s.recent[hash]; found {
		return true
	}
	_, found := slices.BinarySearch(s.sorted, hash)
	return found
}

// Add adds a hash.
func (s *Set) Add(hash uint64) (isNew bool) {
	if s.Has(hash) {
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

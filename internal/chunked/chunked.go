// Package chunked is a list that grows without copying, so that a very long one never needs twice its size.
package chunked

const chunkLen = 1 << 10

// A List's items never move. The zero value is empty.
type List[T any] struct {
	chunks []*[chunkLen]T
	length int
}

// Len is one more than the highest index that has been used.
func (l *List[T]) Len() int { return l.length }

// At returns the item at an index, and first extends the list with zero values if it is too short.
func (l *List[T]) At(i int) *T {
	if i >= l.length {
		for l.length = i + 1; len(l.chunks)*chunkLen < l.length; {
			l.chunks = append(l.chunks, new([chunkLen]T))
		}
	}
	return &l.chunks[i/chunkLen][i%chunkLen]
}

package content

import "sync"

// A workspace is the memory that one page needs. Reusing it spares the collector a sixth of a crawl's time.
type workspace struct {
	nodes  arena[node]
	survey survey
	writer writer
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

// release forgets the page, and keeps the memory unless the page was unusually large.
func (s *workspace) release() {
	const manyNodes, manyBytes = 1 << 17, 4 << 20
	w := &s.writer
	if s.nodes.used > manyNodes || cap(w.out)+cap(w.line)+cap(w.source)+cap(w.inline.text) > manyBytes {
		return
	}
	s.nodes.reset()
	s.survey.reset()
	w.reset()
	workspaces.Put(s)
}

const slabSize = 512

// An arena hands out zero values that stay where they are.
type arena[T any] struct {
	slabs []*[slabSize]T
	used  int
}

func (a *arena[T]) next() *T {
	if a.used == len(a.slabs)*slabSize {
		a.slabs = append(a.slabs, new([slabSize]T))
	}
	v := &a.slabs[a.used/slabSize][a.used%slabSize]
	a.used++
	return v
}

func (a *arena[T]) reset() {
	for i := 0; i < a.used; i += slabSize {
		clear(a.slabs[i/slabSize][:min(a.used-i, slabSize)])
	}
	a.used = 0
}

// emptied returns a slice with no length, and with nothing left in it for the collector to keep.
func emptied[T any](s []T) []T {
	clear(s)
	return s[:0]
}

package workpool

import "slices"

const notReady = -1

// readySet holds the groups that have a runnable task. Most become ready in the
// order in which they must run, and only join a line; a heap takes the rest.
type readySet struct {
	// line[front:] is in order. A group that leaves it is blanked, but never at either end.
	line  []readyGroup
	front int
	heap  readyHeap
}

// inLine turns a place in the line into a Group's readyIndex, and back.
func inLine(i int) int { return notReady - 1 - i }

func (s *readySet) empty() bool { return len(s.line)+len(s.heap) == 0 }

// first returns the group to run next.
func (s *readySet) first() *Group {
	if len(s.heap) == 0 || len(s.line) > 0 && s.line[s.front].order < s.heap[0].order {
		return s.line[s.front].group
	}
	return s.heap[0].group
}

// set adds g, or moves it to its new place.
func (s *readySet) set(g *Group, order uint64) {
	if i := inLine(int(g.readyIndex)); i >= 0 {
		if was := s.line[i].order; order == was || order > was && i == len(s.line)-1 {
			s.line[i].order = order
			return
		}
	}
	s.remove(g)
	if len(s.line) > 0 && order < s.line[len(s.line)-1].order {
		s.heap.add(g, order)
		return
	}
	if len(s.line) == cap(s.line) {
		s.closeUp()
	}
	g.readyIndex = int32(inLine(len(s.line)))
	s.line = append(s.line, readyGroup{order, g})
}

// closeUp drops the blanks, and leaves as much room again as is in use.
func (s *readySet) closeUp() {
	s.line, s.front = slices.DeleteFunc(s.line, func(r readyGroup) bool { return r.group == nil }), 0
	for i, r := range s.line {
		r.group.readyIndex = int32(inLine(i))
	}
	s.line = slices.Grow(s.line, len(s.line))
}

func (s *readySet) remove(g *Group) {
	i := inLine(int(g.readyIndex))
	if i < 0 {
		s.heap.remove(g)
		return
	}
	g.readyIndex, s.line[i].group = notReady, nil
	for len(s.line) > s.front && s.line[len(s.line)-1].group == nil {
		s.line = s.line[:len(s.line)-1]
	}
	if len(s.line) == s.front {
		s.line, s.front = s.line[:0], 0
		return
	}
	for s.line[s.front].group == nil {
		s.front++
	}
}

// readyHeap has the group to run next on top. Unlike container/heap it compares
// keys in place and makes no interface calls.
type readyHeap []readyGroup

type readyGroup struct {
	order uint64 // of the group's first task
	group *Group
}

func (h *readyHeap) add(g *Group, order uint64) {
	*h = append(*h, readyGroup{})
	h.sift(len(*h)-1, readyGroup{order, g})
}

func (h *readyHeap) remove(g *Group) {
	if g.readyIndex == notReady {
		return
	}
	i, end := int(g.readyIndex), len(*h)-1
	g.readyIndex = notReady
	last := (*h)[end]
	(*h)[end] = readyGroup{}
	*h = (*h)[:end]
	if i < end {
		h.sift(i, last)
	}
}

// sift fills the hole at i with entry, moving it up or down as its order demands.
func (h readyHeap) sift(i int, entry readyGroup) {
	const arity = 4 // a node's children fill one cache line
	for i > 0 && entry.order < h[(i-1)/arity].order {
		h.place(i, h[(i-1)/arity])
		i = (i - 1) / arity
	}
	for first := i*arity + 1; first < len(h); first = i*arity + 1 {
		least := first
		for child := first + 1; child < min(first+arity, len(h)); child++ {
			if h[child].order < h[least].order {
				least = child
			}
		}
		if entry.order < h[least].order {
			break
		}
		h.place(i, h[least])
		i = least
	}
	h.place(i, entry)
}

func (h readyHeap) place(i int, entry readyGroup) {
	h[i] = entry
	entry.group.readyIndex = int32(i)
}

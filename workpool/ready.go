package workpool

const notReady = -1

// readyHeap holds the groups that have a runnable task, the one to run next on
// top. It is the scheduler's inner loop, so unlike container/heap it compares
// keys in place and makes no interface calls.
type readyHeap []readyGroup

type readyGroup struct {
	order uint64 // of the group's first task
	group *Group
}

// set adds g, or moves it to its new place.
func (h *readyHeap) set(g *Group, order uint64) {
	i := int(g.readyIndex)
	if i == notReady {
		i = len(*h)
		*h = append(*h, readyGroup{})
	}
	h.sift(i, readyGroup{order, g})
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

package frontier

import (
	"sync"
	"time"
)

type memoryHost struct {
	name string

	// These belong to the lease while there is one, and otherwise to Memory.mu.
	state []byte
	due   time.Time
	// These always belong to Memory.mu. Listed says that the host is leased, parked or waiting.
	arrival        uint64
	listed, parked bool

	mu    sync.Mutex
	queue queue
	// seen maps a key to its entry's depth, or to taken once it has been handed out.
	seen  map[uint64]int32
	stats Stats
}

const taken = -1

func (h *memoryHost) add(e *Entry) {
	switch depth, seen := h.seen[e.Key]; {
	case !seen || e.IfSeen == Repeat:
		h.stats.Queued++
	case e.IfSeen == Promote && e.Depth < int(depth):
		h.queue.supersede(e.Key, int(depth))
	default:
		return
	}
	h.seen[e.Key] = int32(e.Depth)
	h.queue.pushBack(e)
}

func (h *memoryHost) counts() Stats {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.stats
}

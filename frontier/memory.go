package frontier

import (
	"container/heap"
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/crawl/crawl/internal/wake"
)

// Memory is a [Frontier] that lasts as long as the value does. A second run on
// the same Memory carries on where the first stopped. The zero value is empty.
type Memory struct {
	recent    *Recent
	noteCount atomic.Int64

	mu       sync.Mutex
	options  Options
	hosts    map[string]*memoryHost
	waiting  dueOrder // hosts that have entries and are neither leased nor parked
	arrivals uint64   // keeps hosts that are due together first in, first out
	notes    []string
	stats    Stats
	leases   int
	out      int64 // entries handed out and not yet committed
	changed  wake.Signal
}

type memoryHost struct {
	name  string
	queue queue
	// seen maps a key to its entry's depth, or to taken once it has been handed out.
	seen    map[uint64]int32
	state   []byte
	stats   Stats
	due     time.Time
	arrival uint64
	// listed says that the host is leased, parked or waiting.
	listed, parked bool
}

const (
	taken      = -1
	recentBits = 18
)

// Start implements [Frontier]. The outputs are replaced.
func (m *Memory) Start(_ context.Context, o Options) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.hosts == nil {
		m.hosts, m.recent = map[string]*memoryHost{}, NewRecent(recentBits)
	} else if err := CheckSettings(m.options.Settings, o.Settings); err != nil {
		return err
	}
	m.options = o
	for _, h := range m.hosts {
		if h.parked {
			h.parked, h.listed = false, false
			m.list(h)
		}
	}
	for _, out := range o.Outputs {
		if err := out.Replace(); err != nil {
			return err
		}
	}
	return nil
}

// Finish implements [Frontier].
func (m *Memory) Finish() (err error) {
	for _, out := range m.options.Outputs {
		err = errors.Join(err, out.Flush())
	}
	return err
}

// Durable implements [Frontier].
func (m *Memory) Durable() bool { return false }

// Seen implements [Frontier].
func (m *Memory) Seen(key uint64) bool { return m.recent.Has(key) }

// Add implements [Frontier].
func (m *Memory) Add(_ context.Context, entries []Entry, notes []string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.add(entries, notes)
	return nil
}

func (m *Memory) add(entries []Entry, notes []string) {
	if len(notes) > 0 {
		m.notes = append(m.notes, notes...)
		m.noteCount.Store(int64(len(m.notes)))
	}
	var h *memoryHost
	for i := range entries {
		e := &entries[i]
		if h == nil || h.name != e.Host {
			h = m.host(e.Host)
		}
		m.recent.Add(e.Key)
		depth, seen := h.seen[e.Key]
		switch {
		case !seen || e.IfSeen == Repeat:
			h.stats.Queued++
			m.stats.Queued++
		case e.IfSeen == Promote && e.Depth < int(depth):
			h.queue.supersede(e.Key, int(depth))
		default:
			continue
		}
		h.seen[e.Key] = int32(e.Depth)
		h.queue.pushBack(e)
		m.list(h)
	}
}

func (m *Memory) host(name string) *memoryHost {
	h := m.hosts[name]
	if h == nil {
		h = &memoryHost{name: strings.Clone(name), seen: map[uint64]int32{}}
		m.hosts[h.name] = h
	}
	return h
}

// list makes a host with entries wait for its turn.
func (m *Memory) list(h *memoryHost) {
	if h.listed || h.stats.Queued == 0 {
		return
	}
	if now := time.Now(); h.due.Before(now) {
		h.due = now
	}
	m.arrivals++
	h.listed, h.arrival = true, m.arrivals
	heap.Push(&m.waiting, h)
	m.changed.Broadcast()
}

// Notes implements [Frontier].
func (m *Memory) Notes(skip int, each func(string)) error {
	if m.noteCount.Load() <= int64(skip) {
		return nil
	}
	m.mu.Lock()
	notes := m.notes[skip:]
	m.mu.Unlock()
	for _, note := range notes {
		each(note)
	}
	return nil
}

// Acquire implements [Frontier].
func (m *Memory) Acquire(ctx context.Context) (Lease, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for {
		var due time.Time
		switch {
		case len(m.waiting) > 0 && !m.atLimit():
			if due = m.waiting[0].due; !due.After(time.Now()) {
				h := heap.Pop(&m.waiting).(*memoryHost)
				m.leases++
				return &memoryLease{m: m, h: h, info: HostInfo{Name: h.name, State: h.state, Done: h.stats.Done}}, nil
			}
		case m.leases == 0:
			return nil, ErrDrained
		}
		if err := m.changed.Wait(ctx, &m.mu, due); err != nil {
			return nil, err
		}
	}
}

func (m *Memory) atLimit() bool {
	return m.options.Limit > 0 && m.stats.Done+m.out >= m.options.Limit
}

// Stats implements [Frontier].
func (m *Memory) Stats(context.Context) (Stats, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.stats, nil
}

// Hosts implements [Frontier].
func (m *Memory) Hosts(_ context.Context, each func(string, Stats)) error {
	m.mu.Lock()
	counts := make(map[string]Stats, len(m.hosts))
	for name, h := range m.hosts {
		counts[name] = h.stats
	}
	m.mu.Unlock()
	for name, stats := range counts {
		each(name, stats)
	}
	return nil
}

// dueOrder is a heap of hosts, the first due on top.
type dueOrder []*memoryHost

func (o dueOrder) Len() int      { return len(o) }
func (o dueOrder) Swap(i, j int) { o[i], o[j] = o[j], o[i] }
func (o *dueOrder) Push(h any)   { *o = append(*o, h.(*memoryHost)) }

func (o dueOrder) Less(i, j int) bool {
	if o[i].due.Equal(o[j].due) {
		return o[i].arrival < o[j].arrival
	}
	return o[i].due.Before(o[j].due)
}

func (o *dueOrder) Pop() any {
	last := (*o)[len(*o)-1]
	*o = (*o)[:len(*o)-1]
	return last
}

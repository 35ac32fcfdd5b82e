package frontier

import (
	"container/heap"
	"context"
	"errors"
	"math/bits"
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
	options   Options
	noteCount atomic.Int64
	// claimed counts the entries that are done or handed out, against the limit.
	claimed              atomic.Int64
	done, failed, queued atomic.Int64

	// mu is taken before a host's. A lease needs it only to reach other hosts, so
	// a worker that loses its core holds up no host but its own.
	mu       sync.Mutex
	hosts    map[string]*memoryHost
	waiting  dueOrder // hosts that have entries and are neither leased nor parked
	arrivals uint64   // keeps hosts that are due together first in, first out
	notes    []string
	leases   int
	changed  wake.Signal
}

// recentBitsFor gives a limited crawl room for 256 links a page, so that one of a few pages starts cheaply.
func recentBitsFor(limit int64) int {
	const most = 18
	if limit <= 0 {
		return most
	}
	return min(most, bits.Len64(uint64(limit))+8)
}

// Start implements [Frontier]. The outputs are replaced.
func (m *Memory) Start(_ context.Context, o Options) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.hosts == nil {
		m.hosts, m.recent = map[string]*memoryHost{}, NewRecent(recentBitsFor(o.Limit))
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
	m.add(entries, notes, nil)
	return nil
}

// add takes no lock but the leased host's, if that is where all the entries go.
func (m *Memory) add(entries []Entry, notes []string, leased *memoryHost) {
	if len(notes) > 0 {
		m.mu.Lock()
		m.notes = append(m.notes, notes...)
		m.noteCount.Store(int64(len(m.notes)))
		m.mu.Unlock()
	}
	for len(entries) > 0 {
		name, n := entries[0].Host, 1
		for n < len(entries) && entries[n].Host == name {
			n++
		}
		if leased != nil && leased.name == name {
			m.addTo(leased, entries[:n])
		} else {
			m.mu.Lock()
			h := m.host(name)
			m.addTo(h, entries[:n])
			m.list(h)
			m.mu.Unlock()
		}
		entries = entries[n:]
	}
}

func (m *Memory) addTo(h *memoryHost, entries []Entry) {
	h.mu.Lock()
	defer h.mu.Unlock()
	before := h.stats.Queued
	for i := range entries {
		m.recent.Add(entries[i].Key)
		h.add(&entries[i])
	}
	m.queued.Add(h.stats.Queued - before)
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
	if h.listed || h.counts().Queued == 0 {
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
		case len(m.waiting) > 0 && m.underLimit(m.claimed.Load()):
			if due = m.waiting[0].due; !due.After(time.Now()) {
				h := heap.Pop(&m.waiting).(*memoryHost)
				m.leases++
				return &memoryLease{m: m, h: h, info: HostInfo{Name: h.name, State: h.state, Done: h.counts().Done}}, nil
			}
		case m.leases == 0:
			return nil, ErrDrained
		}
		if err := m.changed.Wait(ctx, &m.mu, due); err != nil {
			return nil, err
		}
	}
}

func (m *Memory) underLimit(claimed int64) bool {
	return m.options.Limit <= 0 || claimed < m.options.Limit
}

// claim takes a place under the limit, if one is left.
func (m *Memory) claim() bool {
	for {
		n := m.claimed.Load()
		if !m.underLimit(n) {
			return false
		}
		if m.claimed.CompareAndSwap(n, n+1) {
			return true
		}
	}
}

// unclaim frees a place under the limit, for which a host may be waiting.
func (m *Memory) unclaim() {
	if m.claimed.Add(-1); m.options.Limit > 0 {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.changed.Broadcast()
	}
}

func (m *Memory) count(change Stats) {
	m.done.Add(change.Done)
	m.failed.Add(change.Failed)
	m.queued.Add(change.Queued)
}

// Stats implements [Frontier].
func (m *Memory) Stats(context.Context) (Stats, error) {
	return Stats{Done: m.done.Load(), Failed: m.failed.Load(), Queued: m.queued.Load()}, nil
}

// Hosts implements [Frontier].
func (m *Memory) Hosts(_ context.Context, each func(string, Stats)) error {
	m.mu.Lock()
	counts := make(map[string]Stats, len(m.hosts))
	for name, h := range m.hosts {
		counts[name] = h.counts()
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

package frontier

import (
	"slices"
	"time"

	"github.com/crawl/crawl/journal"
)

type memoryLease struct {
	m        *Memory
	h        *memoryHost
	info     HostInfo
	out      []Entry // handed out and not yet committed, oldest first
	tickets  uint64
	released bool
}

func (l *memoryLease) Host() HostInfo { return l.info }

func (l *memoryLease) Err() error {
	if l.released {
		return ErrStale
	}
	return nil
}

func (l *memoryLease) Next(maxDepth int) (Entry, bool, error) {
	l.m.mu.Lock()
	defer l.m.mu.Unlock()
	if l.released || l.m.atLimit() {
		return Entry{}, false, l.Err()
	}
	e, ok, err := l.h.queue.pop(l.h.name, maxDepth)
	if ok {
		l.tickets++
		e.Ticket = l.tickets
		l.out = append(l.out, e)
		l.h.seen[e.Key] = taken
		l.m.out++
	}
	return e, ok, err
}

func (l *memoryLease) Commit(c Change) error {
	if l.released {
		return ErrStale
	}
	if err := journal.Append(c.Records...); err != nil {
		return err
	}
	m, h := l.m, l.h
	m.mu.Lock()
	defer m.mu.Unlock()
	if c.Outcome != 0 {
		i := slices.IndexFunc(l.out, func(e Entry) bool { return e.Ticket == c.Entry.Ticket })
		if i < 0 {
			return ErrStale
		}
		l.out = slices.Delete(l.out, i, i+1)
		m.out--
		m.stats.Settle(c.Outcome)
		h.stats.Settle(c.Outcome)
	}
	if c.Outcome == Retry {
		h.queue.pushBack(&c.Entry)
		m.changed.Broadcast() // its place under the limit is free again
	}
	if c.Wait > 0 {
		h.due = time.Now().Add(c.Wait)
	}
	if c.State != nil {
		h.state = slices.Clone(c.State)
	}
	m.add(c.Found, c.Notes)
	return nil
}

func (l *memoryLease) Release(park bool) error {
	if l.released {
		return ErrStale
	}
	l.released = true
	m, h := l.m, l.h
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, e := range slices.Backward(l.out) {
		h.queue.pushFront(&e)
	}
	m.out -= int64(len(l.out))
	m.leases--
	h.parked, h.listed = park, park
	m.list(h)
	m.changed.Broadcast()
	return nil
}

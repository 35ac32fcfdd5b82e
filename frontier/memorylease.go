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
	if l.released || !l.m.claim() {
		return Entry{}, false, l.Err()
	}
	h := l.h
	h.mu.Lock()
	e, ok, err := h.queue.pop(h.name, maxDepth)
	if ok {
		h.seen[e.Key] = taken
	}
	h.mu.Unlock()
	if !ok {
		l.m.unclaim()
		return e, false, err
	}
	l.tickets++
	e.Ticket = l.tickets
	l.out = append(l.out, e)
	return e, true, nil
}

func (l *memoryLease) Commit(c Change) error {
	if l.released {
		return ErrStale
	}
	if err := journal.Append(c.Records...); err != nil {
		return err
	}
	if c.Outcome != 0 {
		i := slices.IndexFunc(l.out, func(e Entry) bool { return e.Ticket == c.Entry.Ticket })
		if i < 0 {
			return ErrStale
		}
		l.out = slices.Delete(l.out, i, i+1)
		l.settle(c.Outcome, &c.Entry)
	}
	if c.Wait > 0 {
		l.h.due = time.Now().Add(c.Wait)
	}
	if c.State != nil {
		l.h.state = slices.Clone(c.State)
	}
	l.m.add(c.Found, c.Notes, l.h)
	var settled Stats // counted last, so that the queue never looks empty too soon
	settled.Settle(c.Outcome)
	l.m.count(settled)
	return nil
}

func (l *memoryLease) settle(o Outcome, e *Entry) {
	h := l.h
	h.mu.Lock()
	if h.stats.Settle(o); o == Retry {
		h.queue.pushBack(e)
	}
	h.mu.Unlock()
	if o == Retry {
		l.m.unclaim()
	}
}

func (l *memoryLease) Release(park bool) error {
	if l.released {
		return ErrStale
	}
	l.released = true
	m, h := l.m, l.h
	m.mu.Lock()
	defer m.mu.Unlock()
	h.mu.Lock()
	for _, e := range slices.Backward(l.out) {
		h.queue.pushFront(&e)
	}
	h.mu.Unlock()
	m.claimed.Add(-int64(len(l.out)))
	m.leases--
	h.parked, h.listed = park, park
	m.list(h)
	m.changed.Broadcast()
	return nil
}

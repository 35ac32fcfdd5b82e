package diskfrontier

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/crawl/crawl/frontier"
	"github.com/crawl/crawl/journal"
)

type lease struct {
	f     *Frontier
	h     *host
	info  frontier.HostInfo
	slot  string // the host's key in the schedule, where it stays in case of a crash
	queue *window
}

// Acquire implements [frontier.Frontier].
func (f *Frontier) Acquire(ctx context.Context) (frontier.Lease, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for f.failure == nil {
		first, ok, err := f.schedule.peek()
		var due time.Time
		switch {
		case f.check(err) != nil:
			continue
		case ok && !f.atLimit():
			if due = time.Unix(0, int64(numberAt(first.key, len(schedulePrefix)))); due.After(time.Now()) {
				break
			}
			if l, err := f.leaseFirst(first); f.check(err) == nil && l != nil {
				return l, nil
			}
			continue
		case len(f.leased) == 0:
			return nil, frontier.ErrDrained
		}
		if err := f.changed.Wait(ctx, &f.mu, due); err != nil {
			return nil, err
		}
	}
	return nil, f.failure
}

// leaseFirst returns nil if the host turns out not to be due: a crash ended its last lease during a wait.
func (f *Frontier) leaseFirst(first item) (*lease, error) {
	h, err := f.host(string(first.value))
	if err != nil {
		return nil, err
	}
	if h.due > time.Now().UnixNano() {
		f.schedule.remove(first.key)
		f.scheduleAt(h.due, h.name)
		return nil, nil
	}
	state, err := f.store.get(key(statePrefix, uint64(h.id)))
	if err != nil {
		return nil, err
	}
	f.schedule.take()
	f.cache.Remove(h.name)
	f.leased[h.name] = h
	h.lease = &lease{
		f: f, h: h, slot: first.key, queue: newWindow(&f.store, h.floor, h.queueEnd()),
		info: frontier.HostInfo{Name: h.name, State: state, Done: h.stats.Done, Interrupted: h.generation != f.totals.Generation},
	}
	h.generation = f.totals.Generation
	return h.lease, nil
}

func (f *Frontier) atLimit() bool {
	return f.options.Limit > 0 && f.stats.Done+f.out >= f.options.Limit
}

func (l *lease) Host() frontier.HostInfo { return l.info }

func (l *lease) Err() error {
	if l.queue == nil {
		return frontier.ErrStale
	}
	return nil
}

func (l *lease) Next(maxDepth int) (frontier.Entry, bool, error) {
	f := l.f
	f.mu.Lock()
	defer f.mu.Unlock()
	if l.queue == nil || f.failure != nil || f.atLimit() || l.h.stats.Queued == int64(len(l.queue.taken)) {
		return frontier.Entry{}, false, cmp.Or(l.Err(), f.failure)
	}
	first, ok, err := l.queue.peek()
	if err == nil && !ok {
		err = errDamaged // the host's count says that there are more
	}
	if f.check(err) != nil {
		return frontier.Entry{}, false, f.failure
	}
	e, _, err := frontier.ReadEntry(first.value, l.h.name)
	if f.check(err) != nil || e.Depth > maxDepth {
		return frontier.Entry{}, false, f.failure
	}
	l.queue.take()
	f.out++
	e.Ticket = ticketOf(first.key)
	return e, true, nil
}

func (l *lease) Commit(c frontier.Change) error {
	f, h := l.f, l.h
	return f.update(func() error {
		if l.queue == nil {
			return frontier.ErrStale
		}
		queueKey := l.keyOf(c.Entry.Ticket)
		if c.Outcome != 0 && queueKey == "" {
			return frontier.ErrStale
		}
		// Under the lock, so that a round's marks cover exactly the records of its changes.
		if err := journal.Append(c.Records...); err != nil {
			return f.fail(err)
		}
		if c.Outcome != 0 {
			l.queue.remove(queueKey)
			f.out--
			f.stats.Settle(c.Outcome)
			h.stats.Settle(c.Outcome)
			h.floor = l.queue.floor()
		}
		if c.Outcome == frontier.Retry {
			f.enqueue(h, &c.Entry)
			f.changed.Broadcast() // its place under the limit is free again
		}
		if c.Wait > 0 {
			h.due = time.Now().Add(c.Wait).UnixNano()
		}
		if c.State != nil {
			f.store.set(key(statePrefix, uint64(h.id)), slices.Clone(c.State))
		}
		f.saveHost(h)
		if err := f.check(f.add(c.Found, c.Notes)); err != nil || !c.Sync {
			return err
		}
		return f.awaitDurable()
	})
}

// keyOf returns where the entry that was handed out with a ticket is stored, or "".
func (l *lease) keyOf(ticket uint64) string {
	for queueKey := range l.queue.taken {
		if ticketOf(queueKey) == ticket {
			return queueKey
		}
	}
	return ""
}

// ticketOf returns the serial that ends an entry's key.
func ticketOf(queueKey string) uint64 { return numberAt(queueKey, len(queueKey)-8) }

func (l *lease) Release(park bool) error {
	f, h := l.f, l.h
	return f.update(func() error {
		if l.queue == nil {
			return frontier.ErrStale
		}
		f.out -= int64(len(l.queue.taken))
		l.queue, h.lease = nil, nil
		delete(f.leased, h.name)
		f.cache.Add(h.name, h)
		f.schedule.remove(l.slot)
		if park {
			f.store.set(key(parkedPrefix, uint64(f.serial())), []byte(h.name))
		} else {
			h.listed = 0
			f.list(h)
		}
		f.saveHost(h)
		f.changed.Broadcast()
		return nil
	})
}

// wakeParked puts every parked host back in the schedule.
func (f *Frontier) wakeParked() error {
	return f.each(parkedPrefix, after(parkedPrefix), func(it item) error {
		return f.update(func() error {
			f.store.delete(it.key)
			f.scheduleAt(time.Now().UnixNano(), string(it.value))
			return nil
		})
	})
}

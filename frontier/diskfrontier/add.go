package diskfrontier

import (
	"strings"
	"time"

	"github.com/crawl/crawl/frontier"
)

// The cache of seen keys grows from 2 MiB to 16 only in a crawl that proves to need it.
const (
	firstRecentBits = 18
	grownRecentBits = 21
	forgottenToGrow = 20_000
)

func (f *Frontier) serial() int64 {
	f.totals.Serial++
	return int64(f.totals.Serial)
}

func (f *Frontier) add(entries []frontier.Entry, notes []string) error {
	for _, note := range notes {
		f.store.set(key(notePrefix, uint64(f.totals.Notes)), append([]byte{}, note...))
		f.totals.Notes++
	}
	f.noteCount.Store(f.totals.Notes)

	for len(entries) > 0 {
		h, err := f.host(entries[0].Host)
		if err != nil {
			return err
		}
		before := *h
		for ; len(entries) > 0 && entries[0].Host == h.name; entries = entries[1:] {
			if err := f.addTo(h, &entries[0]); err != nil {
				return err
			}
		}
		if *h != before {
			f.list(h)
			f.saveHost(h)
		}
	}
	return nil
}

func (f *Frontier) addTo(h *host, e *frontier.Entry) (err error) {
	f.recent.Load().Add(e.Key)
	seenKey := key(seenPrefix, uint64(h.id), e.Key)
	var seen []byte
	if h.stats != (frontier.Stats{}) { // a new host has seen nothing
		if seen, err = f.store.get(seenKey); err != nil {
			return err
		}
	}
	switch {
	case seen == nil || e.IfSeen == frontier.Repeat:
		h.stats.Queued++
		f.stats.Queued++
	case e.IfSeen == frontier.Promote:
		if removed, err := f.removeDeeper(h, seen, e.Depth); !removed {
			return err
		}
	default:
		if f.forgotten++; f.forgotten == forgottenToGrow {
			f.recent.Store(frontier.NewRecent(grownRecentBits))
		}
		return nil
	}
	at := f.enqueue(h, e)
	f.store.set(seenKey, appendVarints(nil, at.fields()))
	return nil
}

// removeDeeper removes a seen entry from its queue, if it still waits there at a greater depth.
func (f *Frontier) removeDeeper(h *host, seen []byte, depth int) (bool, error) {
	var at place
	if _, err := readVarints(seen, at.fields()); err != nil || at.depth <= int64(depth) {
		return false, err
	}
	queueKey := at.key(h.id)
	if stored, err := f.store.get(queueKey); stored == nil || h.lease != nil && h.lease.queue.isTaken(queueKey) {
		return false, err
	}
	if h.lease != nil {
		h.lease.queue.remove(queueKey)
	} else {
		f.store.delete(queueKey)
	}
	return true, nil
}

func (f *Frontier) enqueue(h *host, e *frontier.Entry) place {
	const usualOverhead = 48
	at := place{int64(e.Priority), int64(e.Depth), f.serial()}
	queueKey, stored := at.key(h.id), frontier.AppendEntry(make([]byte, 0, len(e.URL)+usualOverhead), e)
	if h.lease != nil {
		h.lease.queue.put(queueKey, stored)
	} else {
		f.store.set(queueKey, stored)
	}
	h.floor = min(h.floor, queueKey)
	return at
}

func (f *Frontier) host(name string) (*host, error) {
	if h := f.leased[name]; h != nil {
		return h, nil
	}
	if h, ok := f.cache.Get(name); ok {
		return h, nil
	}
	name = strings.Clone(name)
	record, err := f.store.get(hostPrefix + name)
	if err != nil {
		return nil, err
	}
	var h *host
	if record == nil {
		h = &host{name: name, id: f.serial(), generation: f.totals.Generation}
		h.floor = h.queueEnd()
	} else if h, err = decodeHost(name, record); err != nil {
		return nil, err
	}
	f.cache.Add(name, h)
	return h, nil
}

func (f *Frontier) saveHost(h *host) { f.store.set(hostPrefix+h.name, h.encode()) }

// list puts a host that has entries in the schedule, unless it is there already.
func (f *Frontier) list(h *host) {
	if h.listed == 0 && h.stats.Queued > 0 {
		h.listed = 1
		f.scheduleAt(max(h.due, time.Now().UnixNano()), h.name)
	}
}

func (f *Frontier) scheduleAt(due int64, name string) {
	f.schedule.put(key(schedulePrefix, uint64(due), uint64(f.serial())), []byte(name))
	f.changed.Broadcast()
}

package diskfrontier

import (
	"encoding/binary"
	"errors"
	"math"

	"github.com/crawl/crawl/frontier"
)

// The stored format, version 2, which is version 1 with packed entries. Numbers in keys are big-endian, so that keys sort by them.
//
//	m                                → totals, as JSON
//	c                                → settings, as JSON
//	o NAME                           → an output's mark, as JSON
//	O NAME                           → the first bytes of an output
//	n NUMBER                         → a note
//	h HOST                           → a host's record: varints, then its floor
//	t ID                             → a host's opaque state
//	s ID KEY                         → seen, with where it was queued: varints of priority, depth and serial
//	q ID ^PRIORITY DEPTH SERIAL      → an entry, in the form of frontier.AppendEntry
//	d DUE SERIAL                     → the name of a host that has entries, leased or not
//	p SERIAL                         → the name of a parked host
const (
	totalsKey      = "m"
	settingsKey    = "c"
	markPrefix     = "o"
	headPrefix     = "O"
	notePrefix     = "n"
	hostPrefix     = "h"
	statePrefix    = "t"
	seenPrefix     = "s"
	queuePrefix    = "q"
	schedulePrefix = "d"
	parkedPrefix   = "p"
)

var errDamaged = errors.New("a stored record is damaged")

type totals struct {
	Done   int64 `json:"done"`
	Failed int64 `json:"failed"`
	Queued int64 `json:"queued"`
	Notes  int64 `json:"notes"`
	// Serial numbers hosts, entries and places in the schedule.
	Serial uint64 `json:"serial"`
	// Generation counts the processes that have worked on the crawl.
	Generation int64 `json:"generation"`
}

func key(prefix string, numbers ...uint64) string {
	b := append(make([]byte, 0, 32), prefix...)
	for _, n := range numbers {
		b = binary.BigEndian.AppendUint64(b, n)
	}
	return string(b)
}

func numberAt(key string, offset int) uint64 { return binary.BigEndian.Uint64([]byte(key[offset:])) }

// after returns the first key that follows all those with a one-letter prefix.
func after(prefix string) string { return string(prefix[0] + 1) }

// A place is where an entry stands in its host's queue.
type place struct {
	priority, depth, serial int64
}

func (p place) key(host int64) string {
	return key(queuePrefix, uint64(host), uint64(math.MaxInt16-p.priority)<<32|uint64(p.depth), uint64(p.serial))
}

func (p *place) fields() []*int64 { return []*int64{&p.priority, &p.depth, &p.serial} }

// A host is a host's stored record.
type host struct {
	name  string
	id    int64
	stats frontier.Stats
	due   int64 // Unix nanoseconds
	// listed is 1 while the host is in the schedule or parked.
	listed int64
	// generation is that of the last process to create or lease the host.
	generation int64
	// floor is a key at or before the host's first entry. Starting there skips the tombstones of finished ones.
	floor string

	lease *lease
}

func (h *host) fields() []*int64 {
	return []*int64{&h.id, &h.stats.Done, &h.stats.Failed, &h.stats.Queued, &h.due, &h.listed, &h.generation}
}

func (h *host) encode() []byte {
	return append(appendVarints(make([]byte, 0, 56), h.fields()), h.floor...)
}

func decodeHost(name string, record []byte) (*host, error) {
	h := &host{name: name}
	rest, err := readVarints(record, h.fields())
	h.floor = string(rest)
	return h, err
}

func (h *host) queueEnd() string { return key(queuePrefix, uint64(h.id+1)) }

func appendVarints(b []byte, fields []*int64) []byte {
	for _, field := range fields {
		b = binary.AppendVarint(b, *field)
	}
	return b
}

func readVarints(b []byte, fields []*int64) (rest []byte, err error) {
	for _, field := range fields {
		var size int
		if *field, size = binary.Varint(b); size <= 0 {
			return nil, errDamaged
		}
		b = b[size:]
	}
	return b, nil
}

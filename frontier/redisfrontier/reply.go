package redisfrontier

import (
	"encoding/binary"
	"errors"
	"time"

	"github.com/redis/rueidis"

	"github.com/crawl/crawl/frontier"
)

// The first value of a reply.
const (
	statusOK = iota
	statusLost
	statusDamaged
)

// firstWindow is how many entries come with a lease.
const firstWindow = 4

// A reply is the server's half of an exchange.
type reply struct {
	status, claims int64
	// untilDue is negative if no host waits.
	untilDue time.Duration
	drained  bool
	grants   []grant
	windows  [][]string
	notes    []string
}

type grant struct {
	info   frontier.HostInfo
	window []string
}

var errBadReply = errors.New("the server's reply has the wrong shape")

// A tuple reads an array's values in order, and keeps the first error.
type tuple struct {
	values []rueidis.RedisMessage
	err    *error
}

func (t *tuple) next[T any](as func(*rueidis.RedisMessage) (T, error)) (value T) {
	err := errBadReply
	if len(t.values) > 0 {
		value, err = as(&t.values[0])
		t.values = t.values[1:]
	}
	if *t.err == nil {
		*t.err = err
	}
	return value
}

func (t *tuple) number() int64     { return t.next((*rueidis.RedisMessage).AsInt64) }
func (t *tuple) text() string      { return t.next((*rueidis.RedisMessage).ToString) }
func (t *tuple) strings() []string { return t.next((*rueidis.RedisMessage).AsStrSlice) }
func (t *tuple) tuple() tuple      { return tuple{t.next((*rueidis.RedisMessage).ToArray), t.err} }

func readReply(values []rueidis.RedisMessage) (r reply, err error) {
	t := tuple{values, &err}
	if r.status = t.number(); r.status != statusOK {
		return r, err
	}
	r.claims, r.untilDue, r.drained = t.number(), time.Duration(t.number())*time.Microsecond, t.number() == 1
	for grants := t.tuple(); len(grants.values) > 0; {
		g := grants.tuple()
		info := frontier.HostInfo{Name: g.text(), State: append([]byte(nil), g.text()...), Done: g.number(), Interrupted: g.number() == 1}
		r.grants = append(r.grants, grant{info, g.strings()})
	}
	for windows := t.tuple(); len(windows.values) > 0; {
		r.windows = append(r.windows, windows.strings())
	}
	r.notes = t.strings()
	return r, err
}

// readStats decodes the start of the crawl's counters or of a host's record.
func readStats(record string) frontier.Stats {
	var b [24]byte
	copy(b[:], record)
	at := func(i int) int64 { return int64(binary.BigEndian.Uint64(b[8*i:])) }
	return frontier.Stats{Done: at(0), Failed: at(1), Queued: at(2)}
}

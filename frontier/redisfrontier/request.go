package redisfrontier

import (
	"encoding/binary"
	"math"
	"time"

	"github.com/redis/rueidis"
	"github.com/zeebo/xxh3"

	"github.com/crawl/crawl/frontier"
)

// The layouts and numbers here and in reply.go are also those of the scripts in lua/.

// A policy is a [frontier.IfSeen], or one of the two that follow.
type policy uint8

const (
	// promoteHeld is Promote from the host's holder, who knows that the key is not handed out.
	promoteHeld policy = 3
	retry       policy = 4
)

// An ending says how a lease ends. Zero is that it goes on.
type ending uint8

const (
	released ending = iota + 1
	parked
	abandoned
	unused
)

// A rank orders a host's entries: the lower goes first.
type rank int64

const (
	bestRank  rank = -1
	worstRank rank = math.MaxInt64
)

func rankOf(e *frontier.Entry) rank {
	return rank(math.MaxInt16-int64(e.Priority))<<32 | rank(uint32(e.Depth))
}

// A member is an entry as it lies in the server's queue: 4 bytes of host, 6 of
// rank, 6 of arrival, and its stored form.
type member string

const memberHead = 16

func (m member) rank() rank     { return rank(m.uint48(4)) }
func (m member) ticket() uint64 { return m.uint48(10) }

func (m member) uint48(at int) uint64 {
	return binary.BigEndian.Uint64([]byte(m[at-2:at+6])) & (1<<48 - 1)
}

// A seenKey identifies a URL in the whole crawl.
type seenKey struct {
	host uint32
	key  uint64
}

func seenKeyOf(e *frontier.Entry) seenKey { return seenKey{uint32(xxh3.HashString(e.Host)), e.Key} }

func appendString[T string | []byte](b []byte, s T) []byte {
	return append(binary.BigEndian.AppendUint32(b, uint32(len(s))), s...)
}

func appendBool(b []byte, set bool) []byte {
	if set {
		return append(b, 1)
	}
	return append(b, 0)
}

// appendSized puts the length of what fill appends in front of it.
func appendSized(b []byte, fill func([]byte) []byte) []byte {
	start := len(b) + 4
	b = fill(append(b, 0, 0, 0, 0))
	binary.BigEndian.PutUint32(b[start-4:], uint32(len(b)-start))
	return b
}

// additions are entries and notes on their way to the server.
type additions struct {
	entries, notes []byte
	keys           []uint64
}

func (a *additions) addEntry(e *frontier.Entry, p policy) {
	a.keys = append(a.keys, e.Key)
	b := binary.BigEndian.AppendUint32(a.entries, seenKeyOf(e).host)
	a.entries = appendSized(binary.BigEndian.AppendUint64(b, e.Key), func(b []byte) []byte {
		r := rankOf(e)
		b = appendString(append(b, byte(p)), e.Host)
		b = binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint16(b, uint16(r>>32)), uint32(r))
		return appendSized(b, func(b []byte) []byte { return frontier.AppendEntry(b, e) })
	})
}

func (a *additions) addNotes(notes []string) {
	for _, note := range notes {
		a.notes = appendString(a.notes, note)
	}
}

func (a *additions) join(other *additions) {
	a.entries, a.notes = append(a.entries, other.entries...), append(a.notes, other.notes...)
	a.keys = append(a.keys, other.keys...)
}

// A report is what has happened under one lease since the last exchange.
type report struct {
	settled      []member
	done, failed uint32
	due          time.Time
	state        []byte
	ending       ending
}

func (r *report) empty() bool {
	return len(r.settled) == 0 && r.due.IsZero() && r.state == nil && r.ending == 0
}

// A request is the worker's half of an exchange.
type request struct {
	additions
	reports, windows []byte
	settled          []string

	crawlID, token string
	// answered is the sequence of the last exchange whose reply arrived.
	answered, sequence int64
	lease              time.Duration
	limit              int64
	claims             claims
	claimsWanted       int64
	hostsWanted        int
	// notesMost is zero for all that there are.
	notesFrom, notesMost int
	wake                 int64
	leaving              bool
}

func (q *request) addReport(host string, r *report) {
	b := appendString(q.reports, host)
	for _, n := range [...]uint32{r.done, r.failed, uint32(len(r.settled))} {
		b = binary.BigEndian.AppendUint32(b, n)
	}
	var wait int64
	if !r.due.IsZero() {
		wait = max(0, time.Until(r.due).Microseconds()) + 1
	}
	b = append(binary.BigEndian.AppendUint64(b, uint64(wait)), byte(r.ending))
	q.reports = appendString(appendBool(b, r.state != nil), r.state)
	for _, m := range r.settled {
		q.settled = append(q.settled, string(m))
	}
}

func (q *request) addWindow(host string, size int) {
	q.windows = binary.BigEndian.AppendUint32(appendString(q.windows, host), uint32(size))
}

func (q *request) args(restarted bool) []string {
	header := appendString(appendString(make([]byte, 0, 160), q.crawlID), q.token)
	for _, n := range [...]int64{
		q.answered, q.sequence, q.lease.Microseconds(), q.limit, q.claims.out, q.claims.spare, q.claimsWanted,
		int64(q.hostsWanted), int64(q.notesFrom), int64(q.notesMost), q.wake,
	} {
		header = binary.BigEndian.AppendUint64(header, uint64(n))
	}
	flag := "0"
	if restarted {
		flag = "1"
	}
	text := rueidis.BinaryString
	return append([]string{
		text(appendBool(header, q.leaving)), text(q.reports), text(q.entries), text(q.notes), text(q.windows), flag,
	}, q.settled...)
}

package redisfrontier

import (
	"crypto/rand"
	"time"

	"github.com/crawl/crawl/frontier"
)

// A session is all that a worker holds under one fencing token, and drops when that is refused.
type session struct {
	token string
	// answered is the sequence of the last exchange whose reply arrived.
	answered   int64
	validUntil time.Time
	// joined says that the notes have been read to their end.
	joined    bool
	notesRead int
	// seedsSent counts the worker's batches of seeds that the server has.
	seedsSent int

	leases map[string]*lease
	// spare leases have been granted and not yet acquired.
	spare []*lease

	claims claims
	// atLimit says that the server had no claim to give when last asked.
	atLimit bool

	outbox outbox
}

// claims are places under the crawl's limit: one for each entry that is handed out, and some in reserve.
type claims struct{ out, spare int64 }

func (c *claims) giveBack(n int) { c.out, c.spare = c.out-int64(n), c.spare+int64(n) }

// An outbox gathers what the next exchange will carry.
type outbox struct {
	additions
	added   map[seenKey]struct{}
	touched []*lease
}

func newSession() *session {
	return &session{token: rand.Text(), leases: map[string]*lease{}}
}

func (s *session) valid() bool { return time.Now().Before(s.validUntil) }

// add puts found entries in the outbox.
func (s *session) add(entries []frontier.Entry) {
	o := &s.outbox
	if o.added == nil && len(entries) > 0 {
		o.added = make(map[seenKey]struct{}, len(entries))
	}
	for i := range entries {
		e := &entries[i]
		key, p := seenKeyOf(e), policy(e.IfSeen)
		if _, twice := o.added[key]; twice && e.IfSeen == frontier.Drop {
			continue
		}
		o.added[key] = struct{}{}
		if l := s.leases[e.Host]; l != nil {
			p = l.expect(e)
		}
		o.addEntry(e, p)
	}
}

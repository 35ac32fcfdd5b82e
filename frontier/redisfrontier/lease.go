package redisfrontier

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/crawl/crawl/frontier"
	"github.com/crawl/crawl/journal"
)

const (
	// mostUnconfirmed bounds a host's commits that a crash would undo.
	mostUnconfirmed = 16
	// fullOutbox holds commits back, so that no exchange keeps the server for long.
	fullOutbox = 256 << 10
)

// A lease hands out entries from a window on the head of its host's queue.
// The worker's mutex guards it.
type lease struct {
	w       *worker
	session *session
	info    frontier.HostInfo
	granted time.Time

	window []member
	size   int
	// more says that the queue went on past the window.
	more bool
	// unread is the best rank that this worker has added since the window was
	// asked for, and reading the best that the window on its way will show.
	unread, reading rank
	// asked is the size of the window on its way.
	asked int

	out         map[uint64]handedOut // by ticket
	report      report
	unconfirmed int

	touched, lapsed, ended bool
}

type handedOut struct {
	member member
	key    uint64
}

func newLease(w *worker, g grant) *lease {
	l := &lease{
		w: w, session: w.session, info: g.info, granted: time.Now(), size: firstWindow, asked: firstWindow,
		unread: worstRank, out: map[uint64]handedOut{},
	}
	l.refill(g.window)
	return l
}

func (l *lease) Host() frontier.HostInfo { return l.info }

func (l *lease) Err() error {
	l.w.mu.Lock()
	defer l.w.mu.Unlock()
	return l.check()
}

func (l *lease) check() error {
	l.lapsed = l.lapsed || !l.session.valid()
	if l.ended || l.lapsed && l.w.err == nil {
		return frontier.ErrStale
	}
	return l.w.err
}

// await has exchanges made until ready holds or the lease is stale.
func (l *lease) await(ready func() bool) error {
	for {
		if err := l.check(); err != nil || ready() {
			return err
		}
		if l.w.sent == l.w.received { // or the exchange under way may bring what is needed
			l.w.hurry()
		}
		_ = l.w.changed.Wait(context.Background(), &l.w.mu, l.session.validUntil) // it fails only with its context
	}
}

func (l *lease) Next(maxDepth int) (frontier.Entry, bool, error) {
	w, s := l.w, l.session
	w.mu.Lock()
	defer w.mu.Unlock()
	limited := w.run.Limit > 0
	err := l.await(func() bool {
		if !l.knowsHead() {
			l.touch()
			return false
		}
		needsClaim := limited && s.claims.spare == 0 && !s.atLimit
		return len(l.window) == 0 || !needsClaim && l.unconfirmed < mostUnconfirmed
	})
	if err != nil || len(l.window) == 0 || limited && s.claims.spare == 0 {
		return frontier.Entry{}, false, err
	}
	m := l.window[0]
	e, _, err := frontier.ReadEntry([]byte(m[memberHead:]), l.info.Name)
	if err != nil || e.Depth > maxDepth {
		return frontier.Entry{}, false, err
	}
	e.Ticket = m.ticket()
	l.window, l.out[e.Ticket] = l.window[1:], handedOut{m, e.Key}
	if limited {
		s.claims.spare--
		s.claims.out++
	}
	return e, true, nil
}

func (l *lease) Commit(c frontier.Change) error {
	w := l.w
	w.mu.Lock()
	err := l.await(func() bool { return len(l.session.outbox.entries) < fullOutbox })
	if _, isOut := l.out[c.Entry.Ticket]; err == nil && c.Outcome != 0 && !isOut {
		err = frontier.ErrStale
	}
	w.mu.Unlock()
	if err != nil {
		return err
	}
	if err := journal.Append(c.Records...); err != nil {
		return err
	}

	w.mu.Lock()
	defer w.mu.Unlock()
	if err := l.check(); err != nil {
		return err
	}
	l.gather(&c)
	if len(c.Notes) == 0 && !c.Sync { // the holder must be able to read its own notes
		return nil
	}
	carrier := w.sent + 1
	return l.await(func() bool { return w.received >= carrier })
}

func (l *lease) gather(c *frontier.Change) {
	if c.Outcome != 0 {
		l.settle(c.Outcome, &c.Entry)
	}
	if c.Wait > 0 {
		l.report.due = time.Now().Add(c.Wait)
	}
	if c.State != nil {
		l.report.state = slices.Clone(c.State)
	}
	l.session.add(c.Found)
	l.session.outbox.addNotes(c.Notes)
	l.touch()
	if len(l.report.settled) >= mostUnconfirmed/2 {
		l.w.hurry()
	}
}

func (l *lease) settle(o frontier.Outcome, e *frontier.Entry) {
	s, r := l.session, &l.report
	r.settled = append(r.settled, l.out[e.Ticket].member)
	delete(l.out, e.Ticket)
	l.unconfirmed++
	switch o {
	case frontier.Retry:
		s.outbox.addEntry(e, retry)
		l.unread = min(l.unread, rankOf(e))
	case frontier.Failed:
		r.failed++
		r.done++
	default:
		r.done++
	}
	if l.w.run.Limit > 0 && o == frontier.Retry {
		s.claims.giveBack(1)
	} else if l.w.run.Limit > 0 {
		s.claims.out--
	}
}

func (l *lease) Release(park bool) error {
	l.w.mu.Lock()
	defer l.w.mu.Unlock()
	err := l.check()
	switch {
	case l.ended:
	case errors.Is(err, frontier.ErrStale): // the server may not have noticed yet
		l.end(abandoned)
	case park:
		l.end(parked)
	default:
		l.end(released)
	}
	return err
}

func (l *lease) end(how ending) {
	s := l.session
	l.ended, l.report.ending = true, how
	if l.w.run.Limit > 0 {
		s.claims.giveBack(len(l.out))
	}
	delete(s.leases, l.info.Name)
	l.touch()
	if len(s.leases) == 0 && l.w.acquiring.callers > 0 {
		l.w.hurry() // this may be the end of the crawl
	}
}

// touch has the next exchange attend to the lease.
func (l *lease) touch() {
	if o := &l.session.outbox; !l.touched {
		l.touched, o.touched = true, append(o.touched, l)
		if len(o.touched) == 1 {
			l.w.replan.Broadcast()
		}
	}
}

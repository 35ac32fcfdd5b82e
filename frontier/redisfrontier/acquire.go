package redisfrontier

import (
	"context"
	"time"

	"github.com/crawl/crawl/frontier"
)

const (
	// A caller who is back within eager is filling up, and is leased up to
	// mostSpare hosts ahead. Those that it has not taken after gathering go back.
	eager     = time.Millisecond
	mostSpare = 31
	// slowestPoll is how often an idle worker asks for hosts, in the end.
	slowestPoll = 250 * time.Millisecond
)

// acquiring is the state of the search for hosts.
type acquiring struct {
	callers int
	// streak counts the eager calls in a row, the last of which returned at returned.
	streak   int
	returned time.Time
	poll     time.Duration
	// due is when the server said that its next host would be; zero if it had none.
	due time.Time
	// drainedIn is the latest exchange that found the crawl drained.
	drainedIn int64
}

func (w *worker) acquire(ctx context.Context) (frontier.Lease, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	a := &w.acquiring
	if a.streak++; time.Since(a.returned) > eager {
		a.streak = 0
	}
	a.callers++
	defer func() { a.callers, a.returned = a.callers-1, time.Now() }()
	if s := w.session; len(s.leases) == 0 {
		w.hurry()
	} else if len(s.spare) == 0 {
		w.replan.Broadcast()
	}

	for first := w.sent + 1; ; {
		switch s := w.session; {
		case w.err != nil:
			return nil, w.err
		case len(s.spare) > 0 && s.valid():
			l := s.spare[0]
			if s.spare = s.spare[1:]; len(s.spare) == 0 && a.callers > 1 {
				w.replan.Broadcast()
			}
			return l, nil
		case a.drainedIn >= first:
			return nil, frontier.ErrDrained
		}
		if err := w.changed.Wait(ctx, &w.mu, time.Time{}); err != nil {
			return nil, err
		}
	}
}

// hostsWanted is how many hosts the next exchange should ask for.
func (w *worker) hostsWanted() int {
	a, s := &w.acquiring, w.session
	if w.leaving || !s.joined || w.toWake > 0 || a.callers <= len(s.spare) {
		return 0
	}
	return a.callers - len(s.spare) + min(a.streak/2, mostSpare)
}

// nextSearch is when to ask for hosts, given when the last exchange began.
func (a *acquiring) nextSearch(last time.Time) time.Time {
	if at := last.Add(a.poll); a.due.IsZero() || at.Before(a.due) {
		return at
	}
	return a.due
}

// learn takes in what an exchange says of the hosts that wait.
func (a *acquiring) learn(q *request, r *reply) {
	a.poll = min(max(gathering, 2*a.poll), slowestPoll)
	if len(q.reports) > 0 || len(q.entries) > 0 || len(r.grants) > 0 {
		a.poll = gathering
	}
	if q.hostsWanted == 0 {
		return
	}
	switch {
	case r.untilDue > 0:
		a.due = time.Now().Add(max(r.untilDue, gathering))
	case r.untilDue == 0 && len(r.grants) > 0:
		a.due = time.Now()
	default: // none waits, or the limit keeps it back
		a.due = time.Time{}
	}
}

// returnSpare gives back the hosts that nobody has come for.
func (w *worker) returnSpare() {
	s := w.session
	for len(s.spare) > 0 && (w.leaving || w.acquiring.callers == 0 && time.Since(s.spare[0].granted) >= gathering) {
		s.spare[0].end(unused)
		s.spare = s.spare[1:]
	}
}

package redisfrontier

import (
	"context"
	"time"

	"github.com/crawl/crawl/frontier"
)

const (
	// gathering is how long commits collect, unless someone is waiting for them.
	// A round trip costs the server more than the commits in it do.
	gathering = 20 * time.Millisecond
	// claimsPerHost is the reserve that a worker asks for under a limit.
	claimsPerHost = 4
	// renewals is how many times a lease is renewed in its length, at least.
	renewals = 5
	// slowestRate, in bytes a second, gives a large request more time.
	slowestRate = 1 << 20
)

// An exchange is a request, and what the worker must remember until its reply.
type exchange struct {
	request
	began     time.Time
	withSeeds bool
	// confirms holds how many entries each lease has settled, and refills the leases whose windows were asked for.
	confirms map[*lease]int
	refills  []*lease
}

// work makes exchanges, one at a time, until the run ends.
func (w *worker) work(calls, patient context.Context) {
	defer close(w.stopped)
	w.mu.Lock()
	defer w.mu.Unlock()
	for w.err == nil {
		if at := w.nextExchange(); time.Now().Before(at) {
			w.err = w.replan.Wait(calls, &w.mu, at)
			continue
		}
		x := w.prepare()
		w.mu.Unlock()
		r, err := w.send(calls, patient, x)
		w.mu.Lock()
		switch {
		case err != nil:
			w.err = err
		case x.leaving:
			w.err = errFinished
		case r.status == statusLost:
			w.startOver()
		default:
			w.absorb(x, &r)
		}
		w.received++
		w.changed.Broadcast()
	}
	w.changed.Broadcast()
}

func (w *worker) nextExchange() time.Time {
	s := w.session
	if w.urgent || w.leaving || !s.joined || w.toWake > 0 || s.seedsSent < len(w.seeds) {
		return time.Time{}
	}
	wait := w.options.Lease / renewals
	if len(s.outbox.touched) > 0 || len(s.spare) > 0 {
		wait = min(wait, gathering)
	}
	at := w.lastSent.Add(wait)
	if search := w.acquiring.nextSearch(w.lastSent); w.hostsWanted() > 0 && search.Before(at) {
		return search
	}
	return at
}

func (w *worker) newRequest() request {
	s := w.session
	return request{
		crawlID: w.crawlID, token: s.token, answered: s.answered, sequence: s.answered,
		lease: w.options.Lease, limit: w.run.Limit, notesFrom: s.notesRead,
	}
}

// prepare empties the outbox into an exchange.
func (w *worker) prepare() *exchange {
	w.returnSpare()
	s := w.session
	x := &exchange{request: w.newRequest(), confirms: make(map[*lease]int, len(s.outbox.touched))}
	x.additions, x.hostsWanted, x.wake, x.leaving = s.outbox.additions, w.hostsWanted(), min(w.toWake, batchSize), w.leaving
	if !s.joined {
		x.notesMost = batchSize
	}
	if x.withSeeds = s.seedsSent < len(w.seeds); x.withSeeds {
		x.join(w.seeds[s.seedsSent])
	}
	for _, l := range s.outbox.touched {
		if !l.report.empty() {
			x.addReport(l.info.Name, &l.report)
		}
		if l.askWindow(&x.request) {
			x.refills = append(x.refills, l)
		}
		x.confirms[l], l.report, l.touched = len(l.report.settled), report{}, false
	}
	if x.limit > 0 {
		x.claimsWanted = int64(claimsPerHost * (len(s.leases) + x.hostsWanted))
		s.claims.spare = min(s.claims.spare, x.claimsWanted)
		x.claims = s.claims
	}
	s.outbox, w.urgent, w.lastSent = outbox{}, false, time.Now()
	w.sent++
	return x
}

// send makes the pages' records durable, and only then tells the server that they are done.
func (w *worker) send(calls, patient context.Context, x *exchange) (r reply, err error) {
	for _, out := range w.run.Outputs {
		if err := out.Sync(); err != nil {
			return r, err
		}
	}
	timeout := callTimeout + time.Duration(len(x.entries)/slowestRate)*time.Second
	err = w.store.persist(patient, w.options.Patience, func() (err error) {
		ctx, cancel := context.WithTimeout(calls, timeout)
		defer cancel()
		x.began = time.Now()
		r, err = w.store.exchange(ctx, &x.request)
		return err
	})
	return r, err
}

func (w *worker) absorb(x *exchange, r *reply) {
	s := w.session
	// The margin covers clocks that run at different rates, and lets a request that has begun end.
	s.answered, s.validUntil = x.sequence, x.began.Add(x.lease-x.lease/renewals)
	w.notes.add(r.notes)
	s.notesRead += len(r.notes)
	s.joined = s.joined || len(r.notes) < x.notesMost
	w.toWake -= x.wake
	if x.withSeeds {
		s.seedsSent++
	}
	recent := w.recent.Load()
	for _, key := range x.keys {
		recent.Add(key)
	}

	for l, n := range x.confirms {
		l.unconfirmed -= n
	}
	for i, l := range x.refills {
		l.refill(r.windows[i])
	}
	for _, g := range r.grants {
		l := newLease(w, g)
		s.leases[g.info.Name], s.spare = l, append(s.spare, l)
	}
	gained := r.claims - x.claims.out - x.claims.spare
	s.claims.spare += gained
	s.atLimit = gained <= 0 && x.claimsWanted > x.claims.spare

	w.acquiring.learn(&x.request, r)
	if r.drained && s.seedsSent == len(w.seeds) {
		w.acquiring.drainedIn = w.sent
	}
}

// startOver begins a new session. The server may have lost writes, and a key
// wrongly taken for seen, or a note wrongly taken for stored, would lose URLs.
func (w *worker) startOver() {
	if held := len(w.session.leases); held > 0 {
		w.store.logger.Warn("this worker's leases ran out or the server lost them; their last pages will be fetched again", "hosts", held)
	}
	w.session.validUntil = time.Time{}
	w.session = newSession()
	w.recent.Store(frontier.NewRecent(recentBits))
	w.seeds = append(w.seeds, noteBatches(w.notes.rewind())...)
}

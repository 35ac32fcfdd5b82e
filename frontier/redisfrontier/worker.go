package redisfrontier

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/crawl/crawl/frontier"
	"github.com/crawl/crawl/internal/wake"
)

const recentBits = 20

// batchSize bounds the seeds, notes or parked hosts that one exchange moves.
const batchSize = 2048

var errFinished = errors.New("redisfrontier: the run has finished")

// A worker is one run's part in the crawl. Callers leave their changes with it,
// and its one goroutine takes them to the server.
type worker struct {
	store   *store
	options Options
	run     frontier.Options
	crawlID string

	recent atomic.Pointer[frontier.Recent]
	notes  notebook

	// endPatience stops the waiting for a server that is down, and abort also a call that is under way.
	endPatience, abort context.CancelFunc
	stopped            chan struct{}

	mu      sync.Mutex
	session *session
	// seeds is all that Add was given, for each session to send.
	seeds     []*additions
	toWake    int64
	acquiring acquiring
	// sent and received count exchanges, the last of which began at lastSent.
	sent, received  int64
	lastSent        time.Time
	urgent, leaving bool
	err             error
	// replan wakes the goroutine, and changed those who wait for its replies.
	replan, changed wake.Signal
}

func newWorker(s *store, o Options, run frontier.Options) *worker {
	w := &worker{store: s, options: o, run: run, session: newSession(), stopped: make(chan struct{})}
	w.recent.Store(frontier.NewRecent(recentBits))
	return w
}

// start returns once the worker has read the notes and woken the parked hosts.
func (w *worker) start(ctx context.Context) error {
	var calls, patient context.Context
	calls, w.abort = context.WithCancel(context.WithoutCancel(ctx))
	patient, w.endPatience = context.WithCancel(ctx)
	go w.work(calls, patient)

	w.mu.Lock()
	err := w.await(ctx, func() bool { return w.session.joined && w.toWake == 0 })
	w.mu.Unlock()
	if err != nil {
		w.stop()
	}
	return err
}

func (w *worker) stop() {
	w.endPatience()
	w.abort()
	<-w.stopped
}

func (w *worker) finish() error {
	w.mu.Lock()
	w.leaving = true
	w.hurry()
	w.mu.Unlock()
	defer time.AfterFunc(shortPatience, w.endPatience).Stop()
	<-w.stopped
	defer w.stop()

	if err := w.err; !errors.Is(err, errFinished) {
		w.abandon()
		return err
	}
	var err error
	for _, out := range w.run.Outputs {
		err = errors.Join(err, out.Sync())
	}
	return err
}

// abandon hands back the hosts of a run that has failed, so that others need not wait for its leases.
func (w *worker) abandon() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	w.mu.Lock()
	q := w.newRequest()
	w.mu.Unlock()
	q.leaving = true
	_, _ = w.store.exchange(ctx, &q) // failing that, they run out
}

// hurry has the next exchange made at once.
func (w *worker) hurry() {
	w.urgent = true
	w.replan.Broadcast()
}

// await waits, with the mutex held, until ready holds or the run has ended.
func (w *worker) await(ctx context.Context, ready func() bool) error {
	for !ready() {
		if w.err != nil {
			return w.err
		}
		if err := w.changed.Wait(ctx, &w.mu, time.Time{}); err != nil {
			return err
		}
	}
	return nil
}

func (w *worker) add(ctx context.Context, entries []frontier.Entry, notes []string) error {
	batches := noteBatches(notes) // first, since an entry must not be seen before its note
	for chunk := range slices.Chunk(entries, batchSize) {
		batch := new(additions)
		for i := range chunk {
			batch.addEntry(&chunk[i], policy(chunk[i].IfSeen))
		}
		batches = append(batches, batch)
	}

	w.mu.Lock()
	defer w.mu.Unlock()
	w.seeds = append(w.seeds, batches...)
	w.replan.Broadcast()
	all := len(w.seeds)
	if err := w.await(ctx, func() bool { return w.session.seedsSent >= all && w.session.joined }); err != nil {
		return err
	}
	for i := range entries {
		if l := w.session.leases[entries[i].Host]; l != nil {
			l.unread = min(l.unread, rankOf(&entries[i]))
		}
	}
	return nil
}

func noteBatches(notes []string) (batches []*additions) {
	for chunk := range slices.Chunk(notes, batchSize) {
		batch := new(additions)
		batch.addNotes(chunk)
		batches = append(batches, batch)
	}
	return batches
}

// catchUp waits until the server has what was committed before the call, or the run has ended.
func (w *worker) catchUp(ctx context.Context) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	last := w.sent
	if len(w.session.outbox.touched) > 0 {
		last++
	}
	return w.await(ctx, func() bool { return w.received >= last || w.err != nil })
}

package crawler

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/crawl/crawl/workpool"
)

// work is a worker's turn at a host. It starts in the host's group, and leaves that
// once it has the response, so that the next request need not wait for the processor.
func (h *host) work() {
	t := h.consume() // an entry from the frontier
	if t == nil {
		return
	}
	session := h.run.client.signIn.session()
	err := t.fetch()
	if err == nil && holdIfDoubted(h, t, session) { // the site may want a new sign-in
		return
	}
	if finished := h.fetched(t, err); !finished { // it is to be tried again, or waits for a probe
		return
	}
	h.workers.process(func() {
		defer h.produce(t) // the page's new URLs, into the frontier
		t.process()
	})
}

// gathering is how long a page may wait for others to be processed with it.
// Waking a thread for each costs as much as scanning a small one.
const gathering = 3 * time.Millisecond

// workers is a run's share of the pool.
type workers struct {
	control    *control
	ceiling    int
	processing *workpool.Group
	// active counts those that are queued or running, fetching and processing alike.
	active   atomic.Int64
	fetching atomic.Int64
	nudged   chan struct{}
}

func newWorkers(c *Crawler, control *control) *workers {
	processors := c.Workers
	if c.Renderer != nil {
		processors = max(1, processors/2) // each waits for its page's requests, which need workers too
	}
	return &workers{control: control, ceiling: c.Workers, nudged: make(chan struct{}, 1),
		processing: c.Engine.pool.Group(context.Background(), processors)}
}

// add counts a worker as active, until it has run or is dropped.
func (w *workers) add() { w.active.Add(1) }

func (w *workers) drop() {
	if w.active.Add(-1) == 0 {
		w.nudge()
	}
}

// run does the work of a worker that was added.
func (w *workers) run(work func()) {
	defer w.drop()
	w.control.protect(work)
}

func (w *workers) noneActive() bool { return w.active.Load() == 0 }

// wait blocks until the last active worker has ended, or one has queued seeds. It may return early.
func (w *workers) wait() { <-w.nudged }

func (w *workers) nudge() {
	select {
	case w.nudged <- struct{}{}:
	default:
	}
}

// queue puts a task in a group. The pool refuses it only if its engine was closed under the run.
func (w *workers) queue(g *workpool.Group, level workpool.Level, task func(context.Context) error) bool {
	err := g.Go(task, workpool.Priority(level))
	if err != nil {
		w.control.fail(err)
	}
	return err == nil
}

// process queues a page's processing, ahead of any request.
func (w *workers) process(work func()) {
	w.add()
	queued := w.queue(w.processing, workpool.Highest, func(context.Context) error {
		w.run(work)
		return nil
	})
	if !queued {
		w.drop()
	}
}

// gather holds back a page that is about to be the only one in processing. With
// no worker to spare it does not, since the next request would take the last.
func (w *workers) gather() {
	if w.fetching.Load()+1 < int64(w.ceiling) && w.processing.Idle() {
		w.processing.PauseUntil(time.Now().Add(gathering))
	}
}

// hurry ends a gathering, since a host is waiting for its pages.
func (w *workers) hurry() { w.processing.Resume() }

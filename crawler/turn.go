package crawler

import (
	"context"
	"sync"

	"github.com/crawl/crawl/workpool"
)

// A turn is the one worker that a host keeps queued in its group. Other runs may share the group,
// so a task cannot be taken back out of it: one that is no longer wanted stays, and does nothing.
type turn struct {
	workers *workers
	task    func(context.Context) error
	// queued and inGroup are guarded by the host's mutex.
	queued, inGroup bool
}

func (t *turn) init(w *workers, hostMutex *sync.Mutex, work func()) {
	t.workers = w
	t.task = func(context.Context) error {
		hostMutex.Lock()
		wanted := t.queued
		t.queued, t.inGroup = false, false
		hostMutex.Unlock()
		if wanted {
			w.run(work)
		}
		return nil
	}
}

// want queues the worker or withdraws it. It counts as active from the one to the other.
func (t *turn) want(wanted bool, g *workpool.Group, level workpool.Level) {
	if wanted && !t.inGroup {
		t.inGroup = t.workers.queue(g, level, t.task)
	}
	switch wanted = wanted && t.inGroup; {
	case wanted && !t.queued:
		t.workers.add()
	case !wanted && t.queued:
		t.workers.drop()
	}
	t.queued = wanted
}

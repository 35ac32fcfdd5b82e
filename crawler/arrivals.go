package crawler

import "slices"

// arrivals are a host's tasks that have had their last request and are not yet committed. They
// commit in the order that they arrived, which makes a host's crawl the same every time.
type arrivals struct {
	tasks []*task
	bytes int64 // of their bodies, as they arrived
	// unordered is for rendered pages, one of which may take as long as hundreds.
	unordered bool
	reused    bool // their bodies are
	backlog   *backlog
}

func (a *arrivals) add(t *task) {
	t.charge = a.backlog.add(t.body.Size())
	t.arrived = t.body.Size()
	a.tasks, a.bytes = append(a.tasks, t), a.bytes+t.arrived
}

func (a *arrivals) count() int { return len(a.tasks) }

// full reports whether the host must wait for its pages.
func (a *arrivals) full() bool {
	return len(a.tasks) >= hostBacklog || a.reused && len(a.tasks) >= busyPages && a.bytes >= warmBytes
}

// next notes that a task, if not nil, has been processed. It removes and returns one that may commit now, or nil.
func (a *arrivals) next(processed *task) *task {
	at := 0
	if processed != nil {
		switch processed.processed = true; {
		case a.unordered || len(processed.page.Body) >= largePage:
			at = slices.Index(a.tasks, processed)
		case !a.tasks[0].processed: // which may be waiting for room to decode, so the backlog takes this body over
			processed.body.Settle()
			processed.charge += a.backlog.add(int64(len(processed.page.Body)))
		}
	}
	if len(a.tasks) == 0 || !a.tasks[at].processed {
		return nil
	}
	t := a.tasks[at]
	a.tasks, a.bytes = slices.Delete(a.tasks, at, at+1), a.bytes-t.arrived
	return t
}

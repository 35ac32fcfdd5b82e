package crawler

import (
	"context"
	"math"

	"github.com/crawl/crawl/frontier"
	"github.com/crawl/crawl/internal/fetch"
	"github.com/crawl/crawl/internal/polite"
)

// takeStep does with a task what its host's pace has decided. It reports whether the task
// is finished with its requests, and so is to be processed. The host's mutex is held.
func takeStep(h *host, t *task, step polite.Step) (finished bool) {
	if step != polite.Finish && step != polite.NotRetried { // which a marked request gets only if it was never sent
		unmark(h, t)
	}
	switch step {
	case polite.Finish, polite.NotRetried:
		t.notRetried = step == polite.NotRetried
		h.commit(frontier.Change{})
		h.admitToProcessing(t)
		return true
	case polite.AwaitProbe:
		awaitProbe(h, t)
	case polite.RetrySoon:
		retrySoon(h, t).attempt.Soon = true
	case polite.Defer:
		if h.run.MaxDepth == 0 { // under a limit, levels keep their order so that each page gets its true depth
			t.entry.Priority = math.MinInt16
		}
		fallthrough
	case polite.Requeue:
		h.commit(frontier.Change{Outcome: frontier.Retry, Entry: t.entry}) // without its records, or an archive could replay the failure
		t.release()
	}
	return false
}

// retrySoon puts a task's entry at the front, as a new task.
func retrySoon(h *host, t *task) *task {
	again := newTask(h, t.entry)
	again.attempt = t.attempt
	t.release()
	h.ready = append([]*task{again}, h.ready...)
	h.commit(frontier.Change{})
	return again
}

// awaitProbe keeps a failed task until a probe has shown whose fault that was. Tasks that were open together share one.
func awaitProbe(h *host, t *task) {
	if h.doubted = append(h.doubted, t); len(h.doubted) > 1 {
		return
	}
	probe := h.polite.NewProbe(t.entry.URL)
	h.runErrand(func() func() {
		err := h.run.client.ask(probe.Request, &probe.Response)
		return func() {
			ourFault := h.isOurFault(err)
			if !ourFault {
				probe.Err = fetch.Classify(err)
				h.polite.AfterProbe(probe)
			}
			doubted := h.doubted
			h.doubted = nil
			for _, t := range doubted {
				step := polite.Requeue
				if !ourFault {
					step = h.polite.Settle(&t.entry, &t.attempt, probe)
				}
				if takeStep(h, t, step) {
					h.process(t)
				}
			}
		}
	})
}

// headersOnly is the [fetch.Handler] of a request whose body is of no use.
type headersOnly struct{}

func (headersOnly) Context(parent context.Context) context.Context { return parent }

func (headersOnly) Read(resp *fetch.Response) error {
	resp.Discard()
	return nil
}

// retryState is what a task's host keeps in it, about its entry's tries.
type retryState struct {
	attempt polite.Attempt
	// paced forbids sending the request again at once.
	paced bool
	// passedGate says that the host's cookie has just been fetched for this entry.
	passedGate bool
	// marked says that the host's state has it as sent, and notRetried that its only try has failed.
	marked, notRetried bool
	// turnedAway is the URL to ask for again, if this one has proved to be a gate.
	turnedAway string
	// processed says that the task only waits for its turn to commit.
	processed bool
}

func (t *task) willRetry() bool {
	return t.run.polite.WillRetry(&t.entry, &t.attempt, t.page.StatusCode)
}

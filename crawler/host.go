package crawler

import (
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/crawl/crawl/frontier"
	"github.com/crawl/crawl/internal/admit"
	"github.com/crawl/crawl/internal/fetch"
	"github.com/crawl/crawl/internal/polite"
	"github.com/crawl/crawl/internal/transport"
	"github.com/crawl/crawl/internal/urls"
)

const (
	// longWait is the wait beyond which a host gives up its lease.
	longWait = time.Second
	// fairShare is how many URLs a host takes before it makes way for others that wait.
	fairShare = 1000
	// seenLinksBits gives a host room for 512 fingerprints, in 4 KiB.
	seenLinksBits = 9
)

// A host works through one lease. It has no goroutine, and does not count its open
// requests against any limit: it keeps one worker queued in the host's group, and the
// group decides when that runs. Whatever changes the host ends by calling advance.
type host struct {
	run     *run
	workers *workers
	name    string
	inScope bool
	// seenLinks holds the fingerprints of links to URLs that the frontier has seen. Most
	// links repeat one from a neighbouring page, and need not be resolved again.
	seenLinks *frontier.Recent

	mu     sync.Mutex
	lease  lease
	polite *polite.Host
	gates  gateWatch
	// ready tasks have been taken from the lease, and wait for robots.txt or their turn. Doubted ones wait for a probe.
	ready, doubted []*task
	fetching       int
	arrivals       arrivals
	turn           turn
	// errands counts the requests for the host's own sake that are under way. Its pages wait for them.
	errands                   int
	retrying, paused, stalled bool
}

func openHost(r *run, granted frontier.Lease) error {
	info := granted.Host()
	if err := r.rules.Roots.Sync(r.Frontier); err != nil {
		return errors.Join(err, granted.Release(false))
	}
	h := &host{run: r, workers: r.workers, name: info.Name, inScope: r.rules.Roots.HasHost(info.Name),
		seenLinks: frontier.NewRecent(seenLinksBits), lease: newLease(granted, &r.Crawler, r.control)}
	var err error
	if h.polite, err = r.polite.Open(info, h.inScope); err != nil {
		return errors.Join(err, granted.Release(false))
	}
	h.turn.init(r.workers, &h.mu, h.work)
	h.arrivals = arrivals{unordered: r.Renderer != nil, reused: r.ReuseBodies && r.Renderer == nil, backlog: &r.backlog}
	r.hosts.add(h)
	h.wake()
	return nil
}

func (h *host) wake() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.stalled = false
	h.advance()
}

// advance keeps a worker queued while the host has work, and releases the host when it has none.
func (h *host) advance() {
	if h.lease.released {
		return
	}
	wait, _ := h.polite.Wait()
	wanted := h.mayGoOn()
	if wanted && h.fetching == 0 && (wait > 0 || !h.turn.queued) { // look ahead, so as not to wait for nothing
		wanted = h.prepareNext()
		wait, _ = h.polite.Wait()
	}
	h.turn.want(wanted && (wait <= longWait || h.holdsRetry()), h.polite.Group(), h.lease.level())
	h.setPaused(wait > 0 && h.fetching == 0 && (h.turn.queued || h.errands > 0))
	h.rest()
}

// holdsRetry reports whether giving up the lease would forget a try that has been spent.
func (h *host) holdsRetry() bool {
	return len(h.ready) > 0 && (h.ready[0].attempt.Soon || h.ready[0].passedGate)
}

// rest releases a host that has nothing under way.
func (h *host) rest() {
	switch {
	case h.turn.queued, h.errands > 0, h.fetching > 0:
	case h.arrivals.count() > 0:
		h.workers.hurry()
	case !h.stalled || h.run.stopping():
		h.release()
	}
}

func (h *host) mayGoOn() bool {
	if h.lease.ended || h.polite.Parked() != "" || h.stalled || h.retrying || h.errands > 0 || h.gates.awaited != nil ||
		h.arrivals.full() || h.run.stopping() {
		return false
	}
	h.stalled = h.run.backlog.stall(h)
	return !h.stalled
}

// prepareNext reports whether the first ready task may be requested once the host is due. On the
// way it passes on the URLs that are refused unasked, and starts reading robots.txt.
func (h *host) prepareNext() bool {
	for h.mayGoOn() {
		if len(h.ready) == 0 {
			if h.fetching+h.arrivals.count() > 0 && h.polite.Traps().NearsVerdict() { // so that timing cannot change what is fetched
				return false
			}
			if h.lease.taken >= fairShare && h.run.hosts.full.Load() {
				return false
			}
			entry, ok := h.lease.take()
			if !ok {
				return false
			}
			h.gates.taking(&entry)
			t := newTask(h, entry)
			t.marked = t.attempt.Once && h.polite.SentEarlier(entry.Key)
			h.ready = append(h.ready, t)
		}
		t := h.ready[0]
		if !t.page.seed && h.run.rules.Acts(&admit.Link{URL: t.entry.URL, Kind: t.page.Kind, Meant: t.acts}) { // an earlier run has queued it
			h.popReady()
			h.commit(frontier.Change{Outcome: frontier.Done, Entry: t.entry})
			h.run.counters.skip(SkipAction)
			continue
		}
		refusal, needRobots := h.polite.Check(t.entry.URL)
		if trap := refuseTrap(h, &t.entry); trap != nil {
			refusal, needRobots = trap, false
		} else if t.marked {
			refusal, needRobots = errSentEarlier(t.page), false
		}
		switch {
		case h.polite.Parked() != "":
		case needRobots:
			readRobots(h, urls.Origin(t.entry.URL))
			return false
		case refusal == nil && h.fetching > 0 && t.attempt.IsRetry(&t.entry):
			return false
		case refusal == nil:
			h.polite.BeforeTry(&t.entry, &t.attempt)
			return true
		default:
			h.popReady().page.Err = refusal
			h.admitToProcessing(t)
			h.process(t)
		}
	}
	return false
}

func (h *host) popReady() *task {
	t := h.ready[0]
	h.ready = slices.Delete(h.ready, 0, 1)
	return t
}

// process gives a worker to a task that has none, since it needed no request or has waited since.
func (h *host) process(t *task) {
	h.workers.process(func() {
		defer h.produce(t)
		t.process()
	})
}

// consume returns the task that is to be fetched now, if any, and queues the next worker.
func (h *host) consume() *task {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.lease.released {
		return nil
	}
	h.setPaused(false)
	if !h.prepareNext() {
		h.rest()
		return nil
	}
	defer h.advance()
	if wait, _ := h.polite.Wait(); wait > 0 || !h.lease.valid() || !markSent(h, h.ready[0]) {
		return nil
	}
	t := h.popReady()
	t.paced, h.retrying = h.polite.Start(), t.attempt.IsRetry(&t.entry)
	h.fetching++
	h.workers.fetching.Add(1)
	return t
}

// fetched sets the host's pace by a request's outcome. It reports whether that is the task's last.
func (h *host) fetched(t *task, err error) (finished bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	defer h.advance()
	h.endFetch()
	if h.isOurFault(err) {
		if t.marked && !neverSent(err) { // the run is ending, and leaves it queued with its mark
			t.release()
			return false
		}
		return takeStep(h, t, polite.Requeue)
	}
	t.page.Err = fetch.Classify(err)
	step := h.polite.AfterPage(&t.entry, &t.attempt, &t.response, t.page.Err)
	if step == polite.Finish {
		var taken bool
		if step, taken = h.gates.stepAfter(h, t); taken {
			return false
		}
	}
	return takeStep(h, t, step)
}

func (h *host) endFetch() {
	h.fetching--
	h.retrying = false
	h.workers.fetching.Add(-1)
}

// isOurFault handles an error for which neither the URL nor its host is to blame.
func (h *host) isOurFault(err error) bool {
	switch {
	case err == nil:
		return false
	case h.run.stopping():
	case transport.OutOfFiles(err):
		h.run.failUnlessStopping(h.polite.OutOfFiles(err))
	case fetch.Fatal(err):
		h.run.fail(err)
	default:
		return false
	}
	return true
}

func (h *host) admitToProcessing(t *task) {
	h.arrivals.add(t)
	h.workers.gather()
}

// produce commits a page with the URLs that it has led to, or leaves it queued if it was not finished.
func (h *host) produce(t *task) {
	t.page.releaseDocument() // an earlier page may be waiting for the room
	t.page.budget = nil
	for next := h.commitNext(t); next != nil; next = h.commitNext(nil) {
		next.release()
	}
}

// commitNext commits the task that is next in order, if that has been processed, and returns it.
func (h *host) commitNext(processed *task) *task {
	h.mu.Lock()
	defer h.mu.Unlock()
	t := h.arrivals.next(processed)
	if t == nil {
		return nil
	}
	defer h.advance()
	if h.gates.awaited == t {
		h.gates.awaited = nil
	}
	if !t.finished {
		h.lease.ended = true
		return t
	}
	if unmark(h, t); t.page.retrying {
		h.commit(retryChange(t.entry))
		return t
	}
	c := t.change()
	if c.Found = judgeLinks(h, t, c.Found); h.commit(c) {
		h.run.counters.page(t)
	}
	return t
}

// commit applies a change along with any in the host's state, and reports whether the lease took it.
func (h *host) commit(c frontier.Change) bool {
	if h.polite.Save(&c); c.Wait > 0 {
		_, backoff := h.polite.Wait()
		h.run.counters.waiting(h.name, time.Now().Add(c.Wait), backoff)
	}
	if c.State != nil {
		h.run.counters.slowed(h.name, h.polite.Gap())
	}
	return h.lease.commit(c)
}

// runErrand makes requests for the host's own sake, and then calls what they return under the
// host's mutex. An errand has a goroutine of its own, since it waits for a turn at each host that it asks.
func (h *host) runErrand(errand func() (then func())) {
	h.errands++
	h.workers.add()
	go h.workers.run(func() {
		then := errand()
		h.mu.Lock()
		defer h.mu.Unlock()
		defer h.advance()
		h.errands--
		then()
	})
}

func (h *host) setPaused(paused bool) {
	if h.paused != paused {
		h.paused = paused
		h.run.hosts.setPaused(paused)
	}
}

func (h *host) release() {
	if h.lease.released {
		return
	}
	reason := h.polite.Parked()
	if reason != "" {
		h.run.counters.hostDown(h.name + ": " + reason)
		h.run.Logger.Warn("leaving a host for the next run", "host", h.name, "reason", reason)
	}
	if lost := h.polite.Lost(); lost != "" {
		h.run.counters.hostLost(h.name + ": " + lost)
	}
	h.commit(frontier.Change{}) // a browser or another run may have lengthened the wait
	h.polite.Close()
	h.setPaused(false)
	h.run.hosts.remove(h)
	h.lease.release(reason != "")
	h.ready, h.seenLinks = nil, nil
}

// close releases a host whose worker never came back.
func (h *host) close() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.release()
}

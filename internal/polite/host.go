package polite

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"github.com/crawl/crawl/frontier"
	"github.com/crawl/crawl/internal/failure"
	"github.com/crawl/crawl/internal/fetch"
	"github.com/crawl/crawl/internal/trap"
	"github.com/crawl/crawl/internal/urls"
	"github.com/crawl/crawl/workpool"
)

const (
	// starvedLimit is how long a lack of descriptors is waited out.
	starvedLimit = time.Minute
	keptGates    = 4
)

// A Host is one run's view of a host. It is for one goroutine at a time, and must be closed.
type Host struct {
	crawl   *Crawl
	queue   *queue
	name    string
	inScope bool
	state   state

	changed  bool // the state, since it was saved
	savedDue time.Time
	parked   string
	lost     string

	sentEarlier []uint64
}

func (h *Host) join() (alone bool) {
	u := user{host: h, width: h.crawl.ruleFor(h.name, h.inScope).Width}
	h.queue, alone = h.crawl.limiter.join(urls.Site(h.name), u)
	return alone
}

// Close ends the run's claim on the host's pace. Any wait still holds.
func (h *Host) Close() { h.crawl.limiter.leave(urls.Site(h.name), h) }

// delay is the least time between the host's requests that this run asks for.
func (h *Host) delay() time.Duration {
	d := h.crawl.ruleFor(h.name, h.inScope).Delay
	if h.crawl.IgnoreRobots {
		return d
	}
	return max(d, h.state.HTTP.crawlDelay(), h.state.HTTPS.crawlDelay())
}

// Group is where the host's requests are to be queued.
func (h *Host) Group() *workpool.Group { return h.queue.group }

// Wait returns how long the host's next request must still wait, and whether that is more than its delay.
func (h *Host) Wait() (wait time.Duration, backoff bool) {
	s := h.queue.status()
	if s.due.IsZero() {
		return 0, false
	}
	wait = max(0, time.Until(s.due))
	return wait, wait > 0 && (s.pace.Failures > 0 || wait > s.delay)
}

// Gap returns the time between requests that the host has been slowed to, or zero.
func (h *Host) Gap() time.Duration { return h.queue.status().pace.Gap }

// Start is called as a request is sent. It reports whether there must be a gap before the next.
func (h *Host) Start() (paced bool) {
	s := h.queue.status()
	if s.pace.Gap > 0 {
		h.observe(&event{kind: started, at: time.Now()})
	}
	return s.delay+s.pace.Gap > 0
}

// Do runs a request in the host's group, and blocks until it has ended. It fails
// if ctx ends before its turn. It must not be called from one of the group's tasks.
func (h *Host) Do(ctx context.Context, request func()) error {
	var claimed atomic.Bool
	done := make(chan struct{})
	var task func(context.Context) error
	task = func(context.Context) error {
		if wait, _ := h.Wait(); wait > 0 { // a request that was open beside others has just paused the group
			return h.Group().Go(task, workpool.Priority(workpool.High))
		}
		if claimed.CompareAndSwap(false, true) {
			defer close(done)
			request()
		}
		return nil
	}
	if err := h.Group().Go(task, workpool.Priority(workpool.High)); err != nil {
		return err
	}
	select {
	case <-done:
	case <-ctx.Done():
		if claimed.CompareAndSwap(false, true) {
			return ctx.Err()
		}
		<-done
	}
	return nil
}

// Check returns why a URL may not be requested, or that robots.txt must be read first.
// It may park the host instead of refusing the URL.
func (h *Host) Check(url string) (refusal *failure.Error, needRobots bool) {
	now, origin := time.Now(), h.state.origin(url)
	if away := h.queue.status().away; away.holds(now) && !h.state.Down.holds(now) {
		h.giveUp(away)
	}
	switch {
	case origin.Barred.holds(now):
		return origin.Barred.err(), false
	case h.state.Down.holds(now):
		if h.keepsQueue() {
			h.park(h.state.Down.Reason)
		}
		return h.state.Down.err(), false
	case h.crawl.IgnoreRobots && (!h.crawl.Sitemaps || !h.inScope):
		return nil, false
	case !origin.known || now.After(origin.RobotsUntil):
		return nil, true
	case h.crawl.IgnoreRobots:
		return nil, false
	}
	return origin.refusal(url), false
}

// A Purpose says what a request from outside the host's lease is for.
type Purpose uint8

const (
	// ForHost is robots.txt, a probe or a cookie, whose outcome the lease is told.
	ForHost Purpose = iota
	// ForBrowser is a rendered page's own request.
	ForBrowser
)

// AfterVisit takes in the outcome of a request that was made through [Crawl.Visit].
// It reports whether a limiter has refused it.
func (h *Host) AfterVisit(resp *fetch.Response, purpose Purpose) (refused bool) {
	e := outcomeOf(resp, nil, false)
	switch learned := h.queue.status().pace; {
	case purpose == ForHost && e.retryAfter > maxDelay:
		e.retryAfter = 0
	case purpose == ForHost, e.status == 0:
	case e.throttled(), e.failed && (e.retryAfter > 0 || learned.Gap > 0 || learned.Failures > 0):
		e.kind, e.retryAfter = hostFailed, min(e.retryAfter, maxDelay)
	case !e.failed:
		e.kind = succeeded
	}
	e.served = true
	h.queue.observe(&e, policy{patience: math.MaxInt64})
	return e.kind == hostFailed
}

// OutOfFiles waits for a descriptor, at no cost to the URL or the host. It fails after a minute of that.
func (h *Host) OutOfFiles(cause error) error {
	now := time.Now()
	h.observe(&event{kind: outOfFiles, at: now})
	h.crawl.starvedFrom.CompareAndSwap(0, now.UnixNano())
	if from := h.crawl.starvedFrom.Load(); from != 0 && now.Sub(time.Unix(0, from)) > starvedLimit {
		return fmt.Errorf("no file descriptor has been free for a minute; raise the limit (ulimit -n): %w", cause)
	}
	return nil
}

func (h *Host) policy() policy {
	p := policy{patience: h.crawl.HostTimeout, hostTimeout: h.crawl.HostTimeout}
	if !h.state.served() {
		p.patience = min(p.patience, startTime)
	}
	return p
}

func (h *Host) observe(e *event) (givenUp bool) { return h.observeUnder(h.policy(), e) }

func (h *Host) observeUnder(p policy, e *event) (givenUp bool) {
	e.served, e.starting = h.state.served(), h.isStarting() && e.status != 0
	h.crawl.noteNetwork(e)
	down := h.queue.observe(e, p)
	if givenUp = down.holds(e.at); givenUp {
		h.giveUp(down)
	}
	return givenUp
}

func (h *Host) giveUp(down verdict) {
	h.state.Down, h.changed = down, true
	switch {
	case !h.keepsQueue():
		h.crawl.Logger.Info("giving up a host", "host", h.name, "reason", down.Reason)
		if h.inScope && h.state.served() {
			h.lost = down.Reason
		}
	case !down.Asked:
		h.state.Down = verdict{} // the next run tries again at once
		h.park(down.Reason)
	}
}

// Lost returns why a host in scope that had worked was given up along with its URLs, or "".
func (h *Host) Lost() string { return h.lost }

// Traps returns the host's detector, which is stored with its state after TrapsChanged.
func (h *Host) Traps() *trap.Detector { return &h.state.Traps }

// TrapsChanged has the next Save include the detector.
func (h *Host) TrapsChanged() { h.changed = true }

// IsGate reports whether a URL, by its key, is one that gives visitors the cookie that the host asks for.
func (h *Host) IsGate(key uint64) bool { return slices.Contains(h.state.Gates, key) }

// AddGate remembers such a URL.
func (h *Host) AddGate(key uint64) {
	if !h.IsGate(key) {
		h.state.Gates, h.changed = append(h.state.Gates[max(0, len(h.state.Gates)-keptGates+1):], key), true
	}
}

// keepsQueue reports whether a host that is given up leaves its URLs to the next run.
func (h *Host) keepsQueue() bool {
	return h.crawl.Durable && (h.state.served() || h.state.Down.Asked) || h.crawl.mayBeOffline()
}

func (h *Host) park(reason string) {
	if h.parked == "" {
		h.parked = reason
	}
}

// Parked returns why the host's URLs are to be left to the next run, or "".
func (h *Host) Parked() string { return h.parked }

// Save adds to a change what the frontier has yet to be told: the host's state, and its wait.
func (h *Host) Save(c *frontier.Change) {
	s := h.queue.status()
	if h.changed || s.pace != h.state.storedPace {
		h.state.storedPace, h.changed = s.pace, false
		c.State = h.state.encode()
	}
	if s.due.After(h.savedDue) {
		h.savedDue, c.Wait = s.due, max(0, time.Until(s.due))
	}
}

package polite

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/crawl/crawl/frontier"
	"github.com/crawl/crawl/internal/failure"
	"github.com/crawl/crawl/internal/fetch"
	"github.com/crawl/crawl/workpool"
)

// starvedLimit is how long a lack of descriptors is waited out.
const starvedLimit = time.Minute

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
}

func (h *Host) join() (alone bool) {
	u := user{host: h, width: 1}
	if h.inScope {
		u.width = h.crawl.PerHost
	}
	h.queue, alone = h.crawl.limiter.join(h.name, u)
	return alone
}

// Close ends the run's claim on the host's pace. Any wait still holds.
func (h *Host) Close() { h.crawl.limiter.leave(h.name, h) }

// delay is the least time between the host's requests that this run asks for.
func (h *Host) delay() (d time.Duration) {
	if h.inScope {
		d = h.crawl.Delay
	}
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

// Paced reports whether there must be a gap between the host's requests.
func (h *Host) Paced() bool { return h.queue.status().delay > 0 }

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
		h.state.Down, h.changed = away, true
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

// BeforeTry may hold the host back, before an entry is requested.
func (h *Host) BeforeTry(entry *frontier.Entry) {
	if entry.Attempts > 0 && entry.Attempts >= h.crawl.Retries && h.inScope && h.state.served() {
		h.observe(&event{kind: lastTry, at: time.Now(), key: entry.Key})
	}
}

// WillRetry reports whether a response with this status is not going to be the entry's last.
func (c *Crawl) WillRetry(entry *frontier.Entry, status int) bool {
	return Busy(status) && entry.Attempts < c.Retries
}

// AfterPage takes in the outcome of an entry's request, with its error classified.
// It reports whether the entry is to be queued again, and counts its attempts.
func (h *Host) AfterPage(entry *frontier.Entry, resp *fetch.Response, err error) (retry bool) {
	origin := h.state.origin(entry.URL)
	e := outcomeOf(resp, err, origin.Served)
	e.key, e.retried = entry.Key, entry.Attempts > 0
	if !origin.Served && e.status != 0 && !Busy(e.status) {
		origin.Served, h.changed = true, true
	}
	h.observe(&e)
	switch {
	case e.unreachable:
	case e.failed && entry.Attempts < h.crawl.Retries:
		h.crawl.Logger.Info("retrying", "url", entry.URL, "cause", e.describe())
		entry.Attempts++
	case e.failed && e.status == 0 && !h.state.served() && h.crawl.mayBeOffline():
		entry.Attempts = 0
		h.park(e.describe())
	default:
		return false
	}
	return true
}

// AfterVisit takes in the outcome of a request that was made through [Crawl.Visit].
func (h *Host) AfterVisit(resp *fetch.Response) {
	e := outcomeOf(resp, nil, false)
	e.kind = visited
	h.observe(&e)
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

func (h *Host) observe(e *event) {
	e.served = h.state.served()
	h.crawl.noteNetwork(e)
	down := h.queue.observe(e, policy{retries: h.crawl.Retries, hostTimeout: h.crawl.HostTimeout})
	if !down.holds(e.at) {
		return
	}
	if h.state.Down, h.changed = down, true; !h.keepsQueue() {
		h.crawl.Logger.Info("giving up a host", "host", h.name, "reason", down.Reason)
	} else if !down.Asked {
		h.state.Down = verdict{} // the next run tries again at once
		h.park(down.Reason)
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
	if h.changed || s.pace != h.state.pace {
		h.state.pace, h.changed = s.pace, false
		c.State = h.state.encode()
	}
	if s.due.After(h.savedDue) {
		h.savedDue, c.Wait = s.due, max(0, time.Until(s.due))
	}
}

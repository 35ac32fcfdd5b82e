package polite

import (
	"net/http"
	"time"

	"github.com/crawl/crawl/frontier"
	"github.com/crawl/crawl/internal/fetch"
)

// A Step is what becomes of an entry after a request.
type Step uint8

const (
	// Finish makes the response the entry's outcome.
	Finish Step = iota
	// Requeue puts the entry behind its neighbours, and Defer behind all others.
	Requeue
	Defer
	// RetrySoon makes the entry the host's next.
	RetrySoon
	// AwaitProbe keeps the entry until [Host.AfterProbe] has been called.
	AwaitProbe
	// NotRetried is Finish for a failure that would have been retried, but for [Attempt.Once].
	NotRetried
)

// An Attempt is one try of an entry. It is a value, which a retry starts from.
type Attempt struct {
	// Soon is set on the try that follows RetrySoon.
	Soon bool
	// Once forbids another try, unless the request was never sent. Custom says that it is more than a GET of its URL.
	Once, Custom bool
	// mayFinish says that a failure may be the entry's outcome.
	mayFinish     bool
	afterPatience bool
	probedAgain   bool
	failure       event
}

// IsRetry reports whether an entry has failed before. Such a try goes alone, or its neighbours could be why it fails again.
func (a *Attempt) IsRetry(entry *frontier.Entry) bool { return entry.Attempts > 0 || a.Soon }

// BeforeTry may hold the host back, before an entry is requested.
func (h *Host) BeforeTry(entry *frontier.Entry, a *Attempt) {
	retried, judged := a.IsRetry(entry), h.judges(entry.URL)
	a.mayFinish = retried || !judged
	if last := entry.Attempts >= h.crawl.Retries; retried && judged {
		h.observe(&event{kind: resting, at: time.Now(), soon: a.Soon, last: last, final: last && h.inScope && !a.Soon})
	}
}

// WillRetry reports whether a response with this status is sure not to be the entry's last.
func (c *Crawl) WillRetry(entry *frontier.Entry, a *Attempt, status int) bool {
	return !a.Once && mayPass(status) && (!a.mayFinish || busy(status) && entry.Attempts < c.Retries)
}

// isStarting reports whether the host is one in scope that has served nothing yet.
func (h *Host) isStarting() bool { return h.inScope && !h.state.served() && h.crawl.Retries > 0 }

// judges reports whether a probe can tell whose fault a URL's failure is.
func (h *Host) judges(url string) bool {
	origin := h.state.origin(url)
	return origin.Good != "" && h.crawl.Retries > 0 && (origin.Served || h.isStarting())
}

func (h *Host) patienceLeft(now time.Time) time.Duration {
	p := pace{storedPace: h.queue.status().pace}
	return p.patienceLeft(now, h.policy())
}

// AfterPage takes in the outcome of an entry's request, with its error classified. It counts the entry's attempts.
func (h *Host) AfterPage(entry *frontier.Entry, a *Attempt, resp *fetch.Response, err error) Step {
	origin := h.state.origin(entry.URL)
	e := outcomeOf(resp, err, origin.Served)
	switch {
	case !e.failed:
		e.retried, e.soon = entry.Attempts > 1, a.Soon
		h.afterAnswer(origin, a, &e)
		return Finish
	case a.Once && !fetch.Unreachable(err):
		return h.afterOnlyTry(&e)
	case !h.judges(entry.URL):
		return h.afterUnjudged(entry, &e)
	}
	e.retried, e.afterPatience = a.IsRetry(entry), a.afterPatience
	e.final = entry.Attempts >= h.crawl.Retries
	a.failure = e
	switch suspicion, _ := h.queue.suspect(&e, h.policy()); suspicion {
	case urlsFault:
		h.observe(&e)
		return h.blameURL(entry, a, false)
	case hostsFault:
		e.kind, e.final = hostFailed, e.unreachable || e.retryAfter > max(maxDelay, h.crawl.HostTimeout)
		return h.blameHost(entry, a, h.observe(&e))
	}
	if e.final = false; h.queue.status().pace.Failures > 0 {
		e.kind = hostFailed // the probe waits out the back-off too
	}
	h.observe(&e)
	return AwaitProbe
}

func (h *Host) afterAnswer(origin *originState, a *Attempt, e *event) {
	if e.status != 0 && !mayPass(e.status) {
		if !a.Custom && (fetch.Successful(e.status) || !origin.Served) {
			origin.Good = e.url
		}
		h.changed = h.changed || !origin.Served
		origin.Served, e.kind = true, succeeded
	}
	if a.Soon && a.failure.kind != hostFailed {
		e.relented = &a.failure
	}
	h.observe(e)
}

// afterUnjudged handles a failure that no probe can look into. It counts against the URL and the host alike.
func (h *Host) afterUnjudged(entry *frontier.Entry, e *event) Step {
	patient := h.isStarting() && (e.status/100 == 5 || e.throttled())
	if e.err == nil && !busy(e.status) && !patient {
		h.observe(e)
		return Finish
	}
	p := h.policy()
	if !patient && !h.state.served() {
		p.tries, p.patience = h.crawl.Retries+1, p.hostTimeout
	}
	if e.kind, e.final = hostFailed, true; entry.Attempts > 0 && !patient && !e.throttled() && !fetch.Unreachable(e.err) {
		e.kind = failedAgain
	}
	switch givenUp := h.observeUnder(p, e); {
	case e.unreachable, patient && !givenUp:
	case entry.Attempts < h.crawl.Retries && !patient:
		h.crawl.Logger.Info("retrying", "url", entry.URL, "cause", e.describe())
		entry.Attempts++
	case e.status == 0 && !h.state.served() && h.crawl.mayBeOffline():
		entry.Attempts = 0
		h.park(e.describe())
	default:
		return Finish
	}
	return Requeue
}

func (h *Host) blameHost(entry *frontier.Entry, a *Attempt, givenUp bool) Step {
	if givenUp && !h.state.served() && h.parked == "" {
		return Finish // so that the cause is on record
	}
	h.crawl.Logger.Info("backing off", "url", entry.URL, "cause", a.failure.describe())
	if h.queue.status().pace.Failures > presumedFailures {
		return Defer // it may be the URL after all, which must not hold up deeper ones
	}
	return Requeue
}

// blameURL spends one of a URL's tries. If the host has only just recovered, the try did not count.
func (h *Host) blameURL(entry *frontier.Entry, a *Attempt, recovered bool) Step {
	e := &a.failure
	if (recovered || e.final && h.queue.doubtsLastTry(e.status)) && !a.Soon {
		if recovered {
			e.kind = hostFailed
		}
		return RetrySoon
	}
	_, trusted := h.queue.suspect(e, h.policy())
	e.kind = urlFailed
	h.observe(e)
	if entry.Attempts >= h.crawl.Retries || a.Soon && trusted && e.status == http.StatusForbidden {
		return Finish
	}
	h.crawl.Logger.Info("retrying", "url", entry.URL, "cause", e.describe())
	if entry.Attempts++; e.retried || entry.Attempts == h.crawl.Retries {
		return Defer
	}
	return RetrySoon
}

// A Probe asks whether a host is well, by a URL that has worked.
type Probe struct {
	Request  fetch.Request
	Response fetch.Response
	// Err is classified.
	Err error

	final, passed, recovered, givenUp bool
}

// NewProbe returns the probe for a URL that has failed.
func (h *Host) NewProbe(url string) *Probe {
	p := &Probe{Request: fetch.Request{URL: h.state.origin(url).Good, Method: http.MethodHead, Document: true}}
	wait, _ := h.Wait()
	// Some servers refuse HEAD alone, so a GET has the last word.
	if p.final = h.patienceLeft(time.Now().Add(wait)) <= 0; p.final || h.state.ProbeByGET {
		p.Request.Method = http.MethodGet
	}
	return p
}

// AfterProbe takes in a probe's outcome. [Host.Settle] then gives the step for each entry that awaited it.
func (h *Host) AfterProbe(p *Probe) {
	e := outcomeOf(&p.Response, p.Err, true)
	p.passed = !e.failed
	p.recovered = p.passed && h.queue.status().pace.Failures > 0
	if e.kind, e.probe, e.final = hostFailed, true, p.final || e.retryAfter > max(maxDelay, h.crawl.HostTimeout); p.passed {
		e.kind = succeeded
	}
	if p.passed && p.final {
		h.state.ProbeByGET, h.changed = true, true
	}
	p.givenUp = h.observe(&e)
}

// Settle returns the step for an entry that has awaited a probe.
func (h *Host) Settle(entry *frontier.Entry, a *Attempt, p *Probe) Step {
	if !p.passed {
		return h.blameHost(entry, a, p.givenUp)
	}
	// Of two servers that take turns, the sound one would get every single probe, and the broken one every try.
	if a.failure.final && a.failure.mayBeRestart() && !a.probedAgain && !p.recovered {
		a.probedAgain = true
		return AwaitProbe
	}
	a.afterPatience = p.final
	return h.blameURL(entry, a, p.recovered)
}

package polite

import (
	"time"

	"github.com/crawl/crawl/internal/failure"
)

const (
	firstBackoff = 500 * time.Millisecond
	// maxBackoff is low so that a run of broken URLs is got through within
	// HostTimeout. A host that says 429 is working, and is given longer.
	maxBackoff          = 8 * time.Second
	maxThrottledBackoff = 32 * time.Second
	// maxDelay is the longest Crawl-delay that is obeyed, and the longest
	// Retry-After unless HostTimeout is longer.
	maxDelay = 300 * time.Second
	// leastHangs is how many requests in a row must time out before a host is
	// given up. Two or three URLs that hang would use up HostTimeout by themselves.
	leastHangs = 6
	// restartTime is how long a server that has worked is given to come back, however short its queue.
	restartTime = 15 * time.Second
	// starvedWait is how long to wait for a free descriptor.
	starvedWait = 100 * time.Millisecond
	// secondChance is how long a host stays given up, for links to it that are found later.
	secondChance = 10 * time.Minute
)

// pace is how a host has been answering. Only this file decides a wait, a width or a verdict from it.
type pace struct {
	// Failures counts failures in a row, the first of which was at Since and the last at Last.
	Failures int       `json:"failures,omitempty"`
	Since    time.Time `json:"since,omitzero"`
	Last     time.Time `json:"last,omitzero"`
	// LastKey is the URL that failed last.
	LastKey uint64 `json:"last_key,omitempty"`
	// FirstKey is the URL that began the row, unless the host has said when to come back.
	FirstKey uint64 `json:"first_key,omitempty"`
}

type policy struct {
	delay       time.Duration // ours or the host's, whichever is longer
	retries     int
	hostTimeout time.Duration
}

// width returns how many requests may be open at once, of those that the runs allow.
func (p pace) width(allowed int, delay time.Duration) int {
	if delay > 0 || p.Failures > 0 {
		return 1
	}
	return allowed
}

// after turns an event into the host's next wait, and perhaps the verdict to give it up.
func (p pace) after(e *event, policy policy) (next pace, wait time.Duration, down verdict) {
	switch e.kind {
	case requested:
		return p.afterRequest(e, policy)
	case visited:
		if wait = policy.delay; e.failed {
			wait = max(wait, min(e.retryAfter, maxDelay))
		}
	case interrupted:
		wait = policy.delay
	case outOfFiles:
		wait = max(policy.delay, starvedWait)
	case lastTry:
		// If the URL that began the row is back at the front, the whole queue has failed
		// in between. A short queue gets there in a second, which a mere restart would outlast.
		if e.key == p.FirstKey {
			wait = p.Since.Add(min(restartTime, policy.hostTimeout)).Sub(e.at)
		}
	}
	return p, wait, verdict{}
}

func (p pace) afterRequest(e *event, policy policy) (next pace, wait time.Duration, down verdict) {
	if e.retryAfter > max(maxDelay, policy.hostTimeout) {
		until := e.at.Add(e.retryAfter)
		return pace{}, policy.delay, verdict{Kind: failure.HostDown, Status: e.status, Until: until, Asked: true,
			Reason: "the host asked to be left alone until " + until.UTC().Format(time.RFC3339)}
	}
	wait = max(policy.delay, e.retryAfter)
	if !e.failed {
		return pace{}, wait, verdict{}
	}
	sameURL := p.LastKey == e.key
	p.LastKey = e.key
	if e.retryAfter > 0 {
		p.FirstKey = 0
	}
	// A URL that keeps failing is probably just broken, and requests that were
	// open together met the same trouble. Neither lengthens the row.
	if e.retried && !e.throttled() && !e.unreachable || e.began.Before(p.Last) {
		if sameURL || p.Failures > 0 {
			wait = max(wait, firstBackoff)
		}
		return p, wait, verdict{}
	}

	p.Last = e.at
	if p.Failures++; p.Failures == 1 {
		if p.Since = e.at; e.retryAfter == 0 {
			p.FirstKey = e.key
		}
	}
	left := policy.hostTimeout - e.at.Sub(p.Since)
	if left <= 0 && (!e.hung || p.Failures >= leastHangs) || !e.served && p.Failures > policy.retries {
		return pace{}, wait, verdict{Kind: failure.HostDown, Status: e.status, Until: e.at.Add(secondChance),
			Reason: "the host was given up after repeated failures; the last was: " + e.describe()}
	}
	ceiling := maxBackoff
	if e.throttled() {
		ceiling = maxThrottledBackoff
	}
	return p, max(wait, min(firstBackoff<<min(p.Failures-1, 10), ceiling, left)), verdict{}
}

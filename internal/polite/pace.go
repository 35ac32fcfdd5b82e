package polite

import (
	"net/http"
	"time"

	"github.com/crawl/crawl/internal/failure"
)

const (
	// firstBackoff is short, since most limiters have room again by then. A host that has
	// served nothing gets few tries, and so starts from strangerBackoff.
	firstBackoff    = 125 * time.Millisecond
	strangerBackoff = 500 * time.Millisecond
	// A host that says 429 or 403 is working, and is given longer.
	maxBackoff          = 8 * time.Second
	maxThrottledBackoff = 32 * time.Second
	// maxDelay is the longest Crawl-delay that is obeyed, and the longest
	// Retry-After unless HostTimeout is longer.
	maxDelay = 300 * time.Second
	// restartTime is the least time from a URL's first 5xx or reset to its last try,
	// since the probe that cleared the host may have been served from a cache.
	restartTime = 15 * time.Second
	// limiterTime is the same for any other failure.
	limiterTime = 2 * time.Second
	// cautiousTries is how many of a host's last tries rest that long first, unless one of them works.
	cautiousTries = 2
	// startTime is how long a host in scope is given to serve its first page, once it answers.
	startTime = 30 * time.Second
	// starvedWait is how long to wait for a free descriptor.
	starvedWait = 100 * time.Millisecond
	// secondChance is how long a host stays given up, for links to it that are found later.
	secondChance = 10 * time.Minute
)

// pace is all that a host's answers have taught. Its methods are pure functions of it
// and an event, and only they decide a wait, a width or a verdict.
type pace struct {
	storedPace
	history
	streak streak
	// ended is when the last request did.
	ended time.Time
}

// storedPace is the part that is kept with the host. It does not change while a host is healthy.
type storedPace struct {
	// Failures counts the host's own failures in a row, the first of which was at Since and
	// the last at Last. Such a row is an episode, which the next success ends.
	Failures int       `json:"failures,omitempty"`
	Since    time.Time `json:"since,omitzero"`
	Last     time.Time `json:"last,omitzero"`
	// LastTries is when the URLs that have failed by their own fault may have their last try.
	LastTries time.Time `json:"last_tries,omitzero"`
	learned
}

func (p *storedPace) equal(other storedPace) bool {
	return p.Failures == other.Failures && p.Last.Equal(other.Last) && p.LastTries.Equal(other.LastTries) && p.learned == other.learned
}

type policy struct {
	delay time.Duration // ours or the host's, whichever is longer
	width int
	// patience is how long the host may do nothing but fail, and tries how often if that is not zero.
	patience    time.Duration
	tries       int
	hostTimeout time.Duration
}

// width returns how many requests may be open at once.
func (p *pace) width(policy policy) int {
	switch {
	case policy.delay > 0 || p.Failures > 0:
		return 1
	case p.Width > 0:
		return min(p.Width, policy.width)
	}
	return policy.width
}

// after turns an event into the wait from its time to the host's next request, and perhaps the verdict to give the host up.
func (p pace) after(e *event, policy policy) (next pace, wait time.Duration, down verdict) {
	switch e.kind {
	case started:
		return p, p.Gap, down
	case resting:
		return p, p.restUntil(e).Sub(e.at), down
	case interrupted:
		return p, max(policy.delay, p.Gap), down
	case outOfFiles:
		return p, max(policy.delay, starvedWait), down
	case urlFailed:
		p.streak = p.streak.after(e)
		if e.final {
			p.lastTries++
		}
		if !e.retried {
			p.LastTries = later(p.LastTries, e.at.Add(min(e.timeToLastTry(), policy.hostTimeout)))
		}
		return p, 0, down
	}

	p.ended, wait = e.at, max(policy.delay, min(e.retryAfter, max(maxDelay, policy.hostTimeout)))
	switch {
	case e.retryAfter > wait && e.final:
		until := e.at.Add(e.retryAfter)
		return p.withoutRow(), policy.delay, verdict{Kind: failure.HostDown, Status: e.status, Until: until, Asked: true,
			Reason: "the host asked to be left alone until " + until.UTC().Format(time.RFC3339)}
	case e.kind == failedAgain:
		wait = max(wait, strangerBackoff)
	case e.kind == settled:
		p = p.withoutRow()
	case e.kind == succeeded:
		p = p.afterSuccess(e, policy)
		wait = max(wait, e.began.Add(p.Gap).Sub(e.at))
	case e.kind == hostFailed && !e.began.Before(p.Last): // requests that were open together met the same trouble
		if p.Last, p.Failures = e.at, p.Failures+1; p.Failures == 1 {
			p.Since = e.at
		}
		left := p.patienceLeft(e.at, policy)
		if e.final && left <= 0 || policy.tries > 0 && p.Failures >= policy.tries {
			return p.withoutRow(), wait, verdict{Kind: failure.HostDown, Status: e.status, Until: e.at.Add(secondChance),
				Reason: "the host was given up after repeated failures; the last was: " + e.describe()}
		}
		p.backoff, p.status = p.nextBackoff(e), e.status
		if wait = max(wait, p.backoff); left > 0 {
			wait = max(policy.delay, e.retryAfter, min(wait, left))
		}
	}
	return p, min(wait, max(maxDelay, policy.hostTimeout, policy.delay)), down
}

func (p *pace) patienceLeft(now time.Time, policy policy) time.Duration {
	if p.Failures == 0 {
		return policy.patience
	}
	return policy.patience - now.Sub(p.Since)
}

func (p pace) withoutRow() pace {
	p.Failures, p.Since, p.Last = 0, time.Time{}, time.Time{}
	return p
}

func (p *pace) nextBackoff(e *event) time.Duration {
	first := max(p.Gap, firstBackoff)
	switch {
	case !e.served && !e.starting:
		first = strangerBackoff
	case p.Gap > 0 && p.successes >= fewSuccesses:
		first = max(p.Gap, 10*time.Millisecond)
	case p.Gap > 0: // what was needed last time will be again
		first = max(p.Gap, min(p.episode.length/2, time.Second))
	}
	// Some bans start again with each request, so the rests must go on growing.
	ceiling := min(max(maxBackoff, e.at.Sub(p.Since)/3), maxThrottledBackoff)
	if e.throttled() || e.status == http.StatusForbidden {
		ceiling = maxThrottledBackoff
	}
	return min(first<<min(p.Failures-1, 12), max(ceiling, p.Gap))
}

func (p pace) afterSuccess(e *event, policy policy) pace {
	switch {
	case e.began.Before(p.Last): // it says nothing about the trouble that came since
		return p
	case p.Failures > 0 && (e.served || e.starting):
		p = p.afterEpisode(p.Since, e, policy)
	case e.relented != nil: // a URL that failed has worked after a rest: the host was limiting after all
		p.status = e.relented.status
		p = p.afterEpisode(e.relented.at, e, policy)
	default:
		p.learned = p.eased(policy)
	}
	if !e.probe {
		p.streak, p.misled = streak{}, p.misled || e.retried && !e.soon
	}
	p.history = p.withSuccess(e)
	return p.withoutRow()
}

// restUntil is when a URL that has failed may be tried again. The host rests first, so that
// a limiter cannot refuse it and then admit the probe that follows.
func (p *pace) restUntil(e *event) time.Time {
	rest := max(2*p.Gap, min(3*p.latency, maxBackoff), p.streak.rest(e))
	if e.soon {
		rest = max(rest, 4*p.Gap)
	}
	if p.successes <= 1 {
		rest = max(rest, p.backoff)
	}
	if p.misled && e.soon && e.last || !p.misled && e.final && p.lastTries < cautiousTries && p.streak.length < trustedStreak {
		rest = max(rest, limiterTime)
	}
	if e.final {
		return later(p.ended.Add(rest), p.LastTries)
	}
	return p.ended.Add(rest)
}

// timeToLastTry is the least time from a URL's first failure to its last try.
func (e *event) timeToLastTry() time.Duration {
	switch {
	case !e.mayBeRestart():
		return limiterTime
	case e.served:
		return restartTime
	}
	return startTime
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// remembers reports whether the host has had trouble so lately that the next lease or run should know.
func (p *pace) remembers(now time.Time) bool {
	return (p.Gap > 0 || p.streak.length > 0 || !p.episode.since.IsZero()) && now.Sub(p.ended) < secondChance
}

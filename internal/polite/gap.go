package polite

import (
	"cmp"
	"time"
)

const (
	// After one episode, which may have been an outage, the gap is at most firstGap. Each
	// further one may multiply it by gapGrowth.
	firstGap  = 60 * time.Millisecond
	gapGrowth = 8
	leastGap  = 200 * time.Microsecond
	// The gap starts a margin above the host's limit, and eases slowly while it is within that
	// margin, which keeps refusals to about one in forty. Past it, the limit has probably gone.
	margin                 = 0.1
	slowEasing, fastEasing = 0.004, 0.02
	// boldness bounds the easing by the gap over the last episode's length, since a refusal that is a ban is less worth risking.
	boldness = 0.5
	// fewSuccesses between two episodes say that the gap is far too short.
	fewSuccesses = 5
	// A limiter's rate measures much the same each time. On a host that fails at random the measure only
	// follows our own gap, so the gap is learned afresh once it has drifted by this factor.
	drift = 1.5
	// widenAfter is how many successes earn one more open request.
	widenAfter = 25
)

// learned is the pace that a host has been found to bear.
type learned struct {
	// Gap is the least time from the start of one request to that of the next.
	Gap time.Duration `json:"gap,omitempty"`
	// Limit is the gap at which the host begins to refuse with LimitStatus, once that has been measured.
	Limit       time.Duration `json:"limit,omitempty"`
	LimitStatus int           `json:"limit_status,omitempty"`
	// Width, if not zero, lowers the number of open requests.
	Width int `json:"width,omitempty"`
}

// history is what the next episode is measured against.
type history struct {
	episode struct {
		since  time.Time
		length time.Duration
	}
	successes int // since that episode
	// fastest is the shortest gap that the host has sustained from one episode through the next.
	fastest time.Duration
	// misled says that a URL has worked after two probes had blamed it.
	misled    bool
	lastTries int
	status    int           // of the host's last failure
	backoff   time.Duration // the last one
	latency   time.Duration // a moving average
}

func (h history) withSuccess(e *event) history {
	elapsed := e.at.Sub(e.began)
	if h.successes++; h.latency == 0 {
		h.latency = elapsed
	}
	h.latency += (elapsed - h.latency) / 4
	return h
}

func scale(d time.Duration, factor float64) time.Duration { return time.Duration(float64(d) * factor) }

// afterEpisode grows the gap, once, for an episode that began at since and that e has ended.
func (p pace) afterEpisode(since time.Time, e *event, policy policy) pace {
	width := p.Width
	if width == 0 {
		width = policy.width
	}
	length := e.began.Sub(since)
	refused := max(p.Gap, p.latency/time.Duration(width)+policy.delay, leastGap) // the spacing that was too short
	if p.episode.since.IsZero() {
		p.Gap = max(scale(refused, 1+2*margin), min(length/gapGrowth, firstGap))
	} else {
		// A limiter had no room at either episode, so the rate between them is its own, unless a back-off was longer than it needed.
		successes := time.Duration(max(1, p.successes))
		limit := min(since.Sub(p.episode.since)/successes, length+refused, gapGrowth*max(p.Gap, firstGap))
		if p.successes >= fewSuccesses && p.Failures <= 2 && p.Gap > 0 && p.Limit == 0 { // the gap has eased to just under the limit
			limit = min(limit, scale(refused, 1+1.5*margin))
		}
		limit = max(limit, refused)
		p.Gap, p.Limit, p.LimitStatus = min(scale(limit, 1+margin), maxDelay), limit, p.status
		if p.successes < fewSuccesses {
			p.Limit = 0 // too few to measure it by
		}
		sustained := e.began.Sub(p.episode.since) / successes // never less than a limiter's own gap
		if p.fastest = min(cmp.Or(p.fastest, sustained), sustained); limit > scale(p.fastest, drift) {
			p.Gap, p.Limit, p.fastest, since = 0, 0, 0, time.Time{}
		}
	}
	if policy.width > 1 {
		p.Width = max(1, width/2)
	}
	p.episode.since, p.episode.length, p.successes = since, length, 0
	return p
}

// eased returns the pace after a success.
func (p *pace) eased(policy policy) learned {
	l := p.learned
	if l.Width > 0 && p.successes%widenAfter == widenAfter-1 {
		if l.Width++; l.Width >= policy.width {
			l.Width = 0
		}
	}
	switch {
	case l.Gap == 0:
	case l.Gap > scale(l.Limit, 1-margin) && l.Limit > 0:
		l.Gap = scale(l.Gap, 1-slowEasing)
	case l.Gap > max(leastGap, p.latency/time.Duration(2*policy.width)):
		easing := min(fastEasing*(1+float64(p.successes)/25), 0.1)
		if l.Limit > 0 && p.episode.length > 0 {
			easing = min(easing, boldness*float64(l.Gap)/float64(p.episode.length))
		}
		l.Gap = scale(l.Gap, 1-easing)
	default:
		return learned{Width: l.Width}
	}
	return l
}

// expects reports whether the gap is so near the host's limit that a refusal is no surprise.
func (l *learned) expects(status int) bool {
	return l.Limit > 0 && status == l.LimitStatus && l.Gap < scale(l.Limit, 1+margin/2)
}

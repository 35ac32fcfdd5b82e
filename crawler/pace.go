package crawler

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"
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
	// secondChance is how long a host stays given up, for links to it that are found later.
	secondChance = 10 * time.Minute
)

// health is how a host has been answering.
type health struct {
	// Failures counts failures in a row, the first of which was at Since and the last at Last.
	Failures int       `json:"failures,omitempty"`
	Since    time.Time `json:"since,omitzero"`
	Last     time.Time `json:"last,omitzero"`
	// LastKey is the URL that failed last.
	LastKey uint64 `json:"last_key,omitempty"`
	// FirstKey is the URL that began the row, unless the host has said when to come back.
	FirstKey uint64 `json:"first_key,omitempty"`
}

// beforeLastTry returns the wait before a URL's last try. If the URL that began
// the row is back at the front, the whole queue has failed in between. A short
// queue gets there in a second, which a mere restart would outlast.
func (h *health) beforeLastTry(key uint64, now time.Time, hostTimeout time.Duration) time.Duration {
	if key != h.FirstKey {
		return 0
	}
	return h.Since.Add(min(restartTime, hostTimeout)).Sub(now)
}

// A reply is what one request says about its host.
type reply struct {
	began, at time.Time
	key       uint64
	status    int
	err       error
	// answered is a response that is no failure.
	answered bool
	// failed is a network error or a status that is worth retrying.
	failed bool
	// unreachable is a request that was never sent.
	unreachable   bool
	retried, hung bool
	retryAfter    time.Duration
	// served says that the host has served a page, now or before.
	served bool
}

func (r *reply) throttled() bool { return r.status == http.StatusTooManyRequests }

func (r *reply) describe() string {
	if r.err != nil {
		return r.err.Error()
	}
	return fmt.Sprint("status ", r.status)
}

type policy struct {
	delay       time.Duration // ours or the host's, whichever is longer
	retries     int
	hostTimeout time.Duration
}

// pace turns a reply into the host's next wait, and perhaps the verdict to give
// it up. Only this file decides either.
func pace(h health, r reply, p policy) (next health, wait time.Duration, down verdict) {
	if r.retryAfter > max(maxDelay, p.hostTimeout) {
		until := r.at.Add(r.retryAfter)
		return health{}, p.delay, verdict{Kind: ErrHostDown, Status: r.status, Until: until, Asked: true,
			Reason: "the host asked to be left alone until " + until.UTC().Format(time.RFC3339)}
	}
	wait = max(p.delay, r.retryAfter)
	if !r.failed {
		return health{}, wait, verdict{}
	}
	sameURL := h.LastKey == r.key
	h.LastKey = r.key
	if r.retryAfter > 0 {
		h.FirstKey = 0
	}
	// A URL that keeps failing is probably just broken, and requests that were
	// open together met the same trouble. Neither lengthens the row.
	if r.retried && !r.throttled() && !r.unreachable || r.began.Before(h.Last) {
		if sameURL || h.Failures > 0 {
			wait = max(wait, firstBackoff)
		}
		return h, wait, verdict{}
	}

	h.Last = r.at
	if h.Failures++; h.Failures == 1 {
		if h.Since = r.at; r.retryAfter == 0 {
			h.FirstKey = r.key
		}
	}
	left := p.hostTimeout - r.at.Sub(h.Since)
	if left <= 0 && (!r.hung || h.Failures >= leastHangs) || !r.served && h.Failures > p.retries {
		return health{}, wait, verdict{Kind: ErrHostDown, Status: r.status, Until: r.at.Add(secondChance),
			Reason: "the host was given up after repeated failures; the last was: " + r.describe()}
	}
	ceiling := maxBackoff
	if r.throttled() {
		ceiling = maxThrottledBackoff
	}
	return h, max(wait, min(firstBackoff<<min(h.Failures-1, 10), ceiling, left)), verdict{}
}

// retryAfter reads the header's seconds or date. A date is measured by the server's own clock, if it gives one.
func retryAfter(header http.Header, now time.Time) time.Duration {
	value := strings.TrimSpace(header.Get("Retry-After"))
	if value == "" {
		return 0
	}
	const year = 365 * 24 * time.Hour
	if strings.Trim(value, ".0123456789") == "" {
		seconds, _ := strconv.ParseFloat(value, 64) // 0 if malformed, and infinite if huge
		return time.Duration(min(seconds, year.Seconds()) * float64(time.Second))
	}
	until, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	if date, err := http.ParseTime(header.Get("Date")); err == nil {
		now = date
	}
	return min(max(0, until.Sub(now)), year)
}

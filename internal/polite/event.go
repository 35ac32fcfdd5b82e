package polite

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/crawl/crawl/internal/failure"
	"github.com/crawl/crawl/internal/fetch"
)

// An eventKind is something that may change a host's pace.
type eventKind uint8

const (
	// requested is the outcome of a request for a page or for robots.txt.
	requested eventKind = iota
	// visited is the outcome of a request from outside the host's lease, which is never retried.
	visited
	// interrupted is a lease whose last holder may have just sent a request.
	interrupted
	// outOfFiles is a request for which we had no descriptor.
	outOfFiles
	// lastTry is a URL that is about to have its last try.
	lastTry
)

// An event is what a request, or the lack of one, says about its host.
type event struct {
	kind      eventKind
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

// outcomeOf describes a request that has just ended with a classified error, or nil.
func outcomeOf(resp *fetch.Response, err error, originServed bool) event {
	e := event{began: resp.Began, at: resp.Began.Add(resp.Elapsed), status: resp.StatusCode, err: err}
	e.failed = Busy(e.status) || err != nil && !fetch.Hopeless(err, originServed)
	e.answered = e.status != 0 && !e.failed
	// An origin that has worked is having an outage, which is not the URL's fault.
	e.unreachable = e.failed && originServed && fetch.Unreachable(err)
	e.hung = failure.KindOf(err) == failure.Timeout && !e.unreachable
	if e.status >= http.StatusMultipleChoices {
		e.retryAfter = retryAfter(resp.Header, e.at)
	}
	if !e.failed && e.retryAfter > maxDelay {
		e.retryAfter = 0 // such as on a 404, where it is about that URL and not the host
	}
	return e
}

// Busy reports whether a status is worth retrying.
func Busy(status int) bool {
	return status == http.StatusTooManyRequests || status >= http.StatusBadGateway && status <= http.StatusGatewayTimeout
}

func (e *event) throttled() bool { return e.status == http.StatusTooManyRequests }

func (e *event) describe() string {
	if e.err != nil {
		return e.err.Error()
	}
	return fmt.Sprint("status ", e.status)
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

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
	// answered is a request that has ended, and that says nothing about the host yet.
	answered eventKind = iota
	succeeded
	hostFailed
	// urlFailed is a failure that has proved to be its URL's own.
	urlFailed
	// failedAgain is a retry on a host that cannot be probed. The URL is probably just broken, so the row stays as it is.
	failedAgain
	// settled is a failure that ends its row, since nothing is going to be asked again.
	settled
	// started is a request that is about to be sent.
	started
	// resting is a URL that is to be tried again.
	resting
	// interrupted is a lease whose last holder may have just sent a request.
	interrupted
	// outOfFiles is a request for which we had no descriptor.
	outOfFiles
)

// An event is what a request, or the lack of one, says about its host.
type event struct {
	kind      eventKind
	url       string
	began, at time.Time
	status    int
	err       error
	// failed is an error or a status that may be passing, and unreachable one that came before the request was sent.
	failed, unreachable bool
	retryAfter          time.Duration
	probe               bool
	// retried says that the URL has failed before, and soon that this try follows at once.
	retried, soon bool
	// last says that the URL has no tries left after this.
	last bool
	// afterPatience says that the host has outlasted its time-out, and then passed a probe.
	afterPatience bool
	// relented is the failure of a URL that has just worked after all.
	relented *event
	// final says that the event may give the host up or, of one URL, that this is its last try.
	final bool
	// served says that the host has served a page, now or before.
	served bool
	// starting says that it has not, but is in scope and answers.
	starting bool
}

// outcomeOf describes a request that has just ended with a classified error, or nil.
func outcomeOf(resp *fetch.Response, err error, originServed bool) event {
	e := event{url: resp.URL, began: resp.Began, at: resp.Began.Add(resp.Elapsed), status: resp.StatusCode, err: err}
	if e.failed = mayPass(e.status); err != nil {
		e.failed = !fetch.Hopeless(err, originServed)
	}
	// An origin that has worked is having an outage, which is not the URL's fault.
	e.unreachable = e.failed && originServed && fetch.Unreachable(err)
	if e.status >= http.StatusMultipleChoices {
		e.retryAfter = retryAfter(resp.Header, e.at)
	}
	if !e.failed && e.retryAfter > maxDelay {
		e.retryAfter = 0 // such as on a 404, where it is about that URL and not the host
	}
	return e
}

// mayPass reports whether a status is one that a limiter or an outage gives.
func mayPass(status int) bool {
	switch status {
	case http.StatusForbidden, http.StatusRequestTimeout, http.StatusTeapot, http.StatusTooManyRequests:
		return true
	case http.StatusNotImplemented, http.StatusHTTPVersionNotSupported:
		return false
	}
	// Some limiters have a number of their own, such as 420, 430 or 999.
	return status/100 == 5 || status > http.StatusBadRequest && http.StatusText(status) == ""
}

// busy reports whether a status is worth retrying even where nothing can tell whose fault it is.
func busy(status int) bool {
	return status == http.StatusTooManyRequests || status >= http.StatusBadGateway && status <= http.StatusGatewayTimeout
}

// mayBeRestart is true of a 5xx, and of a connection that broke.
func (e *event) mayBeRestart() bool {
	return e.status/100 == 5 || e.err != nil && failure.KindOf(e.err) != failure.Timeout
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

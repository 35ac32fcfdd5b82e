package render

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"

	"github.com/crawl/crawl/crawler"
)

// mostRequests is also what ends a page that keeps its clock stopped by always having a request in the queue.
const mostRequests = 1000

// traffic follows a page's requests. It says when they have gone quiet, and
// keeps the page's deadline, whose clock stops while all that the page has asked
// for is waiting for a host's turn.
type traffic struct {
	limit  time.Duration
	expire context.CancelCauseFunc

	mu sync.Mutex
	// open requests are ours to answer. One is in transit from when the page
	// makes it until the page has the whole answer, which is longer at both ends.
	open      map[fetch.RequestID]string
	inTransit map[network.RequestID]bool
	admitted  int
	stirred   bool

	sending, queued int
	left            time.Duration
	since           time.Time
	timer           *time.Timer // nil while the clock is stopped
}

func newTraffic(limit time.Duration, expire context.CancelCauseFunc) *traffic {
	return &traffic{limit: limit, left: limit, expire: expire,
		open: map[fetch.RequestID]string{}, inTransit: map[network.RequestID]bool{}}
}

// admit opens a request, unless the page has made too many.
func (tr *traffic) admit(e *fetch.EventRequestPaused) bool {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	if tr.admitted++; tr.admitted > mostRequests {
		tr.expire(failure(crawler.ErrTooLarge, "the page made more than %d requests", mostRequests))
		return false
	}
	tr.open[e.RequestID] = e.Request.URL
	return true
}

func (tr *traffic) answered(e *fetch.EventRequestPaused) {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	delete(tr.open, e.RequestID)
	tr.stirred = true
}

func (tr *traffic) announced(id network.RequestID) {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	tr.inTransit[id] = true
}

func (tr *traffic) delivered(id network.RequestID) {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	delete(tr.inTransit, id)
	tr.stirred = true
}

func (tr *traffic) stir() {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	tr.stirred = true
}

// look reports whether a request is open, and whether anything has moved since the last look.
func (tr *traffic) look() (open, moving bool) {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	moving, tr.stirred = tr.stirred || len(tr.inTransit) > 0, false
	return len(tr.open) > 0, moving
}

// runningOut reports whether the page has used two thirds of its time or of its requests.
func (tr *traffic) runningOut() bool {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	left := tr.left
	if tr.timer != nil {
		left -= time.Since(tr.since)
	}
	return left < tr.limit/3 || mostRequests-tr.admitted < mostRequests/3
}

func (tr *traffic) waiting(begins bool) {
	if begins {
		tr.count(-1, 1)
	} else {
		tr.count(1, -1)
	}
}

// count changes the numbers of requests that are under way and that wait for their turn.
func (tr *traffic) count(sending, queued int) {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	tr.sending, tr.queued = tr.sending+sending, tr.queued+queued
	tr.setClock(tr.sending > 0 || tr.queued == 0)
}

func (tr *traffic) startClock() { tr.count(0, 0) }

func (tr *traffic) stopClock() {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	tr.setClock(false)
}

func (tr *traffic) setClock(running bool) {
	switch {
	case running && tr.timer == nil:
		tr.since, tr.timer = time.Now(), time.AfterFunc(tr.left, tr.timeOut)
	case !running && tr.timer != nil:
		tr.timer.Stop()
		tr.left, tr.timer = tr.left-time.Since(tr.since), nil
	}
}

func (tr *traffic) timeOut() {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	why := fmt.Sprint(tr.limit)
	for _, url := range tr.open {
		why = fmt.Sprintf("%s, and was still waiting for %.200s", tr.limit, url)
	}
	tr.expire(failure(crawler.ErrTimeout, "the page had not finished rendering after %s", why))
}

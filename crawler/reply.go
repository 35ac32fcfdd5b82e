package crawler

import (
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/crawl/crawl/frontier"
	"github.com/crawl/crawl/internal/body"
	"github.com/crawl/crawl/internal/robots"
	"github.com/crawl/crawl/internal/transport"
)

const (
	// A lack of descriptors is waited out in steps of starvedWait, for starvedLimit at most.
	starvedWait  = 100 * time.Millisecond
	starvedLimit = time.Minute
)

// fetched takes in the result of a page's request: it sets the host's pace, and
// either puts the URL back in the queue or passes the page on.
func (h *host) fetched(p *Page, err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	defer h.advance()
	h.fetching--
	if h.ourTrouble(err) {
		h.requeue(p)
		return
	}

	origin := h.state.origin(p.URL)
	if err != nil {
		p.Err = classify(err)
	}
	r := newReply(p, origin.Served)
	r.key, r.retried = p.entry.Key, p.entry.Attempts > 0
	firstPage := p.StatusCode != 0 && !busyStatus(p.StatusCode) && !origin.Served
	origin.Served = origin.Served || firstPage
	h.pace(r, firstPage, frontier.Change{})

	switch {
	case r.unreachable:
		h.requeue(p)
	case r.failed && p.entry.Attempts < h.run.Retries:
		h.run.Logger.Info("retrying", "url", p.URL, "cause", r.describe())
		p.entry.Attempts++
		h.requeue(p)
	case r.failed && p.StatusCode == 0 && !h.state.served() && h.run.mayBeOffline():
		p.entry.Attempts = 0
		h.requeue(p)
		h.park(r.describe())
	case p.redirectsToItselfWithCookie():
		p.entry.Flags |= cookieSet | cameBack
		h.requeue(p)
	default:
		h.submitProcessing(p)
	}
}

func newReply(p *Page, originServed bool) reply {
	r := reply{began: p.FetchedAt, at: time.Now(), status: p.StatusCode, err: p.Err}
	r.failed = busyStatus(p.StatusCode) || p.Err != nil && !hopeless(p.Err, originServed)
	r.answered = p.StatusCode != 0 && !r.failed
	// An origin that has worked is having an outage, which is not the URL's fault.
	r.unreachable = r.failed && originServed && unreachable(p.Err)
	r.hung = KindOf(p.Err) == ErrTimeout && !r.unreachable
	if p.StatusCode >= http.StatusMultipleChoices {
		r.retryAfter = retryAfter(p.Header, r.at)
	}
	if !r.failed && r.retryAfter > maxDelay {
		r.retryAfter = 0 // such as on a 404, where it is about that URL and not the host
	}
	return r
}

func (h *host) requeue(p *Page) {
	h.commit(frontier.Change{Outcome: frontier.Retry, Entry: p.entry}) // without its records, or an archive could replay the failure
	p.release()
}

// pace applies a reply to the host, and commits the outcome along with c.
func (h *host) pace(r reply, stateChanged bool, c frontier.Change) {
	before := h.state.health
	r.served = h.state.served()
	if cutOff := h.run.cutOff.Load(); cutOff && r.answered || !cutOff && r.unreachable {
		h.run.cutOff.Store(!cutOff)
	}
	after, wait, down := pace(before, r, policy{h.delay(), h.run.Retries, h.run.HostTimeout})
	h.state.health = after
	givenUp := down.holds(r.at)
	if givenUp {
		h.giveUp(down)
	}
	if stateChanged || givenUp || after != before {
		c.State = h.state.encode()
	}
	h.wait(r.at, wait, c)
}

// wait holds the host's next request back, and commits that along with c.
func (h *host) wait(now time.Time, wait time.Duration, c frontier.Change) {
	if wait > 0 && now.Add(wait).After(h.due) {
		h.due, c.Wait = now.Add(wait), wait
		h.run.tally.waiting(h.name, h.due, h.state.Failures > 0 || wait > h.delay())
	}
	if c.Wait > 0 || c.State != nil || len(c.Records) > 0 {
		h.commit(c)
	}
}

// delay is the least time between the host's requests.
func (h *host) delay() (d time.Duration) {
	if h.inScope {
		d = h.run.Delay
	}
	for _, rules := range [...]*robots.Rules{h.state.HTTP.rules, h.state.HTTPS.rules} {
		if rules != nil && rules.Delay <= maxDelay && !h.run.IgnoreRobots {
			d = max(d, rules.Delay)
		}
	}
	return d
}

func (h *host) giveUp(v verdict) {
	if h.state.Down = v; !h.keepsQueue() {
		h.run.Logger.Info("giving up a host", "host", h.name, "reason", v.Reason)
	} else if !v.Asked {
		h.state.Down = verdict{} // the next run tries again at once
		h.park(v.Reason)
	}
}

// keepsQueue reports whether a host that is given up leaves its URLs to the next run.
func (h *host) keepsQueue() bool {
	return h.run.Frontier.Durable() && (h.state.served() || h.state.Down.Asked) || h.run.mayBeOffline()
}

// mayBeOffline reports whether failures are to be left to the next run, since they may be our own network's.
func (r *run) mayBeOffline() bool { return r.cutOff.Load() && r.Frontier.Durable() }

func (h *host) park(reason string) {
	if !h.parked {
		h.leaving, h.parked = true, true
		h.run.tally.hostDown(h.name + ": " + reason)
		h.run.Logger.Warn("leaving a host for the next run", "host", h.name, "reason", reason)
	}
}

// errNotSent is the result of a request that had to wait after all.
var errNotSent = errors.New("not sent")

// ourTrouble handles an error for which neither the URL nor its host is to blame.
func (h *host) ourTrouble(err error) bool {
	r := h.run
	switch {
	case err == nil:
		if r.starvedFrom.Load() != 0 {
			r.starvedFrom.Store(0)
		}
		return false
	case errors.Is(err, errNotSent), r.fetchCtx.Err() != nil:
	case transport.OutOfFiles(err):
		now := time.Now()
		r.starvedFrom.CompareAndSwap(0, now.UnixNano())
		if from := r.starvedFrom.Load(); from != 0 && now.Sub(time.Unix(0, from)) > starvedLimit {
			r.fail(fmt.Errorf("no file descriptor has been free for a minute; raise the limit (ulimit -n): %w", err))
		}
		h.wait(now, max(starvedWait, h.delay()), frontier.Change{})
	case errors.Is(err, body.ErrSpill), errors.Is(err, transport.ErrProxyAuth), is[callerError](err):
		r.fail(err)
	default:
		return false
	}
	return true
}

package polite

import (
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/crawl/crawl/internal/admit"
	"github.com/crawl/crawl/internal/failure"
	"github.com/crawl/crawl/internal/fetch"
	"github.com/crawl/crawl/internal/robots"
	"github.com/crawl/crawl/internal/urls"
)

const (
	robotsLife = 24 * time.Hour
	// Rules up to storedRobots bytes travel with the host's state, so that a
	// resumed or shared crawl does not ask again. Larger ones go in a cache.
	storedRobots = 8 << 10
	cachedRobots = 32 << 20
)

var (
	errForbidden = errors.New("robots.txt forbids this URL")
	schemes      = [...]string{"http://", "https://"}
)

// A RobotsResult is where the requests for an origin's robots.txt ended.
type RobotsResult struct {
	Origin   string
	Response fetch.Response
	// Rules is nil, which allows all, after anything but a 2xx.
	Rules *robots.Rules
	// Err is classified.
	Err error
}

// AfterRobots takes in a result. It reports whether the origin has new rules, or else whether to ask again.
func (h *Host) AfterRobots(r *RobotsResult) (learned, retry bool) {
	origin, err := h.state.origin(r.Origin), r.Err
	status := r.Response.StatusCode
	unavailable := status >= http.StatusInternalServerError || status == http.StatusTooManyRequests
	if failure.KindOf(err) == failure.Blocked && !unavailable {
		err = nil // there are no rules to be had, as behind any 4xx
	}
	e := outcomeOf(&r.Response, err, origin.Served)
	if e.kind, h.changed = hostFailed, true; err == nil {
		e.failed = unavailable
	}
	// A host that has worked is waited for, and so is one in scope that at least answers.
	patient := e.failed && (origin.Served || unavailable && h.isStarting()) && !h.crawl.IgnoreRobots
	switch {
	case !e.failed && err == nil:
		h.setRules(r.Origin, r.Rules, e.at)
		if final := urls.Origin(r.Response.URL); final != r.Origin && urls.Host(r.Response.URL) == h.name && r.Response.URL == final+admit.RobotsPath {
			h.setRules(final, r.Rules, e.at)
		}
		if origin.Good == "" && !mayPass(status) && urls.Host(r.Response.URL) == h.name {
			origin.Good = r.Response.URL
		}
		e.kind, e.probe, learned = succeeded, true, true
	case origin.known:
		origin.RobotsUntil = e.at.Add(robotsLife)
	case patient && (origin.Served || h.patienceLeft(e.at) > 0):
		retry = true
	case e.failed && !patient && origin.Tries < h.crawl.Retries:
		origin.Tries++
		retry = true
	default:
		learned, retry = h.withoutRobots(r.Origin, &e)
		e.kind = settled // the outcome speaks for this origin; the host is not given up as well
	}
	e.final = origin.Served || e.retryAfter > max(maxDelay, h.crawl.HostTimeout)
	h.observe(&e)
	return learned, retry
}

// withoutRobots settles an origin whose robots.txt cannot be had.
func (h *Host) withoutRobots(originURL string, e *event) (learned, retry bool) {
	switch origin := h.state.origin(originURL); {
	case h.crawl.IgnoreRobots:
		h.setRules(originURL, nil, e.at)
		return true, false
	case e.failed && h.crawl.mayBeOffline():
		origin.Tries = 0
		h.park(barred(e).Reason)
		return false, true
	default:
		origin.Tries, origin.Barred = 0, barred(e)
		return false, false
	}
}

// barred is the verdict on an origin whose robots.txt cannot be had.
func barred(e *event) verdict {
	v := verdict{Kind: failure.Robots, Until: e.at.Add(secondChance),
		Reason: fmt.Sprintf("robots.txt answered %d, which forbids the whole site", e.status)}
	if e.err != nil {
		v.Kind, v.Reason = failure.KindOf(e.err), e.err.Error()
		if !fetch.Unreachable(e.err) {
			v.Reason = "robots.txt could not be read: " + v.Reason
		}
	}
	return v
}

func (h *Host) setRules(originURL string, rules *robots.Rules, now time.Time) {
	origin := h.state.origin(originURL)
	*origin = originState{Served: origin.Served, Good: origin.Good, RobotsUntil: now.Add(robotsLife), rules: rules, known: true}
	if rules != nil {
		origin.Robots = rules.Text()
	}
	if len(origin.Robots) > storedRobots {
		origin.Robots, origin.Large = nil, true
	}
	h.cacheRules(originURL, origin)
	h.queue.setDelay(h, h.delay())
}

func (h *Host) loadRules() {
	for _, scheme := range schemes {
		switch origin := h.state.origin(scheme); {
		case origin.RobotsUntil.IsZero():
		case origin.Large:
			origin.rules, origin.known = h.crawl.rules.Get(scheme + h.name)
		default:
			if origin.known = true; len(origin.Robots) > 0 {
				origin.rules = robots.Parse(origin.Robots, h.crawl.Agent)
			}
			h.cacheRules(scheme+h.name, origin)
		}
	}
}

func (h *Host) cacheRules(originURL string, origin *originState) {
	if origin.Large || h.crawl.Renders {
		size := len(originURL)
		if origin.rules != nil {
			size += origin.rules.Size()
		}
		h.crawl.rules.Put(originURL, origin.rules, size, origin.RobotsUntil)
	}
}

// crawlDelay is zero for one that is too long to obey, since then every URL is refused.
func (o *originState) crawlDelay() time.Duration {
	if o.rules == nil || o.rules.Delay > maxDelay {
		return 0
	}
	return o.rules.Delay
}

func (o *originState) refusal(url string) *failure.Error {
	switch {
	case o.rules == nil:
	case o.rules.Delay > maxDelay:
		return failure.New(failure.Robots, fmt.Errorf("robots.txt asks for a Crawl-delay of %g s, over the limit of %g s",
			o.rules.Delay.Seconds(), maxDelay.Seconds()))
	case !o.rules.Allowed(urls.Target(url)):
		return failure.New(failure.Robots, errForbidden)
	}
	return nil
}

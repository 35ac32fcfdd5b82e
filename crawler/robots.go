package crawler

import (
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/crawl/crawl/frontier"
	"github.com/crawl/crawl/internal/body"
	"github.com/crawl/crawl/internal/robots"
	"github.com/crawl/crawl/internal/urls"
	"github.com/crawl/crawl/workpool"
)

const (
	robotsPath      = "/robots.txt"
	robotsLife      = 24 * time.Hour
	robotsRedirects = 5
	// Rules up to storedRobots bytes travel with the host's state, so that a
	// resumed or shared crawl does not ask again. Larger ones go in a cache.
	storedRobots = 8 << 10
	cachedRobots = 32 << 20
)

var errForbidden = errors.New("robots.txt forbids this URL")

// A robotsRequest is one hop on the way to an origin's robots.txt.
type robotsRequest struct {
	origin string
	hops   int
	page   *Page // never processed: it carries the URL, the response and any records
	rules  *robots.Rules
}

func (h *host) startRobots(url string) {
	h.readingRobots = true
	origin := urls.Origin(url)
	h.requestRobots(origin, origin+robotsPath, 0)
}

func (h *host) requestRobots(origin, url string, hops int) {
	q := &robotsRequest{origin: origin, hops: hops, page: newPage(h, newEntry(url, KindRobots))}
	h.submitRequest(workpool.Normal, time.Now(), func() { h.robotsFetched(q, h.send(q.page, q.read)) })
}

func (q *robotsRequest) read(resp *http.Response) error {
	if !successful(resp.StatusCode) {
		discard(resp)
		return nil
	}
	return body.ParseCodings(resp.Header["Content-Encoding"]).Decode(resp.Body, robots.MaxBytes*2, func(r io.Reader) error {
		text, err := io.ReadAll(io.LimitReader(r, robots.MaxBytes+1))
		if err == nil {
			q.rules = robots.Parse(text, q.page.run.agent)
		}
		return err
	})
}

func (h *host) robotsFetched(q *robotsRequest, err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	defer h.advance()
	p := q.page
	defer p.release()
	h.fetching--
	h.readingRobots = false
	if h.ourTrouble(err) {
		return
	}
	if err != nil {
		p.Err = classify(err)
	}
	if KindOf(p.Err) == ErrBlocked && p.StatusCode < http.StatusInternalServerError && !busyStatus(p.StatusCode) {
		p.Err, q.rules = nil, nil // the rules are unavailable, as behind any 4xx
	}

	origin := h.state.origin(q.origin)
	r := newReply(p, origin.Served)
	if p.StatusCode >= http.StatusInternalServerError || busyStatus(p.StatusCode) {
		r.failed, r.answered = true, false
	}
	var c frontier.Change
	if !r.failed || origin.Tries >= h.run.Retries {
		c.Records = p.records
	}
	hasOldRules := origin.known
	follow := !r.failed && p.Location != "" && q.hops < robotsRedirects && !h.run.acts(p.Location, false)
	switch {
	case follow:
	case !r.failed && p.Err == nil:
		// Anything but a 2xx has left the rules nil, which allows all.
		h.setRules(q.origin, q.rules, r.at)
		c.Found = h.sitemapsOf(q.origin, q.rules)
		if final := urls.Origin(p.URL); final != q.origin && p.entry.Host == h.name && p.URL == final+robotsPath {
			h.setRules(final, q.rules, r.at)
		}
	case hasOldRules:
		origin.RobotsUntil = r.at.Add(robotsLife)
	case r.unreachable:
	case r.failed && origin.Tries < h.run.Retries:
		origin.Tries++
	case h.run.IgnoreRobots:
		h.setRules(q.origin, nil, r.at)
		c.Found = h.sitemapsOf(q.origin, nil)
	case r.failed && h.run.mayBeOffline():
		origin.Tries = 0
		h.park(barred(p, r.at).Reason)
	default:
		origin.Tries, origin.Barred = 0, barred(p, r.at)
	}
	if settled := origin.Tries == 0 && !hasOldRules && !r.unreachable; settled {
		r.failed = false // the outcome speaks for this origin; the host is not given up as well
	}
	h.pace(r, true, c)
	if follow && !h.leaving {
		h.readingRobots = true
		h.requestRobots(q.origin, p.Location, q.hops+1)
	}
}

// barred is the verdict on an origin whose robots.txt cannot be had.
func barred(p *Page, now time.Time) verdict {
	v := verdict{Kind: ErrRobots, Until: now.Add(secondChance),
		Reason: fmt.Sprintf("robots.txt answered %d, which forbids the whole site", p.StatusCode)}
	if p.Err != nil {
		v.Kind, v.Reason = KindOf(p.Err), p.Err.Error()
		if !unreachable(p.Err) {
			v.Reason = "robots.txt could not be read: " + v.Reason
		}
	}
	return v
}

func (h *host) setRules(originURL string, rules *robots.Rules, now time.Time) {
	origin := h.state.origin(originURL)
	*origin = originState{Served: origin.Served, RobotsUntil: now.Add(robotsLife), rules: rules, known: true}
	if rules != nil {
		origin.Robots = rules.Text()
	}
	if len(origin.Robots) > storedRobots {
		origin.Robots, origin.Large = nil, true
		h.run.robots.put(originURL, rules)
	}
}

func (h *host) loadRules() {
	for _, scheme := range [...]string{"http://", "https://"} {
		switch origin := h.state.origin(scheme); {
		case origin.RobotsUntil.IsZero():
		case origin.Large:
			origin.rules, origin.known = h.run.robots.get(scheme + h.name)
		case len(origin.Robots) == 0:
			origin.known = true
		default:
			origin.rules, origin.known = robots.Parse(origin.Robots, h.run.agent), true
		}
	}
}

// A robotsCache holds the most recently used of the large rules, within cachedRobots bytes.
type robotsCache struct {
	mu    sync.Mutex
	rules *simplelru.LRU[string, *robots.Rules]
	bytes int
}

func (c *robotsCache) get(origin string) (*robots.Rules, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.rules == nil {
		return nil, false
	}
	return c.rules.Get(origin)
}

func (c *robotsCache) put(origin string, rules *robots.Rules) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.rules == nil {
		c.rules, _ = simplelru.NewLRU(math.MaxInt, func(_ string, old *robots.Rules) { c.bytes -= old.Size() })
	}
	c.rules.Remove(origin)
	c.rules.Add(origin, rules)
	for c.bytes += rules.Size(); c.bytes > cachedRobots && c.rules.Len() > 1; {
		c.rules.RemoveOldest()
	}
}

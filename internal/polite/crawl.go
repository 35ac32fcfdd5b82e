package polite

import (
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"github.com/crawl/crawl/frontier"
	"github.com/crawl/crawl/internal/cache"
	"github.com/crawl/crawl/internal/robots"
)

// Settings are one run's. Delay and PerHost are for hosts in scope.
type Settings struct {
	Delay        time.Duration
	PerHost      int
	Retries      int
	HostTimeout  time.Duration
	IgnoreRobots bool
	// Rules are for single hosts, in scope or not, by [urls.Site].
	Rules map[string]Rule
	// Sitemaps reads robots.txt even if it is ignored, for the sitemaps that it names.
	Sitemaps bool
	// Agent is our name in robots.txt.
	Agent string
	// Durable says that URLs which are left queued outlive the process.
	Durable bool
	// Renders says that hosts will be visited between their leases, and need their rules then.
	Renders bool
	Logger  *slog.Logger
}

// A Crawl is one run's settings, and what it knows across hosts. It may be used concurrently.
type Crawl struct {
	Settings
	limiter *Limiter
	rules   *cache.Cache[string, *robots.Rules] // by origin
	// offline says that the trouble may be our own network's: no host has answered
	// since the crawl began, or since one that had worked could not be reached.
	offline     atomic.Bool
	starvedFrom atomic.Int64 // when descriptors ran out, in Unix nanoseconds
}

// NewCrawl begins a run. EverFetched says whether an earlier one got any response.
func (l *Limiter) NewCrawl(s Settings, everFetched bool) *Crawl {
	c := &Crawl{Settings: s, limiter: l, rules: cache.New[string, *robots.Rules](cachedRobots)}
	c.offline.Store(!everFetched)
	return c
}

// Open returns a host that the run has leased, with what the frontier has kept of it.
func (c *Crawl) Open(info frontier.HostInfo, inScope bool) (*Host, error) {
	state, err := readState(info)
	if err != nil {
		return nil, err
	}
	h := &Host{crawl: c, name: info.Name, inScope: inScope, state: state, sentEarlier: slices.Clone(state.Sent)}
	h.loadRules()
	if alone := h.join(); alone && len(info.State) > 0 {
		h.queue.restore(state.storedPace)
	}
	h.queue.setDelay(h, h.delay())
	if info.Interrupted {
		h.observe(&event{kind: interrupted, at: time.Now()})
	}
	return h, nil
}

// Visit returns a host for a request that does not come from its lease: a
// browser's, or one on the way to robots.txt. It need not be leased at all.
func (c *Crawl) Visit(name string, inScope bool) *Host {
	h := &Host{crawl: c, name: name, inScope: inScope}
	for _, scheme := range schemes {
		origin := h.state.origin(scheme)
		origin.rules, origin.known = c.rules.Get(scheme + name)
		origin.RobotsUntil = time.Now().Add(robotsLife)
	}
	h.join()
	h.queue.setDelay(h, max(h.delay(), h.queue.status().delay)) // a host between leases keeps its Crawl-delay
	return h
}

// mayBeOffline reports whether failures are to be left to the next run, since they may be our own network's.
func (c *Crawl) mayBeOffline() bool { return c.Durable && c.offline.Load() }

func (c *Crawl) noteNetwork(e *event) {
	if offline := c.offline.Load(); offline && e.status != 0 && !busy(e.status) || !offline && e.unreachable {
		c.offline.Store(!offline)
	}
	if e.status != 0 && c.starvedFrom.Load() != 0 {
		c.starvedFrom.Store(0)
	}
}

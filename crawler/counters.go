package crawler

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/crawl/crawl/internal/admit"
)

const (
	outsideHostsKept  = 4096
	outsideHostsShown = 10
	actionsShown      = 3
	slowedHostsKept   = 4096
	hostsShown        = 10
	// noticeableGap leaves out a host that has all but recovered, or that only stumbled.
	noticeableGap = 2 * time.Millisecond
	statsTimeout  = 2 * time.Second
	// quiet is how long no page must have finished before the crawl is said to be waiting.
	quiet = 500 * time.Millisecond
)

// counters count what a run has done.
type counters struct {
	began time.Time

	mu        sync.Mutex
	counts    Stats
	skipped   [admit.Reasons]int64
	outside   map[string]*int64
	gaps      map[string]time.Duration // by host
	traps     map[string]*Trap         // by host and family
	lastPage  time.Time
	firstDown string
	// The wait that ends last, for the progress line.
	waitHost  string
	waitUntil time.Time
	backoff   bool
}

func (c *counters) page(t *task) {
	p, links := t.page, t.links
	c.mu.Lock()
	defer c.mu.Unlock()
	s := &c.counts
	if s.Pages++; s.Pages == 1 {
		s.Statuses, s.Errors, c.outside = map[int]int64{}, map[ErrorKind]int64{}, map[string]*int64{}
	}
	if p.StatusCode != 0 {
		if KindOf(p.Err) != ErrBlocked {
			s.Fetched++
		}
		s.Statuses[p.StatusCode]++
		c.lastPage = p.FetchedAt.Add(p.Elapsed)
	}
	if p.Body != nil || t.body.DidStream {
		s.Bytes += p.Size
	}
	if p.Err != nil {
		s.Errors[KindOf(p.Err)]++
		if s.Failed++; s.Failed == 1 {
			s.FirstError = fmt.Sprintf("%s: %v", p.URL, p.Err)
		}
	}
	for why, n := range links.skipped {
		c.skipped[why] += n
	}
	for _, link := range links.actions {
		if len(s.Actions) < actionsShown && !slices.Contains(s.Actions, link) {
			s.Actions = append(slices.Clip(s.Actions), link)
		}
	}
	for _, host := range links.outside {
		c.linkedTo(host)
	}
}

// linkedTo counts a link to an outside host. When there are too many hosts, the rarer half is forgotten.
func (c *counters) linkedTo(host string) {
	count := c.outside[host]
	if count == nil {
		if len(c.outside) == outsideHostsKept {
			for _, rare := range c.outsideHosts()[outsideHostsKept/2:] {
				delete(c.outside, rare.Host)
			}
		}
		count = new(int64)
		c.outside[strings.Clone(host)] = count
	}
	*count++
}

func (c *counters) outsideHosts() (hosts []HostCount) {
	for host, links := range c.outside {
		hosts = append(hosts, HostCount{host, *links})
	}
	slices.SortFunc(hosts, func(a, b HostCount) int { return cmp.Or(cmp.Compare(b.Links, a.Links), cmp.Compare(a.Host, b.Host)) })
	return hosts
}

func (c *counters) hostDown(reason string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.firstDown = cmp.Or(c.firstDown, reason)
	c.counts.HostsDown++
}

func (c *counters) hostLost(reason string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.counts.HostsLost) < hostsShown {
		c.counts.HostsLost = append(slices.Clip(c.counts.HostsLost), reason)
	}
}

func (c *counters) slowed(host string, gap time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, known := c.gaps[host]
	switch {
	case gap < noticeableGap:
		delete(c.gaps, host)
	case c.gaps == nil:
		c.gaps = map[string]time.Duration{host: gap}
	case known || len(c.gaps) < slowedHostsKept:
		c.gaps[host] = gap
	}
}

func (c *counters) slowest() (hosts []HostRate) {
	for host, gap := range c.gaps {
		hosts = append(hosts, HostRate{host, 1 / gap.Seconds()})
	}
	slices.SortFunc(hosts, func(a, b HostRate) int {
		return cmp.Or(cmp.Compare(a.PerSecond, b.PerSecond), cmp.Compare(a.Host, b.Host))
	})
	return hosts[:min(len(hosts), hostsShown)]
}

func (c *counters) waiting(host string, until time.Time, backoff bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if until.After(c.waitUntil) {
		c.waitHost, c.waitUntil, c.backoff = host, until, backoff
	}
}

// stats also returns the frontier's error, with the last counts that it gave.
func (r *run) stats(timeout time.Duration) (Stats, error) {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	stored, storeErr := r.Frontier.Stats(ctx)
	pool, hosts, now := r.Engine.pool.Stats(), r.hosts.all(), time.Now()

	c := &r.counters
	c.mu.Lock()
	defer c.mu.Unlock()
	if storeErr == nil {
		c.counts.Done, c.counts.Queued = stored.Done, stored.Queued
		c.counts.EverFetched = c.counts.Fetched > 0 || stored.Done > stored.Failed
	}
	s := c.counts
	s.Statuses, s.Errors, s.Skipped = maps.Clone(s.Statuses), maps.Clone(s.Errors), map[SkipReason]int64{}
	for why, n := range c.skipped {
		if n > 0 {
			s.Skipped[SkipReason(why)] = n
		}
	}
	s.Outside = c.outsideHosts()
	s.Outside = s.Outside[:min(len(s.Outside), outsideHostsShown)]
	for _, t := range c.traps {
		s.Traps = append(s.Traps, *t)
	}
	slices.SortFunc(s.Traps, func(a, b Trap) int { return cmp.Or(cmp.Compare(b.URLs, a.URLs), cmp.Compare(a.Shape, b.Shape)) })
	s.Slowed, s.SlowedHosts = c.slowest(), len(c.gaps)
	s.Workers, s.Hosts, s.Elapsed = pool.Workers, len(hosts), now.Sub(c.began)

	switch left := c.waitUntil.Sub(now); {
	case storeErr != nil:
		s.Waiting = "the crawl's state"
	case r.backlog.full():
		s.Waiting = "pages to be processed"
	case pool.Running == 0 && left > 0 && c.backoff:
		s.Waiting = fmt.Sprintf("%s to recover (%.0fs)", c.waitHost, left.Seconds())
	case pool.Running == 0 && left > 0:
		s.Waiting = fmt.Sprintf("the delay on %s (%.0fs)", c.waitHost, left.Seconds())
	case now.Sub(c.lastPage) < quiet || s.Elapsed < quiet:
	case len(hosts) == 1:
		s.Waiting = hosts[0].name
	case len(hosts) > 1:
		s.Waiting = fmt.Sprintf("%d hosts", len(hosts))
	case s.Queued > 0:
		s.Waiting = "hosts to come due"
	}
	return s, storeErr
}

func (c *counters) skip(why SkipReason) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.skipped[why]++
}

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
)

const (
	outsideHostsKept  = 4096
	outsideHostsShown = 10
	actionsShown      = 3
	statsTimeout      = 2 * time.Second
	// quiet is how long no page must have finished before the crawl is said to be waiting.
	quiet = 500 * time.Millisecond
)

// A tally counts what a run has done.
type tally struct {
	began time.Time

	mu        sync.Mutex
	counts    Stats
	skipped   [reasons]int64
	outside   map[string]*int64
	lastPage  time.Time
	firstDown string
	// The wait that ends last, for the progress line.
	waitHost  string
	waitUntil time.Time
	backoff   bool
}

func (t *tally) page(p *Page, h *harvest) {
	t.mu.Lock()
	defer t.mu.Unlock()
	c := &t.counts
	if c.Pages++; c.Pages == 1 {
		c.Statuses, c.Errors, t.outside = map[int]int64{}, map[ErrorKind]int64{}, map[string]*int64{}
	}
	if p.StatusCode != 0 {
		if KindOf(p.Err) != ErrBlocked {
			c.Fetched++
		}
		c.Statuses[p.StatusCode]++
		t.lastPage = p.FetchedAt.Add(p.Elapsed)
	}
	if p.Body != nil || p.stream != nil {
		c.Bytes += p.Size
	}
	if p.Err != nil {
		c.Errors[KindOf(p.Err)]++
		if c.Failed++; c.Failed == 1 {
			c.FirstError = fmt.Sprintf("%s: %v", p.URL, p.Err)
		}
	}
	for why, n := range h.skipped {
		t.skipped[why] += n
	}
	for _, link := range h.actions {
		if len(c.Actions) < actionsShown && !slices.Contains(c.Actions, link) {
			c.Actions = append(slices.Clip(c.Actions), link)
		}
	}
	for _, host := range h.outside {
		t.linkedTo(host)
	}
}

// linkedTo counts a link to an outside host. When there are too many hosts, the rarer half is forgotten.
func (t *tally) linkedTo(host string) {
	count := t.outside[host]
	if count == nil {
		if len(t.outside) == outsideHostsKept {
			for _, rare := range t.outsideHosts()[outsideHostsKept/2:] {
				delete(t.outside, rare.Host)
			}
		}
		count = new(int64)
		t.outside[strings.Clone(host)] = count
	}
	*count++
}

func (t *tally) outsideHosts() (hosts []HostCount) {
	for host, links := range t.outside {
		hosts = append(hosts, HostCount{host, *links})
	}
	slices.SortFunc(hosts, func(a, b HostCount) int { return cmp.Or(cmp.Compare(b.Links, a.Links), cmp.Compare(a.Host, b.Host)) })
	return hosts
}

func (t *tally) hostDown(reason string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.firstDown = cmp.Or(t.firstDown, reason)
	t.counts.HostsDown++
}

func (t *tally) waiting(host string, until time.Time, backoff bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if until.After(t.waitUntil) {
		t.waitHost, t.waitUntil, t.backoff = host, until, backoff
	}
}

// stats also returns the frontier's error, with the last counts that it gave.
func (r *run) stats(timeout time.Duration) (Stats, error) {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	stored, storeErr := r.Frontier.Stats(ctx)
	pool, hosts, now := r.pool.Stats(), r.roster.all(), time.Now()

	t := &r.tally
	t.mu.Lock()
	defer t.mu.Unlock()
	if storeErr == nil {
		t.counts.Done, t.counts.Queued = stored.Done, stored.Queued
		t.counts.EverFetched = t.counts.Fetched > 0 || stored.Done > stored.Failed
	}
	s := t.counts
	s.Statuses, s.Errors, s.Skipped = maps.Clone(s.Statuses), maps.Clone(s.Errors), map[SkipReason]int64{}
	for why, n := range t.skipped {
		if n > 0 {
			s.Skipped[SkipReason(why)] = n
		}
	}
	s.Outside = t.outsideHosts()
	s.Outside = s.Outside[:min(len(s.Outside), outsideHostsShown)]
	s.Workers, s.Hosts, s.Elapsed = pool.Workers, len(hosts), now.Sub(t.began)

	switch left := t.waitUntil.Sub(now); {
	case storeErr != nil:
		s.Waiting = "the crawl's state"
	case r.backlog.full():
		s.Waiting = "pages to be processed"
	case pool.Running == 0 && left > 0 && t.backoff:
		s.Waiting = fmt.Sprintf("%s to recover (%.0fs)", t.waitHost, left.Seconds())
	case pool.Running == 0 && left > 0:
		s.Waiting = fmt.Sprintf("the delay on %s (%.0fs)", t.waitHost, left.Seconds())
	case now.Sub(t.lastPage) < quiet || s.Elapsed < quiet:
	case len(hosts) == 1:
		s.Waiting = hosts[0].name
	case len(hosts) > 1:
		s.Waiting = fmt.Sprintf("%d hosts", len(hosts))
	case s.Queued > 0:
		s.Waiting = "hosts to come due"
	}
	return s, storeErr
}

func (t *tally) skipAction() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.skipped[SkipAction]++
}

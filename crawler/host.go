package crawler

import (
	"errors"
	"fmt"
	"math"
	"sync"
	"time"

	"github.com/crawl/crawl/frontier"
	"github.com/crawl/crawl/internal/urls"
	"github.com/crawl/crawl/workpool"
)

const (
	// longWait is the wait beyond which a host gives up its lease and its group.
	longWait = time.Second
	// turn is how many URLs a host takes before it makes way for others that wait.
	turn = 1000
	// menuBits gives a host room for 512 fingerprints, in 4 KiB.
	menuBits = 9
)

// A host works through one lease, with a work group of its own that lets one
// request run at a time. It has no goroutine: each of its tasks ends by calling
// advance, which starts whatever may come next.
type host struct {
	run     *run
	name    string
	inScope bool
	group   *workpool.Group
	gate    *gate
	// menu holds the fingerprints of links to URLs that the frontier has seen. Most
	// links repeat one from a neighbouring page, and need not be resolved again.
	menu *frontier.Recent

	mu    sync.Mutex
	lease frontier.Lease // nil once released
	state hostState
	due   time.Time
	// next has been taken from the queue, and waits for robots.txt or its time.
	next                 *Page
	fetching, processing int
	open                 map[int]int // pages taken and not committed, by depth; kept under a depth limit
	taken, done          int64
	deadlines            []*deadline

	readingRobots, paused, stalled bool
	// leaving takes no more entries, and parked keeps the rest for the next run.
	leaving, parked bool
}

func (r *run) openHost(lease frontier.Lease) error {
	info := lease.Host()
	state, err := readHostState(info)
	if err = errors.Join(err, r.scope.sync(r.Frontier)); err != nil {
		return errors.Join(err, lease.Release(false))
	}
	h := &host{run: r, name: info.Name, lease: lease, state: state, done: info.Done, inScope: r.scope.hasHost(info.Name)}
	h.menu = frontier.NewRecent(menuBits)
	width := r.widthOf(h.inScope)
	h.group, h.gate = r.pool.Group(r.fetchCtx, width), r.gates.open(h.name, width)
	r.roster.add(h)

	h.mu.Lock()
	defer h.mu.Unlock()
	h.loadRules()
	if r.Renderer != nil && h.inScope {
		r.visited.Store(h.name, h)
	}
	if info.Interrupted {
		h.wait(time.Now(), h.delay(), frontier.Change{})
	}
	h.advance()
	return nil
}

// widthOf is how many requests a host may have open, at most.
func (r *run) widthOf(inScope bool) int {
	if inScope && r.Delay == 0 {
		return r.PerHost
	}
	return 1
}

func (h *host) width() int {
	if h.state.Failures > 0 || h.delay() > 0 || h.due.After(time.Now()) {
		return 1
	}
	return cap(h.gate.slots)
}

// advance starts as much as the host may do now, and releases it if that is nothing.
func (h *host) advance() {
	for h.hasRoom() {
		if h.next == nil {
			h.next = h.take()
		}
		if h.next == nil || !h.dispatch(h.next) {
			break
		}
	}
	switch {
	case h.fetching > 0:
	case h.processing > 0:
		h.run.processing.Resume() // the host waits for its pages, so they must not wait for others
	case !h.stalled:
		h.release()
	}
}

func (h *host) hasRoom() bool {
	if h.lease == nil || h.leaving || h.stalled || h.readingRobots || h.processing >= hostBacklog ||
		h.fetching > 0 && h.fetching >= h.width() || h.run.fetchCtx.Err() != nil {
		return false
	}
	h.stalled = h.run.backlog.stall(h)
	return !h.stalled
}

func (h *host) unstall() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.stalled = false
	h.advance()
}

func (h *host) take() *Page {
	if h.atLimit(h.fetching+h.processing) || h.taken >= turn && h.run.roster.full.Load() {
		return nil
	}
	// A level starts only once the one above has committed, so that each page gets its true depth.
	maxDepth := math.MaxInt
	for depth := range h.open {
		maxDepth = min(maxDepth, depth)
	}
	e, ok, err := h.lease.Next(maxDepth)
	if !h.check(err) || !ok {
		return nil
	}
	h.taken++
	if h.run.MaxDepth != 0 {
		if h.open == nil {
			h.open = map[int]int{}
		}
		h.open[e.Depth]++
	}
	return newPage(h, e)
}

func (h *host) atLimit(uncommitted int) bool {
	return h.run.MaxPagesPerHost > 0 && h.done+int64(uncommitted) >= int64(h.run.MaxPagesPerHost)
}

// dispatch sends a page on its way, and reports false if it has to wait.
func (h *host) dispatch(p *Page) bool {
	now := time.Now()
	if p.entry.Attempts > 0 && p.entry.Attempts >= h.run.Retries && h.inScope && h.state.served() {
		h.wait(now, h.state.beforeLastTry(p.entry.Key, now, h.run.HostTimeout), frontier.Change{})
	}
	if !p.IsSeed() && h.run.acts(p.URL, p.Kind == KindAsset) { // an earlier run has queued it
		h.next = nil
		if h.commit(frontier.Change{Outcome: frontier.Done, Entry: p.entry}) {
			h.run.tally.skipAction()
		}
		return true
	}
	refusal, needRobots := h.judge(p.URL, now)
	switch {
	case refusal != nil && refusal.Kind == ErrHostDown && h.keepsQueue():
		h.park(refusal.Error())
		return false
	case refusal != nil:
		h.next, p.Err = nil, refusal
		h.submitProcessing(p)
		return true
	case h.due.Sub(now) > longWait:
		return false
	case needRobots:
		if h.fetching == 0 {
			h.startRobots(p.URL)
		}
		return false
	}
	h.next = nil
	h.submitRequest(levelOf(p.entry.Priority), now, p.fetch)
	return true
}

// judge returns why a URL may not be requested, or that robots.txt must be read first.
func (h *host) judge(url string, now time.Time) (refusal *Error, needRobots bool) {
	if err := urls.Trap(url); err != nil {
		return failure(ErrTrap, err), false
	}
	origin := h.state.origin(url)
	rules := origin.rules
	switch {
	case origin.Barred.holds(now):
		return origin.Barred.err(), false
	case h.state.Down.holds(now):
		return h.state.Down.err(), false
	case h.run.IgnoreRobots && !h.wantsSitemaps():
		return nil, false
	case !origin.known || now.After(origin.RobotsUntil):
		return nil, true
	case h.run.IgnoreRobots || rules == nil:
		return nil, false
	case rules.Delay > maxDelay:
		return failure(ErrRobots, fmt.Errorf("robots.txt asks for a Crawl-delay of %g s, over the limit of %g s",
			rules.Delay.Seconds(), maxDelay.Seconds())), false
	case !rules.Allowed(urls.Target(url)):
		return failure(ErrRobots, errForbidden), false
	}
	return nil, false
}

func levelOf(priority int16) workpool.Level {
	switch {
	case priority > 0:
		return workpool.High
	case priority < 0:
		return workpool.Low
	}
	return workpool.Normal
}

// submitRequest queues a task in the host's group, which stays paused until the host is due.
func (h *host) submitRequest(level workpool.Level, now time.Time, request func()) {
	h.fetching++
	if h.due.After(now) {
		h.group.PauseUntil(h.due)
		h.setPaused(true)
	}
	h.run.submit(h.group, level, request)
}

func (h *host) submitProcessing(p *Page) {
	h.processing++
	p.charge = pageOverhead + p.raw.Size()
	h.run.backlog.bytes.Add(p.charge)
	h.run.gather()
	h.run.submit(h.run.processing, workpool.Highest, p.process)
}

func (h *host) setPaused(paused bool) {
	if h.paused != paused {
		h.paused = paused
		h.run.roster.addPaused(map[bool]int{true: 1, false: -1}[paused])
	}
}

// commit applies a change, and reports whether the lease took it.
func (h *host) commit(c frontier.Change) bool {
	if c.Outcome != 0 && h.open != nil {
		if h.open[c.Entry.Depth]--; h.open[c.Entry.Depth] == 0 {
			delete(h.open, c.Entry.Depth)
		}
	}
	if c.Outcome == frontier.Done || c.Outcome == frontier.Failed {
		h.done++
	}
	return h.check(h.lease.Commit(c))
}

// check handles an error from the lease. Losing it is no failure: another process has the host now.
func (h *host) check(err error) bool {
	if err != nil {
		h.leaving = true
		if !errors.Is(err, frontier.ErrStale) {
			h.run.fail(err)
		}
	}
	return err == nil
}

func (h *host) release() {
	if h.lease == nil {
		return
	}
	lease := h.lease
	h.lease = nil
	for _, d := range h.deadlines {
		d.cancel(nil)
	}
	h.setPaused(false)
	h.run.gates.close(h.gate)
	h.run.roster.remove(h)
	h.check(lease.Release(h.parked || h.atLimit(0)))
}

// close releases a host whose tasks were dropped when the run stopped.
func (h *host) close() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.release()
}

package crawler

import (
	"context"
	"net/http"
	"time"

	"github.com/crawl/crawl/frontier"
	"github.com/crawl/crawl/internal/urls"
)

// A visit is a guest's stay inside a host's gate. Under a delay it takes every
// slot, and keeps them for the delay after its response, so that the host's own
// requests are held back without losing their place in the queue.
type visit struct {
	run   *run
	name  string
	host  *host // nil unless this process has had the host's lease
	gate  *gate
	slots int
	delay time.Duration
}

// visit waits until the request's host may be asked.
func (g guest) visit(req *http.Request, sub Subrequest) (*visit, error) {
	v := g.plan(req.URL.Host)
	if v.host != nil {
		if err := v.host.admits(req.URL.String()); err != nil {
			return nil, err
		}
	}
	defer sub.waits()()
	return v, v.begin(req.Context())
}

func (g guest) plan(name string) *visit {
	v := &visit{run: g.page.run, name: name, host: g.leased(name)}
	if h := v.host; h != nil {
		h.mu.Lock()
		defer h.mu.Unlock()
		v.delay = h.delay()
	} else if v.run.scope.hasHost(name) {
		v.delay = v.run.Delay
	}
	return v
}

func (v *visit) begin(ctx context.Context) error {
	v.gate = v.run.gates.open(v.name, v.run.widthOf(v.run.scope.hasHost(v.name)))
	err := v.enter(ctx)
	if err != nil {
		v.release()
	}
	return err
}

func (g guest) leased(name string) *host {
	if name == g.page.host.name {
		return g.page.host
	}
	for _, h := range g.page.run.roster.all() {
		if h.name == name {
			return h
		}
	}
	if h, ok := g.page.run.visited.Load(name); ok {
		return h.(*host)
	}
	return nil
}

// admits applies what the host has said so far.
func (h *host) admits(url string) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	switch {
	case h.state.Down.holds(time.Now()):
		return h.state.Down.err()
	case !h.run.IgnoreRobots && !h.state.origin(url).rules.Allowed(urls.Target(url)):
		return failure(ErrRobots, errForbidden)
	}
	return nil
}

func (v *visit) enter(ctx context.Context) error {
	wanted := 1
	if v.delay > 0 && cap(v.gate.slots) > 1 {
		wanted = cap(v.gate.slots)
		turn := v.run.gates.turnOf(v.gate) // two guests with half of the slots each would wait for ever
		select {
		case turn <- struct{}{}:
			defer func() { <-turn }()
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	for ; v.slots < wanted; v.slots++ {
		if err := v.gate.enter(ctx); err != nil {
			return err
		}
	}
	for wait := v.wait(); wait > 0; wait = v.wait() {
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return ctx.Err()
}

func (gs *gates) turnOf(g *gate) chan struct{} {
	gs.mu.Lock()
	defer gs.mu.Unlock()
	if g.turn == nil {
		g.turn = make(chan struct{}, 1)
	}
	return g.turn
}

// wait is what is left of the delay, or of a back-off.
func (v *visit) wait() (d time.Duration) {
	if v.delay > 0 { // the gate keeps wall time, which may be set back
		d = min(v.delay, time.Until(time.Unix(0, v.gate.left.Load()).Add(v.delay)))
	}
	if h := v.host; h != nil {
		h.mu.Lock()
		defer h.mu.Unlock()
		d = max(d, time.Until(h.due))
	}
	return d
}

// end follows the request. The answer is nil if it failed.
func (v *visit) end(a *answer) {
	now, wait := time.Now(), v.delay
	if a != nil && busyStatus(a.status) {
		wait = max(wait, min(retryAfter(a.header, now), maxDelay))
	}
	if h := v.host; h != nil && wait > 0 {
		h.mu.Lock()
		if h.lease != nil {
			h.wait(now, wait, frontier.Change{})
		}
		h.mu.Unlock()
	}
	v.gate.left.Store(now.UnixNano())
	if v.delay > 0 {
		time.AfterFunc(v.delay, v.release)
	} else {
		v.release()
	}
}

func (v *visit) release() {
	for range v.slots {
		<-v.gate.slots
	}
	v.run.gates.close(v.gate)
}

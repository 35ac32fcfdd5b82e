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
	host  *host // nil unless this process has the host's lease
	gate  *gate
	slots int
	delay time.Duration
}

// visit waits until the request's host may be asked.
func (g guest) visit(req *http.Request, sub Subrequest) (*visit, error) {
	r, name := g.page.run, req.URL.Host
	v := &visit{run: r, host: g.leased(name)}
	inScope := r.scope.hasHost(name)
	if inScope {
		v.delay = r.Delay
	}
	if v.host != nil {
		var err error
		if v.delay, err = v.host.admits(req.URL.String()); err != nil {
			return nil, err
		}
	}
	defer sub.waits()()
	v.gate = r.gates.open(name, r.widthOf(inScope))
	if err := v.enter(req.Context()); err != nil {
		v.release()
		return nil, err
	}
	return v, nil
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
	return nil
}

// admits applies what the host has said so far, and returns its delay.
func (h *host) admits(url string) (time.Duration, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	switch {
	case h.state.Down.holds(time.Now()):
		return 0, h.state.Down.err()
	case !h.run.IgnoreRobots && !h.rules[h.state.origin(url)].Allowed(urls.Target(url)):
		return 0, failure(ErrRobots, errForbidden)
	}
	return h.delay(), nil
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

package crawler

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

// gates hold a host's limit against requests that do not come from its own
// queue: another host's robots.txt that redirects here, or a page being
// rendered. A host's own requests find the gate open unless such a guest is in.
type gates struct {
	mu     sync.Mutex
	byHost map[string]*gate
}

type gate struct {
	host  string
	slots chan struct{}
	users int
	// left is when a request last left, in Unix nanoseconds. A new gate cannot
	// know, and says now.
	left atomic.Int64
	// turn is held by the guest that is gathering every slot. The first such guest makes it.
	turn chan struct{}
}

// open returns the host's gate, which must be closed after use.
func (gs *gates) open(host string, width int) *gate {
	gs.mu.Lock()
	defer gs.mu.Unlock()
	g := gs.byHost[host]
	if g == nil {
		if gs.byHost == nil {
			gs.byHost = map[string]*gate{}
		}
		g = &gate{host: host, slots: make(chan struct{}, width)}
		g.left.Store(time.Now().UnixNano())
		gs.byHost[host] = g
	}
	g.users++
	return g
}

func (gs *gates) close(g *gate) {
	gs.mu.Lock()
	defer gs.mu.Unlock()
	if g.users--; g.users == 0 {
		delete(gs.byHost, g.host)
	}
}

func (g *gate) enter(ctx context.Context) error {
	select {
	case g.slots <- struct{}{}: // the usual case, at a fraction of a full select's cost
		return nil
	default:
	}
	select {
	case g.slots <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (g *gate) leave() {
	g.left.Store(time.Now().UnixNano())
	<-g.slots
}

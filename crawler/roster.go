package crawler

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/crawl/crawl/internal/wake"
)

// pausedPerWorker bounds the hosts that keep a lease through a short wait.
const pausedPerWorker = 8

// A roster is the hosts that are leased now. A run takes hosts only as it has
// workers for them, so the rest cost nothing here and stay free for other processes.
type roster struct {
	mu      sync.Mutex
	hosts   map[*host]struct{}
	paused  int
	changed wake.Signal
	// full tells hosts that others may be waiting for a turn.
	full atomic.Bool
}

func (o *roster) waitForRoom(ctx context.Context, workers int) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	for len(o.hosts)-o.paused >= workers || o.paused >= pausedPerWorker*workers {
		o.full.Store(true)
		if err := o.changed.Wait(ctx, &o.mu, time.Time{}); err != nil {
			return err
		}
	}
	o.full.Store(false)
	return ctx.Err()
}

func (o *roster) add(h *host) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.hosts == nil {
		o.hosts = map[*host]struct{}{}
	}
	o.hosts[h] = struct{}{}
}

func (o *roster) remove(h *host) {
	o.mu.Lock()
	defer o.mu.Unlock()
	delete(o.hosts, h)
	o.changed.Broadcast()
}

func (o *roster) addPaused(n int) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.paused += n
	o.changed.Broadcast()
}

func (o *roster) all() []*host {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Collect(maps.Keys(o.hosts))
}

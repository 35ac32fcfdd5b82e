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

// leasedHosts are the hosts that a run holds now. A run takes hosts only as it has
// workers for them, so the rest cost nothing here and stay free for other processes.
type leasedHosts struct {
	mu      sync.Mutex
	hosts   map[*host]struct{}
	paused  int
	changed wake.Signal
	// full tells hosts that others may be waiting for a turn.
	full atomic.Bool
}

func (l *leasedHosts) waitForRoom(ctx context.Context, workers int) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	for len(l.hosts)-l.paused >= workers || l.paused >= pausedPerWorker*workers {
		l.full.Store(true)
		if err := l.changed.Wait(ctx, &l.mu, time.Time{}); err != nil {
			return err
		}
	}
	l.full.Store(false)
	return ctx.Err()
}

func (l *leasedHosts) add(h *host) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.hosts == nil {
		l.hosts = map[*host]struct{}{}
	}
	l.hosts[h] = struct{}{}
}

func (l *leasedHosts) remove(h *host) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.hosts, h)
	l.changed.Broadcast()
}

func (l *leasedHosts) setPaused(paused bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if paused {
		l.paused++
	} else {
		l.paused--
	}
	l.changed.Broadcast()
}

func (l *leasedHosts) all() []*host {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Collect(maps.Keys(l.hosts))
}

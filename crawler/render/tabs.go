package render

import (
	"context"
	"sync"
	"time"

	"github.com/crawl/crawl/internal/wake"
)

// tabs gives out the browser's tabs. A page may keep one for long, so no host may take the last,
// and one that comes free goes to the waiting host that has the fewest.
type tabs struct {
	total int

	mu            sync.Mutex
	open          int
	held, waiting map[string]int // by host
	changed       wake.Signal
}

func newTabs(total int) *tabs {
	return &tabs{total: total, held: map[string]int{}, waiting: map[string]int{}}
}

func (t *tabs) take(ctx context.Context, host string) (err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	defer t.changed.Broadcast()
	t.waiting[host]++
	defer decrement(t.waiting, host)
	for !t.isNext(host) {
		if err := t.changed.Wait(ctx, &t.mu, time.Time{}); err != nil {
			return err
		}
	}
	t.open++
	t.held[host]++
	return nil
}

func (t *tabs) isNext(host string) bool {
	held := t.held[host]
	if t.open == t.total || held > 0 && t.open == t.total-1 {
		return false
	}
	for other := range t.waiting {
		if t.held[other] < held {
			return false
		}
	}
	return true
}

func (t *tabs) giveBack(host string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.open--
	decrement(t.held, host)
	t.changed.Broadcast()
}

func decrement(counts map[string]int, key string) {
	if counts[key]--; counts[key] == 0 {
		delete(counts, key)
	}
}

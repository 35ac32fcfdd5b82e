package crawler

import (
	"runtime"
	"sync"
	"sync/atomic"
)

const (
	backlogBytes = 32 << 20
	// pageOverhead makes small pages count, so that there is a bound on their number too.
	pageOverhead = 16 << 10
	// hostBacklog keeps one fast host from filling the pool with its pages.
	hostBacklog = 128
	// warmBytes of reused bodies stay in the processor's cache, so a host runs no further ahead than that.
	warmBytes = 512 << 10
)

// busyPages are enough to keep every core at work, whatever their size.
var busyPages = max(16, 2*runtime.NumCPU())

// A backlog is the budget for pages that have arrived and are not yet committed.
// It is checked before a fetch is submitted and never awaited inside one, or
// fetches could hold every worker while the pages that would free it wait.
type backlog struct {
	bytes   atomic.Int64
	mu      sync.Mutex
	stalled []*host
}

func (b *backlog) full() bool { return b.bytes.Load() >= backlogBytes }

// add counts a page whose body has arrived, and returns what must be released for it.
func (b *backlog) add(bodyBytes int64) int64 {
	b.bytes.Add(pageOverhead + bodyBytes)
	return pageOverhead + bodyBytes
}

// stall reports whether the host must wait. If so, release will return it.
func (b *backlog) stall(h *host) bool {
	if !b.full() {
		return false
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.full() {
		return false
	}
	b.stalled = append(b.stalled, h)
	return true
}

// release frees bytes and returns the hosts that may now go on.
func (b *backlog) release(n int64) (hosts []*host) {
	if left := b.bytes.Add(-n); left >= backlogBytes || left+n < backlogBytes {
		return nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	hosts, b.stalled = b.stalled, nil
	return hosts
}

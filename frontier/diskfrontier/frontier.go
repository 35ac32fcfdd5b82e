package diskfrontier

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"sync"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2"
	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/crawl/crawl/frontier"
	"github.com/crawl/crawl/internal/wake"
)

const listingChunk = 1024

// A Frontier is a [frontier.Frontier] in a folder.
type Frontier struct {
	dir       string
	format    int
	disk      *failStopFS
	lock      *pebble.Lock
	recent    atomic.Pointer[frontier.Recent]
	noteCount atomic.Int64
	closing   sync.Mutex // keeps the database open for an output's first write, which may not hold mu

	mu        sync.Mutex
	store     store
	options   frontier.Options
	totals    totals
	stats     frontier.Stats
	schedule  *window
	leased    map[string]*host
	cache     *simplelru.LRU[string, *host] // hosts that are not leased
	out       int64                         // entries handed out and not yet committed
	changed   wake.Signal                   // for Acquire
	forgotten int                           // seen entries that recent had not known
	failure   error
	committer
}

// Close finishes any run and releases the folder.
func (f *Frontier) Close() error {
	err := f.Finish()
	f.mu.Lock()
	defer f.mu.Unlock()
	_ = f.fail(fs.ErrClosed) // for later calls
	return errors.Join(err, f.closeDatabase())
}

func (f *Frontier) describe(err error) error { return fmt.Errorf("state folder %s: %w", f.dir, err) }

// fail keeps the first error. What is in memory may be half changed, so nothing more is committed.
func (f *Frontier) fail(err error) error {
	if err != nil && f.failure == nil {
		f.failure = err
		f.changed.Broadcast()
		f.committed.Broadcast()
	}
	return f.failure
}

// check is fail for an error of the database.
func (f *Frontier) check(err error) error {
	if cause := f.disk.err(); cause != nil {
		err = cause
	}
	if err != nil {
		err = f.describe(err)
	}
	return f.fail(err)
}

// Durable implements [frontier.Frontier].
func (f *Frontier) Durable() bool { return true }

// Seen implements [frontier.Frontier].
func (f *Frontier) Seen(key uint64) bool { return f.recent.Load().Has(key) }

// Add implements [frontier.Frontier].
func (f *Frontier) Add(_ context.Context, entries []frontier.Entry, notes []string) error {
	return f.update(func() error { return f.check(f.add(entries, notes)) })
}

// Notes implements [frontier.Frontier].
func (f *Frontier) Notes(skip int, each func(string)) error {
	if f.noteCount.Load() <= int64(skip) {
		return nil
	}
	return f.each(key(notePrefix, uint64(skip)), after(notePrefix), func(it item) error {
		each(string(it.value))
		return nil
	})
}

// Stats implements [frontier.Frontier].
func (f *Frontier) Stats(context.Context) (frontier.Stats, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.stats, nil
}

// Hosts implements [frontier.Frontier].
func (f *Frontier) Hosts(ctx context.Context, each func(string, frontier.Stats)) error {
	return f.each(hostPrefix, after(hostPrefix), func(it item) error {
		h, err := decodeHost(it.key[len(hostPrefix):], it.value)
		if err != nil {
			return f.describe(err)
		}
		each(h.name, h.stats)
		return ctx.Err()
	})
}

// each visits the items in [from, to), holding the lock only while it reads.
func (f *Frontier) each(from, to string, visit func(item) error) error {
	for from < to {
		var items []item
		f.mu.Lock()
		err := f.failure
		if err == nil {
			items, from, err = f.store.scan(from, to, listingChunk)
			err = f.check(err)
		}
		f.mu.Unlock()
		for i := 0; i < len(items) && err == nil; i++ {
			err = visit(items[i])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

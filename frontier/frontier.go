package frontier

import (
	"context"
	"errors"
	"time"

	"github.com/crawl/crawl/journal"
)

var (
	// ErrDrained means that no lease is live and nothing is left to hand out.
	ErrDrained = errors.New("frontier: drained")
	// ErrStale means that a lease has been released or has run out.
	ErrStale = errors.New("frontier: stale lease")
)

// A Frontier is the memory of one crawl. Its methods may be called
// concurrently, between Start and Finish; Stats and Hosts at any time.
type Frontier interface {
	// Start begins a run: it checks the settings, opens the outputs and wakes parked hosts.
	Start(ctx context.Context, o Options) error
	// Finish ends a run once its leases are released, and returns when all
	// that was committed is as durable as the backend can make it.
	Finish() error
	// Durable reports whether what is left queued outlives the process.
	Durable() bool

	// Add queues the entries that have not been seen and appends the notes.
	Add(ctx context.Context, entries []Entry, notes []string) error
	// Seen reports whether an entry with this key is known to have been added.
	// It is quick, allocates nothing, and may err towards false.
	Seen(key uint64) bool
	// Notes passes each note after the first skip to each, in order. Notes are
	// facts about the whole crawl, such as a widened scope. It is quick when there are none.
	Notes(skip int, each func(note string)) error
	// Acquire blocks until a host is due and leases it, or returns ErrDrained.
	Acquire(ctx context.Context) (Lease, error)

	Stats(ctx context.Context) (Stats, error)
	// Hosts passes each host's counts to each, in no particular order.
	Hosts(ctx context.Context, each func(host string, s Stats)) error
}

// Options describe a run.
type Options struct {
	// Limit is the most entries that may ever be done, counting earlier runs,
	// other processes and entries that are handed out now. Zero is no limit.
	Limit int64
	// Settings give the crawl its meaning. They are stored by the first run,
	// and a later run with different ones is refused with a [SettingError].
	Settings map[string]string
	// Outputs are the files that changes may append to.
	Outputs []*journal.File
}

// A Lease is the sole right to work on one host. Its holder makes one call at a time.
type Lease interface {
	Host() HostInfo
	// Next hands out the host's first entry. It reports false if there is none,
	// if that entry is deeper than maxDepth, or if the limit is reached.
	Next(maxDepth int) (Entry, bool, error)
	// Commit applies a change. A backend may return before the change is
	// durable, but keeps the order of changes. It retains none of the change's slices.
	Commit(c Change) error
	// Err returns ErrStale if the holder may no longer send requests to the host.
	Err() error
	// Release gives the host back, along with the entries that were not
	// committed. A parked host keeps its queue but is not leased again in this run.
	Release(park bool) error
}

// HostInfo describes a host as it was when leased.
type HostInfo struct {
	Name string
	// State is what was last committed in [Change.State].
	State []byte
	// Done counts the host's finished entries.
	Done int64
	// Interrupted says that the last holder may have sent a request that was never committed.
	Interrupted bool
}

// An Outcome is what became of an entry.
type Outcome uint8

const (
	// Done finishes the entry.
	Done Outcome = iota + 1
	// Failed finishes the entry and counts it as failed.
	Failed
	// Retry puts the entry, as it now is, behind the others of its priority and depth. Its Priority may have changed.
	Retry
)

// A Change is one atomic step of a crawl. Any part may be left out.
type Change struct {
	// Outcome settles Entry, which came from this lease's Next.
	Outcome Outcome
	Entry   Entry
	// Found are entries to add, for any host.
	Found []Entry
	Notes []string
	// Records are appended to the run's outputs.
	Records []journal.Record
	// Wait, if positive, is how long from now the host must not be leased again.
	Wait time.Duration
	// State, if not nil, replaces the host's opaque state.
	State []byte
	// Sync has Commit return only once the change is durable.
	Sync bool
}

// Stats count entries, over all runs.
type Stats struct {
	Done   int64 // finished, failures included
	Failed int64
	Queued int64 // not finished, whether handed out or not
}

// Settle counts an entry's outcome.
func (s *Stats) Settle(o Outcome) {
	if o == Done || o == Failed {
		s.Done++
		s.Queued--
	}
	if o == Failed {
		s.Failed++
	}
}

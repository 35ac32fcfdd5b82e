package redisfrontier

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"regexp"
	"sync/atomic"
	"time"

	"github.com/redis/rueidis"

	"github.com/crawl/crawl/frontier"
)

// The defaults of [Options].
const (
	DefaultName     = "default"
	DefaultLease    = 30 * time.Second
	DefaultPatience = 10 * time.Minute
)

// shortPatience is for a server that has never answered, and for the end of a run.
const shortPatience = 5 * time.Second

// ErrName refuses a crawl's name.
var ErrName = errors.New("a crawl's name must be 1 to 100 ASCII letters, digits, dots, dashes and underscores")

// Options configure a [Frontier]. A zero field means its default.
type Options struct {
	// Name keeps crawls on one server apart.
	Name string
	// Lease is how long a worker that has gone silent keeps its hosts.
	Lease time.Duration
	// Patience is how long a run waits for a server that has stopped answering.
	Patience time.Duration
	// Password is used if the URL has none.
	Password string
	// TLS configures a rediss:// connection.
	TLS *tls.Config
	// Logger is warned of outages and lost leases.
	Logger *slog.Logger
}

// A Frontier is one process's handle on a shared crawl.
type Frontier struct {
	store   *store
	options Options
	worker  atomic.Pointer[worker] // of the latest run
}

var _ frontier.Frontier = (*Frontier)(nil)

// Open connects to the server at a redis://, rediss:// or unix:// URL, giving it
// a few seconds to come up. It writes nothing. No error shows the password.
func Open(ctx context.Context, address string, o Options) (*Frontier, error) {
	o.Name, o.Lease, o.Patience = cmp.Or(o.Name, DefaultName), cmp.Or(o.Lease, DefaultLease), cmp.Or(o.Patience, DefaultPatience)
	if !regexp.MustCompile(`^[\w.-]+$`).MatchString(o.Name) || len(o.Name) > 100 {
		return nil, ErrName
	}
	if o.Lease < 0 {
		return nil, fmt.Errorf("a lease cannot last %v", o.Lease)
	}
	option, shown, err := parseAddress(address, o)
	if err != nil {
		return nil, err
	}
	s := server{shown: shown, logger: cmp.Or(o.Logger, slog.New(slog.DiscardHandler)), sockets: &sockets{open: map[string]net.Conn{}}}
	option.DialCtxFn = s.sockets.dial
	err = s.persist(ctx, min(o.Patience, shortPatience), func() (err error) {
		s.client, err = rueidis.NewClient(option)
		return err
	})
	if err != nil {
		return nil, err
	}
	return &Frontier{store: newStore(s, o.Name), options: o}, nil
}

// Close closes the connection. If a run has not finished, its leases are left to run out.
func (f *Frontier) Close() error {
	f.store.client.Close()
	if w := f.worker.Load(); w != nil {
		w.stop()
	}
	return nil
}

// String names the crawl and its server, without the password.
func (f *Frontier) String() string { return fmt.Sprintf("%q on %s", f.store.name, f.store.shown) }

// Start implements [frontier.Frontier]. The outputs are added to. Once ctx has
// ended, the run no longer waits for a server that is down.
func (f *Frontier) Start(ctx context.Context, o frontier.Options) error {
	w := newWorker(f.store, f.options, o)
	var appendOnly bool
	err := f.store.persist(ctx, f.options.Patience, func() (err error) {
		ctx, cancel := context.WithTimeout(ctx, callTimeout)
		defer cancel()
		if appendOnly, err = f.store.inspect(ctx); err == nil {
			w.crawlID, w.toWake, err = f.store.create(ctx, o.Settings)
		}
		return err
	})
	if err != nil {
		return err
	}
	if !appendOnly {
		f.store.logger.Warn("the server has appendonly off, so a restart can lose the crawl", "server", f.store.shown)
	}
	for _, out := range o.Outputs {
		if err := out.Extend(); err != nil {
			return err
		}
	}
	if err := w.start(ctx); err != nil {
		return err
	}
	f.worker.Store(w)
	return nil
}

// Finish implements [frontier.Frontier].
func (f *Frontier) Finish() error { return f.worker.Load().finish() }

// Durable implements [frontier.Frontier].
func (f *Frontier) Durable() bool { return true }

// Add implements [frontier.Frontier]. What is added is also kept in memory until
// the run ends, since no page would lead to it again if the server lost it.
func (f *Frontier) Add(ctx context.Context, entries []frontier.Entry, notes []string) error {
	return f.worker.Load().add(ctx, entries, notes)
}

// Seen implements [frontier.Frontier].
func (f *Frontier) Seen(key uint64) bool { return f.worker.Load().recent.Load().Has(key) }

// Notes implements [frontier.Frontier]. It never asks the server: a note arrives
// no later than the entries that were committed with it.
func (f *Frontier) Notes(skip int, each func(string)) error {
	notes := f.worker.Load().notes.all()
	for _, note := range notes[min(skip, len(notes)):] {
		each(note)
	}
	return nil
}

// Acquire implements [frontier.Frontier].
func (f *Frontier) Acquire(ctx context.Context) (frontier.Lease, error) {
	return f.worker.Load().acquire(ctx)
}

// Stats implements [frontier.Frontier]. It fails with [ErrNoCrawl] if no run has ever started.
func (f *Frontier) Stats(ctx context.Context) (frontier.Stats, error) {
	if w := f.worker.Load(); w != nil {
		if err := w.catchUp(ctx); err != nil {
			return frontier.Stats{}, err
		}
	}
	stats, err := f.store.stats(ctx)
	return stats, f.store.explain(err)
}

// Hosts implements [frontier.Frontier].
func (f *Frontier) Hosts(ctx context.Context, each func(string, frontier.Stats)) error {
	if _, err := f.Stats(ctx); err != nil {
		return err
	}
	return f.store.explain(f.store.hosts(ctx, each))
}

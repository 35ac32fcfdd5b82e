package crawler

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/crawl/crawl/frontier"
	"github.com/crawl/crawl/internal/body"
	"github.com/crawl/crawl/internal/robots"
	"github.com/crawl/crawl/internal/scan"
	"github.com/crawl/crawl/workpool"
)

const idleWorkerTimeout = 10 * time.Second

var errTimeLimit = errors.New("the time limit was reached")

// A run is one call to [Crawler.Run].
type run struct {
	Crawler
	process Processor
	agent   string // our name in robots.txt
	verbose bool

	// ctx is the processor's, and ends with the caller's or on a failure.
	// fetchCtx also ends on a clean stop.
	ctx, fetchCtx context.Context
	abort, stop   context.CancelCauseFunc
	// halted keeps further pages from the processor.
	halted  atomic.Bool
	failure atomic.Pointer[error]

	pool       *workpool.Pool
	processing *workpool.Group
	// active counts the tasks that are queued or running, fetching and processing alike.
	active atomic.Int64

	roster  roster
	backlog backlog
	gates   gates
	room    *body.Room
	scope   *scope
	named   *namedHosts
	robots  robotsCache
	shared  sharedFiles
	// visited holds the last lease of each host in scope, for a browser's requests between leases.
	visited sync.Map
	tally   tally

	client      http.RoundTripper
	header      http.Header
	closeIdle   func()
	signedIn    bool
	starvedFrom atomic.Int64 // when descriptors ran out, in Unix nanoseconds
	// cutOff says that the trouble may be our own network's: no host has answered
	// since the crawl began, or since one that had worked could not be reached.
	cutOff  atomic.Bool
	cores   chan struct{}       // admits work that needs much memory and only the CPU
	trees   *semaphore.Weighted // bounds the DOMs of the pages in processing
	scratch sync.Pool
}

func newRun(ctx context.Context, c Crawler, process Processor) *run {
	r := &run{Crawler: c, process: process, agent: robots.Name(c.UserAgent), room: body.NewRoom(c.MaxBody, c.ReuseBodies || process == nil)}
	r.verbose = c.Logger.Enabled(ctx, slog.LevelDebug)
	r.ctx, r.abort = context.WithCancelCause(ctx)
	r.fetchCtx, r.stop = context.WithCancelCause(r.ctx)
	r.scope, r.named = newScope(c.Scope), newNamedHosts()
	r.cores = make(chan struct{}, runtime.GOMAXPROCS(0))
	r.trees = semaphore.NewWeighted(scan.MaxTree)
	r.scratch.New = func() any { return new(scratch) }
	return r
}

func (r *run) crawl(seeds []string) (Stats, error) {
	defer r.abort(nil)
	defer r.room.Close()
	if err := r.named.read(seeds); err != nil {
		return Stats{}, err
	}
	options := frontier.Options{Limit: int64(r.MaxPages), Settings: r.settings(), Outputs: r.Outputs}
	if err := r.Frontier.Start(r.ctx, options); err != nil {
		return Stats{}, err
	}
	r.connect(seeds)
	defer r.closeIdle()
	r.pool = workpool.New(workpool.Options{MaxWorkers: r.Workers, IdleTimeout: idleWorkerTimeout})
	defer r.pool.Close()
	r.processing = r.pool.Group(context.WithoutCancel(r.ctx), 0)
	r.tally.began = time.Now()
	before, _ := r.stats(statsTimeout) // without them, it is safe to assume that nothing has been fetched
	r.cutOff.Store(!before.EverFetched)
	r.Monitor.watch(r)
	if r.MaxTime > 0 {
		defer time.AfterFunc(r.MaxTime, func() { r.stop(errTimeLimit) }).Stop()
	}

	err := r.sow(seeds)
	if err == nil {
		err = r.work()
	}
	if err != nil && r.fetchCtx.Err() == nil {
		r.fail(err)
	}
	return r.finish(err == nil)
}

// work leases hosts as they come due. Their workers do the rest: they consume
// URLs from the frontier and produce new ones into it.
func (r *run) work() error {
	for {
		if err := r.roster.waitForRoom(r.fetchCtx, r.Workers); err != nil {
			return err
		}
		lease, err := r.Frontier.Acquire(r.fetchCtx)
		frontierEmpty := errors.Is(err, frontier.ErrDrained)
		switch {
		case frontierEmpty && r.active.Load() == 0:
			return nil
		case frontierEmpty: // the last worker is on its way out
			err = r.pool.Wait(r.fetchCtx)
		case err == nil:
			err = r.openHost(lease)
		}
		if err != nil {
			return err
		}
	}
}

// submit runs a task on the pool, counting it as active from now until it ends.
func (r *run) submit(g *workpool.Group, level workpool.Level, task func()) {
	r.active.Add(1)
	err := g.Go(func(context.Context) error {
		returned := false
		defer func() {
			if !returned {
				r.fail(panicked(recover()))
			}
			r.active.Add(-1)
		}()
		task()
		returned = true
		return nil
	}, workpool.Priority(level))
	if err != nil { // the crawl is stopping, and the entry stays queued
		r.active.Add(-1)
	}
}

func panicked(value any) error {
	if value == nil {
		value = "runtime.Goexit was called"
	}
	return &PanicError{Value: fmt.Sprint(value), Stack: debug.Stack()}
}

// fail ends the crawl. The first error is the one that Run returns.
func (r *run) fail(err error) {
	r.failure.CompareAndSwap(nil, &err)
	r.halted.Store(true)
	r.abort(err)
}

// finish waits for the workers, returns what is unfinished to the frontier, and says why the run ended.
func (r *run) finish(drained bool) (Stats, error) {
	cause := context.Cause(r.fetchCtx)
	r.stop(nil)
	_ = r.pool.Wait(context.Background()) // it fails only with its context
	for _, h := range r.roster.all() {
		h.close()
	}
	if err := r.Frontier.Finish(); err != nil {
		r.fail(err)
	}
	stats, err := r.Monitor.freeze(r)
	switch failed := r.failure.Load(); {
	case failed != nil:
		err = *failed
	case err != nil && r.ctx.Err() == nil:
		err = fmt.Errorf("reading how far the crawl has come: %w", err)
	case errors.Is(cause, ErrStop):
		stats.End = Stopped
	case drained && stats.HostsDown > 0:
		err = fmt.Errorf("%w: gave up %d of its hosts, whose URLs stay queued for the next run (%s)", ErrUnfinished, stats.HostsDown, r.tally.firstDown)
	case drained && stats.Queued > 0 && r.MaxPagesPerHost == 0 && (r.MaxPages == 0 || stats.Done < int64(r.MaxPages)):
		err = fmt.Errorf("%w: another worker has left a host's URLs queued for the next run", ErrUnfinished)
	case drained && stats.Queued > 0:
		stats.End = PageLimit
	case drained:
		stats.End = Finished
	case errors.Is(cause, errTimeLimit):
		stats.End = TimeLimit
	default:
		err = r.ctx.Err()
	}
	return stats, err
}

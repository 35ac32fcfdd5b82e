package workpool

import (
	"cmp"
	"context"
	"runtime"
	"time"
)

// Options configures a pool. The zero value works.
type Options struct {
	// MinWorkers are started at once and never time out.
	MinWorkers int
	// MaxWorkers bounds the tasks that run at once. Zero means GOMAXPROCS.
	// It is raised to MinWorkers if that is greater.
	MaxWorkers int
	// IdleTimeout is how long a spare worker stays, overrun by up to an
	// eighth. Zero means a minute.
	IdleTimeout time.Duration
	// MaxQueued refuses tasks with ErrFull while that many are queued. Zero means no cap.
	MaxQueued int
	// Paused starts the pool suspended, until Resume.
	Paused bool
	// OnWorkerStart runs on each worker before its first task. The values of
	// the context that it returns reach every task on that worker.
	OnWorkerStart func(context.Context) context.Context
	// OnWorkerStop runs on each worker as it leaves, with those same values.
	OnWorkerStop func(context.Context)
}

// Stats is a snapshot of a pool, taken at one instant:
// Submitted is always Queued + Running + Completed + Cancelled.
type Stats struct {
	Workers, IdleWorkers   int
	MinWorkers, MaxWorkers int
	Running, Queued        int

	Submitted int64 // accepted tasks; refused ones are not counted
	Completed int64
	Failed    int64 // those of Completed that returned an error or panicked
	Cancelled int64
}

// Pool is an elastic set of workers. Tasks reach it through a [Group].
// Its methods are safe for concurrent use.
type Pool struct {
	mu        mutex
	stats     Stats // IdleWorkers is filled in on reading
	ready     readySet
	unsettled gate   // counts busy groups and background jobs
	epoch     uint64 // raised by Cancel; groups catch up in refresh
	summoning bool   // a worker has been woken and has yet to look at the queue
	paused    bool
	closed    bool

	idle    idleStack
	leaving int                // workers that are dismissed but have not exited
	inside  map[uint64]*worker // by goroutine, including background jobs
	spares  spareBlocks
	dropped blockList // cancelled while queued, waiting for a sweep
	watches watchSet
	stopped chan struct{} // closed once the pool is closed and its goroutines are done

	opts Options
}

// New returns a pool. It panics if a number in opts is negative.
func New(opts Options) *Pool {
	mustNotBeNegative("MinWorkers", opts.MinWorkers)
	mustNotBeNegative("MaxWorkers", opts.MaxWorkers)
	mustNotBeNegative("IdleTimeout", opts.IdleTimeout)
	mustNotBeNegative("MaxQueued", opts.MaxQueued)
	opts.IdleTimeout = cmp.Or(opts.IdleTimeout, time.Minute)
	p := &Pool{
		opts:    opts,
		paused:  opts.Paused,
		inside:  map[uint64]*worker{},
		stopped: make(chan struct{}),
	}
	p.SetMaxWorkers(opts.MaxWorkers)
	p.SetMinWorkers(opts.MinWorkers)
	return p
}

// SetMinWorkers changes the minimum, raising the maximum to it if need be.
// It panics if n is negative.
func (p *Pool) SetMinWorkers(n int) {
	mustNotBeNegative("MinWorkers", n)
	p.mu.Lock()
	defer p.unlock()
	p.stats.MinWorkers, p.stats.MaxWorkers = n, max(n, p.stats.MaxWorkers)
	p.fitWorkers()
}

// SetMaxWorkers changes the maximum, lowering the minimum to it if need be.
// Surplus workers leave, idle ones at once and busy ones after their task.
// Zero means GOMAXPROCS. It panics if n is negative.
func (p *Pool) SetMaxWorkers(n int) {
	mustNotBeNegative("MaxWorkers", n)
	n = cmp.Or(n, runtime.GOMAXPROCS(0))
	p.mu.Lock()
	defer p.unlock()
	p.stats.MinWorkers, p.stats.MaxWorkers = min(n, p.stats.MinWorkers), n
	p.fitWorkers()
}

// Pause starts no more tasks until Resume. Running tasks finish and new ones are accepted.
func (p *Pool) Pause() { p.setPaused(true) }

// Resume undoes Pause. Groups that were paused themselves stay paused.
func (p *Pool) Resume() { p.setPaused(false) }

func (p *Pool) setPaused(paused bool) {
	p.mu.Lock()
	defer p.unlock()
	p.paused = paused
}

// Stats returns the pool's counters.
func (p *Pool) Stats() Stats {
	p.mu.Lock()
	defer p.mu.Unlock()
	stats := p.stats
	stats.IdleWorkers = len(p.idle.workers)
	return stats
}

// Wait blocks until every group is idle and every OnIdle callback has
// returned, or until ctx ends. Tasks' errors are left to [Group.Wait].
// From one of the pool's own tasks or callbacks it returns ErrSelfWait.
func (p *Pool) Wait(ctx context.Context) error {
	p.mu.Lock()
	idle := p.unsettled.opened()
	p.unlock()
	if isClosed(idle) {
		return nil
	}
	if _, inside := p.caller(); inside {
		return ErrSelfWait
	}
	return await(ctx, idle)
}

// Cancel cancels every queued and running task, at a cost that does not depend
// on how many are queued. The pool and its groups stay usable.
func (p *Pool) Cancel() {
	p.mu.Lock()
	defer p.unlock()
	if p.unsettled.count == 0 {
		return
	}
	p.epoch++
	p.ready = readySet{}
	p.countDropped(p.stats.Queued)
	for _, w := range p.inside {
		if w.group != nil {
			w.group.refresh()
		}
	}
	p.background(func(*worker) {
		p.mu.Lock()
		defer p.unlock()
		p.watches.eachGroup(func(g *Group) { g.refresh() })
	})
}

// Close drops queued tasks, refuses new ones, and waits for running tasks,
// callbacks and hooks. Call Wait first to run what is queued, or Cancel to
// interrupt what is running. Close is safe to repeat. From one of the pool's
// own tasks, callbacks or hooks it closes the pool without waiting.
func (p *Pool) Close() {
	p.mu.Lock()
	if !p.closed {
		p.closed = true
		p.watches.eachGroup(func(g *Group) {
			g.refresh()
			g.dropQueued()
		})
		p.dismissIdle(len(p.idle.workers))
		p.idle.stopClock()
		p.noteExit()
	}
	p.unlock()
	if _, inside := p.caller(); !inside {
		<-p.stopped
	}
}

// noteExit lets go of the groups' contexts once no goroutine of the pool is
// left, and ends Close.
func (p *Pool) noteExit() {
	if p.stats.Workers+p.leaving+p.unsettled.count > 0 {
		return
	}
	p.watches.releaseSpares()
	if p.closed && !isClosed(p.stopped) {
		close(p.stopped)
	}
}

func (p *Pool) countDropped(n int) {
	p.stats.Queued -= n
	p.stats.Cancelled += int64(n)
}

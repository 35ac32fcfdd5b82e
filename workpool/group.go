package workpool

import "context"

// Group is a queue of tasks with a context and a concurrency limit. It has no
// workers of its own and needs no closing. Its methods are safe for concurrent
// use, also from its own tasks.
type Group struct {
	// What every task changes comes first, to share cache lines.
	queued, running        int
	unsettled              gate
	readyIndex, watchIndex int32
	queues                 [levels]blockList // by rank

	pool           *Pool
	ctx            context.Context
	done           <-chan struct{} // ctx.Done()
	lazyContext    *lazyContext    // the context of the tasks submitted since the last cancellation
	epoch          uint64
	limit          int
	paused, closed bool
	delay          *delay

	active blockList // the running tasks that have a ticket
	watch  *watch
	report *report
	onIdle func()
}

// report carries a group's first error to everyone who waits for it.
type report struct {
	err  error
	seen bool
}

// Group returns a group that runs at most limit tasks at once; zero leaves only
// the pool's limit. When ctx ends, the group's tasks are cancelled and new ones
// are refused. Group panics if limit is negative.
func (p *Pool) Group(ctx context.Context, limit int) *Group {
	mustNotBeNegative("a group's limit", limit)
	return &Group{pool: p, ctx: ctx, done: ctx.Done(), limit: limit, readyIndex: notReady}
}

// Go queues fn and never blocks. It refuses the task with ErrClosed, ErrFull,
// or the cause that ended the group's context. An error from fn goes to Wait.
// With no option but Priority, Go allocates nothing in steady state.
func (g *Group) Go(fn func(context.Context) error, opts ...Option) error {
	if len(opts) == 0 {
		return g.enqueue(fn, Normal, nil)
	}
	var o Option
	o.merge(opts)
	if o.timeout == 0 && o.onDone == nil && o.values == nil {
		return g.enqueue(fn, o.level, nil)
	}
	return g.enqueueTicket(fn, &o, &ticket{})
}

// Wait blocks until the group is idle or ctx ends. It returns the first error
// among tasks submitted with Go, be it returned, a panic or a cancellation.
// That error is kept until a Wait has returned it and the group gets new work.
// From one of the group's own tasks, Wait returns ErrSelfWait.
func (g *Group) Wait(ctx context.Context) error {
	p := g.lock()
	if g.unsettled.count == 0 && g.report == nil {
		p.unlock()
		return nil
	}
	idle, report := g.unsettled.opened(), g.currentReport()
	p.unlock()
	if !isClosed(idle) && g.holdsCaller() {
		return ErrSelfWait
	}
	if err := await(ctx, idle); err != nil {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	report.seen = true
	return report.err
}

// Idle reports whether the group has no task queued, running or in its callback.
func (g *Group) Idle() bool {
	defer g.lock().unlock()
	return g.unsettled.count == 0
}

// OnIdle calls fn, on a goroutine of its own, each time the group becomes idle.
// It replaces any earlier fn; nil removes it. A panic in fn is logged.
func (g *Group) OnIdle(fn func()) {
	defer g.lock().unlock()
	g.onIdle = fn
}

// SetLimit changes how many tasks may run at once, interrupting none. Zero
// leaves only the pool's limit. It panics if limit is negative.
func (g *Group) SetLimit(limit int) {
	mustNotBeNegative("a group's limit", limit)
	defer g.lock().unlock()
	g.limit = limit
	g.reschedule()
}

// Cancel cancels the group's queued and running tasks with context.Canceled,
// at a cost that does not depend on how many are queued. The group stays usable.
func (g *Group) Cancel() {
	defer g.lock().unlock()
	g.cancel(context.Canceled)
}

// lock takes the pool's mutex and brings the group up to date.
func (g *Group) lock() *Pool {
	g.pool.mu.Lock()
	g.refresh()
	return g.pool
}

func (g *Group) currentReport() *report {
	if g.report == nil {
		g.report = &report{}
	}
	return g.report
}

func (g *Group) fail(err error) {
	if g.report != nil && g.report.seen {
		g.report = nil
	}
	if report := g.currentReport(); report.err == nil {
		report.err = err
	}
}

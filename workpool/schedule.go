package workpool

import "context"

// A task's order is its level's rank above its serial number, so one
// comparison gives priority first and then age.
const rankShift = 61

func (g *Group) enqueue(fn func(context.Context) error, level Level, tk *ticket) error {
	if fn == nil {
		return errNilFunc
	}
	if err := level.check(); err != nil {
		return err
	}
	p := g.lock()
	if err := g.refusal(); err != nil {
		p.unlock()
		return err
	}
	if g.unsettled.count == 0 {
		g.becomeBusy()
	}
	if g.scope == nil {
		g.scope = &scope{parent: g.ctx}
	}
	g.unsettled.count++
	g.queued++
	p.stats.Queued++
	p.stats.Submitted++

	t := p.free.get()
	t.fn, t.group, t.scope = fn, g, g.scope
	t.order = level.rank()<<rankShift | uint64(p.stats.Submitted)
	if tk != nil {
		tk.attach(t)
	}
	queue := t.queue()
	queue.push(t)
	if queue.head == t {
		g.reschedule()
	}
	p.unlock()
	return nil
}

func (g *Group) refusal() error {
	switch p := g.pool; {
	case p.closed || g.closed:
		return ErrClosed
	case g.ended():
		return context.Cause(g.ctx)
	case p.opts.MaxQueued > 0 && p.stats.Queued >= p.opts.MaxQueued:
		return ErrFull
	}
	return nil
}

// head returns the task that the group would run next. One must be queued.
func (g *Group) head() *task {
	rank := 0
	for g.queues[rank].head == nil {
		rank++
	}
	return g.queues[rank].head
}

// reschedule is the one place that decides whether a group has a runnable task.
func (g *Group) reschedule() {
	full := g.limit > 0 && g.running >= g.limit
	if g.queued == 0 || full || g.paused || g.delay != nil && g.delayed() {
		g.pool.ready.remove(g)
		return
	}
	g.pool.ready.set(g, g.head().order)
}

// take starts the first runnable task, if there is one.
func (p *Pool) take() *task {
	for p.hasRunnable() {
		g := p.ready.first()
		// The news that a context or a timeout has ended may still be on its way.
		if g.refresh(); g.queued == 0 {
			continue
		}
		t := g.head()
		if t.ticket != nil && t.ticket.expire() {
			continue
		}
		t.queue().remove(t)
		g.queued--
		g.running++
		p.stats.Queued--
		p.stats.Running++
		if t.ticket != nil {
			t.ticket.state = Running
			g.active.push(t)
		}
		g.reschedule()
		return t
	}
	return nil
}

func (p *Pool) hasRunnable() bool { return !p.ready.empty() && !p.paused }

// settle is the last step of every accepted task.
func (p *Pool) settle(t *task, err error) {
	g := t.group
	if err != nil && (t.ticket == nil || !t.ticket.ownsError) {
		g.fail(err)
	}
	if t.ticket != nil {
		t.ticket.detach()
	}
	p.free.put(t)
	if g.unsettled.remove() {
		g.becomeIdle()
	}
}

func (g *Group) becomeBusy() {
	g.pool.unsettled.count++
	g.pool.watches.add(g)
	if g.scope != nil && !g.scope.reuse() {
		g.scope = nil
	}
	if g.report != nil && g.report.seen {
		g.report = nil
	}
}

func (g *Group) becomeIdle() {
	p := g.pool
	p.watches.remove(g)
	if g.scope != nil && !g.scope.rest() {
		g.scope = nil
	}
	if g.report != nil && g.report.err == nil {
		g.report = nil
	}
	if g.delay.disarm(); g.delay != nil && g.delay.until.IsZero() {
		g.delay = nil
	}
	if onIdle := g.onIdle; onIdle != nil {
		p.background(func(*worker) { contain("OnIdle", onIdle) })
	}
	p.unsettled.remove()
}

package workpool

import "context"

// A task's order is its level's rank above its serial number, so one
// comparison gives priority first and then age.
const rankShift = 61

func (g *Group) enqueue(fn func(context.Context) error, level Level, tk *ticket) error {
	if fn == nil {
		return errNilFunc
	}
	if level < Lowest || level > Highest {
		return level.outOfRange()
	}
	p := g.pool
	p.mu.Lock()
	if err := g.refusal(g.refresh()); err != nil {
		p.unlock()
		return err
	}
	if g.unsettled.count == 0 {
		g.becomeBusy()
	}
	if g.lazyContext == nil {
		g.lazyContext = &lazyContext{parent: g.ctx}
	}
	g.unsettled.count++
	g.queued++
	p.stats.Queued++
	p.stats.Submitted++

	t := task{fn, level.rank()<<rankShift | uint64(p.stats.Submitted)}
	queue := g.queueOf(t)
	heads := queue.head == nil
	if heads || tk != nil || !queue.head.prev.hasRoom() {
		g.extend(queue, tk)
	}
	last := queue.head.prev
	last.tasks = append(last.tasks, t)
	if heads {
		g.reschedule()
	}
	p.unlock()
	return nil
}

func (g *Group) refusal(ended bool) error {
	switch p := g.pool; {
	case p.closed || g.closed:
		return ErrClosed
	case ended:
		return context.Cause(g.ctx)
	case p.opts.MaxQueued > 0 && p.stats.Queued >= p.opts.MaxQueued:
		return ErrFull
	}
	return nil
}

func (g *Group) queueOf(t task) *blockList { return &g.queues[t.order>>rankShift] }

// extend adds an empty block to queue.
func (g *Group) extend(queue *blockList, tk *ticket) {
	var b *block
	switch {
	case tk != nil:
		b = tk.attach()
	case queue.head == nil || queue.head.prev.ticket != nil:
		b = g.pool.spares.get(0) // the next ticket may end this run at once
	default:
		b = g.pool.spares.get(g.queued)
	}
	b.group, b.lazyContext = g, g.lazyContext
	queue.push(b)
}

// head returns the block of the task that the group would run next. One must be queued.
func (g *Group) head() *block {
	rank := 0
	for g.queues[rank].head == nil {
		rank++
	}
	return g.queues[rank].head
}

func (g *Group) full() bool { return g.limit > 0 && g.running >= g.limit }

// reschedule is the one place that decides whether a group has a runnable task.
func (g *Group) reschedule() {
	if g.queued == 0 || g.full() || g.paused || g.delay != nil && g.delayed() {
		g.pool.ready.remove(g)
		return
	}
	b := g.head()
	g.pool.ready.set(g, b.tasks[b.front].order)
}

// take gives w the first runnable task, if there is one. The group fresh, if
// any, has been refreshed since the mutex was taken.
func (p *Pool) take(w *worker, fresh *Group) bool {
	for p.hasRunnable() {
		g := p.ready.first()
		// The news that a context or a timeout has ended may still be on its way.
		if g != fresh {
			if g.refresh(); g.queued == 0 {
				continue
			}
		}
		b := g.head()
		tk := b.ticket
		if tk != nil && tk.expire() {
			continue
		}
		t := b.tasks[b.front]
		b.tasks[b.front].fn = nil
		if b.front++; b.front == len(b.tasks) {
			g.queueOf(t).remove(b)
			if tk == nil {
				p.spares.put(b)
			} else {
				tk.state = Running
				g.active.push(b)
			}
		}
		w.fn, w.ticket, w.group, w.lazyContext = t.fn, tk, g, g.lazyContext
		g.queued--
		g.running++
		p.stats.Queued--
		p.stats.Running++
		g.reschedule()
		return true
	}
	return false
}

func (p *Pool) hasRunnable() bool { return !p.ready.empty() && !p.paused }

// settle is the last step of every accepted task. It is for n tasks with one outcome.
func (g *Group) settle(n int, err error) {
	if err != nil {
		g.fail(err)
	}
	if g.unsettled.remove(n) {
		g.becomeIdle()
	}
}

func (g *Group) becomeBusy() {
	g.pool.unsettled.count++
	g.pool.watches.add(g)
	if g.lazyContext != nil && !g.lazyContext.reuse() {
		g.lazyContext = nil
	}
	if g.report != nil && g.report.seen {
		g.report = nil
	}
}

func (g *Group) becomeIdle() {
	p := g.pool
	p.watches.remove(g)
	if g.lazyContext != nil && !g.lazyContext.rest() {
		g.lazyContext = nil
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
	p.unsettled.remove(1)
}

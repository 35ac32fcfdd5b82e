package workpool

import "context"

// sweepBatch is how many blocks of dropped tasks are settled in one hold of the mutex.
const sweepBatch = 256

// refresh applies a cancellation of the pool, or of the group's context, that
// has not reached the group yet. It reports whether that context has ended.
func (g *Group) refresh() (ended bool) {
	if g.epoch != g.pool.epoch {
		// Pool.Cancel has already emptied the heap and counted these tasks.
		g.epoch, g.readyIndex, g.queued = g.pool.epoch, notReady, 0
		g.cancel(context.Canceled)
	}
	// Err costs half of what polling the Done channel does.
	if g.done == nil || g.ctx.Err() == nil {
		return false
	}
	g.cancel(context.Cause(g.ctx))
	return true
}

func (g *Group) cancel(cause error) {
	if g.unsettled.count == 0 || g.lazyContext == nil {
		return
	}
	g.lazyContext.cancel(cause)
	g.lazyContext = nil
	for b := g.active.head; b != nil; b = b.next {
		b.ticket.cancel(cause)
	}
	g.dropQueued()
}

// dropQueued hands whole queues to a sweep without visiting their tasks.
func (g *Group) dropQueued() {
	for rank := range g.queues {
		g.pool.drop(&g.queues[rank])
	}
	g.pool.countDropped(g.queued)
	g.queued = 0
	g.delay.disarm()
	g.reschedule()
}

// withdraw drops one queued task, given its ticket's block.
func (g *Group) withdraw(b *block) {
	g.queueOf(b.tasks[0]).remove(b)
	g.queued--
	g.pool.countDropped(1)
	g.reschedule()
	var single blockList
	single.push(b)
	g.pool.drop(&single)
}

// dropCause says why tasks that never ran have left their queue, or nil if they have not.
func (b *block) dropCause() error {
	switch {
	case b.lazyContext.cause != nil:
		return b.lazyContext.cause
	case b.group.closed || b.group.pool.closed:
		return ErrClosed
	}
	return nil
}

// drop empties blocks into the list for the next sweep. Sweeps do not use
// workers, which may all be blocked.
func (p *Pool) drop(blocks *blockList) {
	if blocks.head != nil && p.dropped.head == nil {
		p.background(p.sweep)
	}
	p.dropped.takeAll(blocks)
}

// sweep settles dropped tasks, waking all their waiters before any callback runs.
func (p *Pool) sweep(w *worker) {
	var blocks, callbacks blockList
	p.mu.Lock()
	blocks.takeAll(&p.dropped)
	for n := 1; blocks.head != nil; n++ {
		b := blocks.pop()
		if tk := b.ticket; tk == nil {
			b.group.settle(len(b.tasks)-b.front, b.dropCause())
			clear(b.tasks)
			p.spares.put(b)
		} else if tk.resolve(Cancelled, b.dropCause()); tk.onDone != nil {
			callbacks.push(b)
		} else {
			tk.settle()
		}
		if n%sweepBatch == 0 {
			p.unlock()
			p.mu.Lock()
		}
	}
	p.unlock()

	// If a callback calls Goexit, another sweep takes over the rest.
	defer func() {
		p.mu.Lock()
		defer p.unlock()
		p.drop(&callbacks)
	}()
	for callbacks.head != nil {
		tk := callbacks.head.ticket
		p.mu.Lock()
		w.group = tk.group
		tk.callBack()
		callbacks.pop()
		tk.settle()
		w.group = nil
		p.unlock()
	}
}

// background runs job on a goroutine that Wait and Close wait for.
func (p *Pool) background(job func(*worker)) {
	p.unsettled.count++
	go func() {
		w := &worker{pool: p}
		w.register()
		p.unlock()
		defer func() {
			p.mu.Lock()
			defer p.unlock()
			delete(p.inside, w.goroutine)
			p.unsettled.remove(1)
			p.noteExit()
		}()
		job(w)
	}()
}

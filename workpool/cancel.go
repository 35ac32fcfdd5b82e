package workpool

import "context"

// sweepBatch is how many dropped tasks are settled in one hold of the mutex.
const sweepBatch = 256

// refresh applies a cancellation of the pool, or of the group's context, that
// has not reached the group yet.
func (g *Group) refresh() {
	switch {
	case g.epoch != g.pool.epoch:
		// Pool.Cancel has already emptied the heap and counted these tasks.
		g.epoch, g.readyIndex, g.queued = g.pool.epoch, notReady, 0
		g.cancel(context.Canceled)
	case g.scope != nil && g.ended():
		g.cancel(context.Cause(g.ctx))
	}
}

// ended asks Err, which costs half of what polling the Done channel does.
func (g *Group) ended() bool { return g.done != nil && g.ctx.Err() != nil }

func (g *Group) cancel(cause error) {
	if g.unsettled.count == 0 || g.scope == nil {
		return
	}
	g.scope.cancel(cause)
	g.scope = nil
	for t := range g.active.all {
		t.ticket.cancel(cause)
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

// withdraw drops one queued task.
func (g *Group) withdraw(t *task) {
	t.queue().remove(t)
	g.queued--
	g.pool.countDropped(1)
	g.reschedule()
	var single taskList
	single.push(t)
	g.pool.drop(&single)
}

// dropCause says why a task that never ran has left its queue, or nil if it has not.
func (t *task) dropCause() error {
	switch {
	case t.scope.cause != nil:
		return t.scope.cause
	case t.group.closed || t.group.pool.closed:
		return ErrClosed
	}
	return nil
}

// drop empties tasks into the list for the next sweep. Sweeps do not use
// workers, which may all be blocked.
func (p *Pool) drop(tasks *taskList) {
	if tasks.head != nil && p.dropped.head == nil {
		p.background(p.sweep)
	}
	p.dropped.takeAll(tasks)
}

// sweep settles dropped tasks, waking all their waiters before any callback runs.
func (p *Pool) sweep(w *worker) {
	var tasks, callbacks taskList
	p.mu.Lock()
	tasks.takeAll(&p.dropped)
	for n := 1; tasks.head != nil; n++ {
		t := tasks.pop()
		err := t.dropCause()
		if t.ticket != nil {
			t.ticket.resolve(Cancelled, err)
			err = t.ticket.err
		}
		if t.ticket != nil && t.ticket.onDone != nil {
			callbacks.push(t)
		} else {
			p.settle(t, err)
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
		t := callbacks.head
		p.mu.Lock()
		w.group = t.group
		t.ticket.callBack()
		p.settle(callbacks.pop(), t.ticket.err)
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
			p.unsettled.remove()
			p.noteExit()
		}()
		job(w)
	}()
}

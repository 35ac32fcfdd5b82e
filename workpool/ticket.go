package workpool

import (
	"context"
	"sync/atomic"
)

// ticket is what a task needs beyond a plain Go: an outcome of its own, a
// timeout, values or a callback. It is never recycled.
type ticket struct {
	block       block // of one task
	room        [1]task
	group       *Group
	lazyContext *lazyContext // nil if the group's will do

	state     State
	err       error
	done      chan struct{} // nil without a handle
	finished  uint64        // its place in finishOrder
	ownsError bool          // the error goes to a handle, not to Group.Wait

	onDone      func(State, error)
	stopTimeout context.CancelFunc
	stopExpiry  func() bool
	giveBack    func() // returns a Queue's item to TryDequeue
}

// finishOrder lets WaitAny tell which of several finished tasks was first.
var finishOrder atomic.Uint64

func (g *Group) enqueueTicket(fn func(context.Context) error, o *Option, tk *ticket) error {
	tk.group, tk.onDone = g, o.onDone
	ctx := g.ctx
	if o.values != nil {
		ctx = withValues(ctx, o.values)
	}
	if o.timeout != 0 {
		ctx, tk.stopTimeout = context.WithTimeout(ctx, o.timeout)
	}
	if tk.done != nil || o.values != nil || o.timeout != 0 {
		tk.lazyContext = &lazyContext{parent: ctx}
	}
	err := g.enqueue(fn, o.level, tk)
	if err != nil {
		g.pool.mu.Lock()
		tk.resolve(Cancelled, err)
		tk.detach()
		tk.callBack()
		g.pool.unlock()
	}
	return err
}

// attach returns the ticket's block, empty, and starts to watch its timeout.
func (tk *ticket) attach() *block {
	tk.block = block{tasks: tk.room[:0], ticket: tk}
	if tk.stopTimeout != nil {
		tk.stopExpiry = context.AfterFunc(tk.lazyContext.parent, func() {
			defer tk.group.lock().unlock()
			tk.expire()
		})
	}
	return &tk.block
}

// settle is the last step of a task whose outcome is fixed.
func (tk *ticket) settle() {
	tk.detach()
	if tk.ownsError {
		tk.group.settle(1, nil)
	} else {
		tk.group.settle(1, tk.err)
	}
}

// detach lets go of everything but the outcome.
func (tk *ticket) detach() {
	if tk.stopExpiry != nil {
		tk.stopExpiry()
	}
	if tk.lazyContext != nil {
		tk.lazyContext.rest()
	}
	if tk.stopTimeout != nil {
		tk.stopTimeout()
	}
	tk.block, tk.room = block{}, [1]task{}
	tk.lazyContext, tk.stopTimeout, tk.stopExpiry = nil, nil, nil
}

// resolve fixes the outcome and wakes the waiters. The first call wins.
func (tk *ticket) resolve(state State, err error) {
	if tk.state.final() {
		return
	}
	tk.state, tk.err = state, err
	if tk.done != nil {
		tk.finished = finishOrder.Add(1)
		close(tk.done)
	}
}

// refresh resolves a dropped task that the sweep has not reached yet.
func (tk *ticket) refresh() {
	if tk.state == Queued {
		if cause := tk.block.dropCause(); cause != nil {
			tk.resolve(Cancelled, cause)
		}
	}
}

func (tk *ticket) cancel(cause error) {
	tk.refresh()
	switch {
	case tk.state == Queued:
		tk.group.withdraw(&tk.block)
	case tk.state == Running && tk.lazyContext != nil:
		tk.lazyContext.cancel(cause)
	}
	tk.resolve(Cancelled, cause)
}

// expire cancels the task if its timeout has passed, and reports whether it has.
func (tk *ticket) expire() bool {
	if tk.stopTimeout == nil || tk.lazyContext.parent.Err() == nil {
		return false
	}
	tk.cancel(context.Cause(tk.lazyContext.parent))
	return true
}

// callBack runs the OnDone callback, once, releasing the mutex meanwhile.
func (tk *ticket) callBack() {
	onDone, p := tk.onDone, tk.group.pool
	if onDone == nil {
		return
	}
	tk.onDone = nil
	p.unlock()
	contain("OnDone", func() { onDone(tk.state, tk.err) })
	p.mu.Lock()
}

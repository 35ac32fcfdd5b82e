package workpool

import (
	"context"
	"errors"
	"runtime/debug"
)

type worker struct {
	pool      *Pool
	wake      chan struct{} // buffered: one signal for each time it is taken off the idle stack
	goroutine uint64
	parkedAt  int64 // in ticks of the idle clock
	summoned  bool
	dismissed bool

	// The task in hand.
	fn          func(context.Context) error
	ticket      *ticket
	lazyContext *lazyContext
	group       *Group // also set for a dropped task's callback

	// The rest belongs to the worker's own goroutine.
	started   bool
	called    bool            // the function of the task in hand has been called
	values    context.Context // from OnWorkerStart
	lastScope *lazyContext
	lastCtx   context.Context // lastScope with values
}

// run is the worker's life. If user code ends the goroutine with
// runtime.Goexit, the worker carries on from the same point on a new one.
func (w *worker) run() {
	returned := false
	defer func() {
		if returned {
			w.leave()
		} else {
			go w.run()
		}
	}()
	w.register()
	if w.called {
		w.finish(ErrGoexit)
	}
	for err := w.serve(); err != nil; err = w.serve() {
		w.pool.mu.Lock()
		w.finish(err)
	}
	returned = true
}

// serve runs tasks until the worker must leave or one panics, which spares each
// a deferred call of its own. It is entered with the mutex held and releases it.
func (w *worker) serve() (panicked error) {
	inTask := false // a panic anywhere else is a bug in the pool, and is not caught
	defer func() {
		if !inTask {
			return
		}
		if value := recover(); value != nil {
			panicked = &PanicError{Value: value, Stack: debug.Stack()}
		}
	}()
	for last := (*Group)(nil); w.next(last); {
		if !w.started {
			w.start()
		}
		w.called, inTask, last = true, true, w.group
		err := w.fn(w.taskContext())
		inTask = false
		w.pool.mu.Lock()
		w.finish(err)
	}
	return nil
}

// next waits for a task, or reports that the worker must leave. It is entered
// with the mutex held and releases it. Finding no task and parking are one
// step, so no wake-up can fall between them. fresh is as for take.
func (w *worker) next(fresh *Group) bool {
	p := w.pool
	if w.fn != nil { // the start hook called Goexit
		p.unlock()
		return true
	}
	for {
		if w.summoned {
			w.summoned, p.summoning = false, false
		}
		if !w.dismissed && (p.closed || p.stats.Workers > p.stats.MaxWorkers) {
			p.dismiss(w)
		}
		if w.dismissed {
			p.unlock()
			return false
		}
		if p.take(w, fresh) {
			p.unlock()
			return true
		}
		if w.started {
			p.park(w)
			p.unlock()
			w.lastScope, w.lastCtx = nil, nil
			<-w.wake
		} else {
			p.unlock()
			w.start()
		}
		p.mu.Lock()
		fresh = nil
	}
}

// start runs the start hook. A summoned worker has claimed its task by
// now, so a slow hook holds up no other.
func (w *worker) start() {
	w.started = true
	contain("OnWorkerStart", func() { w.values = w.pool.opts.OnWorkerStart(context.Background()) })
}

func (w *worker) taskContext() context.Context {
	s := w.lazyContext
	if tk := w.ticket; tk != nil && tk.lazyContext != nil {
		s = tk.lazyContext
	}
	if w.values == nil {
		return s
	}
	if s != w.lastScope {
		w.lastScope, w.lastCtx = s, withValues(s, w.values)
	}
	return w.lastCtx
}

// finish settles the task in hand. It is safe to enter again if the task's
// callback calls Goexit.
func (w *worker) finish(result error) {
	p, tk, g := w.pool, w.ticket, w.group
	g.refresh()
	state, err := Completed, result
	if w.lazyContext.cause != nil {
		state, err = Cancelled, w.lazyContext.cause
	}
	if tk != nil {
		tk.expire()
		tk.resolve(state, err)
		state, err = tk.state, tk.err
		tk.callBack()
		g.refresh()
		g.active.remove(&tk.block)
	}
	if state == Cancelled {
		p.stats.Cancelled++
		// A cancellation explains an error, but must not hide a bug.
		if _, panicked := errors.AsType[*PanicError](result); panicked {
			g.fail(errors.Join(err, result))
		}
	} else {
		p.stats.Completed++
		if err != nil {
			p.stats.Failed++
		}
	}
	w.fn, w.ticket, w.lazyContext, w.group, w.called = nil, nil, nil, nil, false
	p.stats.Running--
	wasFull := g.full()
	if g.running--; wasFull {
		g.reschedule()
	}
	if tk != nil {
		tk.settle()
	} else {
		g.settle(1, err)
	}
}

func (w *worker) leave() {
	p := w.pool
	defer func() {
		p.mu.Lock()
		defer p.unlock()
		delete(p.inside, w.goroutine)
		p.leaving--
		p.fitWorkers()
		p.noteExit()
	}()
	if stop := p.opts.OnWorkerStop; stop != nil && w.started {
		if w.values == nil {
			w.values = context.Background()
		}
		contain("OnWorkerStop", func() { stop(w.values) })
	}
}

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
	task      *task
	group     *Group // of the task or callback in hand
	parkedAt  int64  // in ticks of the idle clock
	summoned  bool
	dismissed bool

	// The rest belongs to the worker's own goroutine.
	started   bool
	called    bool            // the function of the task in hand has been called
	values    context.Context // from OnWorkerStart
	lastScope *scope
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
	for w.next() {
		w.start()
		w.called = true
		err := w.execute()
		w.pool.mu.Lock()
		w.finish(err)
	}
	returned = true
}

// next waits for a task, or reports that the worker must leave. It is entered
// with the mutex held and releases it. Finding no task and parking are one
// step, so no wake-up can fall between them.
func (w *worker) next() bool {
	p := w.pool
	if w.task != nil { // the start hook called Goexit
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
		if w.task = p.take(); w.task != nil {
			w.group = w.task.group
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
	}
}

// start runs the start hook, once. A summoned worker has claimed its task by
// now, so a slow hook holds up no other.
func (w *worker) start() {
	if w.started {
		return
	}
	w.started = true
	contain("OnWorkerStart", func() { w.values = w.pool.opts.OnWorkerStart(context.Background()) })
}

func (w *worker) execute() (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = &PanicError{Value: value, Stack: debug.Stack()}
		}
	}()
	return w.task.fn(w.taskContext())
}

func (w *worker) taskContext() context.Context {
	s := w.task.scope
	if tk := w.task.ticket; tk != nil && tk.scope != nil {
		s = tk.scope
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
	p, t, g := w.pool, w.task, w.group
	g.refresh()
	state, err := Completed, result
	if t.scope.cause != nil {
		state, err = Cancelled, t.scope.cause
	}
	if tk := t.ticket; tk != nil {
		tk.expire()
		tk.resolve(state, err)
		state, err = tk.state, tk.err
		tk.callBack()
		g.refresh()
		g.active.remove(t)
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
	w.task, w.group, w.called = nil, nil, false
	p.stats.Running--
	g.running--
	g.reschedule()
	p.settle(t, err)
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

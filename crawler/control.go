package crawler

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync/atomic"
)

// A control is how a run is stopped, and why.
type control struct {
	// ctx is the processor's, and ends with the caller's or on a failure.
	// fetchCtx also ends on a clean stop.
	ctx, fetchCtx context.Context
	abort, stop   context.CancelCauseFunc
	// halted keeps further pages from the processor.
	halted  atomic.Bool
	failure atomic.Pointer[error]
}

func newControl(ctx context.Context) *control {
	c := new(control)
	c.ctx, c.abort = context.WithCancelCause(ctx)
	c.fetchCtx, c.stop = context.WithCancelCause(c.ctx)
	return c
}

// stopping reports whether no more requests are to be made.
func (c *control) stopping() bool { return c.fetchCtx.Err() != nil }

// fail ends the crawl. The first error is the one that Run returns.
func (c *control) fail(err error) {
	c.failure.CompareAndSwap(nil, &err)
	c.halted.Store(true)
	c.abort(err)
}

func (c *control) failUnlessStopping(err error) {
	if err != nil && !c.stopping() {
		c.fail(err)
	}
}

// protect runs a function that calls the caller's code, and fails the crawl if it does not return.
func (c *control) protect(f func()) {
	returned := false
	defer func() {
		if returned {
			return
		}
		value := "runtime.Goexit was called"
		if recovered := recover(); recovered != nil {
			value = fmt.Sprint(recovered)
		}
		c.fail(&PanicError{Value: value, Stack: debug.Stack()})
	}()
	f()
	returned = true
}

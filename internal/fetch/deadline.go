package fetch

import (
	"context"
	"fmt"
	"sync"
	"time"
)

// A deadline times requests one after another, which is cheaper than a context for each.
type deadline struct {
	ctx    context.Context
	cancel context.CancelCauseFunc
	timer  *time.Timer
	limit  time.Duration
}

// deadlines holds those that are not in use.
type deadlines struct {
	parent context.Context
	limit  time.Duration

	mu   sync.Mutex
	free []*deadline
}

func (ds *deadlines) start() *deadline {
	if d := ds.take(); d != nil {
		d.extend()
		return d
	}
	d := &deadline{limit: ds.limit}
	d.ctx, d.cancel = context.WithCancelCause(ds.parent)
	d.timer = time.AfterFunc(d.limit, func() { d.cancel(timeoutError{d.limit}) })
	return d
}

func (ds *deadlines) take() (d *deadline) {
	ds.mu.Lock()
	defer ds.mu.Unlock()
	if last := len(ds.free) - 1; last >= 0 {
		d, ds.free = ds.free[last], ds.free[:last]
	}
	return d
}

func (ds *deadlines) stop(d *deadline) {
	if !d.timer.Stop() || d.ctx.Err() != nil {
		d.cancel(nil)
		return
	}
	ds.mu.Lock()
	defer ds.mu.Unlock()
	ds.free = append(ds.free, d)
}

func (d *deadline) extend() { d.timer.Reset(d.limit) }

// endWith ties the request to another context, until the returned function is called.
func (d *deadline) endWith(ctx context.Context) (untie func()) {
	end := func() { d.cancel(context.Cause(ctx)) }
	stop := context.AfterFunc(ctx, end)
	return func() {
		if !stop() {
			end() // now, or it could strike the next request
		}
	}
}

// explain names the timeout behind a bare cancellation from another transport.
func (d *deadline) explain(err error) error {
	if err != nil && d.ctx.Err() != nil && !is[timeoutError](err) && !is[streamError](err) {
		return context.Cause(d.ctx)
	}
	return err
}

type timeoutError struct{ limit time.Duration }

func (t timeoutError) Error() string { return fmt.Sprint("the request timed out after ", t.limit) }
func (t timeoutError) Unwrap() error { return context.DeadlineExceeded }

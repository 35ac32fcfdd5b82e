package workpool

import (
	"context"
	"sync/atomic"
	"time"
)

// lazyContext is a cancellable context that costs nothing until somebody asks for
// its Done channel. Only then does it register with its parent. If nobody has
// asked, a group can go idle and reuse it without allocating.
type lazyContext struct {
	parent  context.Context
	cause   error // set by cancel; guarded by the pool's mutex
	derived atomic.Pointer[derived]
}

type derived struct {
	ctx    context.Context
	cancel context.CancelCauseFunc
}

// resting stands in for the derived context of a lazyContext that no task is using,
// and which therefore may not register.
var resting = new(derived)

func (s *lazyContext) Deadline() (time.Time, bool) { return s.parent.Deadline() }
func (s *lazyContext) Done() <-chan struct{}       { return s.derive().ctx.Done() }
func (s *lazyContext) Err() error                  { return s.current().Err() }
func (s *lazyContext) Value(key any) any           { return s.current().Value(key) }

func (s *lazyContext) current() context.Context {
	if d := s.derived.Load(); d != nil && d != resting {
		return d.ctx
	}
	return s.parent
}

func (s *lazyContext) derive() *derived {
	for {
		old := s.derived.Load()
		if old != nil && old != resting {
			return old
		}
		ctx, cancel := context.WithCancelCause(s.parent)
		if old == resting {
			cancel(nil)
		}
		if d := (&derived{ctx, cancel}); s.derived.CompareAndSwap(old, d) {
			return d
		}
		cancel(nil)
	}
}

func (s *lazyContext) cancel(cause error) {
	s.cause = cause
	// A parent that has ended passes on its own error, which may be a deadline.
	if s.parent.Err() == nil {
		s.derive().cancel(cause)
	}
}

// rest ends any registration with the parent, and reports whether the lazyContext can
// be reused. It has to cancel: a holder of the Done channel would otherwise
// never hear of the parent's end.
func (s *lazyContext) rest() bool {
	if s.derived.CompareAndSwap(nil, resting) {
		return true
	}
	s.derive().cancel(nil)
	return false
}

// reuse undoes rest, and reports whether the lazyContext is still good.
func (s *lazyContext) reuse() bool { return s.derived.CompareAndSwap(resting, nil) }

// overlay is a context with the values of another ahead of its own.
type overlay struct {
	context.Context
	values context.Context
}

func withValues(ctx, values context.Context) context.Context {
	return &overlay{ctx, context.WithoutCancel(values)}
}

func (o *overlay) Value(key any) any {
	if value := o.values.Value(key); value != nil {
		return value
	}
	return o.Context.Value(key)
}

package workpool

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

// scope is a cancellable context that costs nothing until somebody asks for
// its Done channel. Only then does it register with its parent. If nobody has
// asked, a group can go idle and reuse it without allocating.
type scope struct {
	parent context.Context
	cause  error // set by cancel; guarded by the pool's mutex

	mu      sync.Mutex
	resting bool // no task is using it, so it may not register
	derived atomic.Pointer[derived]
}

type derived struct {
	ctx    context.Context
	cancel context.CancelCauseFunc
}

func (s *scope) Deadline() (time.Time, bool) { return s.parent.Deadline() }
func (s *scope) Done() <-chan struct{}       { return s.derive().ctx.Done() }
func (s *scope) Err() error                  { return s.current().Err() }
func (s *scope) Value(key any) any           { return s.current().Value(key) }

func (s *scope) current() context.Context {
	if d := s.derived.Load(); d != nil {
		return d.ctx
	}
	return s.parent
}

func (s *scope) derive() *derived {
	if d := s.derived.Load(); d != nil {
		return d
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.derived.Load() == nil {
		ctx, cancel := context.WithCancelCause(s.parent)
		if s.resting {
			cancel(nil)
		}
		s.derived.Store(&derived{ctx, cancel})
	}
	return s.derived.Load()
}

func (s *scope) cancel(cause error) {
	s.cause = cause
	// A parent that has ended passes on its own error, which may be a deadline.
	if s.parent.Err() == nil {
		s.derive().cancel(cause)
	}
}

// rest ends any registration with the parent, and reports whether the scope can
// be reused. It has to cancel: a holder of the Done channel would otherwise
// never hear of the parent's end.
func (s *scope) rest() bool {
	if s.setResting(true) {
		return true
	}
	s.derive().cancel(nil)
	return false
}

// reuse undoes rest, and reports whether the scope is still good.
func (s *scope) reuse() bool { return s.setResting(false) }

func (s *scope) setResting(resting bool) (untouched bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.resting = resting
	return s.derived.Load() == nil
}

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

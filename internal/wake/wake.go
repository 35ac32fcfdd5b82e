// Package wake is a condition variable whose wait also ends with a context or at a time.
package wake

import (
	"context"
	"sync"
	"time"
)

// A Signal is guarded by the lock of the state that it announces. The zero value is ready.
type Signal struct {
	waiters chan struct{}
}

// Broadcast wakes every waiter. It costs nothing when there is none.
func (s *Signal) Broadcast() {
	if s.waiters != nil {
		close(s.waiters)
		s.waiters = nil
	}
}

// Wait gives up the lock until a broadcast, the deadline (unless it is zero) or
// the end of ctx, whose error it then returns.
func (s *Signal) Wait(ctx context.Context, lock sync.Locker, deadline time.Time) error {
	if s.waiters == nil {
		s.waiters = make(chan struct{})
	}
	woken := s.waiters
	lock.Unlock()
	defer lock.Lock()

	var due <-chan time.Time
	if !deadline.IsZero() {
		timer := time.NewTimer(time.Until(deadline))
		defer timer.Stop()
		due = timer.C
	}
	select {
	case <-woken:
	case <-due:
	case <-ctx.Done():
	}
	return ctx.Err()
}

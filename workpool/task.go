package workpool

import (
	"context"
	"fmt"
)

// State is where a task is in its life.
type State uint8

// The states. Completed and Cancelled are final.
const (
	Queued    State = iota
	Running         // its function has been called
	Completed       // its function returned, with or without an error, or panicked
	Cancelled       // cancelled, timed out, dropped or refused; its function may still be running
)

func (s State) String() string {
	if s > Cancelled {
		return fmt.Sprintf("State(%d)", uint8(s))
	}
	return [...]string{"queued", "running", "completed", "cancelled"}[s]
}

func (s State) final() bool { return s >= Completed }

// Task is the handle of a function that returns a T. Its methods are safe for
// concurrent use.
type Task[T any] struct {
	ticket ticket
	value  T
}

// Submit queues fn in g and returns its handle. It never blocks. A task that
// [Group.Go] would refuse comes back cancelled, with that error. The task's
// error goes to its own waiters, not to [Group.Wait].
func Submit[T any](g *Group, fn func(context.Context) (T, error), opts ...Option) *Task[T] {
	t := &Task[T]{ticket: ticket{done: make(chan struct{}), ownsError: true}}
	var run func(context.Context) error
	if fn != nil {
		run = func(ctx context.Context) (err error) {
			t.value, err = fn(ctx)
			return err
		}
	}
	var o Option
	o.merge(opts)
	_ = g.enqueueTicket(run, &o, &t.ticket) // a refusal is the task's outcome
	return t
}

// Wait blocks until the task is completed or cancelled, and returns its result.
// If ctx ends first, Wait returns ctx's error and the task carries on. Called
// from the task that holds the only place in the same group, it returns ErrSelfWait.
func (t *Task[T]) Wait(ctx context.Context) (T, error) {
	if err := t.await(ctx); err != nil {
		var zero T
		return zero, err
	}
	return t.result()
}

// Done returns a channel that is closed once the task is completed or cancelled.
func (t *Task[T]) Done() <-chan struct{} { return t.ticket.done }

// State returns the task's state without blocking.
func (t *Task[T]) State() State {
	defer t.ticket.group.lock().unlock()
	t.ticket.refresh()
	return t.ticket.state
}

// Cancel ends the task with context.Canceled and wakes its waiters. A queued
// task never runs, a running one has its context cancelled, and a completed
// one stays completed.
func (t *Task[T]) Cancel() {
	defer t.ticket.group.lock().unlock()
	t.ticket.cancel(context.Canceled)
}

func (t *Task[T]) blockedByCaller() bool {
	g := t.ticket.group
	p := g.lock()
	t.ticket.refresh()
	blocked := !t.ticket.state.final() && g.limit == 1 && g.running == 1
	p.unlock()
	return blocked && g.holdsCaller()
}

func (t *Task[T]) await(ctx context.Context) error {
	if t.blockedByCaller() {
		return ErrSelfWait
	}
	return await(ctx, t.ticket.done)
}

func (t *Task[T]) result() (T, error) {
	if t.ticket.state == Cancelled {
		var zero T // the function may yet write to t.value
		return zero, t.ticket.err
	}
	return t.value, t.ticket.err
}

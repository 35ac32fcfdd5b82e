package workpool

import (
	"context"
	"errors"
	"slices"
)

// WaitAll waits for every task. It returns their values in order and their
// errors joined. If ctx ends first, it returns ctx's error and the tasks carry on.
func WaitAll[T any](ctx context.Context, tasks ...*Task[T]) ([]T, error) {
	values := make([]T, len(tasks))
	errs := make([]error, len(tasks))
	for i, t := range tasks {
		if err := t.await(ctx); err != nil {
			return nil, err
		}
		values[i], errs[i] = t.result()
	}
	return values, errors.Join(errs...)
}

// WaitAny returns the index of the first task to be completed or cancelled.
// The error is never a task's: it is ctx's, ErrNoTasks or ErrSelfWait, with index -1.
func WaitAny[T any](ctx context.Context, tasks ...*Task[T]) (int, error) {
	if len(tasks) == 0 {
		return -1, ErrNoTasks
	}
	if !slices.ContainsFunc(tasks, func(t *Task[T]) bool { return !t.blockedByCaller() }) {
		return -1, ErrSelfWait
	}
	if first := firstFinished(tasks); first >= 0 {
		return first, nil
	}
	waiting, stop := context.WithCancel(ctx)
	defer stop()
	for _, t := range tasks {
		go func() {
			_ = await(waiting, t.Done()) // either way, the wait is over
			stop()
		}()
	}
	<-waiting.Done()
	if first := firstFinished(tasks); first >= 0 {
		return first, nil
	}
	return -1, ctx.Err()
}

func firstFinished[T any](tasks []*Task[T]) int {
	first := -1
	for i, t := range tasks {
		if isClosed(t.Done()) && (first < 0 || t.ticket.finished < tasks[first].ticket.finished) {
			first = i
		}
	}
	return first
}

// Join runs all fns in g at once, as far as its limit allows, and returns as
// [WaitAll] does. If ctx ends first, they are cancelled.
func Join[T any](ctx context.Context, g *Group, fns ...func(context.Context) (T, error)) ([]T, error) {
	tasks := submitAll(g, fns)
	defer cancelAll(tasks)
	return WaitAll(ctx, tasks...)
}

// Choice runs all fns in g, returns the result of the first to finish, be it an
// error, and cancels the rest. If ctx ends first, all are cancelled.
func Choice[T any](ctx context.Context, g *Group, fns ...func(context.Context) (T, error)) (T, error) {
	tasks := submitAll(g, fns)
	defer cancelAll(tasks)
	first, err := WaitAny(ctx, tasks...)
	if err != nil {
		var zero T
		return zero, err
	}
	return tasks[first].result()
}

// Pipe runs stages in g one after another, passing value through them, and
// stops at the first error. If ctx ends, the stage under way is cancelled.
func Pipe[T any](ctx context.Context, g *Group, value T, stages ...func(context.Context, T) (T, error)) (T, error) {
	for _, stage := range stages {
		if err := ctx.Err(); err != nil {
			var zero T
			return zero, err
		}
		input := value
		task := Submit(g, func(ctx context.Context) (T, error) { return stage(ctx, input) })
		var err error
		if value, err = task.Wait(ctx); err != nil {
			task.Cancel()
			return value, err
		}
	}
	return value, nil
}

func submitAll[T any](g *Group, fns []func(context.Context) (T, error)) []*Task[T] {
	tasks := make([]*Task[T], len(fns))
	for i, fn := range fns {
		tasks[i] = Submit(g, fn)
	}
	return tasks
}

// cancelAll goes backwards, so that a cancelled task does not make way for a queued one.
func cancelAll[T any](tasks []*Task[T]) {
	for _, t := range slices.Backward(tasks) {
		t.Cancel()
	}
}

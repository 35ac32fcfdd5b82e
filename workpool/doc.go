// Package workpool runs tasks on an elastic set of goroutines, with
// priorities, groups that limit concurrency, typed results and cancellation.
//
// # Life cycle
//
// A task is submitted to a [Group], which never blocks, and is queued there.
// It is runnable once it heads its group, the group is below its limit, and
// neither group nor [Pool] is paused. A worker takes the runnable task of the
// highest priority, the oldest first. The task ends completed or cancelled, its
// waiters wake, its [OnDone] callback runs, and only then does it give up its
// place in the group. A group with no task left in any of these stages is idle.
//
// A worker that finishes a task takes the next one itself. With nothing to
// take it parks on a stack, so that the same few workers stay busy and those
// at the bottom reach the idle timeout and leave.
//
// # Contexts
//
// A task's context has its group's values and is cancelled with the task, the
// group, the pool or the group's own context. Tasks that it submits do not
// depend on it. Like an HTTP handler's, it must not be kept for later work: it
// may be cancelled once the group is idle, or, for a task that has a handle,
// a timeout or values, once the task returns.
//
// # Invariants
//
//   - One mutex guards a pool, its groups and their tasks. No task, callback or
//     hook runs under it.
//   - While a task is runnable, a worker is on its way to the queue or the pool
//     is at its maximum. One worker is summoned at a time, and it summons the
//     next, before running anything, if runnable tasks remain.
//   - A running task holds its place until it returns, even when cancelled.
//   - Each task settles exactly once, and its outcome never changes.
//   - Nothing in the pool or in a context refers to an idle group or to a
//     finished task's function.
package workpool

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
//
// # Origin
//
// The pool has the features of SmartThreadPool, ProcessQueue and the mixed producer-consumer loop.
// Thread abort, thread priority, stack size and COM apartments mean nothing for goroutines, and are
// left out. It uses only the standard library, and works inside a testing/synctest bubble.
//
// # Limits
//
//   - A wait that could only end after its own caller returns [ErrSelfWait]. Longer cycles are not
//     detected.
//   - At most MaxWorkers workers are between their two hooks, except while a lowered maximum takes
//     effect.
//   - A running task that is cancelled is reported as cancelled even if it finishes.
//
// # Cost
//
// [Group.Go] allocates nothing in steady state. A task that calls ctx.Done creates a real context once
// for each busy spell of its group, and worker values cost one allocation when a worker changes group
// or wakes. An idle group that has been used takes 240 bytes. Queued tasks take 16 bytes each, in
// blocks of 4 to 256, so that they cross from one core to another in bulk.
//
// Cancelling visits only the running tasks; a background sweep wakes the waiters of the queued ones and
// runs their callbacks. A pool registers once with each context that its busy groups use, and keeps up
// to eight unused registrations. A goroutine that finds the pool's mutex taken spins for up to about 20
// µs, so that the scheduler's state stays on one core. Submitting, running and parking read no clock.
package workpool

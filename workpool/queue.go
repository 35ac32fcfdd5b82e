package workpool

import "context"

// Queue feeds items to one handler, first in first out. It is a group whose
// tasks are all the same function. Its methods are safe for concurrent use,
// also from the handler.
type Queue[T any] struct {
	group    *Group
	handle   func(context.Context, T) error
	dequeued T // passes an item to TryDequeue, under the pool's mutex
}

// NewQueue returns a stopped queue that handles up to limit items at once on
// pool's workers. With a limit of 1 they are handled strictly in order.
// ctx and limit are as for [Pool.Group].
func NewQueue[T any](ctx context.Context, pool *Pool, limit int, handle func(context.Context, T) error) *Queue[T] {
	q := &Queue[T]{group: pool.Group(ctx, limit), handle: handle}
	q.Stop()
	return q
}

// Enqueue adds an item. It never blocks, and refuses as [Group.Go] does.
func (q *Queue[T]) Enqueue(item T) error {
	run := func(ctx context.Context) error { return q.handle(ctx, item) }
	return q.group.enqueueTicket(run, &Option{}, &ticket{giveBack: func() { q.dequeued = item }})
}

// TryDequeue removes the oldest waiting item, which the handler will not see.
func (q *Queue[T]) TryDequeue() (item T, ok bool) {
	g := q.group
	defer g.lock().unlock()
	if g.queued == 0 {
		return item, false
	}
	tk := g.head().ticket
	tk.ownsError = true
	tk.cancel(context.Canceled)
	tk.giveBack()
	item, q.dequeued = q.dequeued, item
	return item, true
}

// Len returns the number of items waiting.
func (q *Queue[T]) Len() int {
	defer q.group.lock().unlock()
	return q.group.queued
}

// Start begins or resumes handling items.
func (q *Queue[T]) Start() { q.group.Resume() }

// Stop hands out no more items until Start. Running handlers finish and new items are accepted.
func (q *Queue[T]) Stop() { q.group.Pause() }

// SetLimit changes how many items are handled at once, as [Group.SetLimit] does.
func (q *Queue[T]) SetLimit(limit int) { q.group.SetLimit(limit) }

// Run starts the queue and blocks until it is empty and no handler is active.
// A handler's error does not stop it; it returns the first, as [Group.Wait] does.
func (q *Queue[T]) Run(ctx context.Context) error {
	q.Start()
	return q.group.Wait(ctx)
}

// Close drops the waiting items, refuses new ones and, unless the handler is
// the caller, waits for running handlers. It is safe to repeat.
func (q *Queue[T]) Close() {
	g := q.group
	p := g.lock()
	g.closed = true
	g.dropQueued()
	p.unlock()
	_ = g.Wait(context.Background()) // handlers' errors are for Run
}

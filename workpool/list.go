package workpool

import (
	"context"
	"sync"
)

// task is an accepted function. The struct is recycled once the task has settled.
type task struct {
	next, prev *task
	fn         func(context.Context) error
	order      uint64
	group      *Group
	scope      *scope  // the group's, as of submission
	ticket     *ticket // nil for a plain Go
}

func (t *task) queue() *taskList { return &t.group.queues[t.order>>rankShift] }

// taskList is a doubly linked list in one word: the head's prev is the tail.
type taskList struct{ head *task }

func (l *taskList) push(t *task) {
	t.next, t.prev = nil, t
	l.takeAll(&taskList{t})
}

// takeAll moves the tasks of other to the end of l.
func (l *taskList) takeAll(other *taskList) {
	first := other.head
	other.head = nil
	switch {
	case l.head == nil:
		l.head = first
	case first != nil:
		tail := l.head.prev
		l.head.prev = first.prev
		tail.next, first.prev = first, tail
	}
}

func (l *taskList) remove(t *task) {
	if t.next != nil {
		t.next.prev = t.prev
	} else {
		l.head.prev = t.prev
	}
	if t == l.head {
		l.head = t.next
	} else {
		t.prev.next = t.next
	}
}

func (l *taskList) pop() *task {
	t := l.head
	l.remove(t)
	return t
}

func (l *taskList) all(yield func(*task) bool) {
	for t := l.head; t != nil && yield(t); {
		t = t.next
	}
}

const chainLength = 64

// spareChains holds chains of unused tasks where the collector can reclaim
// them, so that a burst does not cost its memory for ever.
var spareChains = sync.Pool{New: func() any {
	chain := new([chainLength]task)
	for i := range chainLength - 1 {
		chain[i].next = &chain[i+1]
	}
	return &chain[0]
}}

// freeList recycles tasks under the pool's mutex, visiting spareChains at most
// once in chainLength calls.
type freeList struct {
	head   *task
	length int
	full   *task // a whole chain in reserve
}

func (f *freeList) get() *task {
	if f.head == nil {
		f.head, f.full, f.length = f.full, nil, chainLength
		if f.head == nil {
			f.head = spareChains.Get().(*task)
		}
	}
	t := f.head
	f.head = t.next
	f.length--
	return t
}

func (f *freeList) put(t *task) {
	if f.length == chainLength {
		if f.full != nil {
			spareChains.Put(f.full)
		}
		f.head, f.full, f.length = nil, f.head, 0
	}
	*t = task{next: f.head}
	f.head = t
	f.length++
}

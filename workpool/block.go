package workpool

import (
	"context"
	"math/bits"
	"sync"
)

// task is an accepted function, as a queue stores it.
type task struct {
	fn    func(context.Context) error
	order uint64
}

// block holds a run of one group's tasks side by side. Linked one by one, each
// would cost a cache miss on its way from the submitter's core to the worker's.
// A task with a ticket has a block to itself, and so can leave its queue at any time.
type block struct {
	tasks       []task // tasks[front:] are queued
	front       int
	ticket      *ticket
	next, prev  *block
	group       *Group
	lazyContext *lazyContext // the group's, as of submission
}

func (b *block) hasRoom() bool { return len(b.tasks) < cap(b.tasks) }

// blockList is a doubly linked list in one word: the head's prev is the tail.
type blockList struct{ head *block }

func (l *blockList) push(b *block) {
	b.next, b.prev = nil, b
	l.takeAll(&blockList{b})
}

// takeAll moves the blocks of other to the end of l.
func (l *blockList) takeAll(other *blockList) {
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

func (l *blockList) remove(b *block) {
	if b.next != nil {
		b.next.prev = b.prev
	} else {
		l.head.prev = b.prev
	}
	if b == l.head {
		l.head = b.next
	} else {
		b.prev.next = b.next
	}
}

func (l *blockList) pop() *block {
	b := l.head
	l.remove(b)
	return b
}

// Plain tasks lie in blocks of 4, 16, 64 or 256. A longer queue gets larger
// ones, so that a million groups of one task each stay small.
const (
	blockSizes    = 4
	smallestBlock = 4
	chainTasks    = 2048 // what a whole chain of spare blocks has room for
)

// sizeIndex picks the largest size that is at most n, or else the smallest.
func sizeIndex(n int) int { return min(bits.Len(uint(n)>>3)/2, blockSizes-1) }

// surplusChains holds chains of unused blocks where the collector can reclaim
// them, so that a burst does not cost its memory for ever.
var surplusChains [blockSizes]sync.Pool

// spareBlocks recycles blocks of each size under the pool's mutex. It visits
// surplusChains only for a whole chain at a time.
type spareBlocks [blockSizes]struct {
	top   *block
	tasks int    // that the chain from top has room for
	full  *block // a whole chain in reserve
}

func (s *spareBlocks) get(queued int) *block {
	i := sizeIndex(queued)
	kept := &s[i]
	if kept.top == nil {
		if kept.top, kept.full = kept.full, nil; kept.top == nil {
			kept.top, _ = surplusChains[i].Get().(*block)
		}
		if kept.top == nil {
			return newBlock(smallestBlock << (2 * i))
		}
		kept.tasks = chainTasks
	}
	b := kept.top
	kept.top, kept.tasks = b.next, kept.tasks-cap(b.tasks)
	return b
}

func newBlock(size int) *block {
	if size > smallestBlock {
		return &block{tasks: make([]task, 0, size)}
	}
	small := new(struct { // next to its header, a short run is fetched along with it
		block
		room [smallestBlock]task
	})
	small.tasks = small.room[:0]
	return &small.block
}

// put takes a block that refers to no task's function.
func (s *spareBlocks) put(b *block) {
	i := sizeIndex(cap(b.tasks))
	kept := &s[i]
	if kept.tasks == chainTasks {
		if kept.full != nil {
			surplusChains[i].Put(kept.full)
		}
		kept.top, kept.tasks, kept.full = nil, 0, kept.top
	}
	*b = block{tasks: b.tasks[:0], next: kept.top}
	kept.top, kept.tasks = b, kept.tasks+cap(b.tasks)
}

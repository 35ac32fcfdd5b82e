package frontier

import (
	"cmp"
	"slices"
	"sort"
)

// A block is full once less than blockSlack of blockBytes is left.
const blockBytes, blockSlack = 64 << 10, 1 << 10

// A queue holds one host's entries in order. They are kept in their stored
// form, which is half the size and gives the collector no pointers to follow.
type queue struct {
	blocks []block // best first
	// superseded lists entries that were promoted, to be skipped where they still lie.
	superseded map[placed]struct{}
}

// A block is entries of one rank. Many of them take several, so that memory is freed as they are handed out.
type block struct {
	rank
	entries []byte
}

type rank struct {
	priority int16
	depth    int
}

type placed struct {
	key   uint64
	depth int
}

// compare puts the better rank first.
func (r rank) compare(other rank) int {
	return cmp.Or(cmp.Compare(other.priority, r.priority), cmp.Compare(r.depth, other.depth))
}

func (q *queue) pushBack(e *Entry) {
	want := rank{e.Priority, e.Depth}
	i := sort.Search(len(q.blocks), func(i int) bool { return q.blocks[i].compare(want) > 0 })
	switch {
	case i == 0 || q.blocks[i-1].rank != want:
		q.blocks = slices.Insert(q.blocks, i, block{rank: want})
	case len(q.blocks[i-1].entries) >= blockBytes-blockSlack:
		q.blocks = slices.Insert(q.blocks, i, block{want, make([]byte, 0, blockBytes)})
	default:
		i--
	}
	q.blocks[i].entries = AppendEntry(q.blocks[i].entries, e)
}

func (q *queue) pushFront(e *Entry) {
	want := rank{e.Priority, e.Depth}
	i, found := slices.BinarySearchFunc(q.blocks, want, block.compare)
	if !found {
		q.blocks = slices.Insert(q.blocks, i, block{rank: want})
	}
	q.blocks[i].entries = append(AppendEntry(nil, e), q.blocks[i].entries...)
}

func (q *queue) supersede(key uint64, depth int) {
	if q.superseded == nil {
		q.superseded = map[placed]struct{}{}
	}
	q.superseded[placed{key, depth}] = struct{}{}
}

func (q *queue) pop(host string, maxDepth int) (Entry, bool, error) {
	for len(q.blocks) > 0 {
		b := &q.blocks[0]
		e, size, err := ReadEntry(b.entries, host)
		if err != nil {
			return Entry{}, false, err
		}
		_, skip := q.superseded[placed{e.Key, e.Depth}]
		if !skip && e.Depth > maxDepth {
			break
		}
		if b.entries = b.entries[size:]; len(b.entries) == 0 {
			q.blocks = slices.Delete(q.blocks, 0, 1)
		}
		if !skip {
			return e, true, nil
		}
		delete(q.superseded, placed{e.Key, e.Depth})
	}
	return Entry{}, false, nil
}

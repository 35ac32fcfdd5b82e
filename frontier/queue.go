package frontier

import (
	"cmp"
	"slices"
)

// A queue holds one host's entries in order. They are kept in their stored
// form, which is half the size and gives the collector no pointers to follow.
type queue struct {
	levels []level // best first
	// superseded lists entries that were promoted, to be skipped where they still lie.
	superseded map[placed]struct{}
}

type level struct {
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

func (q *queue) levelOf(e *Entry) *level {
	want := rank{e.Priority, e.Depth}
	i, found := slices.BinarySearchFunc(q.levels, want, func(l level, want rank) int {
		return cmp.Or(cmp.Compare(want.priority, l.priority), cmp.Compare(l.depth, want.depth))
	})
	if !found {
		q.levels = slices.Insert(q.levels, i, level{rank: want})
	}
	return &q.levels[i]
}

func (q *queue) pushBack(e *Entry) {
	l := q.levelOf(e)
	l.entries = AppendEntry(l.entries, e)
}

func (q *queue) pushFront(e *Entry) {
	l := q.levelOf(e)
	l.entries = append(AppendEntry(nil, e), l.entries...)
}

func (q *queue) supersede(key uint64, depth int) {
	if q.superseded == nil {
		q.superseded = map[placed]struct{}{}
	}
	q.superseded[placed{key, depth}] = struct{}{}
}

func (q *queue) pop(host string, maxDepth int) (Entry, bool, error) {
	for len(q.levels) > 0 {
		l := &q.levels[0]
		e, size, err := ReadEntry(l.entries, host)
		if err != nil {
			return Entry{}, false, err
		}
		_, skip := q.superseded[placed{e.Key, e.Depth}]
		if !skip && e.Depth > maxDepth {
			break
		}
		if l.entries = l.entries[size:]; len(l.entries) == 0 {
			q.levels = slices.Delete(q.levels, 0, 1)
		}
		if !skip {
			return e, true, nil
		}
		delete(q.superseded, placed{e.Key, e.Depth})
	}
	return Entry{}, false, nil
}

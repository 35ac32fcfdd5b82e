package crawler

import (
	"errors"
	"math"

	"github.com/crawl/crawl/frontier"
	"github.com/crawl/crawl/workpool"
)

// A lease takes one host's entries from the frontier within the run's limits, and commits them.
type lease struct {
	granted frontier.Lease
	control *control
	// left is how many more entries may be taken under MaxPagesPerHost, counting those that are out.
	left, out int64
	taken     int64
	done      int64       // of the host, over all runs
	priority  int16       // of the last entry taken
	depths    map[int]int // entries that are out, by depth; kept under a depth limit
	// ended takes no more entries.
	ended, released bool
}

func newLease(granted frontier.Lease, c *Crawler, control *control) lease {
	l := lease{granted: granted, control: control, left: math.MaxInt64, done: granted.Host().Done}
	if c.MaxPagesPerHost > 0 {
		l.left = int64(c.MaxPagesPerHost) - l.done
	}
	if c.MaxDepth != 0 {
		l.depths = map[int]int{}
	}
	return l
}

func (l *lease) take() (frontier.Entry, bool) {
	if l.out >= l.left {
		return frontier.Entry{}, false
	}
	// A level starts only once the one above has committed, so that each page gets its true depth.
	maxDepth := math.MaxInt
	for depth := range l.depths {
		maxDepth = min(maxDepth, depth)
	}
	e, ok, err := l.granted.Next(maxDepth)
	if !l.check(err) || !ok {
		return e, false
	}
	l.taken, l.out, l.priority = l.taken+1, l.out+1, e.Priority
	if l.depths != nil {
		l.depths[e.Depth]++
	}
	return e, true
}

// level ranks the host's next worker among other hosts'.
func (l *lease) level() workpool.Level {
	switch {
	case l.priority > 0:
		return workpool.High
	case l.priority < 0:
		return workpool.Low
	}
	return workpool.Normal
}

func (l *lease) commit(c frontier.Change) bool {
	if c.Outcome == 0 && c.Wait == 0 && c.State == nil && len(c.Records)+len(c.Found) == 0 {
		return true
	}
	if c.Outcome != 0 {
		l.out--
		if l.depths[c.Entry.Depth] > 1 {
			l.depths[c.Entry.Depth]--
		} else {
			delete(l.depths, c.Entry.Depth)
		}
	}
	if c.Outcome == frontier.Done || c.Outcome == frontier.Failed {
		l.left, l.done = l.left-1, l.done+1
	}
	return l.check(l.granted.Commit(c))
}

// valid reports whether the host may still be sent requests.
func (l *lease) valid() bool { return l.check(l.granted.Err()) }

func (l *lease) release(park bool) {
	l.ended, l.released = true, true
	l.check(l.granted.Release(park || l.left <= 0))
}

// check handles an error from the frontier. Losing the lease is no failure: another process has the host now.
func (l *lease) check(err error) bool {
	if err != nil {
		l.ended = true
		if !errors.Is(err, frontier.ErrStale) {
			l.control.fail(err)
		}
	}
	return err == nil
}

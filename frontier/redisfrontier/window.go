package redisfrontier

import (
	"encoding/binary"
	"slices"

	"github.com/crawl/crawl/frontier"
)

// A window is read again when it falls to lowWindow, each time larger.
const lowWindow, largestWindow = 3, 64

// knowsHead reports whether the window shows the host's first entry, or that there is none.
func (l *lease) knowsHead() bool {
	best := min(l.unread, l.reading)
	if len(l.window) == 0 {
		return best == worstRank && !l.more
	}
	return l.window[0].rank() <= best
}

// expect notes that the worker is adding an entry to this host, and returns the policy to send it with.
func (l *lease) expect(e *frontier.Entry) policy {
	l.unread = min(l.unread, rankOf(e))
	if e.IfSeen != frontier.Promote {
		return policy(e.IfSeen)
	}
	for _, h := range l.out {
		if h.key == e.Key {
			return policy(frontier.Drop)
		}
	}
	l.unread = bestRank // any entry of the window may be the one that it replaces
	return promoteHeld
}

// askWindow adds a reading of the window to a request, if it needs one.
func (l *lease) askWindow(q *request) bool {
	runningOut := len(l.window) <= lowWindow && (l.more || l.unread != worstRank)
	if l.ended || !runningOut && l.knowsHead() {
		return false
	}
	l.size = min(4*l.size, largestWindow)
	l.asked = len(l.out) + l.size
	l.reading, l.unread = l.unread, worstRank
	q.addWindow(l.info.Name, l.asked)
	return true
}

// refill replaces the window with the head of the queue, less what the holder has had.
func (l *lease) refill(head []string) {
	l.window, l.more = make([]member, 0, len(head)), len(head) == l.asked
	l.reading, l.asked = worstRank, 0
	recent := l.w.recent.Load()
	for _, text := range head {
		m := member(text)
		recent.Add(binary.LittleEndian.Uint64([]byte(m[memberHead : memberHead+8])))
		if _, isOut := l.out[m.ticket()]; !isOut && !slices.Contains(l.report.settled, m) {
			l.window = append(l.window, m)
		}
	}
}

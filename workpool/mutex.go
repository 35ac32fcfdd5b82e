package workpool

import "sync"

// A contender spins for under a microsecond, then twice as long, and so on to about 20 µs in all.
const (
	firstSpin = 1 << 11
	lastSpin  = 1 << 15
)

// A mutex keeps clear of its holder for a while when it finds it taken. The
// scheduler's state then stays in one core's cache for many tasks. With a plain
// sync.Mutex it would move for each, which costs more than a small task does.
type mutex struct{ sync.Mutex }

func (m *mutex) Lock() {
	if !m.TryLock() {
		m.lockContended()
	}
}

func (m *mutex) lockContended() {
	for turns := firstSpin; turns <= lastSpin; turns *= 2 {
		for range turns {
			continue
		}
		if m.TryLock() {
			return
		}
	}
	m.Mutex.Lock()
}

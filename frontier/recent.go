package frontier

import "sync/atomic"

const recentKeys = 1 << 18

// Recent is a fixed 2 MiB cache of keys, with which a backend answers
// [Frontier.Seen] without a lock. It forgets, but a key that was never added
// is mistaken for one that was with odds of 1 in 2^46. The zero value is empty.
type Recent struct {
	slots [recentKeys]atomic.Uint64
}

// Add remembers a key, and forgets the one that shared its slot.
func (r *Recent) Add(key uint64) { r.slots[key%recentKeys].Store(key) }

// Has reports whether the key is remembered.
func (r *Recent) Has(key uint64) bool { return r.slots[key%recentKeys].Load() == key && key != 0 }

package frontier

import "sync/atomic"

// Recent is a cache of keys, of fixed size, with which a backend answers
// [Frontier.Seen] without a lock. It forgets, but a key that was never added is
// mistaken for one that was only with odds of its size in keys to 2^64.
type Recent struct {
	buckets []bucket
}

// A bucket is one line of the processor's cache, filled from the front.
type bucket [8]atomic.Uint64

// NewRecent returns an empty cache of 2^bits keys, which take 8 bytes each.
func NewRecent(bits int) *Recent { return &Recent{make([]bucket, 1<<max(0, bits-3))} }

func (r *Recent) bucketOf(key uint64) *bucket { return &r.buckets[key&uint64(len(r.buckets)-1)] }

// Add remembers a key, and may forget another.
func (r *Recent) Add(key uint64) {
	b := r.bucketOf(key)
	for i := range b {
		if held := b[i].Load(); held == key || held == 0 && b[i].CompareAndSwap(0, key) {
			return
		}
	}
	b[key>>61].Store(key)
}

// Has reports whether the key is remembered.
func (r *Recent) Has(key uint64) bool {
	b := r.bucketOf(key)
	for i := range b {
		if held := b[i].Load(); held == key || held == 0 {
			return held != 0
		}
	}
	return false
}

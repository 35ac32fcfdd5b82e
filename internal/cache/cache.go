// Package cache keeps the values that were used last, within a number of bytes.
package cache

import (
	"math"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// overhead makes small values count, so that there is a bound on their number too.
const overhead = 1 << 10

// A Cache may be used concurrently.
type Cache[K comparable, V any] struct {
	mu          sync.Mutex
	items       *simplelru.LRU[K, item[V]]
	bytes, room int
}

type item[V any] struct {
	value V
	size  int
	until time.Time
}

// New returns a cache of room bytes.
func New[K comparable, V any](room int) *Cache[K, V] {
	c := &Cache[K, V]{room: room}
	c.items, _ = simplelru.NewLRU(math.MaxInt, func(_ K, old item[V]) { c.bytes -= old.size }) // fails only for a size below 1
	return c
}

// Get returns a value that has not expired.
func (c *Cache[K, V]) Get(key K) (value V, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if kept, ok := c.items.Get(key); ok && time.Now().Before(kept.until) {
		return kept.value, true
	}
	return value, false
}

// Put keeps a value of size bytes until a time, unless it would fill the cache alone.
func (c *Cache[K, V]) Put(key K, value V, size int, until time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.items.Remove(key)
	if size += overhead; size > c.room {
		return
	}
	c.items.Add(key, item[V]{value, size, until})
	for c.bytes += size; c.bytes > c.room; {
		c.items.RemoveOldest()
	}
}

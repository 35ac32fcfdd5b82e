package body

import (
	"sync"
	"sync/atomic"
	"weak"
)

const (
	ballastBytes = 48 << 20
	// ballastAfter is how much garbage a crawl makes before it takes the ballast. Sooner
	// spares large crawls some collections, and costs small ones fresh memory.
	ballastAfter = 12 << 20
)

// A ballast spaces out collections while bodies are the caller's to keep. Those
// are garbage at the speed of the network, and with a crawl's small heap the
// collector would run every few dozen pages. A library may not set GOGC, but it
// can hold memory that counts as live and is never touched.
type ballast struct {
	garbage atomic.Int64
	held    atomic.Pointer[weights]
}

// weights are small, since the runtime clears all of an allocation that overlaps any used memory.
type weights [ballastBytes / weightBytes]*[weightBytes]byte

const weightBytes = 4 << 20

// processBallast lets any number of crawls hold the same one.
var processBallast struct {
	sync.Mutex
	weak.Pointer[weights]
}

func (b *ballast) count(garbage int) {
	if total := b.garbage.Add(int64(garbage)); total < ballastAfter || total-int64(garbage) >= ballastAfter {
		return
	}
	processBallast.Lock()
	defer processBallast.Unlock()
	held := processBallast.Value()
	if held == nil {
		held = new(weights)
		for i := range held {
			held[i] = new([weightBytes]byte)
		}
		processBallast.Pointer = weak.Make(held)
	}
	b.held.Store(held)
}

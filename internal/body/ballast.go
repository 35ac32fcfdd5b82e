package body

import (
	"sync"
	"sync/atomic"
	"weak"
)

// ballastBytes is the ballast's size, and how much garbage a crawl makes before it takes one.
const ballastBytes = 48 << 20

// A ballast spaces out collections while bodies are the caller's to keep. Those
// are garbage at the speed of the network, and with a crawl's small heap the
// collector would run every few dozen pages. A library may not set GOGC, but it
// can hold memory that counts as live and is never touched.
type ballast struct {
	garbage atomic.Int64
	held    atomic.Pointer[[ballastBytes]byte]
}

// processBallast lets any number of crawls hold the same one.
var processBallast struct {
	sync.Mutex
	weak.Pointer[[ballastBytes]byte]
}

func (b *ballast) count(garbage int) {
	if total := b.garbage.Add(int64(garbage)); total < ballastBytes || total-int64(garbage) >= ballastBytes {
		return
	}
	processBallast.Lock()
	defer processBallast.Unlock()
	held := processBallast.Value()
	if held == nil {
		held = new([ballastBytes]byte)
		processBallast.Pointer = weak.Make(held)
	}
	b.held.Store(held)
}

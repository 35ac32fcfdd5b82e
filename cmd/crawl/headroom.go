package main

import (
	"runtime"
	"runtime/metrics"
	"sync"
)

// headroom is how much garbage a check or an audit may leave between collections.
const headroom = 48 << 20

// leastPace keeps a very large site from being collected all the time.
const leastPace = 12

// keepHeadroom slows the collector for a small site, and hastens it for a large one, whose URLs stay in memory.
var keepHeadroom = sync.OnceFunc(paceAfterCollection)

func paceAfterCollection() {
	runtime.AddCleanup(new(*byte), func(struct{}) {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(live)
		setCollectorPace(int32(min(max(100*headroom/(1+live[0].Value.Uint64()), leastPace), startingPace-1)))
		paceAfterCollection()
	}, struct{}{})
}

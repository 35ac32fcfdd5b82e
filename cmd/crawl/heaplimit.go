package main

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"time"

	"github.com/crawl/crawl/job"
)

// leastHeapLimit is about what the costliest page holds while its content is written.
const leastHeapLimit = 400 << 20

// limitHeapFor keeps the collector from leaving as much garbage as huge pages hold, until stop is called. The
// limit follows what has stayed in memory for ten seconds, so a crawl that is itself large is not slowed.
func limitHeapFor(task job.Task) (stop func()) {
	if list, ok := task.(*job.List); !ok || !list.WantsContent() || os.Getenv("GOMEMLIMIT") != "" {
		return func() {}
	}
	ctx, stop := context.WithCancel(context.Background())
	go func() {
		var recent [100]int64
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		tick := time.Tick(10 * time.Second / time.Duration(len(recent)))
		for i := 0; ; i++ {
			metrics.Read(live)
			recent[i%len(recent)] = int64(live[0].Value.Uint64())
			debug.SetMemoryLimit(max(leastHeapLimit, 2*slices.Min(recent[:])))
			select {
			case <-tick:
			case <-ctx.Done():
				return
			}
		}
	}()
	return stop
}

package pool

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/alitto/pond/v2"
	"github.com/panjf2000/ants/v2"

	"github.com/crawl/crawl/workpool"
)

const (
	workers = 64
	million = 1_000_000
)

// A lane is a pool, or a group of one. Given a task, it returns a function that
// submits it, so that fitting the task to a library's signature is not timed.
type lane func(task func()) (submit func())

// A contender opens a pool and returns its maker of lanes. Limit 0 is the pool itself.
type contender struct {
	name string
	open func(b *testing.B) (newLane func(limit int) lane, stop func())
}

var (
	ours     = contender{"workpool", openWorkpool}
	withPond = contender{"pond", openPond}
	withAnts = contender{"ants", openAnts}
	// ants has no queue: Submit blocks while the pool is full, which deadlocks
	// tasks that submit, and it has no groups. There it gets the nearest thing.
	antsUnbounded = contender{"ants-unbounded", func(b *testing.B) (func(int) lane, func()) { return antsOfSize(b, -1) }}
	antsWithLocks = contender{"ants-mutex-per-group", openAnts}
)

func check(b *testing.B, err error) {
	if err != nil {
		b.Error(err)
	}
}

func openWorkpool(b *testing.B) (func(int) lane, func()) {
	pool := workpool.New(workpool.Options{MaxWorkers: workers})
	return func(limit int) lane {
		g := pool.Group(b.Context(), limit)
		return func(task func()) func() {
			fn := withContext(task)
			return func() { check(b, g.Go(fn)) }
		}
	}, pool.Close
}

func withContext(task func()) func(context.Context) error {
	return func(context.Context) error { task(); return nil }
}

func openPond(b *testing.B) (func(int) lane, func()) {
	pool := pond.NewPool(workers, pond.WithContext(b.Context()))
	return func(limit int) lane {
		sub := pool
		if limit > 0 {
			sub = pool.NewSubpool(limit)
		}
		return func(task func()) func() {
			return func() { check(b, sub.Go(task)) }
		}
	}, pool.StopAndWait
}

func openAnts(b *testing.B) (func(int) lane, func()) { return antsOfSize(b, workers) }

func antsOfSize(b *testing.B, size int) (func(int) lane, func()) {
	pool, err := ants.NewPool(size)
	if err != nil {
		b.Fatal(err)
	}
	return func(limit int) lane {
		var mu sync.Mutex
		return func(task func()) func() {
			fn := task
			if limit == 1 {
				fn = func() { mu.Lock(); task(); mu.Unlock() }
			}
			return func() { check(b, pool.Submit(fn)) }
		}
	}, pool.Release
}

// compare times each contender from the first submission until done has been
// called for every task. prepare builds the lanes and is not timed.
func compare(b *testing.B, tasks int, prepare func(newLane func(int) lane, done func()) (start func()), contenders ...contender) {
	for _, c := range contenders {
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			for range b.N {
				b.StopTimer()
				var finished atomic.Int64
				all := make(chan struct{})
				newLane, stop := c.open(b)
				start := prepare(newLane, func() {
					if finished.Add(1) == int64(tasks) {
						close(all)
					}
				})
				b.StartTimer()
				start()
				<-all
				b.StopTimer()
				stop()
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*tasks), "ns/task")
		})
	}
}

func oneSubmitter(b *testing.B, tasks int, work func()) {
	compare(b, tasks, func(newLane func(int) lane, done func()) func() {
		submit := newLane(0)(func() { work(); done() })
		return func() {
			for range tasks {
				submit()
			}
		}
	}, ours, withPond, withAnts)
}

func BenchmarkOneSubmitter(b *testing.B) { oneSubmitter(b, million, func() {}) }

func BenchmarkGroupsOfLimitOne(b *testing.B) {
	const groups = 10_000
	compare(b, million, func(newLane func(int) lane, done func()) func() {
		submits := make([]func(), groups)
		for i := range submits {
			submits[i] = newLane(1)(done)
		}
		return func() {
			for i := range million {
				submits[i%groups]()
			}
		}
	}, ours, withPond, antsWithLocks)
}

func BenchmarkTree(b *testing.B) {
	const fanOut, depth, nodes = 10, 6, 1_111_111
	compare(b, nodes, func(newLane func(int) lane, done func()) func() {
		pool := newLane(0)
		submit := pool(done)
		for range depth {
			submitChild := submit
			submit = pool(func() {
				for range fanOut {
					submitChild()
				}
				done()
			})
		}
		return submit
	}, ours, withPond, antsUnbounded)
}

func BenchmarkBusy10Microseconds(b *testing.B) {
	oneSubmitter(b, 100_000, func() {
		for end := time.Now().Add(10 * time.Microsecond); time.Now().Before(end); {
			continue
		}
	})
}

func BenchmarkAsleep10Microseconds(b *testing.B) {
	oneSubmitter(b, 100_000, func() { time.Sleep(10 * time.Microsecond) })
}

func BenchmarkAsleep1Millisecond(b *testing.B) {
	oneSubmitter(b, 20_000, func() { time.Sleep(time.Millisecond) })
}

package workpool_test

import (
	"context"
	"runtime"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/crawl/crawl/workpool"
)

// countingContext counts the registrations that the context package makes with it.
type countingContext struct {
	context.Context
	done       chan struct{}
	registered atomic.Int32
}

func (c *countingContext) Done() <-chan struct{} { return c.done }

func (c *countingContext) AfterFunc(func()) func() bool {
	c.registered.Add(1)
	return func() bool { return c.registered.Add(-1) >= 0 }
}

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // the second empties sync.Pools
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestMemory(t *testing.T) {
	scenario(t, "Go allocates nothing, even if the group is idle between tasks", Options{}, func(t *testing.T, ctx context.Context, p *Pool) {
		host, shared := p.Group(ctx, 1), p.Group(ctx, 0)
		fetch := func(context.Context) error { return shared.Go(nothing, Priority(Highest)) }
		assert.Zero(t, testing.AllocsPerRun(1000, func() {
			_ = host.Go(fetch)
			synctest.Wait()
		}))
		assert.EqualValues(t, 2002, p.Stats().Completed)
	})
	scenario(t, "a used, idle group costs under 256 bytes", Options{}, func(t *testing.T, ctx context.Context, p *Pool) {
		groups := make([]*Group, 5000)
		before := liveHeap()
		for i := range groups {
			groups[i] = p.Group(ctx, 1)
			require.NoError(t, groups[i].Go(nothing))
			require.NoError(t, groups[i].Wait(ctx))
		}
		each := (liveHeap() - before) / int64(len(groups))
		t.Log(each, "bytes")
		assert.Less(t, each, int64(256))
		runtime.KeepAlive(groups)
	})
	scenario(t, "idle groups are garbage and are not registered with their context", Options{}, func(t *testing.T, _ context.Context, p *Pool) {
		parent := &countingContext{Context: context.Background(), done: make(chan struct{})}
		var groups []weak.Pointer[Group]
		for range 100 {
			g := p.Group(parent, 1)
			groups = append(groups, weak.Make(g))
			submit(t, g, 2, func(ctx context.Context) error {
				g.PauseUntil(time.Now().Add(time.Hour))
				_ = ctx.Done()
				return nil
			})
			g.Cancel()
		}
		synctest.Wait()
		assert.EqualValues(t, 1, parent.registered.Load(), "the pool's own")
		p.Close()
		assert.Zero(t, parent.registered.Load())
		runtime.GC()
		for _, g := range groups {
			require.Nil(t, g.Value())
		}
	})
	scenario(t, "a parked worker does not hold its last group", Options{MinWorkers: 1}, func(t *testing.T, ctx context.Context, p *Pool) {
		g := p.Group(ctx, 1)
		last := weak.Make(g)
		submit(t, g, 2, nothing)
		runtime.GC()
		assert.Nil(t, last.Value())
	})
	scenario(t, "finished closures are garbage while handle, group and worker live", Options{MinWorkers: 1}, func(t *testing.T, ctx context.Context, p *Pool) {
		var held []weak.Pointer[[1024]byte]
		holding := func() func(context.Context) (int, error) {
			data := new([1024]byte)
			held = append(held, weak.Make(data))
			return func(context.Context) (int, error) { return int(data[0]), nil }
		}
		g := p.Group(ctx, 1)
		completed := Submit(g, holding())
		synctest.Wait()
		g.Pause()
		cancelled := Submit(g, holding())
		cancelled.Cancel()
		synctest.Wait()
		runtime.GC()
		assert.Nil(t, held[0].Value())
		assert.Nil(t, held[1].Value())
		assert.Equal(t, []State{Completed, Cancelled}, []State{completed.State(), cancelled.State()})
	})
}

package workpool_test

import (
	"context"
	"runtime"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/crawl/crawl/workpool"
)

func TestElasticity(t *testing.T) {
	scenario(t, "a worker starts only when none is idle, up to the maximum", Options{MaxWorkers: 4}, func(t *testing.T, ctx context.Context, p *Pool) {
		g := p.Group(ctx, 0)
		assert.Zero(t, p.Stats().Workers)
		for range 3 {
			submit(t, g, 1, nothing)
		}
		assert.Equal(t, 1, p.Stats().Workers)
		submit(t, g, 6, sleep(time.Second))
		assert.Equal(t, Stats{Workers: 4, MaxWorkers: 4, Running: 4, Queued: 2, Submitted: 9, Completed: 3}, p.Stats())
	})
	scenario(t, "a runnable task never waits behind a blocked one", Options{MaxWorkers: 500}, func(t *testing.T, ctx context.Context, p *Pool) {
		g := p.Group(ctx, 0)
		submit(t, g, 1, func(context.Context) error {
			for range 499 {
				assert.NoError(t, g.Go(sleep(time.Second)))
			}
			time.Sleep(time.Second)
			return nil
		})
		assert.Equal(t, 500, p.Stats().Running)
	})
	scenario(t, "workers leave after the timeout, down to the minimum", Options{MinWorkers: 2, MaxWorkers: 8, IdleTimeout: 8 * time.Second}, func(t *testing.T, ctx context.Context, p *Pool) {
		assert.Equal(t, 2, p.Stats().IdleWorkers)
		submit(t, p.Group(ctx, 0), 8, sleep(time.Second))
		synctest.Sleep(9*time.Second - 1)
		assert.Equal(t, 8, p.Stats().Workers)
		synctest.Sleep(time.Second + 1)
		assert.Equal(t, 2, p.Stats().Workers)
		synctest.Sleep(time.Hour)
		assert.Equal(t, 2, p.Stats().Workers)
	})
	scenario(t, "sixty workers fed a task a second shrink to one or two", Options{MaxWorkers: 60, IdleTimeout: time.Minute}, func(t *testing.T, ctx context.Context, p *Pool) {
		g := p.Group(ctx, 0)
		submit(t, g, 60, sleep(time.Second))
		for range 70 {
			time.Sleep(time.Second)
			submit(t, g, 1, sleep(time.Second))
		}
		assert.LessOrEqual(t, p.Stats().Workers, 2)
	})
	scenario(t, "a task that arrives as the last worker leaves is not stranded", Options{MaxWorkers: 1, IdleTimeout: 8 * time.Second}, func(t *testing.T, ctx context.Context, p *Pool) {
		g := p.Group(ctx, 0)
		for range 500 {
			synctest.Wait()
			time.Sleep(8 * time.Second)
			require.NoError(t, g.Go(nothing))
			require.NoError(t, g.Wait(ctx))
		}
		assert.EqualValues(t, 500, p.Stats().Completed)
	})
	scenario(t, "no wake-up is lost while a worker parks", Options{MaxWorkers: 1}, func(t *testing.T, ctx context.Context, p *Pool) {
		g, ran := p.Group(ctx, 0), make(chan struct{})
		for range 10_000 {
			require.NoError(t, g.Go(func(context.Context) error { ran <- struct{}{}; return nil }))
			<-ran
		}
	})
	scenario(t, "pools are independent", Options{MaxWorkers: 1, Paused: true}, func(t *testing.T, ctx context.Context, p *Pool) {
		other := New(Options{})
		defer other.Close()
		submit(t, other.Group(ctx, 0), 1, sleep(time.Second))
		p.Cancel()
		p.Close()
		require.NoError(t, other.Wait(ctx))
		assert.EqualValues(t, 1, other.Stats().Completed)
	})
}

func TestResizing(t *testing.T) {
	scenario(t, "growing acts at once", Options{MaxWorkers: 1}, func(t *testing.T, ctx context.Context, p *Pool) {
		submit(t, p.Group(ctx, 0), 5, sleep(time.Second))
		p.SetMaxWorkers(4)
		synctest.Wait()
		assert.Equal(t, 4, p.Stats().Running)
	})
	scenario(t, "shrinking drops idle workers first and keeps the last", Options{MinWorkers: 6}, func(t *testing.T, ctx context.Context, p *Pool) {
		g := p.Group(ctx, 0)
		submit(t, g, 3, sleep(time.Second))
		p.SetMaxWorkers(1)
		assert.Equal(t, Stats{Workers: 3, MinWorkers: 1, MaxWorkers: 1, Running: 3, Submitted: 3}, p.Stats())
		submit(t, g, 2, sleep(time.Second))
		synctest.Sleep(time.Second)
		assert.Equal(t, Stats{Workers: 1, MinWorkers: 1, MaxWorkers: 1, Running: 1, Queued: 1, Submitted: 5, Completed: 3}, p.Stats())
	})
	scenario(t, "a task can shrink its own pool", Options{MaxWorkers: 8}, func(t *testing.T, ctx context.Context, p *Pool) {
		submit(t, p.Group(ctx, 0), 50, func(context.Context) error { p.SetMaxWorkers(1); return nil })
		assert.EqualValues(t, 50, p.Stats().Completed)
	})
	scenario(t, "a minimum past the maximum moves both, and a lower one lets workers go", Options{MaxWorkers: 2}, func(t *testing.T, _ context.Context, p *Pool) {
		p.SetMinWorkers(5)
		assert.Equal(t, Stats{Workers: 5, IdleWorkers: 5, MinWorkers: 5, MaxWorkers: 5}, p.Stats())
		p.SetMinWorkers(1)
		synctest.Sleep(time.Minute)
		assert.Equal(t, 1, p.Stats().Workers)
	})
	scenario(t, "bad input is named", Options{}, func(t *testing.T, ctx context.Context, p *Pool) {
		assert.PanicsWithValue(t, "workpool: MaxWorkers is -1; it must not be negative", func() { New(Options{MaxWorkers: -1}) })
		assert.Panics(t, func() { p.Group(ctx, -1) })
		assert.ErrorContains(t, p.Group(ctx, 0).Go(nothing, Priority(9)), "priority 9")
		_, err := Submit[int](p.Group(ctx, 0), nil).Wait(ctx)
		assert.ErrorContains(t, err, "nil")
	})
}

func TestPoolPauseCapAndClose(t *testing.T) {
	scenario(t, "pausing lets running tasks finish and accepts new ones", Options{MaxWorkers: 1, Paused: true}, func(t *testing.T, ctx context.Context, p *Pool) {
		submit(t, p.Group(ctx, 0), 2, sleep(time.Second))
		assert.Equal(t, 2, p.Stats().Queued)
		p.Resume()
		synctest.Wait()
		p.Pause()
		submit(t, p.Group(ctx, 0), 1, nothing)
		synctest.Sleep(time.Hour)
		assert.Equal(t, Stats{MaxWorkers: 1, Queued: 2, Submitted: 3, Completed: 1}, p.Stats())
	})
	scenario(t, "the cap refuses until there is room", Options{MaxQueued: 2, Paused: true}, func(t *testing.T, ctx context.Context, p *Pool) {
		g := p.Group(ctx, 0)
		submit(t, g, 2, nothing)
		assert.ErrorIs(t, g.Go(nothing), ErrFull)
		g.Cancel()
		assert.NoError(t, g.Go(nothing))
	})
	scenario(t, "Close waits for running tasks, drops the rest and can be repeated", Options{MaxWorkers: 1}, func(t *testing.T, ctx context.Context, p *Pool) {
		g, start := p.Group(ctx, 0), time.Now()
		running := Submit(g, func(ctx context.Context) (int, error) { time.Sleep(time.Second); return 1, ctx.Err() })
		queued := Submit(g, after(0, 2, nil))
		submit(t, g, 1, nothing)
		go p.Close()
		_, err := queued.Wait(ctx)
		assert.ErrorIs(t, err, ErrClosed)
		assert.Zero(t, time.Since(start))
		p.Close()
		assert.Equal(t, time.Second, time.Since(start))
		_, err = running.Wait(ctx)
		assert.NoError(t, err)
		assert.ErrorIs(t, g.Wait(ctx), ErrClosed)
		assert.ErrorIs(t, g.Go(nothing), ErrClosed)
		assert.Equal(t, Stats{MaxWorkers: 1, Submitted: 3, Completed: 1, Cancelled: 2}, p.Stats())
	})
	scenario(t, "a task can close its own pool", Options{}, func(t *testing.T, ctx context.Context, p *Pool) {
		g := p.Group(ctx, 0)
		submit(t, g, 1, func(context.Context) error { p.Close(); return nil })
		assert.NoError(t, g.Wait(ctx))
	})
}

func TestWorkerHooks(t *testing.T) {
	var live, started atomic.Int32
	counting := Options{
		MaxWorkers: 3,
		OnWorkerStart: func(ctx context.Context) context.Context {
			assert.LessOrEqual(t, live.Add(1), int32(3))
			id := started.Add(1)
			time.Sleep(time.Second)
			return context.WithValue(ctx, key("worker"), id)
		},
		OnWorkerStop: func(ctx context.Context) {
			assert.NotNil(t, ctx.Value(key("worker")))
			time.Sleep(time.Second)
			live.Add(-1)
		},
	}
	scenario(t, "each worker has its own value, and slow hooks overlap", counting, func(t *testing.T, ctx context.Context, p *Pool) {
		var seen journal[int32]
		g := p.Group(ctx, 0)
		note := func(ctx context.Context) error { seen.add(ctx.Value(key("worker")).(int32)); return nil }
		submit(t, g, 3, note)
		synctest.Sleep(time.Second)
		assert.ElementsMatch(t, []int32{1, 2, 3}, seen.all())

		p.SetMaxWorkers(1)
		p.SetMaxWorkers(3)
		submit(t, g, 3, sleep(time.Minute))
		synctest.Sleep(time.Second)
		assert.Equal(t, 3, p.Stats().Running)
		p.Close()
		assert.Zero(t, live.Load())
	})
	for name, fail := range map[string]func(){"panic": func() { panic("hook") }, "Goexit": runtime.Goexit} {
		failing := Options{
			MaxWorkers:    1,
			OnWorkerStart: func(context.Context) context.Context { fail(); return nil },
			OnWorkerStop:  func(context.Context) { fail() },
		}
		scenario(t, "a "+name+" in a hook costs no task", failing, func(t *testing.T, ctx context.Context, p *Pool) {
			g := p.Group(ctx, 0)
			submit(t, g, 2, nothing)
			assert.NoError(t, g.Wait(ctx))
		})
	}
}

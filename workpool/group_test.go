package workpool_test

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/crawl/crawl/workpool"
)

func TestGroups(t *testing.T) {
	scenario(t, "priority comes first and then age, across groups", Options{MaxWorkers: 1, Paused: true}, func(t *testing.T, ctx context.Context, p *Pool) {
		var got journal[int]
		groups := make([]*Group, 23)
		for i := range groups {
			groups[i] = p.Group(ctx, i%2)
		}
		byLevel := map[Level][]int{}
		for i := range 500 {
			level := Lowest + Level(i*i/7%5)
			byLevel[level] = append(byLevel[level], i)
			require.NoError(t, groups[i*i%len(groups)].Go(got.task(i), Priority(level)))
		}
		var want []int
		for level := Highest; level >= Lowest; level-- {
			want = append(want, byLevel[level]...)
		}
		p.Resume()
		require.NoError(t, p.Wait(ctx))
		assert.Equal(t, want, got.all())
	})
	scenario(t, "the limit holds, takes no spare worker and can change", Options{MaxWorkers: 9}, func(t *testing.T, ctx context.Context, p *Pool) {
		g := p.Group(ctx, 2)
		submit(t, g, 9, sleep(time.Second))
		assert.Equal(t, 2, p.Stats().Workers)
		g.SetLimit(4)
		synctest.Wait()
		g.SetLimit(1)
		assert.Equal(t, 4, p.Stats().Running)
		synctest.Sleep(time.Second)
		assert.Equal(t, 1, p.Stats().Running)
	})
	scenario(t, "a task submits without blocking, and idle is signalled once, at the end", Options{MaxWorkers: 1}, func(t *testing.T, ctx context.Context, p *Pool) {
		g := p.Group(ctx, 1)
		var idleAt journal[int64]
		g.OnIdle(func() { idleAt.add(p.Stats().Completed) })
		submit(t, g, 1, func(context.Context) error {
			assert.False(t, g.Idle())
			for range 5000 {
				assert.NoError(t, g.Go(nothing))
			}
			return nil
		})
		assert.True(t, g.Idle())
		assert.Equal(t, []int64{5001}, idleAt.all())
	})
	scenario(t, "the pool is not idle between chained stages", Options{}, func(t *testing.T, ctx context.Context, p *Pool) {
		first, second := p.Group(ctx, 0), p.Group(ctx, 0)
		first.OnIdle(func() {
			time.Sleep(time.Second)
			assert.NoError(t, second.Go(sleep(time.Second)))
			panic("contained")
		})
		submit(t, first, 1, nothing)
		require.NoError(t, p.Wait(ctx))
		assert.EqualValues(t, 2, p.Stats().Completed)
	})
	scenario(t, "waiting on nothing returns at once", Options{Paused: true}, func(t *testing.T, ctx context.Context, p *Pool) {
		assert.NoError(t, p.Group(ctx, 1).Wait(ctx))
		assert.NoError(t, p.Wait(ctx))
	})
	scenario(t, "a wait ends with its context", Options{}, func(t *testing.T, ctx context.Context, p *Pool) {
		g := p.Group(ctx, 1)
		task := Submit(g, after(time.Hour, 1, nil))
		short, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		assert.ErrorIs(t, g.Wait(short), context.DeadlineExceeded)
		assert.ErrorIs(t, p.Wait(short), context.DeadlineExceeded)
		_, err := task.Wait(short)
		assert.ErrorIs(t, err, context.DeadlineExceeded)
		assert.Equal(t, Running, task.State())
	})
	scenario(t, "waiting on your own group is an error, whatever the context", Options{MaxWorkers: 2}, func(t *testing.T, ctx context.Context, p *Pool) {
		g, other := p.Group(ctx, 1), p.Group(ctx, 1)
		require.NoError(t, g.Go(func(context.Context) error {
			assert.ErrorIs(t, g.Wait(ctx), ErrSelfWait)
			assert.ErrorIs(t, p.Wait(ctx), ErrSelfWait)
			_, err := Join(ctx, g, after(0, 1, nil))
			assert.ErrorIs(t, err, ErrSelfWait)
			_, err = Choice(ctx, g, after(0, 1, nil))
			assert.ErrorIs(t, err, ErrSelfWait)
			assert.NoError(t, other.Go(sleep(time.Second)))
			return other.Wait(ctx)
		}, OnDone(func(State, error) { assert.ErrorIs(t, g.Wait(ctx), ErrSelfWait) })))
		assert.NoError(t, g.Wait(ctx))
	})
	scenario(t, "the first error is kept until it is seen and new work arrives", Options{}, func(t *testing.T, ctx context.Context, p *Pool) {
		g := p.Group(ctx, 1)
		submit(t, g, 1, func(context.Context) error { return errBoom })
		submit(t, g, 1, func(context.Context) error { panic("later") })
		assert.Equal(t, errBoom, g.Wait(ctx))
		assert.Equal(t, errBoom, g.Wait(ctx))
		submit(t, g, 1, nothing)
		assert.NoError(t, g.Wait(ctx))
	})
	scenario(t, "values arrive from the group and the submitter, without its cancellation", Options{Paused: true}, func(t *testing.T, ctx context.Context, p *Pool) {
		g := p.Group(context.WithValue(context.WithValue(ctx, key("a"), "group"), key("b"), "group"), 0)
		submitter, cancel := context.WithCancel(context.WithValue(ctx, key("b"), "submitter"))
		submit(t, g, 1, func(ctx context.Context) error {
			assert.Equal(t, "group", ctx.Value(key("a")))
			assert.Equal(t, "submitter", ctx.Value(key("b")))
			return ctx.Err()
		}, Values(submitter))
		cancel()
		p.Resume()
		assert.NoError(t, g.Wait(ctx))
	})
}

func TestGroupPauses(t *testing.T) {
	scenario(t, "a paused group holds up no other, and resumes apart from the pool", Options{MaxWorkers: 1}, func(t *testing.T, ctx context.Context, p *Pool) {
		var ran journal[string]
		g := p.Group(ctx, 0)
		g.Pause()
		submit(t, g, 1, ran.task("paused"))
		submit(t, p.Group(ctx, 0), 1, ran.task("other"))
		p.Resume()
		synctest.Wait()
		assert.Equal(t, []string{"other"}, ran.all())
		g.Resume()
		synctest.Wait()
		assert.Equal(t, []string{"other", "paused"}, ran.all())
	})
	scenario(t, "a task paces its own group and no worker sleeps", Options{}, func(t *testing.T, ctx context.Context, p *Pool) {
		g, start := p.Group(ctx, 1), time.Now()
		var starts journal[time.Duration]
		submit(t, g, 3, func(context.Context) error {
			starts.add(time.Since(start))
			g.PauseUntil(time.Now().Add(time.Second))
			return nil
		})
		assert.Zero(t, p.Stats().Running)
		require.NoError(t, g.Wait(ctx))
		assert.Equal(t, []time.Duration{0, time.Second, 2 * time.Second}, starts.all())
		assert.Equal(t, 2*time.Second, time.Since(start), "a pause with nothing queued is idle")

		submit(t, g, 1, nothing)
		require.NoError(t, g.Wait(ctx))
		assert.Equal(t, 3*time.Second, time.Since(start), "the pause outlasts being idle")
	})
	scenario(t, "the latest time counts, and Resume ends it", Options{}, func(t *testing.T, ctx context.Context, p *Pool) {
		g, start := p.Group(ctx, 1), time.Now()
		g.PauseUntil(start.Add(time.Second))
		submit(t, g, 1, nothing)
		for _, d := range []time.Duration{3, 2, -1} {
			g.PauseUntil(start.Add(d * time.Second))
		}
		require.NoError(t, g.Wait(ctx))
		g.PauseUntil(start.Add(time.Hour))
		submit(t, g, 1, nothing)
		g.Resume()
		require.NoError(t, g.Wait(ctx))
		assert.Equal(t, 3*time.Second, time.Since(start))
	})
	scenario(t, "the time passing does not undo Pause", Options{}, func(t *testing.T, ctx context.Context, p *Pool) {
		g := p.Group(ctx, 1)
		var ran atomic.Bool
		g.PauseUntil(time.Now().Add(time.Second))
		submit(t, g, 1, func(context.Context) error { ran.Store(true); return nil })
		g.Pause()
		synctest.Sleep(time.Hour)
		assert.False(t, ran.Load())
	})
}

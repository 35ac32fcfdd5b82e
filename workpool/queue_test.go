package workpool_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/crawl/crawl/workpool"
)

func TestQueue(t *testing.T) {
	wide := Options{MaxWorkers: 8}
	fill := func(t *testing.T, q *Queue[int], n int) {
		for i := range n {
			require.NoError(t, q.Enqueue(i))
		}
	}
	slow := func(ctx context.Context, _ int) error { return sleep(time.Second)(ctx) }

	scenario(t, "one worker keeps the order, past failures and for items that the handler adds", wide, func(t *testing.T, ctx context.Context, p *Pool) {
		var got journal[int]
		var q *Queue[int]
		q = NewQueue(ctx, p, 1, func(_ context.Context, n int) error {
			got.add(n)
			if n >= 10 {
				panic(errBoom)
			}
			time.Sleep(time.Second)
			return q.Enqueue(n + 10)
		})
		assert.NoError(t, q.Run(ctx), "an empty queue ends")
		q.Stop()
		fill(t, q, 3)
		assert.ErrorIs(t, q.Run(ctx), errBoom)
		assert.Equal(t, []int{0, 1, 2, 10, 11, 12}, got.all())
	})
	scenario(t, "it starts, resizes and stops", wide, func(t *testing.T, ctx context.Context, p *Pool) {
		q := NewQueue(ctx, p, 1, slow)
		fill(t, q, 6)
		for _, step := range []struct {
			act  func()
			left int
		}{{func() {}, 6}, {q.Start, 5}, {func() { q.SetLimit(3) }, 3}, {func() { q.Stop(); time.Sleep(time.Hour) }, 3}} {
			step.act()
			synctest.Wait()
			assert.Equal(t, step.left, q.Len())
		}
	})
	scenario(t, "a dequeued item is not handled", wide, func(t *testing.T, ctx context.Context, p *Pool) {
		var got journal[int]
		q := NewQueue(ctx, p, 1, func(_ context.Context, n int) error { got.add(n); return nil })
		fill(t, q, 3)
		for want := range 2 {
			item, ok := q.TryDequeue()
			assert.True(t, ok)
			assert.Equal(t, want, item)
		}
		require.NoError(t, q.Run(ctx))
		assert.Equal(t, []int{2}, got.all())
		_, ok := q.TryDequeue()
		assert.False(t, ok)
	})
	scenario(t, "Close waits for the handler, drops the rest and spares the pool", wide, func(t *testing.T, ctx context.Context, p *Pool) {
		q, start := NewQueue(ctx, p, 1, slow), time.Now()
		fill(t, q, 3)
		q.Start()
		synctest.Wait()
		q.Close()
		q.Close()
		assert.Equal(t, time.Second, time.Since(start))
		assert.ErrorIs(t, q.Enqueue(1), ErrClosed)
		assert.NoError(t, p.Group(ctx, 0).Go(nothing))
	})
}

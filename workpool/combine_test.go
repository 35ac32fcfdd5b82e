package workpool_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/crawl/crawl/workpool"
)

func TestCombinators(t *testing.T) {
	wide := Options{MaxWorkers: 8}
	scenario(t, "WaitAny names the first to finish, and WaitAll keeps the order", wide, func(t *testing.T, ctx context.Context, p *Pool) {
		g := p.Group(ctx, 0)
		tasks := []*Task[int]{Submit(g, after(2*time.Second, 1, errBoom)), Submit(g, after(time.Second, 2, nil))}
		for range 2 {
			first, err := WaitAny(ctx, tasks...)
			require.NoError(t, err)
			assert.Equal(t, 1, first)
			values, err := WaitAll(ctx, tasks...)
			assert.ErrorIs(t, err, errBoom)
			assert.Equal(t, []int{1, 2}, values)
		}
	})
	scenario(t, "Join runs all at once", wide, func(t *testing.T, ctx context.Context, p *Pool) {
		start := time.Now()
		values, err := Join(ctx, p.Group(ctx, 0), after(time.Second, "a", nil), after(time.Second, "b", nil))
		require.NoError(t, err)
		assert.Equal(t, []string{"a", "b"}, values)
		assert.Equal(t, time.Second, time.Since(start))
	})
	scenario(t, "Choice takes the first and cancels the rest", wide, func(t *testing.T, ctx context.Context, p *Pool) {
		slow := func(ctx context.Context) (string, error) { return "slow", untilCancelled(ctx) }
		value, err := Choice(ctx, p.Group(ctx, 0), slow, after(time.Second, "quick", nil), slow)
		require.NoError(t, err)
		assert.Equal(t, "quick", value)
		require.NoError(t, p.Wait(ctx))
		assert.EqualValues(t, 2, p.Stats().Cancelled)
	})
	scenario(t, "Pipe goes in order and stops at an error", wide, func(t *testing.T, ctx context.Context, p *Pool) {
		add := func(suffix string, err error) func(context.Context, string) (string, error) {
			return func(_ context.Context, s string) (string, error) { return s + suffix, err }
		}
		value, err := Pipe(ctx, p.Group(ctx, 0), ">", add("a", nil), add("b", errBoom), add("c", nil))
		assert.ErrorIs(t, err, errBoom)
		assert.Equal(t, ">ab", value)
	})
	scenario(t, "giving up cancels the work", wide, func(t *testing.T, ctx context.Context, p *Pool) {
		g := p.Group(ctx, 0)
		stuck := func(ctx context.Context) (int, error) { return 0, untilCancelled(ctx) }
		for _, call := range []func(context.Context) error{
			func(ctx context.Context) error { _, err := Join(ctx, g, stuck); return err },
			func(ctx context.Context) error { _, err := Choice(ctx, g, stuck); return err },
			func(ctx context.Context) error {
				_, err := Pipe(ctx, g, 0, func(ctx context.Context, _ int) (int, error) { return stuck(ctx) })
				return err
			},
		} {
			short, cancel := context.WithTimeout(ctx, time.Second)
			assert.ErrorIs(t, call(short), context.DeadlineExceeded)
			cancel()
			assert.NoError(t, g.Wait(ctx))
		}
	})
	scenario(t, "empty input ends", wide, func(t *testing.T, ctx context.Context, p *Pool) {
		g := p.Group(ctx, 0)
		_, err := Join[int](ctx, g)
		assert.NoError(t, err)
		_, err = Choice[int](ctx, g)
		assert.ErrorIs(t, err, ErrNoTasks)
		value, err := Pipe(ctx, g, 7)
		assert.NoError(t, err)
		assert.Equal(t, 7, value)
	})
}

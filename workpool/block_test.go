package workpool_test

import (
	"context"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"testing/synctest"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/crawl/crawl/workpool"
)

func TestLongQueues(t *testing.T) {
	serial := Options{MaxWorkers: 1, Paused: true}
	scenario(t, "runs of plain tasks and handles keep their order, less those withdrawn", serial, func(t *testing.T, ctx context.Context, p *Pool) {
		random, groups := rand.New(rand.NewPCG(3, 3)), []*Group{p.Group(ctx, 0), p.Group(ctx, 1)}
		var ran journal[int]
		var want []int
		handles := map[int]*Task[int]{}
		for id := range 20_000 {
			g, record := groups[random.IntN(len(groups))], ran.task(id)
			want = append(want, id)
			if random.IntN(1+id/10) > 0 { // ever longer runs, to reach every size of block
				require.NoError(t, g.Go(record))
				continue
			}
			handles[id] = Submit(g, func(ctx context.Context) (int, error) { return 0, record(ctx) })
		}
		want = slices.DeleteFunc(want, func(id int) bool {
			withdrawn := handles[id] != nil && id%2 == 0
			if withdrawn {
				handles[id].Cancel()
			}
			return withdrawn
		})
		p.Resume()
		require.NoError(t, p.Wait(ctx))
		assert.Equal(t, want, ran.all())
	})
	scenario(t, "a queue that is cancelled part-way settles the rest and lets go of it", serial, func(t *testing.T, ctx context.Context, p *Pool) {
		g := p.Group(ctx, 0)
		var held []weak.Pointer[[64]byte]
		for id := range 1000 {
			data := new([64]byte)
			held = append(held, weak.Make(data))
			require.NoError(t, g.Go(func(context.Context) error {
				if data[0]++; id == 400 {
					g.Cancel()
				}
				return nil
			}))
		}
		p.Resume()
		require.ErrorIs(t, g.Wait(ctx), context.Canceled)
		stats := p.Stats()
		assert.Equal(t, []int64{400, 600}, []int64{stats.Completed, stats.Cancelled})
		synctest.Wait()
		runtime.GC()
		assert.False(t, slices.ContainsFunc(held, func(w weak.Pointer[[64]byte]) bool { return w.Value() != nil }))
	})
	scenario(t, "a burst allocates nothing the second time", serial, func(t *testing.T, ctx context.Context, p *Pool) {
		g := p.Group(ctx, 0)
		assert.Zero(t, testing.AllocsPerRun(10, func() {
			p.Pause()
			for range 3000 {
				_ = g.Go(nothing)
			}
			p.Resume()
			synctest.Wait()
		}))
	})
}

package workpool_test

import (
	"context"
	"runtime"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/crawl/crawl/workpool"
)

type outcome struct {
	state State
	err   error
}

func record(j *journal[outcome]) Option {
	return OnDone(func(state State, err error) { j.add(outcome{state, err}) })
}

func TestResults(t *testing.T) {
	scenario(t, "a task goes through its states and stays completed", Options{Paused: true}, func(t *testing.T, ctx context.Context, p *Pool) {
		task := Submit(p.Group(ctx, 0), after(time.Second, "done", nil))
		assert.Equal(t, "queued", task.State().String())
		p.Resume()
		synctest.Wait()
		assert.Equal(t, Running, task.State())
		<-task.Done()
		for range 2 {
			value, err := task.Wait(ctx)
			require.NoError(t, err)
			assert.Equal(t, "done", value)
			task.Cancel()
			p.Cancel()
			assert.Equal(t, Completed, task.State())
		}
	})
	for name, c := range map[string]struct {
		fail func() error
		want error
	}{
		"an error": {func() error { return errBoom }, errBoom},
		"a panic":  {func() error { panic(errBoom) }, errBoom},
		"Goexit":   {func() error { runtime.Goexit(); return nil }, ErrGoexit},
	} {
		scenario(t, name+" reaches every waiter and frees its place", Options{MaxWorkers: 1}, func(t *testing.T, ctx context.Context, p *Pool) {
			g := p.Group(ctx, 1)
			task := Submit(g, func(context.Context) (int, error) { time.Sleep(time.Second); return 0, c.fail() })
			submit(t, g, 1, nothing)
			var waiters sync.WaitGroup
			for range 3 {
				waiters.Go(func() {
					_, err := task.Wait(ctx)
					assert.ErrorIs(t, err, c.want)
				})
			}
			waiters.Wait()
			require.NoError(t, g.Wait(ctx))
			synctest.Wait()
			assert.Equal(t, Stats{Workers: 1, IdleWorkers: 1, MaxWorkers: 1, Submitted: 2, Completed: 2, Failed: 1}, p.Stats())
		})
	}
	scenario(t, "a panic keeps its stack, even in a cancelled task", Options{}, func(t *testing.T, ctx context.Context, p *Pool) {
		g := p.Group(ctx, 0)
		submit(t, g, 1, func(ctx context.Context) error { <-ctx.Done(); panic("oops") })
		g.Cancel()
		var panicked *PanicError
		require.ErrorAs(t, g.Wait(ctx), &panicked)
		assert.Equal(t, "oops", panicked.Value)
		assert.Contains(t, panicked.Error(), "task_test.go")
	})
}

func TestCancellation(t *testing.T) {
	type target struct {
		pool   *Pool
		group  *Group
		tasks  []*Task[int]
		parent context.CancelFunc
	}
	for name, cancel := range map[string]func(target){
		"task":    func(c target) { c.tasks[1].Cancel(); c.tasks[0].Cancel() },
		"group":   func(c target) { c.group.Cancel() },
		"pool":    func(c target) { c.pool.Cancel() },
		"context": func(c target) { c.parent() },
	} {
		scenario(t, "cancelling the "+name, Options{MaxWorkers: 4}, func(t *testing.T, ctx context.Context, p *Pool) {
			parent, cancelParent := context.WithCancel(ctx)
			defer cancelParent()
			g, start := p.Group(parent, 1), time.Now()
			var events journal[string]
			var outcomes journal[outcome]
			tasks := []*Task[int]{
				Submit(g, func(ctx context.Context) (int, error) {
					<-ctx.Done()
					time.Sleep(time.Second)
					events.add("first ends")
					return 1, nil
				}, record(&outcomes)),
				Submit(g, func(context.Context) (int, error) { events.add("queued runs"); return 2, nil }, record(&outcomes)),
			}
			var waiters sync.WaitGroup
			for _, task := range tasks {
				waiters.Go(func() {
					value, err := task.Wait(ctx)
					assert.Zero(t, value)
					assert.ErrorIs(t, err, context.Canceled)
				})
			}
			synctest.Wait()
			cancel(target{p, g, tasks, cancelParent})
			assert.Equal(t, Cancelled, tasks[1].State())
			assert.Zero(t, p.Stats().Queued)
			waiters.Wait()
			assert.Zero(t, time.Since(start), "waiters wake at once")

			want := []string{"first ends", "next starts"}
			if err := g.Go(events.task("next starts")); name == "context" {
				assert.ErrorIs(t, err, context.Canceled)
				want = want[:1]
			}
			require.NoError(t, g.Wait(ctx))
			assert.Equal(t, want, events.all(), "no task starts beside the cancelled one")
			assert.Equal(t, Cancelled, tasks[0].State())
			assert.Equal(t, []outcome{{Cancelled, context.Canceled}, {Cancelled, context.Canceled}}, outcomes.all())
		})
	}
	scenario(t, "a group's context drops its tasks while every worker is blocked", Options{MaxWorkers: 1}, func(t *testing.T, ctx context.Context, p *Pool) {
		submit(t, p.Group(ctx, 0), 1, untilCancelled)
		parent, cancel := context.WithCancelCause(ctx)
		g := p.Group(parent, 0)
		submit(t, g, 1000, nothing)
		go cancel(errBoom)
		assert.ErrorIs(t, g.Wait(ctx), errBoom)
		assert.Equal(t, 1, p.Stats().Running)
		p.Cancel()
	})
	scenario(t, "a group made inside a task is cancelled with it", Options{MaxWorkers: 2}, func(t *testing.T, ctx context.Context, p *Pool) {
		outer := p.Group(ctx, 0)
		submit(t, outer, 1, func(ctx context.Context) error {
			inner := p.Group(ctx, 0)
			assert.NoError(t, inner.Go(untilCancelled))
			return inner.Wait(context.Background())
		})
		outer.Cancel()
		require.NoError(t, p.Wait(ctx))
		assert.EqualValues(t, 2, p.Stats().Cancelled)
	})
	scenario(t, "a task's children outlive it, and an idle spell spoils no context", Options{}, func(t *testing.T, ctx context.Context, p *Pool) {
		g := p.Group(ctx, 0)
		child := func(ctx context.Context) error {
			select {
			case <-ctx.Done():
				return ctx.Err()
			case <-time.After(time.Second):
				return nil
			}
		}
		for range 2 {
			submit(t, g, 1, func(context.Context) error { return g.Go(child) })
			assert.NoError(t, g.Wait(ctx))
		}
	})
	scenario(t, "a timeout cancels a task, queued or running", Options{MaxWorkers: 1}, func(t *testing.T, ctx context.Context, p *Pool) {
		g, start := p.Group(ctx, 0), time.Now()
		running := Submit(g, func(ctx context.Context) (int, error) {
			deadline, _ := ctx.Deadline()
			assert.Equal(t, 2*time.Second, deadline.Sub(start))
			<-ctx.Done()
			assert.ErrorIs(t, ctx.Err(), context.DeadlineExceeded)
			return 1, nil
		}, Timeout(2*time.Second))
		queued := Submit(g, after(0, 2, nil), Timeout(time.Second))
		inTime := Submit(g, after(0, 3, nil), Timeout(time.Minute))
		for i, task := range []*Task[int]{queued, running} {
			_, err := task.Wait(ctx)
			assert.ErrorIs(t, err, context.DeadlineExceeded)
			assert.Equal(t, time.Duration(i+1)*time.Second, time.Since(start))
		}
		synctest.Sleep(time.Hour)
		assert.Equal(t, Completed, inTime.State())
	})
}

func TestConcurrentUse(t *testing.T) {
	scenario(t, "every task settles once while many goroutines submit, cancel and resize", Options{MaxWorkers: 8}, func(t *testing.T, ctx context.Context, p *Pool) {
		const users, rounds = 8, 300
		var outcomes journal[outcome]
		var all sync.WaitGroup
		shared := p.Group(ctx, 2)
		for user := range users {
			all.Go(func() {
				for round := range rounds {
					own, cancel := context.WithCancel(ctx)
					g := p.Group(own, 1)
					task := Submit(g, func(ctx context.Context) (<-chan struct{}, error) { return ctx.Done(), nil }, record(&outcomes))
					assert.NoError(t, shared.Go(nothing, record(&outcomes)))
					[]func(){task.Cancel, g.Cancel, shared.Cancel, p.Cancel, cancel, func() { p.SetMaxWorkers(user + 1) }}[round%6]()
					<-task.Done()
					assert.NoError(t, g.Wait(ctx))
					cancel()
				}
			})
		}
		all.Wait()
		require.NoError(t, p.Wait(ctx))
		stats := p.Stats()
		assert.Len(t, outcomes.all(), 2*users*rounds)
		assert.EqualValues(t, 2*users*rounds, stats.Completed+stats.Cancelled)
	})
}

func TestOnDone(t *testing.T) {
	scenario(t, "it is told every kind of outcome once", Options{}, func(t *testing.T, ctx context.Context, p *Pool) {
		var got journal[outcome]
		g := p.Group(ctx, 1)
		submit(t, g, 1, nothing, record(&got))
		submit(t, g, 1, func(context.Context) error { return errBoom }, record(&got))
		submit(t, g, 1, nothing, record(&got), Timeout(-1))
		g.Pause()
		submit(t, g, 1, nothing, record(&got))
		p.Close()
		assert.ErrorIs(t, g.Go(nothing, record(&got)), ErrClosed)
		assert.Equal(t, []outcome{
			{Completed, nil}, {Completed, errBoom}, {Cancelled, context.DeadlineExceeded}, {Cancelled, ErrClosed}, {Cancelled, ErrClosed},
		}, got.all())
	})
	for name, fail := range map[string]func(){"panic": func() { panic("callback") }, "Goexit": runtime.Goexit} {
		scenario(t, "a "+name+" in it is contained", Options{MaxWorkers: 1}, func(t *testing.T, ctx context.Context, p *Pool) {
			var states journal[State]
			failing := OnDone(func(state State, _ error) { states.add(state); fail() })
			g := p.Group(ctx, 1)
			submit(t, g, 2, nothing, failing)
			require.NoError(t, g.Wait(ctx))
			g.Pause()
			submit(t, g, 2, nothing, failing)
			g.Cancel()
			require.NoError(t, p.Wait(ctx))
			assert.Equal(t, []State{Completed, Completed, Cancelled, Cancelled}, states.all())
		})
	}
}

package workpool_test

import (
	"context"
	"flag"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	. "github.com/crawl/crawl/workpool"
)

// model mirrors a pool from outside. Limits are lowered only while the pool is
// at rest, so a task that starts can be held to the limits as they stand.
type model struct {
	t    *rapid.T
	pool *Pool

	mu             sync.Mutex
	groups         []*modelGroup
	tasks          []*modelTask
	max, running   int
	paused, closed bool
}

type modelGroup struct {
	*Group
	endContext     context.CancelFunc
	limit, running int
	paused         bool
	until          time.Time
}

type modelTask struct {
	group         *modelGroup
	handle        *Task[int]
	runs, settles int
	state         State
	doomed        bool // cancelled before it could start
}

func (m *model) locked(change func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	change()
}

func (m *model) atRest(change func()) {
	synctest.Wait()
	m.locked(change)
}

func (m *model) mayStart(g *modelGroup) bool {
	return !m.paused && m.running < m.max &&
		!g.paused && !time.Now().Before(g.until) && (g.limit == 0 || g.running < g.limit)
}

func (m *model) submit(rt *rapid.T, g *modelGroup) {
	task := &modelTask{group: g}
	length, panics := duration(rt), rapid.Bool().Draw(rt, "panics")
	run := func(ctx context.Context) error {
		m.locked(func() {
			assert.True(m.t, m.mayStart(g), "started past a limit or a pause")
			assert.False(m.t, task.doomed || task.settles > 0, "ran after being cancelled")
			task.runs++
			g.running++
			m.running++
		})
		time.Sleep(length)
		m.locked(func() { g.running--; m.running-- })
		if panics {
			panic(errBoom)
		}
		return ctx.Err()
	}
	opts := []Option{
		Priority(Level(rapid.IntRange(int(Lowest), int(Highest)).Draw(rt, "level"))),
		Timeout(duration(rt) * 3),
		OnDone(func(state State, _ error) { m.locked(func() { task.settles++; task.state = state }) }),
	}
	if rapid.Bool().Draw(rt, "handle") {
		task.handle = Submit(g.Group, func(ctx context.Context) (int, error) { return 0, run(ctx) }, opts...)
	} else {
		_ = g.Go(run, opts...) // a refusal settles the task too
	}
	m.tasks = append(m.tasks, task)
}

func duration(rt *rapid.T) time.Duration {
	return time.Duration(rapid.IntRange(0, 3).Draw(rt, "seconds")) * time.Second
}

func (m *model) cancel(cancel func(), reaches func(*modelTask) bool) {
	m.atRest(func() {
		for _, task := range m.tasks {
			task.doomed = task.doomed || reaches(task) && task.runs == 0
		}
	})
	cancel()
}

func everywhere(*modelTask) bool { return true }

func (m *model) close() {
	m.cancel(m.pool.Close, everywhere)
	m.closed = true
}

func (m *model) step(rt *rapid.T) {
	g := rapid.SampledFrom(m.groups).Draw(rt, "group")
	inGroup := func(task *modelTask) bool { return task.group == g }
	n := rapid.IntRange(0, 4).Draw(rt, "n")
	switch rapid.IntRange(0, 19).Draw(rt, "action") {
	default:
		for range n + 1 {
			m.submit(rt, g)
		}
	case 3, 4:
		time.Sleep(duration(rt))
	case 5:
		m.checkAtRest()
	case 6:
		m.atRest(func() { g.limit = n; g.SetLimit(n) })
	case 7:
		m.atRest(func() { m.max = n + 1; m.pool.SetMaxWorkers(n + 1) })
	case 8:
		m.atRest(func() { m.max = max(m.max, n); m.pool.SetMinWorkers(n) })
	case 9:
		m.atRest(func() { g.paused = true; g.Pause() })
	case 10:
		m.locked(func() { g.paused, g.until = false, time.Time{}; g.Resume() })
	case 11:
		m.atRest(func() {
			until := time.Now().Add(duration(rt))
			if until.After(g.until) {
				g.until = until
			}
			g.PauseUntil(until)
		})
	case 12:
		m.atRest(func() { m.paused = true; m.pool.Pause() })
	case 13:
		m.locked(func() { m.paused = false; m.pool.Resume() })
	case 14:
		if i := len(m.tasks) - 1 - n; i >= 0 && m.tasks[i].handle != nil {
			m.cancel(m.tasks[i].handle.Cancel, func(task *modelTask) bool { return task == m.tasks[i] })
		}
	case 15:
		m.cancel(g.Cancel, inGroup)
	case 16:
		m.cancel(m.pool.Cancel, everywhere)
	case 17:
		// These race with the workers, so the model cannot say which tasks they reach.
		[]func(){g.Cancel, m.pool.Cancel}[n%2]()
	case 18:
		switch n {
		case 4:
			m.cancel(g.endContext, inGroup)
		case 3:
			m.close()
		}
	}
}

func (m *model) checkAtRest() {
	m.atRest(func() {
		queued, busy := 0, map[*modelGroup]bool{}
		for _, task := range m.tasks {
			busy[task.group] = busy[task.group] || task.settles == 0
			if task.settles == 0 && task.runs == 0 {
				queued++
				assert.False(m.t, task.doomed || m.mayStart(task.group), "a task is stranded")
			}
		}
		for _, g := range m.groups {
			assert.Equal(m.t, !busy[g], g.Idle())
		}
		stats := m.pool.Stats()
		assert.Equal(m.t, queued, stats.Queued)
		assert.Equal(m.t, m.running, stats.Running)
		assert.Equal(m.t, stats.Workers, stats.Running+stats.IdleWorkers)
		assert.LessOrEqual(m.t, stats.Workers, max(m.max, m.running))
		assert.True(m.t, m.closed || stats.Workers >= stats.MinWorkers)
		assert.Equal(m.t, stats.Submitted, int64(stats.Queued+stats.Running)+stats.Completed+stats.Cancelled)
	})
}

func TestModel(t *testing.T) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "200"} {
		if f := flag.Lookup(name); f.Value.String() == f.DefValue {
			require.NoError(t, flag.Set(name, value))
		}
	}
	rapid.Check(t, func(rt *rapid.T) {
		rapid.SyncTest(rt, func(rt *rapid.T) {
			m := &model{t: rt, max: 3, pool: New(Options{MaxWorkers: 3, MaxQueued: 30, IdleTimeout: 2 * time.Second})}
			defer m.pool.Close()
			for limit := range 6 {
				ctx, cancel := context.WithCancel(context.Background())
				defer cancel()
				m.groups = append(m.groups, &modelGroup{Group: m.pool.Group(ctx, limit%3), endContext: cancel, limit: limit % 3})
			}
			for range rapid.IntRange(20, 100).Draw(rt, "steps") {
				m.step(rt)
			}
			m.checkAtRest()
			m.close()
			m.checkAtRest()
			for _, task := range m.tasks {
				assert.Equal(rt, 1, task.settles)
				assert.LessOrEqual(rt, task.runs, 1)
				assert.True(rt, task.runs == 1 || task.state == Cancelled)
				if task.handle != nil {
					assert.Equal(rt, task.state, task.handle.State())
				}
			}
		})
	})
}

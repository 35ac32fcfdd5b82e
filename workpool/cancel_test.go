package workpool

import (
	"context"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCancelDoesNotVisitQueuedTasks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := New(Options{Paused: true})
		defer p.Close()
		g := p.Group(t.Context(), 0)
		var tasks []*Task[int]
		for range 100 {
			tasks = append(tasks, Submit(g, func(context.Context) (int, error) { return 0, nil }))
		}

		g.lock()
		g.cancel(context.Canceled)
		for _, task := range tasks {
			assert.Equal(t, Queued, task.ticket.state, "left to the sweep")
		}
		assert.EqualValues(t, 100, p.stats.Cancelled)
		p.unlock()

		require.NoError(t, g.Wait(t.Context()))
		assert.Equal(t, Cancelled, tasks[99].ticket.state)
	})
}

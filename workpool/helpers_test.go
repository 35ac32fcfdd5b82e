package workpool_test

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	. "github.com/crawl/crawl/workpool"
)

func TestMain(m *testing.M) {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	goleak.VerifyTestMain(m)
}

var errBoom = errors.New("boom")

type key string

// scenario runs test on a fake clock with a pool of its own. A hang, or a
// goroutine that outlives Close, fails it.
func scenario(t *testing.T, name string, opts Options, test func(*testing.T, context.Context, *Pool)) {
	t.Run(name, func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			pool := New(opts)
			defer pool.Close()
			test(t, t.Context(), pool)
		})
	})
}

func nothing(context.Context) error { return nil }

// sleep returns a task that ignores its context.
func sleep(d time.Duration) func(context.Context) error {
	return func(context.Context) error {
		time.Sleep(d)
		return nil
	}
}

func after[T any](d time.Duration, value T, err error) func(context.Context) (T, error) {
	return func(context.Context) (T, error) {
		time.Sleep(d)
		return value, err
	}
}

func untilCancelled(ctx context.Context) error {
	<-ctx.Done()
	return nil
}

// submit queues n copies of fn and lets the pool react.
func submit(t *testing.T, g *Group, n int, fn func(context.Context) error, opts ...Option) {
	t.Helper()
	for range n {
		require.NoError(t, g.Go(fn, opts...))
	}
	synctest.Wait()
}

// journal collects values from any goroutine.
type journal[T any] struct {
	mu      sync.Mutex
	entries []T
}

func (j *journal[T]) add(entry T) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.entries = append(j.entries, entry)
}

func (j *journal[T]) task(entry T) func(context.Context) error {
	return func(context.Context) error {
		j.add(entry)
		return nil
	}
}

func (j *journal[T]) all() []T {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.Clone(j.entries)
}

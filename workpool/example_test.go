package workpool_test

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/crawl/crawl/workpool"
)

func Example() {
	ctx := context.Background()
	pool := workpool.New(workpool.Options{MaxWorkers: 64, IdleTimeout: time.Minute})
	defer pool.Close()

	g := pool.Group(ctx, 1) // one task at a time
	task := workpool.Submit(g, func(context.Context) (int, error) { return 6 * 7, nil })
	fmt.Println(task.Wait(ctx))
	// Output: 42 <nil>
}

func ExamplePriority() {
	ctx := context.Background()
	pool := workpool.New(workpool.Options{Paused: true})
	defer pool.Close()

	g := pool.Group(ctx, 1)
	say := func(word string) func(context.Context) error {
		return func(context.Context) error {
			fmt.Println(word)
			return nil
		}
	}
	_ = g.Go(say("routine"))
	_ = g.Go(say("urgent"), workpool.Priority(workpool.Highest))
	pool.Resume()
	fmt.Println(g.Wait(ctx))
	// Output:
	// urgent
	// routine
	// <nil>
}

func ExampleTimeout() {
	ctx := context.Background()
	pool := workpool.New(workpool.Options{})
	defer pool.Close()

	task := workpool.Submit(pool.Group(ctx, 0), func(ctx context.Context) (string, error) {
		<-ctx.Done()
		return "too late", nil
	}, workpool.Timeout(time.Millisecond))
	_, err := task.Wait(ctx)
	fmt.Println(task.State(), err)
	// Output: cancelled context deadline exceeded
}

func ExampleOptions_workerValue() {
	type bufferKey struct{}
	ctx := context.Background()
	pool := workpool.New(workpool.Options{
		OnWorkerStart: func(ctx context.Context) context.Context {
			return context.WithValue(ctx, bufferKey{}, make([]byte, 4096))
		},
	})
	defer pool.Close()

	task := workpool.Submit(pool.Group(ctx, 0), func(ctx context.Context) (int, error) {
		return len(ctx.Value(bufferKey{}).([]byte)), nil
	})
	fmt.Println(task.Wait(ctx))
	// Output: 4096 <nil>
}

func ExamplePipe() {
	ctx := context.Background()
	pool := workpool.New(workpool.Options{})
	defer pool.Close()

	trim := func(_ context.Context, s string) (string, error) { return strings.TrimSpace(s), nil }
	shout := func(_ context.Context, s string) (string, error) { return strings.ToUpper(s), nil }
	fmt.Println(workpool.Pipe(ctx, pool.Group(ctx, 0), "  hello ", trim, shout))
	// Output: HELLO <nil>
}

// The handler is both consumer and producer. Run ends when neither has anything left to do.
func ExampleQueue() {
	ctx := context.Background()
	pool := workpool.New(workpool.Options{})
	defer pool.Close()

	children := map[string][]string{"/": {"/a", "/b"}, "/a": {"/a/1", "/a/2"}}
	var visited atomic.Int32
	var queue *workpool.Queue[string]
	queue = workpool.NewQueue(ctx, pool, 4, func(_ context.Context, path string) error {
		visited.Add(1)
		for _, child := range children[path] {
			if err := queue.Enqueue(child); err != nil {
				return err
			}
		}
		return nil
	})
	_ = queue.Enqueue("/")
	err := queue.Run(ctx)
	fmt.Println(visited.Load(), err)
	// Output: 5 <nil>
}

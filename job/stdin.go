package job

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/crawler/seeds"
)

// A crawl starts once standard input has paused for inputPause, or has gone on for inputWait. A list
// that has ended by then is crawled as a file is, with all of its hosts in scope from the start.
const (
	inputPause = 50 * time.Millisecond
	inputWait  = time.Second
	// inputAhead is how many seeds may be read before the crawl takes them.
	inputAhead = 1024
)

// readStdin reads seeds from standard input: all of them or, if the task can
// take the rest as they come, the first few.
func readStdin(j *job) error {
	ctx, stop := context.WithCancel(j.ctx)
	pipe, feed := io.Pipe() // unlike a terminal, it can be closed to end a read
	go func() {
		_, err := io.Copy(feed, j.Stdin)
		feed.CloseWithError(err)
	}()
	context.AfterFunc(ctx, func() { feed.CloseWithError(ctx.Err()) })

	lines := make(chan crawler.Request, inputAhead)
	var readErr error
	go func() {
		defer close(lines)
		readErr = seeds.Read(pipe, "standard input", func(seed string) { lines <- crawler.Request{URL: seed} }, j.skipSeed)
	}()
	end := func() error {
		stop()
		for range lines { // until the reader has ended
		}
		return readErr
	}

	if ended := takeFirstSeeds(j, lines); ended {
		return end()
	}
	j.settings.Live = lines
	j.onClose(func() error {
		if err := end(); err != nil && !errors.Is(err, ctx.Err()) {
			return UsageError{err}
		}
		return nil
	})
	return nil
}

// takeFirstSeeds adds to the job's seeds until the crawl can start. It reports whether the input has ended.
func takeFirstSeeds(j *job, lines <-chan crawler.Request) (ended bool) {
	var paused <-chan time.Time
	var deadline time.Time
	pause := time.NewTimer(inputPause)
	defer pause.Stop()
	for live := takesLiveSeeds(j.spec.Task); ; {
		if live && len(j.seeds) > 0 {
			if paused == nil {
				paused, deadline = pause.C, time.Now().Add(inputWait)
			}
			if time.Now().After(deadline) {
				return false
			}
			pause.Reset(inputPause)
		}
		select {
		case seed, open := <-lines:
			if !open {
				return true
			}
			j.seeds = append(j.seeds, seed.URL)
		case <-paused:
			return false
		}
	}
}

// takesLiveSeeds is false for a task that judges a site, or an earlier crawl, by the whole list.
func takesLiveSeeds(task Task) bool {
	list, ok := task.(*List)
	return ok && list.Since == ""
}

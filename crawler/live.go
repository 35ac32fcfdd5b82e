package crawler

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/crawl/crawl/frontier"
	"github.com/crawl/crawl/internal/urls"
)

var (
	errPageLimit = errors.New("the page limit was reached")
	// errLateCredentials keeps a crawl from acting as a user without the care that a signed-in one takes.
	errLateCredentials = errors.New("a crawl that has started without credentials cannot take them on: give them with a first seed, or in a header")
)

// Feed returns a channel for [Crawler.Live] that yields an iterator's URLs, from a goroutine of
// its own. The channel is closed once the iterator ends, or yields after ctx has ended.
func Feed(ctx context.Context, seeds iter.Seq[string]) <-chan Request {
	live := make(chan Request)
	go func() {
		defer close(live)
		for seed := range seeds {
			select {
			case live <- Request{URL: seed}:
			case <-ctx.Done():
				return
			}
		}
	}()
	return live
}

// startLiveSeeds starts the worker that queues a live crawl's seeds as they come. It is
// active until their channel is closed, so the run ends by the same rule as any other.
func startLiveSeeds(r *run) {
	if r.Live == nil {
		return
	}
	r.workers.add()
	go r.workers.run(func() {
		for !r.stopping() {
			select {
			case seed, open := <-r.Live:
				if !open {
					return
				}
				r.failUnlessStopping(queueLiveSeeds(r, seed))
				r.workers.nudge()
			case <-r.fetchCtx.Done():
			}
		}
	})
}

// queueLiveSeeds queues a seed, and with it those that are waiting behind it.
func queueLiveSeeds(r *run, first Request) error {
	batch := seedBatch{run: r, ifSeen: frontier.Promote}
	for seed, more := first, true; more; {
		if err := addLiveSeed(&batch, &seed); err != nil {
			r.counters.skip(SkipInvalid)
			r.Logger.Warn("skipping a seed", "cause", err)
		}
		if more = false; len(batch.entries) < seedsAtOnce {
			select {
			case seed, more = <-r.Live:
			default:
			}
		}
	}
	return batch.flush(context.WithoutCancel(r.ctx)) // they have been taken, and a stored crawl must keep them
}

func addLiveSeed(batch *seedBatch, seed *Request) error {
	d, err := seed.details()
	if err != nil {
		return err
	}
	url, user, err := urls.ParseSeed(seed.URL)
	switch {
	case err != nil:
		return err
	case user != nil && !batch.run.rules.SignedIn:
		return fmt.Errorf("%s: %w", url, errLateCredentials)
	}
	if err := batch.run.client.trust(seed.URL, urls.Host(url)); err != nil {
		return err
	}
	return batch.add(seed.URL, &d)
}

// whenLiveAndIdle is called whenever the frontier is empty. Whoever sends the seeds may be waiting for their
// records, so those are flushed. At the page limit no seed could be fetched, so the run ends.
func whenLiveAndIdle(r *run) {
	if r.Live == nil {
		return
	}
	for _, out := range r.Outputs {
		if err := out.Flush(); err != nil {
			r.fail(err)
		}
	}
	if r.MaxPages == 0 {
		return
	}
	stats, err := r.Frontier.Stats(r.fetchCtx)
	if r.failUnlessStopping(err); stats.Done >= int64(r.MaxPages) {
		r.stop(errPageLimit)
	}
}

package crawler

import (
	"cmp"
	"context"
	"slices"

	"github.com/crawl/crawl/frontier"
	"github.com/crawl/crawl/internal/urls"
)

const seedsAtOnce = 1024

// withRequests returns the seeds along with the URLs of the requests, which it checks.
func withRequests(seeds []string, requests []Request) ([]string, error) {
	seeds = slices.Clip(seeds) // they are the caller's
	for i := range requests {
		if _, err := requests[i].details(); err != nil {
			return nil, err
		}
		seeds = append(seeds, requests[i].URL)
	}
	return seeds, nil
}

// addSeeds sets the scope from earlier runs and from the seeds, and queues the seeds and the run's Requests.
func addSeeds(r *run, seeds []string) error {
	if err := r.rules.Roots.Sync(r.Frontier); err != nil {
		return err
	}
	batch := seedBatch{run: r}
	for some := range slices.Chunk(seeds, seedsAtOnce) {
		for _, seed := range some {
			if err := batch.add(seed, &details{}); err != nil {
				return err
			}
		}
		if err := cmp.Or(batch.flush(r.fetchCtx), r.fetchCtx.Err()); err != nil {
			return err
		}
	}
	for i := range r.Requests {
		d, err := r.Requests[i].details()
		if err = cmp.Or(err, batch.add(r.Requests[i].URL, &d)); err != nil {
			return err
		}
	}
	return batch.flush(r.fetchCtx)
}

// A seedBatch is seeds on their way to the frontier, with the notes by which they widen the scope.
type seedBatch struct {
	run     *run
	ifSeen  frontier.IfSeen
	entries []frontier.Entry
	notes   []string
}

func (b *seedBatch) add(seed string, d *details) error {
	url, _, err := urls.ParseSeed(seed)
	if err != nil {
		return err
	}
	if note, isNew := b.run.rules.Roots.AddSeed(url); isNew {
		b.notes = append(b.notes, note)
	}
	e := newEntry(url, KindPage)
	if e.Flags, e.IfSeen = fromSeed, b.ifSeen; b.run.Renderer != nil && d.isGET() {
		addRoute(&e, seed)
	}
	b.entries = append(b.entries, e)
	d.queueAs(&b.entries[len(b.entries)-1])
	return nil
}

func (b *seedBatch) flush(ctx context.Context) error {
	if len(b.entries) == 0 {
		return nil
	}
	err := b.run.Frontier.Add(ctx, b.entries, b.notes)
	b.entries, b.notes = b.entries[:0], b.notes[:0]
	return err
}

package crawler

import (
	"cmp"
	"context"
	"slices"

	"github.com/crawl/crawl/frontier"
	"github.com/crawl/crawl/internal/admit"
	"github.com/crawl/crawl/internal/urls"
)

const seedBatch = 1024

// addSeeds sets the scope from earlier runs and from the seeds, and queues the seeds.
func addSeeds(ctx context.Context, f frontier.Frontier, roots *admit.Roots, seeds []string, withRoutes bool) error {
	if err := roots.Sync(f); err != nil {
		return err
	}
	var entries []frontier.Entry
	var notes []string
	for batch := range slices.Chunk(seeds, seedBatch) {
		entries, notes = entries[:0], notes[:0]
		for _, seed := range batch {
			url, _, err := urls.ParseSeed(seed)
			if err != nil {
				return err
			}
			if note, isNew := roots.AddSeed(url); isNew {
				notes = append(notes, note)
			}
			e := newEntry(url, KindPage)
			if e.Flags = fromSeed; withRoutes {
				addRoute(&e, seed)
			}
			entries = append(entries, e)
		}
		if err := cmp.Or(f.Add(ctx, entries, notes), ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

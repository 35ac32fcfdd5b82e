package crawler

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"

	"github.com/crawl/crawl/frontier"
	"github.com/crawl/crawl/internal/urls"
)

const seedBatch = 1024

// sow sets the scope from earlier runs and from the seeds, and queues the seeds.
func (r *run) sow(seeds []string) error {
	if err := r.scope.sync(r.Frontier); err != nil {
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
			if root := r.scope.rootOf(url); r.Scope != ScopeAny && r.scope.add(root) {
				notes = append(notes, scopeNote+root)
			}
			e := newEntry(url, KindPage)
			e.Flags = fromSeed
			entries = append(entries, e)
		}
		if err := r.Frontier.Add(r.fetchCtx, entries, notes); err != nil {
			return err
		}
		if err := r.fetchCtx.Err(); err != nil {
			return err
		}
	}
	return nil
}

// settings lists what decides which URLs a crawl holds. The names and values are stored.
func (r *run) settings() map[string]string {
	on := map[bool]string{true: "on"}
	s := map[string]string{
		"scope":           r.Scope.String(),
		"include":         describePatterns(r.Include),
		"exclude":         describePatterns(r.Exclude),
		"assets":          on[r.Assets],
		"outside-assets":  on[r.OutsideAssets],
		"outside-links":   on[r.OutsideLinks],
		"sitemaps":        on[r.Sitemaps],
		"ignore-robots":   on[r.IgnoreRobots],
		"ignore-nofollow": on[r.IgnoreNoFollow],
		"render":          on[r.Renderer != nil],
	}
	if r.MaxDepth != 0 {
		s["depth"] = strconv.Itoa(max(0, r.MaxDepth))
	}
	maps.Copy(s, r.Settings)
	return s
}

func describePatterns(patterns []*regexp.Regexp) string {
	if len(patterns) == 0 {
		return ""
	}
	var written []string
	for _, p := range patterns {
		written = append(written, p.String())
	}
	slices.Sort(written)
	return fmt.Sprint(written)
}

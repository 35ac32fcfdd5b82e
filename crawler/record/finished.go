package record

import (
	"encoding/json"
	"fmt"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/journal"
)

// Finished is how a file of records says that its crawl left nothing queued.
type Finished struct {
	// URLs counts the crawl's URLs, over all runs and workers.
	URLs int64 `json:"urls"`
	// Depth is the crawl's depth limit, if it had one.
	Depth *int `json:"depth,omitempty"`
	// Rules is a hash of the other settings that decide which links are followed, unless they were the defaults.
	Rules string `json:"rules,omitempty"`
}

// SameRules reports whether a crawl follows the links that the finished one did, depth and assets aside.
func (f *Finished) SameRules(c *crawler.Crawler) bool { return f.Rules == rulesOf(c) }

func rulesOf(c *crawler.Crawler) string {
	describe := func(c *crawler.Crawler) string {
		return fmt.Sprint(c.Scope, c.Include, c.Exclude, c.DropParams, c.KeepParams,
			c.IgnoreRobots, c.IgnoreNoFollow, c.FollowTraps, c.OutsideAssets, c.Renderer != nil)
	}
	if rules := describe(c); rules != describe(&crawler.Crawler{}) {
		return hashOf([]byte(rules))
	}
	return ""
}

// FinishedOf returns the mark for a run's last record, or nil if the crawl has not finished.
func FinishedOf(c *crawler.Crawler, stats crawler.Stats) *Finished {
	if stats.End != crawler.Finished {
		return nil
	}
	f := &Finished{URLs: stats.Done, Rules: rulesOf(c)}
	if c.MaxDepth != 0 {
		f.Depth = new(max(0, c.MaxDepth))
	}
	return f
}

// seal puts the mark on the last line of JSON.
func seal(out *journal.File, f *Finished) error {
	if f == nil || !out.Sealable {
		return nil
	}
	value, _ := json.Marshal(f) // it holds nothing that could fail
	return out.Seal("finished", value)
}

// An Extent tells whether the records that it is shown are a whole crawl. The zero value has seen none.
type Extent struct {
	records        int64
	finished       *Finished
	last, filtered bool
}

// Add takes in the next record.
func (e *Extent) Add(r *Record) {
	e.records++
	e.last, e.filtered = r.Finished != nil, r.Recipe != ""
	if e.last {
		e.finished = r.Finished
	}
}

// Finished returns nil for a part of a crawl. Records may have been sorted, or
// joined from several workers, as long as their number is right. Filters and
// repeats change the number, and then the mark must still come last.
func (e *Extent) Finished() *Finished {
	if f := e.finished; f != nil && (e.records == f.URLs || e.last && (e.filtered || e.records > f.URLs)) {
		return f
	}
	return nil
}

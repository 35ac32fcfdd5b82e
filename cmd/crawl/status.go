package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/crawl/crawl/cmd/crawl/internal/console"
	"github.com/crawl/crawl/frontier"
	"github.com/crawl/crawl/job"
)

const largestHosts = 10

type statusCmd struct{ job.Store }

func (*statusCmd) Help() string {
	return `
It changes nothing, and works while the crawl runs.

Examples:
  crawl status --state state
  crawl status --state redis://db.example.com --name shops`
}

type hostStats struct {
	name string
	frontier.Stats
}

func (c *statusCmd) Run(e *env) error {
	if c.State == "" {
		return job.UsageError{Err: errors.New("status needs --state")}
	}
	s, err := c.Inspect(e.ctx)
	if err != nil {
		return err
	}
	defer s.Close()
	total, err := s.Stats(e.ctx)
	if err != nil {
		return err
	}
	var hosts int
	var largest []hostStats
	err = s.Hosts(e.ctx, func(name string, stats frontier.Stats) {
		hosts++
		h := hostStats{name, stats}
		if i, _ := slices.BinarySearchFunc(largest, h, largerFirst); i < largestHosts {
			largest = slices.Insert(largest[:min(len(largest), largestHosts-1)], i, h)
		}
	})
	if err != nil {
		return err
	}

	table := tabwriter.NewWriter(e.stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(table, "done\tqueued\tfailed\t")
	for _, h := range slices.Insert(largest, 0, hostStats{"in all, on " + english.Plural(hosts, "host", ""), total}) {
		fmt.Fprintf(table, "%s\t%s\t%s\t  %s\n", humanize.Comma(h.Done), humanize.Comma(h.Queued), humanize.Comma(h.Failed), console.Plain(h.name))
	}
	return table.Flush()
}

func largerFirst(a, b hostStats) int {
	return cmp.Or(cmp.Compare(b.Done+b.Queued, a.Done+a.Queued), cmp.Compare(a.name, b.name))
}

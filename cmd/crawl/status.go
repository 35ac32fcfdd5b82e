package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"text/tabwriter"

	"github.com/crawl/crawl/frontier"
	"github.com/crawl/crawl/frontier/diskfrontier"
	"github.com/crawl/crawl/internal/console"
)

const largestHosts = 10

type statusCmd struct{ stateFlags }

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
		return usageError{errors.New("status needs --state")}
	}
	s, err := c.open(e, diskfrontier.Inspect)
	if err != nil {
		return err
	}
	defer s.Close()
	total, err := s.Stats(e.ctx)
	if err != nil {
		return err
	}
	var hosts int64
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
	for _, h := range slices.Insert(largest, 0, hostStats{"in all, on " + console.Plural(hosts, "host"), total}) {
		fmt.Fprintf(table, "%s\t%s\t%s\t  %s\n", console.Count(h.Done), console.Count(h.Queued), console.Count(h.Failed), console.Plain(h.name))
	}
	return table.Flush()
}

func largerFirst(a, b hostStats) int {
	return cmp.Or(cmp.Compare(b.Done+b.Queued, a.Done+a.Queued), cmp.Compare(a.name, b.name))
}

package job

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/internal/display"
)

const outsideHostsShown, trapsShown = 5, 20

// summary describes a run that has ended, so that a short one comes with its reason.
func summary(s crawler.Stats) string {
	var b strings.Builder
	fmt.Fprintf(&b, "Crawled %s in %s (%s).", display.Plural(s.Pages, "URL"), s.Elapsed.Round(precision(s.Elapsed)), display.Size(s.Bytes))
	row := func(label string, items []string) {
		if len(items) > 0 {
			fmt.Fprintf(&b, "\n  %-14s%s", label, strings.Join(items, ", "))
		}
	}
	row("statuses", counted(s.Statuses, func(status int, n string) string { return fmt.Sprintf("%d (%s)", status, n) }))
	row("errors", counted(s.Errors, func(kind crawler.ErrorKind, n string) string { return fmt.Sprintf("%s (%s)", string(kind), n) }))
	row("not followed", counted(s.Skipped, func(why crawler.SkipReason, n string) string { return fmt.Sprintf("%s (%s)", why, n) }))
	for _, link := range s.Actions {
		row("may act", []string{fmt.Sprintf("%.200s", link)})
	}
	var outside []string
	for _, h := range s.Outside[:min(len(s.Outside), outsideHostsShown)] {
		outside = append(outside, fmt.Sprintf("%s (%s)", h.Host, display.Count(h.Links)))
	}
	row("outside", outside)
	for _, t := range s.Traps[:min(len(s.Traps), trapsShown)] {
		row("trap", []string{describeTrap(t)})
	}
	if len(s.Traps) > trapsShown {
		row("trap", []string{display.Plural(int64(len(s.Traps)-trapsShown), "smaller one")})
	}
	var slowed []string
	for _, h := range s.Slowed[:min(len(s.Slowed), outsideHostsShown)] {
		slowed = append(slowed, fmt.Sprintf("%s (to %.3g a second; --delay %v starts there)", h.Host, h.PerSecond,
			time.Duration(float64(time.Second)/h.PerSecond).Round(time.Millisecond)))
	}
	if more := s.SlowedHosts - len(slowed); more > 0 {
		slowed = append(slowed, display.Plural(int64(more), "more host"))
	}
	row("slowed", slowed)

	if why := map[crawler.End]string{crawler.PageLimit: "a page limit", crawler.TimeLimit: "the time limit"}[s.End]; why != "" {
		fmt.Fprintf(&b, "\nStopped at %s, with %s still queued.", why, display.Plural(s.Queued, "URL"))
	} else if s.Queued > 0 {
		fmt.Fprintf(&b, "\nEnded early, with %s still queued.", display.Plural(s.Queued, "URL"))
	}
	if len(s.Traps) > 0 {
		b.WriteString("\nA trap is URLs that the site makes up without end. --drop-param or --exclude avoids one, and --follow-traps goes on through it.")
	}
	if n := s.Skipped[crawler.SkipNoFollow]; n > 0 && 2*n >= s.Pages {
		b.WriteString("\nPages that say nofollow kept this crawl small. --ignore-nofollow follows their links, and still obeys robots.txt.")
	}
	return b.String()
}

func describeTrap(t crawler.Trap) string {
	text := fmt.Sprintf("%.100s: %s left out, such as %.150s", t.Shape, display.Plural(t.URLs, "URL"), t.Example)
	if len(t.Params) > 0 {
		text += fmt.Sprintf("; parameters %.100s", strings.Join(t.Params, ", "))
	}
	return text
}

// counted describes a map's entries, commonest first.
func counted[K cmp.Ordered](counts map[K]int64, describe func(K, string) string) (items []string) {
	keys := slices.SortedFunc(maps.Keys(counts), func(a, b K) int { return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b)) })
	for _, key := range keys {
		items = append(items, describe(key, display.Count(counts[key])))
	}
	return items
}

func precision(d time.Duration) time.Duration {
	if d < time.Second {
		return time.Millisecond
	}
	return 100 * time.Millisecond
}

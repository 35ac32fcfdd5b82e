package job

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/crawl/crawl/crawler/check"
	"github.com/crawl/crawl/crawler/seeds"
	"github.com/crawl/crawl/internal/urls"
)

// ErrBrokenLinks is the error of a [Check] that found errors. They have been written and counted by then.
var ErrBrokenLinks = errors.New("there are broken links")

// Check is the task of finding broken links and anchors.
type Check struct {
	Output  string        `group:"output" short:"o" placeholder:"FILE" help:"Write findings to a file, not to standard output."`
	Format  string        `group:"output" placeholder:"FORMAT" values:"text,jsonl,csv,junit,github" help:"text, jsonl, csv, junit or github. By default it follows the ending of -o, and is text on a terminal and jsonl elsewhere."`
	Accept  []StatusRange `group:"output" placeholder:"STATUS" help:"Take these statuses as fine, such as 403,500-599. Repeatable."`
	Offline bool          `group:"scope" help:"Skip links that leave the site."`
	Recurring
	Redirects string `group:"seeds" placeholder:"FILE" help:"Also check a table of old and new URLs: each old one must end at its new one. With no seed, check only that."`
}

// A StatusRange is the statuses that "404" or "500-599" names.
type StatusRange struct{ From, To int }

// UnmarshalText reads a status or a range.
func (r *StatusRange) UnmarshalText(text []byte) error {
	from, to, isRange := strings.Cut(strings.TrimSpace(string(text)), "-")
	if !isRange {
		to = from
	}
	r.From, _ = strconv.Atoi(from) // what is not a number is out of range
	r.To, _ = strconv.Atoi(to)
	if r.From < 100 || r.To < r.From || r.To > 999 {
		return fmt.Errorf("%q is not a status such as 403, or a range such as 500-599", text)
	}
	return nil
}

var checkFormats = map[string]string{".txt": "text", ".csv": "csv", ".xml": "junit", ".json": "jsonl", ".jsonl": "jsonl", ".ndjson": "jsonl"}

func (c *Check) job() findingsJob {
	return findingsJob{c.Recurring, c.Output, c.Format, check.Formats(), checkFormats, c.Accept, c.Offline}
}

func (c *Check) validate(spec *Spec) error { return c.job().validate("check", spec) }

// bringsSeeds reports whether a task can do without the Spec's seeds.
func bringsSeeds(task Task) bool {
	c, isCheck := task.(*Check)
	return isCheck && c.Redirects != ""
}

func (c *Check) run(j *job) error {
	task := c.job()
	options, err := task.options(j, func(r io.Reader) (*check.Baseline, error) { return check.ReadBaseline(r, nil) })
	if err == nil && c.Redirects != "" {
		options.Redirects, err = readRedirectMap(j, c.Redirects)
	}
	if err != nil {
		return err
	}
	checker := check.New(options)
	j.onClose(checker.Close)
	j.use(checker.Plugin())

	var failed bool
	err = task.run(j, checker, options, func() verdict {
		result := checker.Result()
		summary := result.Summary()
		if failed = result.Errors > 0; options.Baseline != nil {
			summary += "\n" + options.Baseline.Summary(func(check.Known) bool { return wasWhole(j) })
		}
		return verdict{summary, func(w io.Writer) error { return result.Write(w, task.formatFor(j)) }}
	})
	if err == nil && failed {
		return ErrBrokenLinks
	}
	return err
}

// readRedirectMap resolves paths against the first seed. With no seed, the old URLs become the seeds.
func readRedirectMap(j *job, path string) (*check.RedirectMap, error) {
	m := &check.RedirectMap{File: path, Alone: len(j.seeds) == 0}
	var base string
	if !m.Alone {
		base, _, _ = urls.ParseSeed(j.seeds[0]) // it has been parsed once already
	}
	var err error
	m.Moves, err = j.readInput("--redirects", path, func(r io.Reader) ([]seeds.Move, error) { return seeds.ReadMoves(r, base) })
	if err == nil && m.Alone {
		if j.seeds = m.Seeds(); len(j.seeds) == 0 {
			err = UsageError{fmt.Errorf("--redirects %s: line %d: %w", path, m.Moves[0].Line, m.Moves[0].Err)}
		}
	}
	return m, err
}

package job

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/crawler/check"
	"github.com/crawl/crawl/internal/display"
	"github.com/crawl/crawl/journal"
)

// ErrBrokenLinks is the error of a [Check] that found errors. They have been written and counted by then.
var ErrBrokenLinks = errors.New("there are broken links")

// Check is the task of finding broken links and anchors.
type Check struct {
	Output  string        `group:"output" short:"o" placeholder:"FILE" help:"Write findings to a file, not to standard output."`
	Format  string        `group:"output" placeholder:"FORMAT" values:"text,jsonl,csv,junit,github" help:"text, jsonl, csv, junit or github. By default it follows the ending of -o, and is text on a terminal and jsonl elsewhere."`
	Accept  []StatusRange `group:"output" placeholder:"STATUS" help:"Take these statuses as fine, such as 403,500-599. Repeatable."`
	Offline bool          `group:"scope" help:"Skip links that leave the site."`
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

func (c *Check) validate(spec *Spec) error {
	switch {
	case spec.State != "":
		return errors.New("check cannot use --state: it keeps the links that it has seen in memory, " +
			"so a resumed or shared run would miss broken ones. Leave --state out")
	case c.Format != "" && !slices.Contains(check.Formats(), c.Format):
		return fmt.Errorf("--format must be one of %s, not %q", strings.Join(check.Formats(), ", "), c.Format)
	}
	return checkFormat(c.Output, c.Format, checkFormats)
}

func (c *Check) run(j *job) error {
	checker, err := c.addChecker(j)
	if err != nil {
		return err
	}
	// The output is no part of the crawl, which would empty it at the first page.
	out, err := j.output("findings", c.Output)
	if err != nil {
		return err
	}
	out.Hold()
	if err := out.Replace(); err != nil {
		return err
	}
	crawlErr := j.crawl()
	if j.stats.Pages == 0 {
		return crawlErr
	}
	if !isStdout(c.Output) && checkNotNamed(c.Output, checker.Files()) != nil {
		return UsageError{fmt.Errorf("%s is part of the site, and writing it would destroy it: choose another output file", c.Output)}
	}
	if j.stats.EverFetched {
		out.Proceed()
	}
	result := checker.Result()
	if err := errors.Join(result.Write(appender{out}, c.format(j)), out.Flush()); err != nil {
		return err
	}
	j.Tell(result.Summary())
	switch {
	case crawlErr != nil:
		return crawlErr
	case j.stats.End == crawler.TimeLimit && j.stats.Queued > 0:
		return fmt.Errorf("--max-time ran out with %s unchecked", display.Plural(j.stats.Queued, "URL"))
	case result.Errors > 0:
		return ErrBrokenLinks
	}
	return nil
}

func (c *Check) addChecker(j *job) (_ *check.Checker, err error) {
	options := check.Options{Offline: c.Offline}
	for _, r := range c.Accept {
		for status := r.From; status <= r.To; status++ {
			options.Accept = append(options.Accept, status)
		}
	}
	if j.folder != nil {
		if options.Folder, err = check.NewFolder(j.folder, j.spec.Include, j.spec.Exclude); err != nil {
			return nil, UsageError{err}
		}
		j.seeds = options.Folder.Seeds
	}
	checker := check.New(options)
	j.onClose(checker.Close)
	j.use(checker.Plugin())
	return checker, nil
}

func (c *Check) format(j *job) check.Format {
	terminal := isStdout(c.Output) && j.Terminal
	name := cmp.Or(c.Format, checkFormats[endingOf(c.Output)], map[bool]string{true: "text", false: "jsonl"}[terminal])
	return check.Format{Name: name, Terminal: terminal, Colour: terminal && j.Colour, File: !isStdout(c.Output)}
}

type appender struct{ file *journal.File }

func (a appender) Write(data []byte) (int, error) {
	return len(data), journal.Append(journal.Record{File: a.file, Data: data})
}

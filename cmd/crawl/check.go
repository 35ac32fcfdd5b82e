package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/internal/console"
	"github.com/crawl/crawl/internal/linkcheck"
	"github.com/crawl/crawl/journal"
)

type checkCmd struct {
	Output  string        `group:"output" short:"o" placeholder:"FILE" help:"Write findings to a file, not to standard output."`
	Format  *string       `group:"output" placeholder:"FORMAT" enum:"text,jsonl,csv,junit,github" help:"text, jsonl, csv, junit or github. By default it follows the ending of -o, and is text on a terminal and jsonl elsewhere."`
	Accept  []statusRange `group:"output" placeholder:"STATUS" help:"Take these statuses as fine, such as 403,500-599. Repeatable."`
	Offline bool          `group:"scope" help:"Skip links that leave the site."`
	crawlFlags
}

func (*checkCmd) Help() string {
	return `
Checks every link, asset and #fragment of a site, and outside links one hop out.
In a local folder, every HTML file is checked. Exits 1 if there are errors, or
if --max-time left links unchecked. Warnings are links that may be fine in a browser.
--state is not supported.

Examples:
  crawl check example.com
  crawl check ./public --offline                     a built site, with no network
  crawl check ./public --format github               annotations in GitHub Actions
  crawl check example.com --accept 403 --exclude '^https://x\.com/' -o links.csv`
}

// A statusRange is the statuses that "404" or "500-599" names.
type statusRange struct{ from, to int }

func (r *statusRange) UnmarshalText(text []byte) error {
	from, to, isRange := strings.Cut(strings.TrimSpace(string(text)), "-")
	if !isRange {
		to = from
	}
	r.from, _ = strconv.Atoi(from) // what is not a number is out of range
	r.to, _ = strconv.Atoi(to)
	if r.from < 100 || r.to < r.from || r.to > 999 {
		return fmt.Errorf("%q is not a status such as 403, or a range such as 500-599", text)
	}
	return nil
}

func (c *checkCmd) Run(e *env) error {
	if c.State != "" {
		return usageError{errors.New("check cannot use --state: it keeps the links that it has seen in memory, " +
			"so a resumed or shared run would miss broken ones. Leave --state out")}
	}
	if err := checkEnding("-o", c.Output, append(jsonEndings, ".csv", ".txt", ".xml")...); err != nil && c.Format == nil {
		return err
	}
	return c.do(e, func(j *job) error {
		checker, err := c.checker(j)
		if err != nil {
			return err
		}
		out, err := c.openOutput(j)
		if err != nil {
			return err
		}
		stats, runErr := j.run(checker.Process)
		if stats.Pages == 0 {
			return runErr
		}
		if slices.ContainsFunc(c.atRisk(checker), func(file string) bool { return sameFile(file, c.Output) }) {
			return usageError{fmt.Errorf("%s is part of the site, and writing it would destroy it: choose another output file", c.Output)}
		}
		if stats.EverFetched {
			out.Proceed()
		}
		result := checker.Result()
		if err := errors.Join(result.Write(appender{out}, c.format(e)), out.Flush()); err != nil {
			return err
		}
		j.tell(result.Summary())
		if runErr == nil && stats.End == crawler.TimeLimit && stats.Queued > 0 {
			return fmt.Errorf("--max-time ran out with %s unchecked", console.Plural(stats.Queued, "URL"))
		}
		if runErr == nil && result.Errors > 0 {
			return errReported
		}
		return runErr
	})
}

// checker sets the job up for a check.
func (c *checkCmd) checker(j *job) (_ *linkcheck.Checker, err error) {
	options := linkcheck.Options{Exclude: j.Exclude}
	for _, r := range c.Accept {
		for status := r.from; status <= r.to; status++ {
			options.Accept = append(options.Accept, status)
		}
	}
	if j.folder != nil {
		if options.Folder, err = linkcheck.NewFolder(j.folder, c.Seeds[0], j.Include, j.Exclude); err != nil {
			return nil, usageError{err}
		}
		j.seeds = options.Folder.Seeds
		j.wrap(options.Folder.Layer)
	}
	checker := linkcheck.New(options)
	j.Assets, j.OutsideAssets, j.OutsideLinks = true, !c.Offline, !c.Offline
	j.IgnoreNoFollow = true // it speaks to search engines, and does not make a link sound
	j.onHeaders(checker.OnHeaders)
	return checker, nil
}

// openOutput opens the output apart from the crawl, which would empty it at the first page.
func (c *checkCmd) openOutput(j *job) (*journal.File, error) {
	out, err := j.output("findings", c.Output)
	if err != nil {
		return nil, err
	}
	j.Outputs = slices.DeleteFunc(j.Outputs, func(f *journal.File) bool { return f == out })
	return out, out.Replace()
}

// atRisk lists the site's files, if the output could be one of them.
func (c *checkCmd) atRisk(checker *linkcheck.Checker) []string {
	if isStdout(c.Output) {
		return nil
	}
	return checker.Files()
}

func (c *checkCmd) format(e *env) linkcheck.Format {
	terminal := isStdout(c.Output) && console.Width(e.stdout) > 0
	byEnding := map[string]string{".txt": "text", ".csv": "csv", ".xml": "junit"}[endingOf(c.Output)]
	format := linkcheck.Format{Name: cmp.Or(byEnding, "jsonl"), Terminal: terminal, File: !isStdout(c.Output)}
	if c.Format != nil {
		format.Name = *c.Format
	} else if terminal {
		format.Name = "text"
	}
	format.Colour = terminal && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	return format
}

type appender struct{ file *journal.File }

func (a appender) Write(data []byte) (int, error) {
	return len(data), journal.Append(journal.Record{File: a.file, Data: data})
}

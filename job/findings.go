package job

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/crawler/check"
	"github.com/crawl/crawl/internal/display"
	"github.com/crawl/crawl/internal/filename"
	"github.com/crawl/crawl/journal"
)

// Recurring has the options by which a [Check] or an [Audit] that runs often fails only on what is new and the site's own.
type Recurring struct {
	Baseline string `group:"output" placeholder:"FILE" help:"Leave out the findings in this earlier JSON Lines output, and say which are fixed."`
	Outside  string `group:"output" placeholder:"LEVEL" values:"error,warn" help:"What the failure of an outside link is: error, the default, or warn."`
	Cache    string `group:"scope" placeholder:"FILE" help:"Remember the outside links that are fine, and do not ask for them again within a day."`
}

// A findingsJob is what the jobs of a check and an audit share.
type findingsJob struct {
	Recurring
	output, format string
	formats        []string
	byEnding       map[string]string
	accept         []StatusRange
	offline        bool
}

func (f findingsJob) validate(command string, spec *Spec) error {
	switch {
	case spec.State != "":
		return fmt.Errorf("%s cannot use --state: it keeps the links that it has seen in memory, "+
			"so a resumed or shared run would miss broken ones. Leave --state out", command)
	case f.format != "" && !slices.Contains(f.formats, f.format):
		return fmt.Errorf("--format must be one of %s, not %q", strings.Join(f.formats, ", "), f.format)
	case f.Outside != "" && f.Outside != "error" && f.Outside != "warn":
		return fmt.Errorf("--outside must be error or warn, not %q", f.Outside)
	}
	return checkFormat(f.output, f.format, f.byEnding)
}

func (f findingsJob) options(j *job, readBaseline func(io.Reader) (*check.Baseline, error)) (o check.Options, err error) {
	o = check.Options{Offline: f.offline, OutsideWarns: f.Outside == "warn"}
	for _, r := range f.accept {
		for status := r.From; status <= r.To; status++ {
			o.Accept = append(o.Accept, status)
		}
	}
	if j.folder != nil {
		if o.Folder, err = check.NewFolder(j.folder, j.spec.Include, j.spec.Exclude); err != nil {
			return o, UsageError{err}
		}
		j.seeds = o.Folder.Seeds
	}
	if f.Baseline != "" {
		if o.Baseline, err = j.readInput("--baseline", f.Baseline, readBaseline); err != nil {
			return o, err
		}
		j.onClose(o.Baseline.Close)
	}
	if f.Cache != "" {
		if o.Cache, err = j.readInput("--cache", f.Cache, check.ReadCache); errors.Is(err, fs.ErrNotExist) {
			o.Cache, err = new(check.Cache), nil
		}
	}
	return o, err
}

// readInput reads the file that a flag names, and keeps it from being named as an output.
func (j *job) readInput[T any](flag, path string, read func(io.Reader) (T, error)) (value T, err error) {
	if err := checkNotNamed(path, j.files); err != nil {
		return value, err
	}
	j.reads(path)
	file, err := os.Open(path)
	if err != nil {
		return value, UsageError{fmt.Errorf("%s: %w", flag, err)}
	}
	defer file.Close()
	if value, err = read(file); err != nil {
		return value, UsageError{fmt.Errorf("%s %s: %w", flag, path, err)}
	}
	return value, nil
}

func (f findingsJob) formatFor(j *job) check.Format {
	terminal := isStdout(f.output) && j.Terminal
	name := cmp.Or(f.format, f.byEnding[endingOf(f.output)], map[bool]string{true: "text", false: "jsonl"}[terminal])
	return check.Format{Name: name, Terminal: terminal, Colour: terminal && j.Colour, File: !isStdout(f.output)}
}

// A verdict is the findings of a crawl that has ended.
type verdict struct {
	summary string
	write   func(io.Writer) error
}

// run crawls, and writes what judge makes of that. It closes the checker first, since a report needs the memory.
func (f findingsJob) run(j *job, checker *check.Checker, o check.Options, judge func() verdict) error {
	// The output is no part of the crawl, which would empty it at the first page.
	out, err := j.output("findings", f.output)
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
	if !isStdout(f.output) && checkNotNamed(f.output, checker.Files()) != nil {
		return UsageError{fmt.Errorf("%s is part of the site, and writing it would destroy it: choose another output file", f.output)}
	}
	if j.stats.EverFetched {
		out.Proceed()
	}
	found := judge()
	var cacheErr error
	if o.Cache != nil {
		found.summary += fmt.Sprintf("\nTook %s from the cache.", display.Plural(o.Cache.Hits(), "outside URL"))
		cacheErr = writeCache(f.Cache, checker)
	}
	if err := errors.Join(checker.Close(), found.write(appender{out}), out.Flush()); err != nil {
		return err
	}
	if j.Tell(found.summary); cacheErr != nil {
		return cmp.Or(crawlErr, fmt.Errorf("--cache: %w", cacheErr))
	}
	if crawlErr == nil && j.stats.End == crawler.TimeLimit && j.stats.Queued > 0 {
		return fmt.Errorf("--max-time ran out with %s unchecked", display.Plural(j.stats.Queued, "URL"))
	}
	return crawlErr
}

// writeCache replaces the file in one step, so that a killed run leaves the old one.
func writeCache(path string, checker *check.Checker) error {
	var content bytes.Buffer
	if err := errors.Join(checker.WriteCache(&content), os.MkdirAll(filepath.Dir(path), 0o777)); err != nil {
		return err
	}
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return os.WriteFile(path, content.Bytes(), 0o666) // a link or a device must stay what it is
	}
	dir, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return err
	}
	return errors.Join(filename.Write(dir, filepath.Base(path), &content, false), dir.Close())
}

// wasWhole reports whether a finding that did not come again can be called fixed.
func wasWhole(j *job) bool {
	s := j.stats
	return s.End == crawler.Finished && s.Queued == 0 && s.EverFetched && s.Skipped[crawler.SkipDepth] == 0
}

type appender struct{ file *journal.File }

func (a appender) Write(data []byte) (int, error) {
	return len(data), journal.Append(journal.Record{File: a.file, Data: data})
}

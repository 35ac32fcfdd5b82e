package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/internal/console"
	"github.com/crawl/crawl/internal/folder"
	"github.com/crawl/crawl/journal"
)

// A job is one crawl being put together from flags, and then run.
type job struct {
	*env
	crawler.Crawler
	flags  *crawlFlags
	seeds  []string
	folder *folder.Site // set if the seed is a local folder

	files   []string // read or written, none of which may be written again
	closers []func() error
}

// do builds the job that the flags describe, lets a command finish and run it, and closes it.
func (f *crawlFlags) do(e *env, command func(*job) error) (err error) {
	j := &job{env: e, flags: f}
	defer func() {
		for _, closer := range slices.Backward(j.closers) {
			if closeErr := closer(); err == nil {
				err = closeErr
			}
		}
	}()
	if j.Crawler, err = f.crawler(); err != nil {
		return usageError{err}
	}
	j.reads(f.Cookies)
	if !f.Quiet {
		e.logger = newLogger(e, f.Verbose)
	}
	j.Logger = e.logger
	for _, apply := range []func(*job) error{f.seedFlags.apply, f.loadCookies, f.archiveFlags.apply, f.renderFlags.apply, f.metricsFlags.apply} {
		if err := apply(j); err != nil {
			return err
		}
	}
	return command(j)
}

func newLogger(e *env, verbose bool) *slog.Logger {
	options := &slog.HandlerOptions{Level: slog.LevelWarn, ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
		if a.Key == slog.TimeKey || a.Key == slog.LevelKey {
			return slog.Attr{}
		}
		return a
	}}
	if verbose {
		options.Level = slog.LevelDebug
	}
	return slog.New(slog.NewTextHandler(e.console.Above(e.stderr), options))
}

// tell prints a message that --quiet leaves out.
func (j *job) tell(message string) {
	if !j.flags.Quiet {
		j.console.Say(message)
	}
}

func (j *job) onClose(closer func() error) { j.closers = append(j.closers, closer) }

// wrap adds a layer around those that the transport has so far.
func (j *job) wrap(layer func(http.RoundTripper) http.RoundTripper) {
	inner := j.Wrap
	j.Wrap = func(next http.RoundTripper) http.RoundTripper {
		if inner != nil {
			next = inner(next)
		}
		return layer(next)
	}
}

// onHeaders adds a hook that runs after those that there are so far.
func (j *job) onHeaders(hook func(*crawler.Page)) {
	earlier := j.OnHeaders
	j.OnHeaders = func(p *crawler.Page) {
		if earlier != nil {
			earlier(p)
		}
		hook(p)
	}
}

// reads protects a file from being named as an output.
func (j *job) reads(path string) { j.files = append(j.files, path) }

// writes refuses a path that the job already reads or writes.
func (j *job) writes(path string) error {
	for _, other := range j.files {
		if sameFile(path, other) {
			return usageError{fmt.Errorf("%s is named twice, and writing it would destroy the other: choose another output file", path)}
		}
	}
	j.reads(path)
	return nil
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA != nil || errB != nil {
		return filepath.Clean(a) == filepath.Clean(b)
	}
	return os.SameFile(infoA, infoB) && infoA.Mode().IsRegular()
}

// output returns a file that commits with the crawl.
func (j *job) output(name, path string) (*journal.File, error) {
	out := journal.New(name, path)
	j.Settings[name+" going to"] = "a file"
	if isStdout(path) {
		stdout := j.stdout
		if console.Width(stdout) > 0 {
			stdout = j.console.Above(stdout)
		}
		out, j.Settings[name+" going to"] = journal.Stream(name, stdout), "standard output"
	} else if err := j.writes(path); err != nil {
		return nil, err
	} else if path == devStdout {
		out = journal.Stream(name, j.stdout)
	} else if descriptorPath.MatchString(path) {
		file, err := openOutput(path)
		if err != nil {
			return nil, err
		}
		j.onClose(file.Close)
		out = journal.Stream(name, file)
	}
	out.Hold()
	j.Outputs = append(j.Outputs, out)
	j.onClose(out.Close)
	return out, nil
}

// run crawls, showing progress and then the summary. It fails if nothing could be fetched.
func (j *job) run(process crawler.Processor) (crawler.Stats, error) {
	if j.folder != nil && slices.Equal(j.seeds, []string{j.folder.Base}) && !j.folder.HasIndex() {
		return crawler.Stats{}, usageError{errors.New("the folder has no index.html to start from")}
	}
	if err := j.flags.stateFlags.apply(j); err != nil {
		return crawler.Stats{}, err
	}
	replaceOldFiles := sync.OnceFunc(func() {
		for _, out := range j.Outputs {
			out.Proceed()
		}
	})
	stopProgress := func() {}
	if !j.flags.Quiet {
		stopProgress = j.console.Follow(j.Monitor)
	}
	stats, err := j.Run(j.ctx, func(ctx context.Context, p *crawler.Page) error {
		if p.StatusCode != 0 && !errors.Is(p.Err, crawler.ErrBlocked) {
			replaceOldFiles()
		}
		return process(ctx, p)
	}, j.seeds...)
	stopProgress()

	switch {
	case err == nil && stats.Pages == 0 && stats.Done > 0 && stats.End == crawler.Finished:
		j.tell(j.flags.finishedAlready(stats))
	case (stats.Pages > 0 || err == nil) && !readerLeft(err):
		j.tell(console.Summary(stats))
	}
	if n := stats.Skipped[crawler.SkipNoFollow]; n > 0 && 2*n >= stats.Pages {
		j.tell("Pages that say nofollow kept this crawl small. --ignore-nofollow follows their links, and still obeys robots.txt.")
	}
	if stats.Queued > 0 && j.Frontier != nil {
		j.tell(howToResume(stats))
	}
	if err == nil && !stats.EverFetched {
		err = fmt.Errorf("nothing could be fetched: %s", cmp.Or(stats.FirstError, "no page arrived"))
		if seed := j.seeds[0]; stats.Errors[crawler.ErrTLS]+stats.Errors[crawler.ErrConnect] > 0 && !strings.ContainsAny(seed, "/@") {
			err = fmt.Errorf("%w; https was assumed, so for a server without TLS write http://%s", err, seed)
		}
	}
	return stats, err
}

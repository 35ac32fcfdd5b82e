// Package job runs a crawl from a description of it. A [Spec] is what the crawl
// command's flags fill in, and [Run] does all that the command does with it: it reads
// the seeds, opens the state and the outputs, crawls, and tells how it went.
// Its errors and messages name options as the command's flags.
package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/crawler/folder"
)

// An Env is what a job runs in. Any field may be left out.
type Env struct {
	// Stdin is what a file named - reads, and Stdout takes the results that have no file.
	Stdin  io.Reader
	Stdout io.Writer
	// Terminal says that Stdout is one, and Colour that it takes colours.
	Terminal, Colour bool
	// Tell is given the summary and other news. Warn is told of input that is skipped.
	// Their messages may hold text from pages.
	Tell, Warn func(message string)
	// Software names the program in an archive.
	Software string
	// OnStart is called as the crawl starts, and what it returns as the crawl ends.
	OnStart func(seeds []string) (onEnd func())

	// These are given to the [crawler.Crawler]. It has ReuseBodies set, so plugins must copy what they keep of a body or a document.
	Logger  *slog.Logger
	Monitor *crawler.Monitor
	Engine  *crawler.Engine
	Plugins []crawler.Plugin
}

func (e Env) withDefaults() Env {
	if e.Stdin == nil {
		e.Stdin = strings.NewReader("")
	}
	if e.Stdout == nil {
		e.Stdout = io.Discard
	}
	if e.Tell == nil {
		e.Tell = func(string) {}
	}
	if e.Warn == nil {
		e.Warn = func(string) {}
	}
	if e.OnStart == nil {
		e.OnStart = func([]string) func() { return func() {} }
	}
	return e
}

// A UsageError is the fault of the Spec.
type UsageError struct{ Err error }

func (e UsageError) Error() string { return e.Err.Error() }
func (e UsageError) Unwrap() error { return e.Err }

// A Task is what a crawl is for. Its fields are further options, declared as a [Spec]'s are.
type Task interface {
	// validate refuses a Spec before anything is opened.
	validate(*Spec) error
	// run adds the task's plugins, calls the job's crawl, and finishes.
	run(*job) error
}

// A job is one crawl being put together from a Spec, and then run.
type job struct {
	Env
	ctx      context.Context
	spec     *Spec
	settings crawler.Crawler
	seeds    []string
	folder   *folder.Site // set if the seed is a local folder
	stats    crawler.Stats

	files   []string // read or written, none of which may be written again
	closers []func() error
}

// Run carries a Spec out. It fails if the crawl does, or if nothing could be fetched.
func Run(ctx context.Context, spec Spec, env Env) (_ crawler.Stats, err error) {
	if spec.Task == nil {
		spec.Task = new(List)
	}
	j := &job{Env: env.withDefaults(), ctx: ctx, spec: &spec, settings: crawler.Crawler{
		ReuseBodies: true, Settings: map[string]string{}, Logger: env.Logger, Monitor: env.Monitor, Engine: env.Engine}}
	defer func() {
		for _, closer := range slices.Backward(j.closers) {
			err = cmp.Or(err, closer())
		}
	}()
	if err := errors.Join(spec.Task.validate(&spec), applyOptions(j)); err != nil {
		return j.stats, UsageError{err}
	}
	for _, step := range []func(*job) error{readSeeds, loadCookies, addLogin, addArchive, addRenderer, spec.Task.run} {
		if err := step(j); err != nil {
			return j.stats, err
		}
	}
	return j.stats, nil
}

func (j *job) use(p crawler.Plugin) { j.settings.Plugins = append(j.settings.Plugins, p) }

func (j *job) onClose(closer func() error) { j.closers = append(j.closers, closer) }

// crawl runs the crawler, and tells the summary.
func (j *job) crawl() (err error) {
	if j.folder != nil && slices.Equal(j.seeds, []string{j.folder.Base}) && !j.folder.HasIndex() {
		return UsageError{errors.New("the folder has no index.html to start from")}
	}
	if err := openStore(j); err != nil {
		return err
	}
	j.settings.Plugins = slices.Concat(j.settings.Plugins, j.Plugins, []crawler.Plugin{keepOldOutputs()})
	onEnd := j.OnStart(j.seeds)
	j.stats, err = j.settings.Run(j.ctx, nil, j.seeds...)
	onEnd()

	stats := j.stats
	switch {
	case err == nil && stats.Pages == 0 && stats.Done > 0 && stats.End == crawler.Finished:
		j.Tell(j.spec.finishedAlready(stats))
	case (stats.Pages > 0 || err == nil) && !ReaderLeft(err):
		j.Tell(summary(stats))
	}
	if stats.Queued > 0 && j.settings.Frontier != nil {
		j.Tell(howToResume(stats))
	}
	if stats.End == crawler.HostLost {
		return fmt.Errorf("%w: %s", crawler.ErrUnfinished, strings.Join(stats.HostsLost, "; "))
	}
	if err == nil && !stats.EverFetched {
		err = fmt.Errorf("nothing could be fetched: %s", cmp.Or(stats.FirstError, "no page arrived"))
		if seed := j.seeds[0]; stats.Errors[crawler.ErrTLS]+stats.Errors[crawler.ErrConnect] > 0 && !strings.ContainsAny(seed, "/@") {
			err = fmt.Errorf("%w; https was assumed, so for a server without TLS write http://%s", err, seed)
		}
	}
	if statuses := slices.Sorted(maps.Keys(stats.Statuses)); err == nil && stats.Done == stats.Pages && len(statuses) > 0 && allOutages(statuses...) {
		j.stats.EverFetched = false
		err = fmt.Errorf("nothing could be fetched: the server only answered %d %s", statuses[0], http.StatusText(statuses[0]))
	}
	return err
}

// allOutages reports whether statuses speak of the server's state, and say nothing of its pages.
func allOutages(statuses ...int) bool {
	return !slices.ContainsFunc(statuses, func(s int) bool { return s < http.StatusInternalServerError && s != http.StatusTooManyRequests })
}

// keepOldOutputs leaves the outputs' old contents alone until a site has answered, and not that it is down.
func keepOldOutputs() crawler.Plugin {
	var replace func()
	return crawler.Plugin{
		Configure: func(c *crawler.Crawler) error {
			outputs := c.Outputs
			for _, out := range outputs {
				out.Hold()
			}
			replace = sync.OnceFunc(func() {
				for _, out := range outputs {
					out.Proceed()
				}
			})
			return nil
		},
		Process: func(_ context.Context, p *crawler.Page) error {
			if p.StatusCode != 0 && !allOutages(p.StatusCode) && !errors.Is(p.Err, crawler.ErrBlocked) {
				replace()
			}
			return nil
		},
	}
}

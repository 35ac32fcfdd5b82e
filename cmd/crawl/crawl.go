package main

import (
	"cmp"
	"log/slog"
	"os"

	"github.com/crawl/crawl/cmd/crawl/internal/console"
	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/job"
)

// crawlFlags are shared by every command that crawls: the Spec, and how to show its progress.
type crawlFlags struct {
	job.Spec

	Metrics string `group:"messages" placeholder:"ADDR" help:"Serve Prometheus metrics at /metrics on this address, such as localhost:9090."`
	Quiet   bool   `group:"messages" short:"q" xor:"messages" help:"Print errors only."`
	Verbose bool   `group:"messages" short:"v" xor:"messages" help:"Also say why each link was not followed."`
}

func (f *crawlFlags) run(e *env, task job.Task) (err error) {
	f.Task, f.Hosts = task, e.hosts
	jobEnv := e.forJob(f.Quiet)
	jobEnv.Monitor = new(crawler.Monitor)
	if !f.Quiet {
		jobEnv.Logger = newLogger(e, f.Verbose)
	}
	jobEnv.OnStart = func(seeds []string) func() {
		paceCollectorFor(len(seeds))
		if f.Quiet {
			return func() {}
		}
		return e.console.Follow(jobEnv.Monitor)
	}
	if f.Metrics != "" {
		stop, serveErr := serveMetrics(f.Metrics, &jobEnv)
		if serveErr != nil {
			return serveErr
		}
		defer func() { err = cmp.Or(err, stop()) }()
	}
	defer limitHeapFor(task)()
	_, err = job.Run(e.ctx, f.Spec, jobEnv)
	return err
}

func (e *env) forJob(quiet bool) job.Env {
	jobEnv := job.Env{Stdin: e.stdin, Stdout: e.stdout, Software: "crawl/" + currentVersion(),
		Warn: func(message string) { e.console.Say("crawl: " + message) }}
	if console.Width(e.stdout) > 0 {
		jobEnv.Stdout, jobEnv.Terminal = e.console.Above(e.stdout), true
		jobEnv.Colour = os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	}
	if !quiet {
		jobEnv.Tell = e.console.Say
		if e.configNote != "" {
			jobEnv.Tell(e.configNote)
		}
	}
	return jobEnv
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

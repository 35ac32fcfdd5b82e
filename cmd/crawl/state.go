package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/frontier"
	"github.com/crawl/crawl/frontier/diskfrontier"
	"github.com/crawl/crawl/internal/console"
)

type stateFlags struct {
	State string `group:"state" except:"check" placeholder:"DIR|URL" help:"Where the crawl is kept: a folder, to resume after any kind of stop, or redis://HOST, to share it."`
	sharedFlags
}

// A store is a frontier that outlives the process.
type store interface {
	frontier.Frontier
	io.Closer
}

func (f *stateFlags) shared() bool { return strings.Contains(f.State, "://") }

func (f *stateFlags) apply(j *job) error {
	if f.State == "" {
		return f.refuseUnshared()
	}
	s, err := f.open(j.env, diskfrontier.Open)
	if err == nil {
		j.Frontier = s
		j.onClose(s.Close)
	}
	return err
}

func (f *stateFlags) open(e *env, openFolder func(string) (*diskfrontier.Frontier, error)) (store, error) {
	if f.shared() {
		return f.openShared(e, f.State)
	}
	if err := f.refuseUnshared(); err != nil {
		return nil, err
	}
	return openFolder(f.State)
}

func (f *stateFlags) finishedAlready(s crawler.Stats) string {
	afresh := fmt.Sprintf("remove %s and the output", f.State)
	if f.shared() {
		afresh = "give another --name"
	}
	return fmt.Sprintf("This crawl is finished, with %s. To start afresh, %s.", console.Plural(s.Done, "URL"), afresh)
}

func howToResume(s crawler.Stats) string {
	if s.End == crawler.PageLimit {
		return "To go on, run the same command with a higher limit."
	}
	return "To go on, run the same command again."
}

package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/internal/bulk"
	"github.com/crawl/crawl/internal/console"
	"github.com/crawl/crawl/internal/mirror"
	"github.com/crawl/crawl/journal"
)

type mirrorCmd struct {
	Dir string `group:"output" required:"" placeholder:"DIR" help:"The folder to save the copy in."`
	crawlFlags
}

func (*mirrorCmd) Help() string {
	return `
Saves the pages in scope and their assets from any host, with links that work
from file://, and prints the file to open.

Examples:
  crawl mirror --dir copy example.com
  crawl mirror --dir copy --scope path example.com/docs/     one part of a site
  crawl mirror --dir copy --state state example.com          kill it; the same command resumes
  crawl mirror --dir copy --warc site.warc.gz example.com    a copy and an archive at once`
}

func (c *mirrorCmd) Run(e *env) error {
	switch {
	case c.Dir == "":
		return usageError{errors.New("give --dir, the folder to save the copy in")}
	case c.shared():
		return usageError{errors.New("a mirror is made in one folder and cannot be shared: give --state a folder")}
	}
	return c.do(e, func(j *job) error {
		m, err := c.open(j)
		if err != nil {
			return err
		}
		j.OutsideAssets, j.Settings["mirror"] = true, "on"
		j.onHeaders(m.OnHeaders)
		stats, err := j.run(m.Process)
		// What an interrupted crawl has fetched is still worth having.
		if stats.EverFetched && (err == nil || errors.Is(err, crawler.ErrUnfinished) || errors.Is(err, j.ctx.Err())) {
			return cmp.Or(c.finish(j, m, stats), err)
		}
		return err
	})
}

func (c *mirrorCmd) open(j *job) (m *mirror.Mirror, err error) {
	j.onClose(func() error { // ahead of the manifest's own, so that it runs after it
		if m == nil {
			return nil
		}
		return m.Close()
	})
	return mirror.Open(c.Dir, mirror.Options{
		Resumable: c.State != "", Limits: bulk.Limits{Bytes: int64(c.MaxFile), Timeout: c.Timeout}, Logger: j.Logger,
		Output: func(path string) (*journal.File, error) { return j.output("mirror's manifest", path) },
	})
}

func (c *mirrorCmd) finish(j *job, m *mirror.Mirror, stats crawler.Stats) error {
	result, err := m.Finish(j.seeds)
	if err != nil {
		return err
	}
	if result.Files == 0 {
		return fmt.Errorf("nothing could be saved: %s", cmp.Or(stats.FirstError, "no URL was answered with content"))
	}
	if result.Modules > 0 {
		j.tell(fmt.Sprintf("Browsers do not run module scripts from file://, which affects %s: serve %s over HTTP to use them.",
			console.Plural(result.Modules, "page"), c.Dir))
	}
	j.tell(fmt.Sprintf("%s has %s.", c.Dir, console.Plural(result.Files, "file")))
	for _, path := range result.Start {
		if _, err := fmt.Fprintln(j.stdout, path); err != nil {
			return err
		}
	}
	return nil
}

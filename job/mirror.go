package job

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/crawler/mirror"
	"github.com/crawl/crawl/internal/display"
)

// Mirror is the task of saving a copy that works offline. It prints the files to open.
type Mirror struct {
	Dir string `group:"output" required:"" placeholder:"DIR" help:"The folder to save the copy in."`
}

func (m *Mirror) validate(spec *Spec) error {
	switch {
	case m.Dir == "":
		return errors.New("give --dir, the folder to save the copy in")
	case spec.shared():
		return errors.New("a mirror is made in one folder and cannot be shared: give --state a folder")
	}
	return nil
}

func (m *Mirror) run(j *job) error {
	site, err := mirror.Open(m.Dir, mirror.Options{Resumable: j.spec.State != "", MaxFile: int64(valueOf(j.spec.MaxFile))})
	if err != nil {
		return err
	}
	j.onClose(site.Close)
	j.use(site.Plugin())
	err = j.crawl()
	// What an interrupted crawl has fetched is still worth having.
	if j.stats.EverFetched && (err == nil || errors.Is(err, crawler.ErrUnfinished) || errors.Is(err, j.ctx.Err())) {
		return cmp.Or(m.finish(j, site), err)
	}
	return err
}

func (m *Mirror) finish(j *job, site *mirror.Mirror) error {
	result, err := site.Finish(j.seeds)
	if err != nil {
		return err
	}
	if result.Files == 0 {
		return fmt.Errorf("nothing could be saved: %s", cmp.Or(j.stats.FirstError, "no URL was answered with content"))
	}
	if result.Modules > 0 {
		j.Tell(fmt.Sprintf("Browsers do not run module scripts from file://, which affects %s: serve %s over HTTP to use them.",
			display.Plural(result.Modules, "page"), m.Dir))
	}
	j.Tell(fmt.Sprintf("%s has %s.", m.Dir, display.Plural(result.Files, "file")))
	for _, path := range result.Start {
		if _, err := fmt.Fprintln(j.Stdout, path); err != nil {
			return err
		}
	}
	return nil
}

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/internal/folder"
	"github.com/crawl/crawl/internal/seeds"
	"github.com/crawl/crawl/internal/urls"
)

const manySeeds = 500_000

type seedFlags struct {
	Seeds   []string `arg:"" optional:"" name:"seed" help:"A URL, a bare host name or a local folder."`
	Input   []string `group:"seeds" short:"i" placeholder:"FILE" sep:"none" help:"Read seeds from a list, one a line, or from a .csv or .tsv; - is standard input."`
	BaseURL string   `group:"seeds" name:"base-url" placeholder:"URL" help:"The address at which a local folder is served. By default it comes from the root page's canonical link."`
}

func (f *seedFlags) apply(j *job) error {
	for _, seed := range f.Seeds {
		switch isFolder, err := namesFolder(seed); {
		case err != nil:
			return usageError{err}
		case isFolder && seed != f.Seeds[0] && !strings.ContainsAny(f.Seeds[0], "./:"):
			return usageError{fmt.Errorf("%q is not a command, and the folder %s must be the only seed", f.Seeds[0], seed)}
		case isFolder && len(f.Seeds)+len(f.Input) > 1:
			return usageError{fmt.Errorf("%s is a folder, which must be the only seed", seed)}
		case isFolder:
			return f.serveFolder(j, seed)
		}
		if _, _, err := urls.ParseSeed(seed); err != nil {
			return usageError{fmt.Errorf("bad seed: %w", err)}
		}
		j.seeds = append(j.seeds, seed)
	}
	for _, name := range f.Input {
		if err := readSeeds(j, name); err != nil {
			return usageError{err}
		}
	}
	if len(j.seeds) > manySeeds {
		setCollectorPace(frugalPace)
	}
	switch {
	case f.BaseURL != "":
		return usageError{errors.New("--base-url is for a seed that is a local folder")}
	case len(j.seeds) > 0:
		return nil
	case len(f.Input) > 0:
		return usageError{fmt.Errorf("no seed was found in %s", strings.Join(f.Input, " or "))}
	}
	return usageError{errors.New("give a URL, a host name or a folder to crawl")}
}

// namesFolder tells a folder from a host name, and refuses what could be either or is neither.
func namesFolder(seed string) (bool, error) {
	if strings.Contains(seed, "://") {
		return false, nil
	}
	surelyPath := filepath.IsAbs(seed) || strings.HasPrefix(seed, ".")
	top, _, _ := strings.Cut(filepath.ToSlash(seed), "/")
	switch info, err := os.Stat(seed); {
	case err != nil && surelyPath:
		return false, fmt.Errorf("there is no folder %s", seed)
	case err != nil:
		return false, nil
	case !info.IsDir():
		return false, fmt.Errorf("%s is a file: give its folder to crawl it, or -i %[1]s to read seeds from it", seed)
	case !surelyPath && strings.Contains(top, "."):
		return false, fmt.Errorf("%s is both a folder and a host name: write ./%[1]s or https://%[1]s", seed)
	}
	return true, nil
}

func (f *seedFlags) serveFolder(j *job, dir string) error {
	site, err := folder.Open(dir, f.BaseURL)
	if err != nil {
		return usageError{err}
	}
	j.onClose(site.Close)
	j.folder, j.seeds = site, []string{site.Base}
	if j.Scope != crawler.ScopeAny {
		j.Scope = crawler.ScopePath
	}
	j.wrap(site.Layer)
	j.tell(fmt.Sprintf("Reading %s as %s", dir, site.Base))
	return nil
}

func readSeeds(j *job, name string) error {
	var list io.Reader
	if name == "-" {
		name = "standard input"
		pipe, feed := io.Pipe() // unlike a terminal, it can be closed to end a read
		go func() {
			_, err := io.Copy(feed, j.stdin)
			feed.CloseWithError(err)
		}()
		defer context.AfterFunc(j.ctx, func() { feed.CloseWithError(j.ctx.Err()) })()
		list = pipe
	} else {
		file, err := os.Open(name)
		if err != nil {
			return fmt.Errorf("-i: %w", err)
		}
		defer file.Close()
		list = file
		j.reads(name)
	}
	return seeds.Read(list, name,
		func(seed string) { j.seeds = append(j.seeds, seed) },
		func(err error) { j.console.Say("crawl: skipping " + err.Error()) })
}

package job

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/crawl/crawl/crawler/folder"
	"github.com/crawl/crawl/crawler/seeds"
	"github.com/crawl/crawl/internal/urls"
)

func readSeeds(j *job) error {
	spec := j.spec
	for _, seed := range spec.Seeds {
		switch isFolder, err := namesFolder(seed); {
		case err != nil:
			return UsageError{err}
		case isFolder && seed != spec.Seeds[0] && !strings.ContainsAny(spec.Seeds[0], "./:"):
			return UsageError{fmt.Errorf("%q is not a command, and the folder %s must be the only seed", spec.Seeds[0], seed)}
		case isFolder && len(spec.Seeds)+len(spec.Input) > 1:
			return UsageError{fmt.Errorf("%s is a folder, which must be the only seed", seed)}
		case isFolder:
			return serveFolder(j, seed)
		}
		if _, _, err := urls.ParseSeed(seed); err != nil {
			return UsageError{fmt.Errorf("bad seed: %w", err)}
		}
		j.seeds = append(j.seeds, seed)
	}
	for i, name := range spec.Input {
		var err error
		switch {
		case name != "-":
			err = readSeedList(j, name)
		case slices.Index(spec.Input, name) == i: // there is one standard input
			err = readStdin(j)
		}
		if err != nil {
			return UsageError{err}
		}
	}
	switch {
	case spec.BaseURL != "":
		return UsageError{errors.New("--base-url is for a seed that is a local folder")}
	case len(j.seeds) > 0, len(spec.Input) == 0 && bringsSeeds(spec.Task):
		return nil
	case len(spec.Input) > 0:
		return UsageError{fmt.Errorf("no seed was found in %s", strings.Join(spec.Input, " or "))}
	}
	return UsageError{errors.New("give a URL, a host name or a folder to crawl")}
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

func serveFolder(j *job, dir string) error {
	site, err := folder.Open(dir, j.spec.BaseURL)
	if err != nil {
		return UsageError{err}
	}
	j.onClose(site.Close)
	j.folder, j.seeds = site, []string{site.Base}
	j.use(site.Plugin())
	j.Tell(fmt.Sprintf("Reading %s as %s", dir, site.Base))
	return nil
}

func readSeedList(j *job, name string) error {
	file, err := os.Open(name)
	if err != nil {
		return fmt.Errorf("-i: %w", err)
	}
	defer file.Close()
	j.reads(name)
	return seeds.Read(file, name, func(seed string) { j.seeds = append(j.seeds, seed) }, j.skipSeed)
}

func (j *job) skipSeed(err error) { j.Warn("skipping " + err.Error()) }

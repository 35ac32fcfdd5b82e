package job

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/crawl/crawl/crawler/modules"
	"github.com/crawl/crawl/crawler/warc"
)

func addArchive(j *job) error {
	path := j.spec.WARC
	if path == "" {
		return nil
	}
	if isStdout(path) {
		return UsageError{errors.New("--warc needs a file, since standard output has the command's own results")}
	}
	if err := checkEnding("--warc", path, ".warc", ".gz", ".wacz"); err != nil {
		return UsageError{err}
	}
	packed := endingOf(path) == ".wacz"
	options := warc.Options{Uncompressed: endingOf(path) != ".gz" && !packed, MaxBody: int64(valueOf(j.spec.MaxFile)), Software: j.Software}
	if packed {
		if err := checkNotNamed(path, j.files); err != nil {
			return err
		}
		path = packOnClose(j, path, options)
	}
	if _, lists := j.spec.Task.(*List); lists {
		fetchForReplay(j, packed)
	}
	out, err := j.output("WARC file", path)
	if err == nil && j.spec.shared() {
		err = warc.Repair(path, options)
	}
	if err == nil {
		j.use(warc.Plugin(out, options))
	}
	return err
}

// fetchForReplay adds what a replayed page will ask for. A WACZ has no other use, so it needs no --assets.
func fetchForReplay(j *job, packed bool) {
	j.settings.OutsideAssets = j.settings.OutsideAssets || packed
	if packed || j.settings.Assets {
		j.use(modules.Plugin())
	}
}

// packOnClose returns the WARC file that the crawl writes in place of a WACZ, since a zip file cannot be
// added to. That file is packed once it is closed, and stays only for a stored crawl to go on with.
func packOnClose(j *job, wacz string, options warc.Options) (growing string) {
	growing = wacz + ".warc.gz"
	_, err := os.Stat(growing)
	existed := !errors.Is(err, fs.ErrNotExist)
	j.files = append(j.files, wacz)
	j.onClose(func() error {
		if j.stats.EverFetched {
			if err := warc.PackWACZ(wacz, growing, options); err != nil {
				return fmt.Errorf("%w; the records are in %s", err, growing)
			}
		}
		if j.spec.State == "" && (j.stats.EverFetched || !existed) {
			_ = os.Remove(growing) // a run that failed to start has made none
		}
		return nil
	})
	return growing
}

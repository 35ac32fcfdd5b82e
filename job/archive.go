package job

import (
	"errors"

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
	if err := checkEnding("--warc", path, ".warc", ".gz"); err != nil {
		return UsageError{err}
	}
	options := warc.Options{Uncompressed: endingOf(path) != ".gz", MaxBody: int64(valueOf(j.spec.MaxFile)), Software: j.Software}
	out, err := j.output("WARC file", path)
	if err == nil && j.spec.shared() {
		err = warc.Repair(path, options)
	}
	if err == nil {
		j.use(warc.Plugin(out, options))
	}
	return err
}

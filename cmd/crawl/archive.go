package main

import (
	"errors"

	"github.com/crawl/crawl/crawler/warc"
)

type archiveFlags struct {
	WARC    string `group:"output" name:"warc" placeholder:"FILE" help:"Also archive every request and response, as FILE.warc.gz or an uncompressed FILE.warc."`
	MaxFile size   `group:"limits" placeholder:"SIZE" default:"4GiB" help:"Largest body that --warc or mirror stores in full."`
}

func (f *archiveFlags) apply(j *job) error {
	if f.MaxFile == 0 {
		return usageError{errors.New("--max-file must be above zero")}
	}
	if f.WARC == "" {
		return nil
	}
	options := warc.Options{MaxBody: int64(f.MaxFile), Software: "crawl/" + currentVersion()}
	if err := checkEnding("--warc", f.WARC, ".warc", ".gz"); err != nil {
		return err
	}
	switch ending := endingOf(f.WARC); {
	case isStdout(f.WARC):
		return usageError{errors.New("--warc needs a file, since standard output has the command's own results")}
	case ending == ".gz":
		j.Settings["warc"] = "gzip"
	default:
		j.Settings["warc"], options.Uncompressed = "uncompressed", true
	}
	out, err := j.output("WARC file", f.WARC)
	if err != nil {
		return err
	}
	if j.flags.shared() {
		if err := warc.Repair(f.WARC, options); err != nil {
			return err
		}
	}
	j.wrap(warc.New(&j.Crawler, out, options).Layer)
	return nil
}

package main

import (
	"errors"
	"fmt"

	"github.com/crawl/crawl/crawler/changes"
	"github.com/crawl/crawl/internal/recorder"
)

type sinceFlags struct {
	Since   string `group:"extract" placeholder:"OLD.jsonl" help:"Revisit an earlier crawl with conditional requests, and mark each URL new, changed, unchanged or gone."`
	Refetch bool   `group:"extract" help:"With --since, fetch every page whole. Use it if the earlier crawl had a narrower scope, as a 304 shows no links."`
}

func (f *sinceFlags) apply(j *job, rec *recorder.Recorder) (err error) {
	if f.Since == "" {
		if f.Refetch {
			return errors.New("--refetch is for use with --since")
		}
		return nil
	}
	rec.Since, err = changes.Track(&j.Crawler, f.Since, func(old *changes.Record) bool { return !f.Refetch && rec.Reusable(old) })
	if err != nil {
		return fmt.Errorf("--since: %w", err)
	}
	j.onClose(rec.Since.Close)
	return nil
}

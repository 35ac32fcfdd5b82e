package main

import (
	"context"
	"errors"
	"io"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/crawler/audit"
	"github.com/crawl/crawl/crawler/check"
	"github.com/crawl/crawl/crawler/extract"
)

// extractor returns a processor that takes one thing from each HTML page, or nil for a name that is none.
// A page that is refused is no error here, as it is none for the command.
func extractor(name string) crawler.Processor {
	heading, _ := extract.Compile("", "h=h1") // it is valid
	content := func(write func(*extract.Content) (string, error)) func(*crawler.Page) {
		return func(p *crawler.Page) {
			if c, err := extract.ContentOf(p); err == nil {
				_, _ = write(c)
			}
		}
	}
	take := map[string]func(*crawler.Page){
		"run":      func(*crawler.Page) {},
		"find":     func(p *crawler.Page) { p.Find("h1").Text() },
		"select":   func(p *crawler.Page) { _, _ = heading.Rows(p) },
		"metadata": func(p *crawler.Page) { _, _ = extract.MetadataOf(p) },
		"markdown": content((*extract.Content).Markdown),
		"text":     content((*extract.Content).Text),
	}[name]
	if take == nil {
		return nil
	}
	return func(_ context.Context, p *crawler.Page) error {
		if p.IsHTML() {
			take(p)
		}
		return nil
	}
}

var jsonLines = check.Format{Name: "jsonl"}

func checkLinks(ctx context.Context, seeds []string) error {
	checker := check.New(check.Options{Offline: true})
	_, err := (&crawler.Crawler{Plugins: []crawler.Plugin{checker.Plugin()}}).Run(ctx, nil, seeds...)
	return errors.Join(err, checker.Result().Write(io.Discard, jsonLines), checker.Close())
}

func auditSites(ctx context.Context, seeds []string) error {
	auditor, err := audit.New(audit.Options{Rules: audit.Rules(), Check: check.Options{Offline: true}})
	if err != nil {
		return err
	}
	_, err = (&crawler.Crawler{Plugins: []crawler.Plugin{auditor.Plugin()}}).Run(ctx, nil, seeds...)
	return errors.Join(err, auditor.Result().Write(io.Discard, jsonLines, audit.Error), auditor.Close())
}

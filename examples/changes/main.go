// Changes crawls a site again, and writes each URL's record with what has become
// of it. Its output is the next run's input; the first run takes an empty file.
//
//	go run ./examples/changes https://example.com/ old.jsonl > new.jsonl
package main

import (
	"context"
	"errors"
	"io"
	"log"
	"os"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/crawler/changes"
	"github.com/crawl/crawl/crawler/record"
	"github.com/crawl/crawl/journal"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: changes URL OLD.jsonl")
	}
	if err := run(context.Background(), os.Stdout, os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, w io.Writer, seed, old string) error {
	var c crawler.Crawler
	tracker, err := changes.Track(&c, old, nil)
	if err != nil {
		return err
	}
	defer tracker.Close()

	out := journal.Stream("records", w)
	writer, err := record.NewWriter(out, record.Options{Since: tracker})
	if err != nil {
		return err
	}
	c.Plugins = append(c.Plugins, writer.Plugin())
	_, err = c.Run(ctx, nil, seed)
	return errors.Join(err, out.Close())
}

// Changes crawls a site again, and writes each URL's record with what has become
// of it. Its output is the next run's input; the first run takes an empty file.
//
//	go run ./examples/changes https://example.com/ old.jsonl > new.jsonl
package main

import (
	"context"
	"encoding/json"
	"io"
	"log"
	"os"
	"sync"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/crawler/changes"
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

	var mu sync.Mutex
	_, err = c.Run(ctx, func(_ context.Context, p *crawler.Page) error {
		records, err := tracker.Compare(p, changes.RecordOf(p))
		mu.Lock()
		defer mu.Unlock()
		for _, r := range records {
			if err == nil {
				err = json.NewEncoder(w).Encode(r)
			}
		}
		return err
	}, seed)
	return err
}

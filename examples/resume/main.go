// Resume writes a line for each URL of a site, exactly once, however often it
// is killed and run again.
//
//	go run ./examples/resume https://example.com/ state urls.txt
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/frontier/diskfrontier"
	"github.com/crawl/crawl/journal"
)

func main() {
	if len(os.Args) != 4 {
		log.Fatal("usage: resume URL STATE-DIR OUTPUT")
	}
	if err := run(context.Background(), os.Args[1], os.Args[2], os.Args[3]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, seed, dir, path string) error {
	state, err := diskfrontier.Open(dir)
	if err != nil {
		return err
	}
	out := journal.New("list", path)
	c := crawler.Crawler{Frontier: state, Outputs: []*journal.File{out}}
	_, err = c.Run(ctx, func(_ context.Context, p *crawler.Page) error {
		// After a crash this function may see a page again, but the line is written once.
		p.Append(out, fmt.Appendln(nil, p.StatusCode, p.URL))
		return nil
	}, seed)
	return errors.Join(err, out.Close(), state.Close())
}

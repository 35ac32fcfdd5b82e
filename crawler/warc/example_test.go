package warc_test

import (
	"context"
	"errors"
	"log"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/crawler/warc"
	"github.com/crawl/crawl/journal"
)

func Example() {
	out := journal.New("archive", "site.warc.gz")
	c := crawler.Crawler{OutsideAssets: true, Plugins: []crawler.Plugin{warc.Plugin(out, warc.Options{})}}

	_, err := c.Run(context.Background(), nil, "https://example.com/")
	if err := errors.Join(err, out.Close()); err != nil {
		log.Fatal(err)
	}
}

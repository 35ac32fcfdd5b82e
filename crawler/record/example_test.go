package record_test

import (
	"context"
	"log"
	"os"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/crawler/record"
	"github.com/crawl/crawl/internal/testweb"
	"github.com/crawl/crawl/journal"
)

func ExampleWriter() {
	web := testweb.New(testweb.Site{"/": testweb.Links("/gone")}) // stands in for the network

	out := journal.Stream("records", os.Stdout) // or journal.New("records", "pages.jsonl")
	defer out.Close()
	writer, err := record.NewWriter(out, record.Options{Format: "text"})
	if err != nil {
		log.Fatal(err)
	}
	c := crawler.Crawler{Transport: web, Plugins: []crawler.Plugin{writer.Plugin()}}
	if _, err := c.Run(context.Background(), nil, "https://example.com/"); err != nil {
		log.Fatal(err)
	}
	// Output:
	// 200 https://example.com/  t
	// 404 https://example.com/gone
}

// Fields prints the text and address of every link in a site's lists, as JSON lines.
//
//	go run ./examples/fields https://example.com/
package main

import (
	"context"
	"encoding/json"
	"io"
	"log"
	"os"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/crawler/extract"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: fields URL")
	}
	if err := run(context.Background(), os.Stdout, os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, w io.Writer, seed string) error {
	query, err := extract.Compile("li", "name=a", "link=a@href")
	if err != nil {
		return err
	}
	var c crawler.Crawler
	for p, err := range c.Pages(ctx, seed) {
		if err != nil {
			return err
		}
		rows, _ := query.Rows(p) // what is not HTML has none, and any other failure is in p.Err
		if p.Err != nil {
			log.Printf("%s: %v", p.URL, p.Err)
		}
		for _, row := range rows {
			if err := json.NewEncoder(w).Encode(row); err != nil {
				return err
			}
		}
	}
	return nil
}

// Titles lists the status, URL and title of every page of a site.
//
//	go run ./examples/titles https://example.com/
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/crawl/crawl/crawler"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: titles URL")
	}
	if err := run(context.Background(), os.Stdout, os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, w io.Writer, seed string) error {
	var c crawler.Crawler
	for p, err := range c.Pages(ctx, seed) {
		if err != nil {
			return err
		}
		if p.Err != nil {
			fmt.Fprintf(w, "--- %s %q\n", p.URL, p.Err)
			continue
		}
		fmt.Fprintf(w, "%d %s %q\n", p.StatusCode, p.URL, p.Title)
	}
	return nil
}

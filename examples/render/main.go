// Render lists the heading of every page of a site that JavaScript builds. It needs Chromium.
//
//	go run ./examples/render https://example.com/
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/crawler/render"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: render URL")
	}
	if err := run(context.Background(), os.Stdout, os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, w io.Writer, seed string) error {
	browser, err := render.Open(ctx, render.Options{})
	if err != nil {
		return err
	}
	defer browser.Close()

	c := crawler.Crawler{Renderer: browser}
	for p, err := range c.Pages(ctx, seed) {
		if err != nil {
			return err
		}
		if p.Err != nil {
			fmt.Fprintf(w, "%s failed: %q\n", p.URL, p.Err)
			continue
		}
		fmt.Fprintf(w, "%s %q\n", p.URL, p.Find("h1").First().Text())
	}
	return nil
}

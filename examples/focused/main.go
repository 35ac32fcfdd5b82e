// Focused spends a small budget of pages on one topic: links that mention it go first.
//
//	go run ./examples/focused https://example.com/ brew
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"strings"

	"github.com/crawl/crawl/crawler"
)

const budget = 5

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: focused URL TOPIC")
	}
	if err := run(context.Background(), os.Stdout, os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, w io.Writer, seed, topic string) error {
	mentions := func(text string) int { return strings.Count(strings.ToLower(text), strings.ToLower(topic)) }
	c := crawler.Crawler{MaxPages: budget}
	for p, err := range c.Pages(ctx, seed) {
		if err != nil {
			return err
		}
		fmt.Fprintln(w, mentions(p.Find("body").Text()), p.URL)
		// The other links are followed too, at priority 0.
		for _, link := range p.Links() {
			if score := mentions(p.LinkText(link) + link.URL); score > 0 && link.Err == nil && link.Kind == crawler.KindPage {
				if err := p.Follow(link.URL, crawler.Priority(score)); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

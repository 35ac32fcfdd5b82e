// Markdown saves the main content of every page of a site as a Markdown file.
//
//	go run ./examples/markdown https://example.com/ pages
package main

import (
	"context"
	"log"
	"net/http"
	"os"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/crawler/extract"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: markdown URL DIR")
	}
	if err := run(context.Background(), os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, seed, dir string) error {
	folder, err := extract.OpenFolder(dir)
	if err != nil {
		return err
	}
	defer folder.Close()

	var c crawler.Crawler
	_, err = c.Run(ctx, func(_ context.Context, p *crawler.Page) error {
		if p.StatusCode != http.StatusOK || !p.IsHTML() {
			return nil
		}
		markdown, err := markdownOf(p)
		if err != nil {
			log.Printf("%s: %v", p.URL, err) // one bad page need not end the crawl
			return nil
		}
		_, err = folder.Save(p, markdown)
		return err
	}, seed)
	return err
}

func markdownOf(p *crawler.Page) (string, error) {
	content, err := extract.ContentOf(p)
	if err != nil {
		return "", err
	}
	return content.Markdown()
}

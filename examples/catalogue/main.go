// Catalogue scrapes a shop whose prices are on the list pages and whose details
// are on each product's own page. The price travels with the link.
//
//	python3 -m http.server -d testdata/site -b 127.0.0.1 8000 &
//	go run ./examples/catalogue http://127.0.0.1:8000/shop/
package main

import (
	"context"
	"encoding/json"
	"io"
	"log"
	"os"

	"github.com/crawl/crawl/crawler"
)

type product struct {
	Name   string `json:"name"`
	Price  string `json:"price"`
	Origin string `json:"origin"`
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: catalogue LIST-URL")
	}
	if err := run(context.Background(), os.Stdout, os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, w io.Writer, seed string) error {
	var c crawler.Crawler
	products := json.NewEncoder(w)
	for p, err := range c.Pages(ctx, seed) {
		switch {
		case err != nil:
			return err
		case p.Err != nil:
			log.Printf("%s: %q", p.URL, p.Err)
		case p.Location != "": // the redirect is followed, and takes the price along
		case p.Data == nil:
			followList(p)
		default:
			p.NoFollow()
			found := product{Name: p.Find("h1").Text(), Price: string(p.Data), Origin: p.Find(".origin").Text()}
			if err := products.Encode(found); err != nil {
				return err
			}
		}
	}
	return nil
}

// followList follows a list page's products and its next page, and nothing else.
func followList(p *crawler.Page) {
	p.NoFollow()
	for _, link := range p.Find(".item a[href], a[rel=next]").EachIter() {
		price := link.Closest(".item").Find(".price").Text() // none for the next page
		if err := p.Follow(link.AttrOr("href", ""), crawler.Data([]byte(price))); err != nil {
			log.Printf("%s: %v", p.URL, err)
		}
	}
}

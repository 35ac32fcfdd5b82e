// Signin lists the titles of a site's pages for members. It signs in through the
// site's form, whose fields are named user and pass, and again if the session ends.
//
//	PASSWORD=... go run ./examples/signin https://example.com/login NAME https://example.com/
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/url"
	"os"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/crawler/login"
)

func main() {
	if len(os.Args) != 4 {
		log.Fatal("usage: PASSWORD=... signin SIGN-IN-URL NAME SEED")
	}
	account := login.Options{URL: os.Args[1], Fields: url.Values{"user": {os.Args[2]}, "pass": {os.Getenv("PASSWORD")}}}
	if err := run(context.Background(), os.Stdout, account, os.Args[3]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, w io.Writer, account login.Options, seed string) error {
	c := crawler.Crawler{Plugins: []crawler.Plugin{login.Plugin(account)}}
	for p, err := range c.Pages(ctx, seed) {
		if err != nil {
			return err
		}
		fmt.Fprintf(w, "%d %s %q\n", p.StatusCode, p.URL, p.Title)
	}
	return nil
}

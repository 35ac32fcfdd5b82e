// Library crawls the seeds in a file through one of package crawler's interfaces.
//
//	library run|pages|find|select|markdown|text|metadata|check|audit SEEDS
//	library hosts COUNT STATE-DIR
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"os"
	"strconv"
	"strings"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/frontier/diskfrontier"
)

func main() {
	if err := run(context.Background(), os.Args[1], os.Args[2:]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, mode string, args []string) error {
	if mode == "hosts" {
		return manyHosts(ctx, args[0], args[1])
	}
	list, err := os.ReadFile(args[0])
	if err != nil {
		return err
	}
	var c crawler.Crawler
	seeds := strings.Fields(string(list))
	switch mode {
	case "check":
		return checkLinks(ctx, seeds)
	case "audit":
		return auditSites(ctx, seeds)
	case "pages":
		for _, err = range c.Pages(ctx, seeds...) {
		}
	default:
		process := extractor(mode)
		if process == nil {
			return fmt.Errorf("there is no mode %q", mode)
		}
		_, err = c.Run(ctx, process, seeds...)
	}
	return err
}

type emptyWeb struct{}

func (emptyWeb) RoundTrip(*http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: http.StatusNoContent, Header: http.Header{}, Body: http.NoBody}, nil
}

// manyHosts queues one URL on each of count hosts, on disk, and fetches them from memory.
func manyHosts(ctx context.Context, count, dir string) error {
	n, err := strconv.Atoi(count)
	if err != nil {
		return err
	}
	seeds := make([]string, n)
	for i := range seeds {
		seeds[i] = fmt.Sprintf("http://host-%d.test/", i*7919%n)
	}
	state, err := diskfrontier.Open(dir)
	if err != nil {
		return err
	}
	stats, err := (&crawler.Crawler{Frontier: state, Transport: emptyWeb{}}).Run(ctx, nil, seeds...)
	if err == nil && stats.Fetched != int64(n) {
		err = fmt.Errorf("fetched %d of %d", stats.Fetched, n)
	}
	return errors.Join(err, state.Close())
}

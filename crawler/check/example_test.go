package check_test

import (
	"context"
	"fmt"
	"log"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/crawler/check"
	"github.com/crawl/crawl/internal/testweb"
)

func Example() {
	web := testweb.New(testweb.Site{"/": testweb.Links("/gone")}) // stands in for the network

	checker := check.New(check.Options{})
	c := crawler.Crawler{Transport: web, Plugins: []crawler.Plugin{checker.Plugin()}}
	if _, err := c.Run(context.Background(), nil, "https://example.com/"); err != nil {
		log.Fatal(err)
	}
	for problem, finding := range checker.Result().All() {
		fmt.Println(finding.Place(), finding.Link, problem.Reason())
	}
	// Output: https://example.com/:1 https://example.com/gone 404 Not Found
}

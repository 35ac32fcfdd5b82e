package audit_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/crawler/audit"
	"github.com/crawl/crawl/internal/testweb"
)

func Example() {
	web := testweb.New(testweb.Site{"/": testweb.HTML("<p>Lorem ipsum")}) // stands in for the network

	placeholder := audit.Rule{
		Name: "placeholder_text", Title: "Placeholder text", Severity: audit.Error,
		Why: "It was never meant to be published.", Fix: "Write the real text.",
		Content: func(p *audit.Page, report audit.Report) {
			if strings.Contains(p.Find("body").Text(), "Lorem ipsum") {
				report.Say("The page still says Lorem ipsum.")
			}
		},
	}
	auditor, err := audit.New(audit.Options{Rules: append(audit.Rules(), placeholder)})
	if err != nil {
		log.Fatal(err)
	}
	defer auditor.Close()
	c := crawler.Crawler{Transport: web, Plugins: []crawler.Plugin{auditor.Plugin()}}
	if _, err := c.Run(context.Background(), nil, "https://example.com/"); err != nil {
		log.Fatal(err)
	}
	for f := range auditor.Result().All() {
		if f.Severity == audit.Error {
			fmt.Println(f.Rule, f.Page, f.Message)
		}
	}
	// Output:
	// title_missing https://example.com/ The page has no title.
	// placeholder_text https://example.com/ The page still says Lorem ipsum.
}

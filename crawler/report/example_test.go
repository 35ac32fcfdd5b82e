package report_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/crawl/crawl/crawler/report"
)

func Example() {
	records := strings.NewReader(`{"url":"https://example.com/","status":200,"depth":0,"finished":{"urls":1}}`)

	var site report.Site
	if _, err := site.Read(records, "pages.jsonl"); err != nil {
		log.Fatal(err)
	}
	fmt.Println(site.Len(), "URL, partial:", site.Partial())
	page, err := site.Page()
	fmt.Printf("%.15s %v\n", page, err)
	// Output:
	// 1 URL, partial: false
	// <!doctype html> <nil>
}

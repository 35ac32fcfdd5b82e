package folder_test

import (
	"context"
	"fmt"
	"log"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/crawler/folder"
)

func Example() {
	site, err := folder.Open("../../testdata/site", "")
	if err != nil {
		log.Fatal(err)
	}
	defer site.Close()
	c := crawler.Crawler{MaxDepth: crawler.SeedsOnly, Plugins: []crawler.Plugin{site.Plugin()}}
	for p, err := range c.Pages(context.Background(), site.Base) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(p.URL, p.StatusCode)
	}
	// Output: http://site.invalid/ 200
}

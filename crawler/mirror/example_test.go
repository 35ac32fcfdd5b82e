package mirror_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/crawler/mirror"
	"github.com/crawl/crawl/internal/testweb"
)

func Example() {
	web := testweb.New(testweb.Site{"*": testweb.Tree(3)}) // stands in for the network
	dir, _ := os.MkdirTemp("", "copy")
	defer os.RemoveAll(dir)

	site, err := mirror.Open(dir, mirror.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer site.Close()
	seeds := []string{"https://example.com/"}
	c := crawler.Crawler{Transport: web, Plugins: []crawler.Plugin{site.Plugin()}}
	if _, err := c.Run(context.Background(), nil, seeds...); err != nil {
		log.Fatal(err)
	}
	result, err := site.Finish(seeds)
	fmt.Println(result.Files, filepath.Base(result.Start[0]), err)
	// Output: 3 index.html <nil>
}

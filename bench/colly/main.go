// Colly crawls the seeds in a file with Colly, as politely as crawl does, and
// prints each page's URL and first h1.
package main

import (
	"bufio"
	"fmt"
	"log"
	"net/url"
	"os"
	"strings"
	"sync"

	"github.com/gocolly/colly/v2"
)

func main() {
	list, err := os.ReadFile(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	seeds := strings.Fields(string(list))
	c := colly.NewCollector(colly.Async(), colly.MaxBodySize(32<<20))
	c.IgnoreRobotsTxt = false
	for _, seed := range seeds {
		u, err := url.Parse(seed)
		if err == nil {
			c.AllowedDomains = append(c.AllowedDomains, u.Hostname())
			err = c.Limit(&colly.LimitRule{DomainGlob: u.Host, Parallelism: 1})
		}
		if err != nil {
			log.Fatal(err)
		}
	}

	var mu sync.Mutex
	out := bufio.NewWriter(os.Stdout)
	defer out.Flush()
	c.OnHTML("a[href]", func(e *colly.HTMLElement) {
		link, _, _ := strings.Cut(e.Attr("href"), "#")
		_ = e.Request.Visit(link) // most have been visited
	})
	c.OnHTML("h1", func(e *colly.HTMLElement) {
		mu.Lock()
		defer mu.Unlock()
		fmt.Fprintln(out, e.Request.URL, e.Text)
	})
	for _, seed := range seeds {
		if err := c.Visit(seed); err != nil {
			log.Print(err)
		}
	}
	c.Wait()
}

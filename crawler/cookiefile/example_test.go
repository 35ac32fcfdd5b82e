package cookiefile_test

import (
	"fmt"
	"log"
	"net/http/cookiejar"
	"net/url"
	"strings"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/crawler/cookiefile"
)

func ExampleLoad() {
	file := strings.NewReader("example.com\tFALSE\t/\tTRUE\t0\tsid\tabc\n")
	jar, _ := cookiejar.New(nil)
	if err := cookiefile.Load(file, "cookies.txt", jar); err != nil {
		log.Fatal(err)
	}
	c := crawler.Crawler{Cookies: jar}
	fmt.Println(c.Cookies.Cookies(&url.URL{Scheme: "https", Host: "example.com"}))
	// Output: [sid=abc]
}

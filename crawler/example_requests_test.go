package crawler_test

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/internal/testweb"
)

// teaShop stands in for the network.
func teaShop() http.RoundTripper {
	return testweb.New(testweb.Site{"/": testweb.Links(), "/search": testweb.Text("2 teas")})
}

func ExamplePage_FollowRequest() {
	c := crawler.Crawler{Transport: teaShop()}
	_, err := c.Run(context.Background(), func(_ context.Context, p *crawler.Page) error {
		if p.IsSeed() {
			return p.FollowRequest(crawler.Request{Method: http.MethodPost, URL: "/search", Body: []byte(`{"query":"tea"}`), Retryable: true})
		}
		fmt.Println(p.Method(), p.URL, string(p.Body))
		return nil
	}, "https://shop.example/")
	fmt.Println(err)
	// Output:
	// POST https://shop.example/search 2 teas
	// <nil>
}

func ExampleWhyNot() {
	c := crawler.Crawler{Transport: teaShop()}
	for p, err := range c.Pages(context.Background(), "https://shop.example/") {
		var reason error
		if err == nil && p.Follow("https://cdn.example/tea.jpg", crawler.WhyNot(&reason)) == nil {
			fmt.Println(reason)
		}
	}
	// Output: https://cdn.example/tea.jpg is not followed: out of scope
}

func ExampleCrawler_live() {
	seeds := make(chan crawler.Request)
	go func() {
		defer close(seeds) // the crawl then ends once it has done them all
		seeds <- crawler.Request{URL: "https://shop.example/", Data: []byte("order 1")}
		seeds <- crawler.Request{URL: "https://shop.example/search", Data: []byte("order 2")}
	}()
	c := crawler.Crawler{Transport: teaShop(), Live: seeds, MaxDepth: crawler.SeedsOnly}
	for p, err := range c.Pages(context.Background()) {
		if err == nil {
			fmt.Println(string(p.Data), p.StatusCode)
		}
	}
	// Output:
	// order 1 200
	// order 2 200
}

func ExampleHostRules() {
	c := crawler.Crawler{Transport: teaShop(), Delay: time.Minute, Hosts: map[string]crawler.HostRules{
		"shop.example": {Delay: crawler.NoDelay, PerHost: 4, Header: http.Header{"Authorization": {"Bearer key"}}},
	}}
	stats, err := c.Run(context.Background(), nil, "https://shop.example/", "https://shop.example/search")
	fmt.Println(stats.Pages, err)
	// Output: 2 <nil>
}

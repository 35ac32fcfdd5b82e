package modules_test

import (
	"context"
	"fmt"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/crawler/modules"
	"github.com/crawl/crawl/internal/testweb"
)

func ExamplePlugin() {
	site := testweb.New(testweb.Site{
		"/":           testweb.HTML(`<script type=importmap>{"imports": {"lib/": "/lib/"}}</script><script type=module src=main.js></script>`),
		"/main.js":    testweb.Reply(200, `import "lib/tea.js"`, "Content-Type", "text/javascript"),
		"/lib/tea.js": testweb.Reply(200, ``, "Content-Type", "text/javascript"),
	})
	c := crawler.Crawler{Assets: true, Plugins: []crawler.Plugin{modules.Plugin()}, Transport: site}
	_, err := c.Run(context.Background(), func(_ context.Context, p *crawler.Page) error {
		fmt.Println(p.URL)
		return nil
	}, "https://example.com/")
	fmt.Println(err)
	// Output:
	// https://example.com/
	// https://example.com/main.js
	// https://example.com/lib/tea.js
	// <nil>
}

// Package crawler crawls websites politely and hands each page to a callback.
//
//	var c crawler.Crawler
//	stats, err := c.Run(ctx, func(ctx context.Context, p *crawler.Page) error {
//		fmt.Println(p.URL, p.StatusCode, p.Title)
//		return nil
//	}, "https://go.dev/")
//
// # The life of a URL
//
// The crawler decides, the frontier remembers, and the pool runs. A seed or a
// link in scope becomes an entry in its host's queue. When the host is due, the
// frontier leases it to the crawl, which gives it a work group of concurrency
// 1. A worker in that group consumes an entry and sends the request. The
// response sets the host's next wait, and the page goes to a task outside the
// group, so that the host's next request need not wait for it. That task scans
// the page, calls the [Processor], and commits in one step that the URL is done
// and which new URLs it produced. Redirects and retries go back through the
// frontier, so every hop meets scope, robots.txt, the seen set and the delay.
//
// # Invariants
//
//   - A host has one request open at a time, unless [Crawler.PerHost] says more.
//   - No worker sleeps: a host that must wait pauses its group or goes back to the frontier.
//   - A URL stays queued until it is committed, so a crawl that stops loses none.
//   - The crawl ends when no worker is active and the frontier is empty.
package crawler

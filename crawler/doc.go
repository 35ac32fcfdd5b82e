// Package crawler crawls websites politely and hands each page to a callback.
//
//	var c crawler.Crawler
//	stats, err := c.Run(ctx, func(ctx context.Context, p *crawler.Page) error {
//		fmt.Println(p.URL, p.StatusCode, p.Title)
//		return nil
//	}, "https://go.dev/")
//
// Features such as link checking, mirrors and records are in the packages below
// this one. Each gives a [Plugin]. Runs that share an [Engine] are polite together.
//
// # The life of a URL
//
// The crawler decides, the frontier remembers, and the pool runs. A seed or a
// link in scope becomes an entry in its host's queue. When the host is due, the
// frontier leases it to the run, which queues a worker in the host's work group
// of concurrency 1. The worker consumes an entry and sends the request. The
// response sets the host's next wait, and the worker leaves the group, so that
// the host's next request need not wait for the page. It scans the page, calls
// the [Processor], and commits in one step that the URL is done and which new
// URLs it produced. Redirects and retries go back through the frontier, so
// every hop meets scope, robots.txt, the seen set and the delay.
//
// # Invariants
//
//   - Every request runs in its host's group, which lets one run at a time unless [Crawler.PerHost] says more.
//   - No worker sleeps for a host: one that must wait has its group paused, or goes back to the frontier.
//   - A URL stays queued until it is committed, so a crawl that stops loses none.
//   - The crawl ends when no worker is active and the frontier is empty. [Crawler.Live] is read by a worker.
package crawler

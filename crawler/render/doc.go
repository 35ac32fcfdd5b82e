// Package render runs pages in headless Chromium, between the fetch and the scan.
//
//	browser, err := render.Open(ctx, render.Options{})
//	...
//	defer browser.Close()
//	c := crawler.Crawler{Renderer: browser}
//
// A page waits for one of a bounded number of tabs. The tab is new, and shares
// no storage or process with any other. Its document is the body that
// the crawler has already fetched. When the page has loaded, gone quiet and
// been scrolled to its end, or at its deadline, its DOM is read and the tab is
// destroyed. A page whose tab or browser crashes is tried again, in a new browser
// if need be.
//
// The browser has no network. Each request of a tab is paused, sent through the
// crawler, and answered with what came back, one redirect at a time, so the
// browser still applies its own rules on origins. What cannot be paused fails.
package render

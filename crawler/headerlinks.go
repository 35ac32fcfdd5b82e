package crawler

import (
	"github.com/crawl/crawl/internal/robots"
	"github.com/crawl/crawl/internal/scan"
	"github.com/crawl/crawl/internal/urls"
)

// addHeader collects the links of the Refresh and Link headers, whatever the type of the body.
func (c *collector) addHeader(resolver *urls.Resolver, bodySaysNoFollow bool) {
	p := c.page
	if links := scan.Header(p.Header, scan.Options{Assets: c.task.run.Assets}); len(links) > 0 && p.InScope() {
		resolver.Reset(p.URL, nil)
		c.addScanned(links, nil, resolver, c.obeysNoFollow(bodySaysNoFollow))
	}
}

// obeysNoFollow reports whether the page forbids following its links, and the crawl listens.
func (c *collector) obeysNoFollow(bodySaysSo bool) bool {
	r := c.task.run
	saysSo := bodySaysSo || robots.NoFollow(c.page.Header["X-Robots-Tag"], r.polite.Agent)
	c.ignoredNoFollow = saysSo && (r.IgnoreRobots || r.IgnoreNoFollow)
	return saysSo && !c.ignoredNoFollow
}

// headerLinks is the part of [Page.Links] that has no place in the body.
func headerLinks(p *Page) []Link {
	found := scan.Result{Links: scan.Header(p.Header, scan.Options{Assets: true})}
	if len(found.Links) == 0 {
		return nil
	}
	var resolver urls.Resolver
	resolver.Reset(p.URL, nil)
	links := linksOf(p, &found, &resolver)
	for i := range links {
		links[i].Line = 0
	}
	return links
}

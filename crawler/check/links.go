package check

import (
	"errors"
	"strings"

	"github.com/crawl/crawl/crawler"
)

// hiddenMail is where Cloudflare points a mail link, until its script has turned it back.
const hiddenMail = "/cdn-cgi/l/email-protection"

// checkedLinks deletes the links that no browser would request.
func checkedLinks(p *crawler.Page, links []crawler.Link) []crawler.Link {
	kept := 0
	for i := range links {
		link := &links[i]
		if link.Err != nil && errors.Is(link.Err, crawler.ErrNotHTTP) && writtenFault(link) == nil ||
			strings.HasSuffix(link.URL, hiddenMail) || link.Tag == "link" && relOf(p, link) == "" {
			continue
		}
		if kept != i {
			links[kept] = *link
		}
		kept++
	}
	return links[:kept]
}

func relOf(p *crawler.Page, link *crawler.Link) string {
	return strings.ToLower(p.LinkAttr(*link, "rel"))
}

// refreshOf returns the link by which a page sends its reader on to another, or nil.
func refreshOf(p *crawler.Page, links []crawler.Link) *crawler.Link {
	for i := range links {
		link := &links[i]
		if link.Refresh && link.Err == nil && link.URL != p.URL {
			return new(*link)
		}
	}
	return nil
}

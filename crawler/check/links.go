package check

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"github.com/crawl/crawl/crawler"
)

// endpoints are relations whose URL is an identifier, or is for POST, and need not answer a GET.
var endpoints = []string{
	"pingback", "webmention", "edituri", "profile", "hub", "micropub", "microsub",
	"authorization_endpoint", "token_endpoint", "openid.server", "openid2.provider",
}

// hiddenMail is where Cloudflare points a mail link, until its script has turned it back.
const hiddenMail = "/cdn-cgi/l/email-protection"

// checkedLinks deletes the links that no browser would request.
func checkedLinks(p *crawler.Page, links []crawler.Link) []crawler.Link {
	kept := 0
	for i := range links {
		link := &links[i]
		if link.Err != nil && errors.Is(link.Err, crawler.ErrNotHTTP) && writtenFault(link) == nil ||
			strings.HasSuffix(link.URL, hiddenMail) || isMetadata(p, link) {
			continue
		}
		if kept != i {
			links[kept] = *link
		}
		kept++
	}
	return links[:kept]
}

// isMetadata reports whether a link is a link element that no browser would load or offer.
func isMetadata(p *crawler.Page, link *crawler.Link) bool {
	if link.Tag != "link" || hasAssetEnding(p.Body[link.Start:link.End]) {
		return false
	}
	for rel := range strings.FieldsSeq(relOf(p, link)) {
		if !slices.Contains(endpoints, rel) {
			return false
		}
	}
	return true
}

func relOf(p *crawler.Page, link *crawler.Link) string {
	return strings.ToLower(p.LinkAttr(*link, "rel"))
}

// hasAssetEnding spares most link elements a second reading.
func hasAssetEnding(written []byte) bool {
	path, _, _ := bytes.Cut(written, []byte("?"))
	return bytes.HasSuffix(path, []byte(".css")) || bytes.HasSuffix(path, []byte(".ico"))
}

// refreshOf returns the link by which a page sends its reader on to another, or nil.
func refreshOf(p *crawler.Page, links []crawler.Link) *crawler.Link {
	for i := range links {
		link := &links[i]
		if link.Tag == "meta" && link.Kind == crawler.KindPage && link.Err == nil && link.URL != p.URL {
			return new(*link)
		}
	}
	return nil
}

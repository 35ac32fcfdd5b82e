package check

import (
	"bytes"
	"slices"
	"strings"

	"github.com/crawl/crawl/crawler"
)

// endpoints are relations whose URL is an identifier, or is for POST, and need not answer a GET.
var endpoints = []string{
	"pingback", "webmention", "edituri", "profile", "hub", "micropub", "microsub",
	"authorization_endpoint", "token_endpoint", "openid.server", "openid2.provider",
}

// isMetadata reports whether a link is a link element that no browser would load or offer.
func isMetadata(p *crawler.Page, link crawler.Link) bool {
	if link.Tag != "link" || link.Kind != crawler.KindAsset || hasAssetEnding(p.Body[link.Start:link.End]) {
		return false
	}
	return !slices.ContainsFunc(strings.Fields(strings.ToLower(p.LinkAttr(link, "rel"))), func(rel string) bool {
		return !slices.Contains(endpoints, rel)
	})
}

// hasAssetEnding spares most link elements a second reading.
func hasAssetEnding(written []byte) bool {
	path, _, _ := bytes.Cut(written, []byte("?"))
	return bytes.HasSuffix(path, []byte(".css")) || bytes.HasSuffix(path, []byte(".ico"))
}

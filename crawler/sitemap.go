package crawler

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/crawl/crawl/frontier"
	"github.com/crawl/crawl/internal/robots"
	"github.com/crawl/crawl/internal/scan"
	"github.com/crawl/crawl/internal/sitemap"
	"github.com/crawl/crawl/internal/urls"
)

func (h *host) wantsSitemaps() bool { return h.run.Sitemaps && h.inScope }

// sitemapsOf returns the sitemaps that robots.txt names, wherever they are, or else the usual one.
func (h *host) sitemapsOf(origin string, rules *robots.Rules) (entries []frontier.Entry) {
	if !h.wantsSitemaps() {
		return nil
	}
	named := []string{"/sitemap.xml"}
	if rules != nil && len(rules.Sitemaps) > 0 {
		named = rules.Sitemaps
	}
	var resolver urls.Resolver
	resolver.Reset(origin+robotsPath, nil)
	for _, link := range named {
		if ref, err := resolver.Resolve([]byte(link)); err == nil && !matchesAny(h.run.Exclude, string(ref.URL)) && !h.run.acts(string(ref.URL), false) {
			entries = append(entries, newEntry(string(ref.URL), KindSitemap))
		}
	}
	return entries
}

// mayBeSitemap reports whether the page is a seed of a type that sitemaps are served as.
func (p *Page) mayBeSitemap() bool {
	if !p.IsSeed() || p.IsHTML() {
		return false
	}
	for _, ending := range [...]string{"xml", "gzip", "text/plain"} {
		if strings.HasSuffix(p.ContentType, ending) {
			return true
		}
	}
	return strings.HasSuffix(p.URL, ".xml") || strings.HasSuffix(p.URL, ".gz")
}

// sitemap gathers the URLs that a sitemap lists. They are one level deeper; nested sitemaps are not.
func (h *harvest) sitemap(resolver *urls.Resolver) {
	p := h.page
	mislabelled := p.IsSeed() && p.IsHTML() && len(h.entries) == 0 && bytes.HasPrefix(p.Body, []byte("<?xml"))
	if p.Body == nil || !successful(p.StatusCode) || p.Kind != KindSitemap && !p.mayBeSitemap() && !mislabelled {
		return
	}
	resolver.Reset(p.URL, nil)
	err := sitemap.Read(bytes.NewReader(p.Body), func(loc []byte, nested bool) {
		if nested {
			h.link(&scan.Link{Value: loc}, resolver, KindSitemap, p.Depth, false)
		} else {
			h.link(&scan.Link{Value: loc}, resolver, KindPage, p.Depth+1, false)
		}
	})
	switch {
	case err == nil, errors.Is(err, sitemap.ErrNotSitemap) && (p.Kind != KindSitemap || p.IsHTML()):
	case errors.Is(err, sitemap.ErrLimit):
		p.Err = failure(ErrTooLarge, err)
	default:
		p.Err = failure(ErrBadResponse, fmt.Errorf("the sitemap could not be read: %w", brief{err}))
	}
}

package crawler

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/crawl/crawl/frontier"
	"github.com/crawl/crawl/internal/fetch"
	"github.com/crawl/crawl/internal/scan"
)

// noReferer is the flag of an entry whose link asked that no Referer be sent. The value is stored.
const noReferer uint8 = 1 << 7

// A redirect's target is requested with the Referer of the link that began the chain, as in a
// browser. Its entry keeps that in Referrer, after the redirecting URL and this, which no URL holds.
const refererSeparator = " "

// referrerOf returns the page that linked or redirected to an entry.
func referrerOf(e *frontier.Entry) string {
	if len(e.Chain) == 0 {
		return e.Referrer
	}
	page, _, _ := strings.Cut(e.Referrer, refererSeparator)
	return page
}

// refererHeader returns the Referer that an entry is requested with, or "".
func refererHeader(e *frontier.Entry) string {
	from := e.Referrer
	if len(e.Chain) > 0 {
		_, from, _ = strings.Cut(from, refererSeparator)
	}
	if e.Flags&noReferer != 0 {
		return ""
	}
	return fetch.Referer(from, e.URL)
}

// referrerAfterRedirect returns the Referrer of the entry that from redirects to.
func referrerAfterRedirect(from *frontier.Entry) string {
	if header := refererHeader(from); header != "" {
		return from.URL + refererSeparator + header
	}
	return from.URL
}

// linkHidesReferer reports whether the element at the start of markup asks that another site be sent no Referer.
// Pages do so to embed files that refuse other sites' pages.
func linkHidesReferer(markup []byte) bool {
	rel, _ := scan.AttrValue(markup, 0, "rel")
	policy, _ := scan.AttrValue(markup, 0, "referrerpolicy")
	return bytes.Contains(bytes.ToLower(rel), []byte("noreferrer")) || policyHidesReferer(string(policy))
}

// metaReach is how far into a page its policy is looked for.
const metaReach = 64 << 10

var metaReferrer = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`<meta\s[^<>]*(?i:name=["']?referrer)`) })

// pageHidesReferer reports whether a page asks the same for all of its links.
func pageHidesReferer(p *Page) bool {
	if at := metaReferrer().FindIndex(p.Body[:min(len(p.Body), metaReach)]); at != nil {
		policy, _ := scan.AttrValue(p.Body, at[0], "content")
		return policyHidesReferer(string(policy))
	}
	policies := strings.Join(p.Header["Referrer-Policy"], ",")
	return policyHidesReferer(policies[strings.LastIndexByte(policies, ',')+1:])
}

func policyHidesReferer(policy string) bool {
	return slices.Contains([]string{"no-referrer", "same-origin", "never"}, strings.ToLower(strings.TrimSpace(policy)))
}

// hidesReferer reports whether a link of the page to another host must not say where it was found.
func (c *collector) hidesReferer(markup []byte) bool {
	if !c.policyRead {
		c.policyRead, c.policyHides = true, pageHidesReferer(c.page)
	}
	return c.policyHides || markup != nil && linkHidesReferer(markup)
}

package audit

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"
	"github.com/zeebo/xxh3"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/internal/testweb"
)

type site = testweb.Site

// prose returns words that no other seed gives.
func prose(seed string, words int) string {
	random := rand.New(rand.NewPCG(xxh3.HashString(seed), 0))
	var text strings.Builder
	for range words {
		fmt.Fprintf(&text, "w%d ", random.IntN(1e6))
	}
	return text.String()
}

// sound returns a page that no rule objects to, after edits that are pairs of old and new text. HEAD and BODY mark places to add to.
func sound(path string, edits ...string) string {
	page := `<!doctype html><html lang=en><head><title>All about ` + path + `</title>
<meta name=viewport content="width=device-width"><meta property=og:title content=Tea>
<meta name=description content="What there is to know about buying, storing and brewing ` + path + `">
<link rel=canonical href="https://a` + path + `">HEAD</head>
<body><h1>Tea</h1><p>PROSE</p>BODY<a href=/>home</a>`
	page = strings.NewReplacer(edits...).Replace(page)
	return strings.NewReplacer("HEAD", "", "BODY", "", "PROSE", prose(path, 250)).Replace(page)
}

func serve(body string, headers ...string) http.HandlerFunc {
	return testweb.Reply(http.StatusOK, body, append(headers, "Content-Type", "text/html", "Strict-Transport-Security", "max-age=1",
		"X-Content-Type-Options", "nosniff", "X-Frame-Options", "DENY")...)
}

func page(path string, edits ...string) http.HandlerFunc { return serve(sound(path, edits...)) }

func anchors(targets ...string) (markup string) {
	for _, target := range targets {
		markup += `<a href="` + target + `">more</a>`
	}
	return markup
}

func home(targets ...string) http.HandlerFunc { return page("/", "BODY", anchors(targets...)) }

func moved(to string) http.HandlerFunc {
	return testweb.Reply(http.StatusMovedPermanently, "", "Location", to)
}

func sitemapOf(entries ...string) http.HandlerFunc {
	list := `<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:xhtml="http://www.w3.org/1999/xhtml">`
	for _, entry := range entries {
		path, extra, _ := strings.Cut(entry, " ")
		list += "<url><loc>https://a" + path + "</loc>" + extra + "</url>"
	}
	return testweb.Reply(http.StatusOK, list+"</urlset>", "Content-Type", "application/xml")
}

func run(t *testing.T, c crawler.Crawler, o Options, seeds ...string) *Result {
	auditor, err := New(o)
	require.NoError(t, err)
	c.Plugins, c.ReuseBodies = append(c.Plugins, auditor.Plugin()), true
	_, err = c.Run(t.Context(), nil, seeds...)
	require.NoError(t, err)
	return auditor.Result()
}

// audited crawls https://a/ on a fake clock.
func audited(t *testing.T, pages site, o Options) (r *Result) {
	synctest.Test(t, func(t *testing.T) { r = run(t, crawler.Crawler{Transport: testweb.New(pages)}, o, "https://a/") })
	return r
}

// brief gives each finding as "rule page", without the site's origin.
func brief(r *Result) string {
	var findings []string
	for f := range r.All() {
		findings = append(findings, f.Rule+" "+strings.TrimPrefix(f.Page, "https://a"))
	}
	return strings.Join(findings, ", ")
}

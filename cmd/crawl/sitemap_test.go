package main

import (
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/internal/testweb"
)

func locsOf(origin, sitemap string) (paths []string) {
	for _, match := range regexp.MustCompile("<loc>"+origin+"(.*?)</loc>").FindAllStringSubmatch(sitemap, -1) {
		paths = append(paths, match[1])
	}
	return paths
}

func TestASitemapListsWhatMayBeIndexed(t *testing.T) {
	withHeader := func(name, value string) http.HandlerFunc {
		return testweb.Reply(200, "<p>", "Content-Type", "text/html", name, value)
	}
	origin := testweb.New(testweb.Site{
		"/":          testweb.Links("/a?x=1&amp;y=|", "/self", "/copy", "/copy2", "/none", "/none2", "/bing", "/moved", "/refresh", "/gone", "/text", "/dated"),
		"/a?x=1&y=|": testweb.HTML("<meta http-equiv=refresh content=60>"),
		"/self":      testweb.HTML("<link rel=canonical href='/%73elf#top'>"),
		"/copy":      testweb.HTML("<link rel=canonical href=/>"),
		"/copy2":     withHeader("Link", `</a,b>; rel=next, </>; rel="canonical"`),
		"/none":      testweb.HTML("<meta name=ROBOTS content=None>"),
		"/none2":     withHeader("X-Robots-Tag", "googlebot: noindex"),
		"/bing":      withHeader("X-Robots-Tag", "otherbot: noindex"),
		"/dated":     withHeader("Last-Modified", "Sat, 01 Jan 2000 00:00:00 GMT"),
		"/moved":     testweb.Redirect("/"),
		"/text":      testweb.Text("x"),
		"/refresh":   testweb.HTML("<meta http-equiv=refresh content='0; url=/'>"),
	}).Serve(t)
	got := succeed(t, origin, "--format", "sitemap")
	assert.Equal(t, []string{"/", "/a?x=1&amp;y=%7C", "/bing", "/dated", "/self"}, locsOf(origin, got.stdout))
	assert.Contains(t, got.stdout, "/dated</loc><lastmod>2000-01-01T00:00:00Z</lastmod>")
	assert.Contains(t, got.stderr, "another URL is canonical (2), noindex (2), meta refresh (1)")
	assert.Equal(t, []string{"/self"}, locsOf(origin, succeed(t, origin, "--format", "sitemap", "--emit", "self").stdout))
}

func TestASitemapHoldsEveryRunOfAStoredCrawl(t *testing.T) {
	origin, dir := testweb.New(testweb.Site{"*": testweb.Links("/a", "/b")}).Serve(t), t.TempDir()
	path := filepath.Join(dir, "sitemap.xml")
	args := []string{origin, "--state", filepath.Join(dir, "state"), "-o", path}
	succeed(t, append(args, "--max-pages", "1")...)
	assert.Equal(t, []string{"/"}, locsOf(origin, contentsOf(t, path)))
	for range 2 {
		require.NoError(t, os.Remove(path))
		succeed(t, args...)
		assert.Equal(t, []string{"/", "/a", "/b"}, locsOf(origin, contentsOf(t, path)))
	}
}

func TestAnOldSitemapOutlivesAFailure(t *testing.T) {
	origin, dir := testweb.New(testweb.Site{"/": testweb.HTML("<meta name=robots content=noindex>")}).Serve(t), t.TempDir()
	path := filepath.Join(dir, "sitemap.xml")
	require.NoError(t, os.WriteFile(path, []byte("old"), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "index.html"), nil, 0o600))
	for cause, args := range map[string][]string{
		"no page may be indexed": {origin}, "only URLs": {origin, "--with", "text"}, "--base-url": {dir}, "shared crawl": {origin, "--state", "redis://x.invalid"},
	} {
		got := crawl(t, append(args, "-o", path)...)
		assert.NotZero(t, got.status)
		assert.Contains(t, got.stderr, cause)
		assert.Equal(t, "old", contentsOf(t, path))
	}
}

package crawler_test

import (
	"context"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/crawler"
	. "github.com/crawl/crawl/internal/testweb"
)

func TestScope(t *testing.T) {
	const (
		below, beside  = "http://ex.co.uk/docs/a", "http://ex.co.uk/docs-old/"
		twin, secure   = "http://www.ex.co.uk/docs/", "https://ex.co.uk/docs/b"
		sub, otherPort = "http://blog.ex.co.uk/", "http://ex.co.uk:8080/"
		stranger       = "http://other.co.uk/"
	)
	patterns := func(p string) []*regexp.Regexp { return []*regexp.Regexp{regexp.MustCompile(p)} }
	for name, c := range map[string]struct {
		crawler crawler.Crawler
		want    []string
	}{
		"host":    {crawler.Crawler{}, []string{below, beside, twin, secure}},
		"domain":  {crawler.Crawler{Scope: crawler.ScopeDomain}, []string{below, beside, twin, secure, sub, otherPort}},
		"path":    {crawler.Crawler{Scope: crawler.ScopePath}, []string{below, twin, secure}},
		"any":     {crawler.Crawler{Scope: crawler.ScopeAny}, []string{below, beside, twin, secure, sub, otherPort, stranger}},
		"include": {crawler.Crawler{Include: patterns(`/[ab]$|other`)}, []string{below, secure}},
		"exclude": {crawler.Crawler{Exclude: patterns(`docs/`)}, []string{beside}},
	} {
		for _, seed := range []string{"http://ex.co.uk/docs/", "http://ex.co.uk/docs", "http://ex.co.uk/docs/index.html"} {
			o := simulate(t, c.crawler, Site{"*": Links(below, beside, twin, secure, sub, otherPort, stranger)}, seed)
			assert.ElementsMatch(t, append(c.want, seed), o.urls(), "%s from %s", name, seed)
		}
	}
}

func TestTheSummaryExplainsAShortCrawl(t *testing.T) {
	o := simulate(t, crawler.Crawler{MaxDepth: crawler.SeedsOnly}, Site{"/": Links("/1", "http://b/1", "http://c/", "http://b/2", "mailto:x", "http://[")})
	assert.Equal(t, map[crawler.SkipReason]int64{crawler.SkipDepth: 1, crawler.SkipScope: 3, crawler.SkipScheme: 1, crawler.SkipInvalid: 1}, o.stats.Skipped)
	assert.Equal(t, []crawler.HostCount{{Host: "b", Links: 2}, {Host: "c", Links: 1}}, o.stats.Outside)
}

func TestOnlyASeedsRedirectWidensTheScope(t *testing.T) {
	o := simulate(t, crawler.Crawler{}, Site{"a/": Redirect("/hop"), "a/hop": Redirect("http://b/"), "b/": Links("/out", "/in"), "b/out": Redirect("http://c/")})
	assert.Equal(t, []string{"http://a/", "http://a/hop", "http://b/", "http://b/in", "http://b/out"}, o.urls())
	assert.Equal(t, "http://c/", o.pages["http://b/out"].Location)
	assert.Zero(t, o.pages["http://b/"].Depth)
}

func TestOutsideLinksGoOneHopAndAssetsAsFarAsTheyMust(t *testing.T) {
	css := func(text string) http.HandlerFunc { return Reply(200, text, "Content-Type", "text/css") }
	site := Site{
		"a/":  HTML(`<a href=http://b/r></a><img src=/i><link rel=stylesheet href=http://c/s>`),
		"b/r": Redirect("/page"), "b/page": HTML(`<a href=/deep></a><img src=/i>`), "c/s": css(`@import "t";`), "c/t": css(`a{b:url(u)}`),
	}
	for want, c := range map[string]crawler.Crawler{
		"a/":                 {},
		"a/ a/i":             {Assets: true, MaxDepth: crawler.SeedsOnly},
		"a/ b/page b/r":      {OutsideLinks: true, MaxDepth: crawler.SeedsOnly},
		"a/ a/i c/s c/t c/u": {OutsideAssets: true, MaxDepth: crawler.SeedsOnly},
	} {
		assert.Equal(t, want, strings.ReplaceAll(strings.Join(simulate(t, c, site).urls(), " "), "http://", ""))
	}
}

func TestPageLimitsAreExact(t *testing.T) {
	site := Site{"*": InTurn(Tree(99), Tree(99), Reply(503, ""), After(time.Millisecond, Tree(99)))}
	o := simulate(t, crawler.Crawler{MaxPages: 17, PerHost: 8}, site, "http://a/", "http://b/")
	assert.Len(t, o.pages, 17)
	assert.Equal(t, crawler.PageLimit, o.stats.End)

	o = simulate(t, crawler.Crawler{MaxPagesPerHost: 7, PerHost: 8}, Site{"*": Tree(99)}, "http://a/", "http://b/")
	assert.Len(t, o.Pages(), 14)
	assert.Equal(t, "http://b/", o.urls()[7])
}

func TestDepthIsTheShortestWay(t *testing.T) {
	o := simulate(t, crawler.Crawler{MaxDepth: 3, PerHost: 4}, Site{"/": Links("/slow", "/a"), "/slow": After(second, Links("/x")),
		"/a": Links("/b"), "/b": Links("/x"), "/x": Links("/y"), "/y": Links("/z")})
	assert.Equal(t, paths("a", "/", "/a", "/b", "/slow", "/x", "/y"), o.urls())

	o = simulate(t, crawler.Crawler{MaxDepth: 2}, Site{"/": Links("/a", "/old"), "/a": Links("/new"), "/old": After(second, Redirect("/new")), "/new": Links("/child")})
	assert.Contains(t, o.pages, "http://a/child", "a redirect keeps its depth, even to a page that was linked first")
}

func TestRedirectChainsEnd(t *testing.T) {
	t.Run("a loop", func(t *testing.T) {
		o := simulate(t, crawler.Crawler{}, Site{"/": Redirect("/1"), "/1": Redirect("/")})
		assert.Equal(t, crawler.ErrRedirectLoop, o.kind("http://a/1"))
	})
	t.Run("an endless chain", func(t *testing.T) {
		o := simulate(t, crawler.Crawler{}, Site{"*": func(w http.ResponseWriter, r *http.Request) { Redirect(r.URL.Path+"x")(w, r) }})
		assert.Len(t, o.pages, 11)
		assert.Equal(t, crawler.ErrRedirectLoop, o.kind("http://a/xxxxxxxxxx"))
	})
	t.Run("a target that is no URL, or not the web", func(t *testing.T) {
		o := simulate(t, crawler.Crawler{}, Site{"/": Links("/bad", "/mail", "/latin"), "/bad": Redirect("http://["), "/mail": Redirect("mailto:x"), "/latin": Redirect("/\xe9")})
		assert.Equal(t, map[crawler.ErrorKind]int64{crawler.ErrBadResponse: 1}, o.stats.Errors)
		assert.Contains(t, o.pages, "http://a/%E9")
	})
	t.Run("a cookie check, with one page", func(t *testing.T) {
		check := Redirect("/", "Set-Cookie", "k=1")
		o := simulate(t, crawler.Crawler{}, Site{"/": InTurn(check, Links())})
		assert.Equal(t, 200, o.pages["http://a/"].StatusCode)
		assert.Equal(t, "k=1", o.Hits("http://a/")[1].Header.Get("Cookie"))
		assert.Equal(t, crawler.ErrRedirectLoop, simulate(t, crawler.Crawler{}, Site{"/": check}).kind("http://a/"))
	})
	t.Run("a detour that sets a cookie comes back once", func(t *testing.T) {
		web := New(Site{"/": Redirect("/in"), "/in": Redirect("/", "Set-Cookie", "k=1")})
		stats, err := (&crawler.Crawler{Transport: web}).Run(t.Context(), nil, "http://a/")
		require.NoError(t, err)
		assert.Equal(t, paths("a", "/", "/in", "/"), web.Pages())
		assert.EqualValues(t, 1, stats.Errors[crawler.ErrRedirectLoop])
	})
}

func TestTrapsGetARecordAndNoRequest(t *testing.T) {
	o := simulate(t, crawler.Crawler{}, Site{"/": Links("more/", "/"+strings.Repeat("x", 100_000)), "*": Links("more/")})
	assert.Len(t, o.Pages(), 9)
	assert.Equal(t, map[crawler.ErrorKind]int64{crawler.ErrTrap: 2}, o.stats.Errors)
}

func TestAPageCannotMultiplyALongBase(t *testing.T) {
	page := `<base href="http://b/` + strings.Repeat("x", 8000) + `/">` + strings.Repeat("<a href=y>", 20_000)
	assert.Equal(t, crawler.ErrTooLarge, simulate(t, crawler.Crawler{}, Site{"/": HTML(page)}).kind("http://a/"))
}

func TestFollowCarriesPriorityAndData(t *testing.T) {
	o := simulateWith(t, crawler.Crawler{}, Site{"/": Links("/1", "/2", "/3"), "/3": Redirect("/4")}, func(_ context.Context, p *crawler.Page) error {
		if p.Depth > 0 {
			return nil
		}
		assert.Error(t, p.Follow("mailto:x"))
		assert.NoError(t, p.Follow("http://b/"))
		assert.NoError(t, p.Follow("1", crawler.Priority(-1<<40)))
		return p.Follow("3", crawler.Priority(5), crawler.Data([]byte("tea")))
	})
	assert.Equal(t, "http://a/3", o.Pages()[1])
	assert.Less(t, slices.Index(o.Pages(), "http://a/2"), slices.Index(o.Pages(), "http://a/1"))
	assert.Equal(t, "tea", string(o.pages["http://a/4"].Data))
	assert.NotContains(t, o.pages, "http://b/")
}

func TestSitemaps(t *testing.T) {
	xml := func(root, item string, locs ...string) http.HandlerFunc {
		text := ""
		for _, loc := range locs {
			text += fmt.Sprintf("<%s><loc>%s</loc></%[1]s>", item, loc)
		}
		return Reply(200, fmt.Sprintf("<%s>%s</%[1]s>", root, text), "Content-Type", "application/xml")
	}
	pages := xml("urlset", "url", "http://a/p", "http://b/p")
	t.Run("named in robots.txt, even on another host", func(t *testing.T) {
		o := simulate(t, crawler.Crawler{Sitemaps: true}, Site{"a/robots.txt": Text("Sitemap: http://cdn/index"),
			"cdn/index": xml("sitemapindex", "sitemap", "http://cdn/1", "http://cdn/index", "http://b/1"), "cdn/1": pages})
		assert.Equal(t, []string{"http://a/", "http://a/p", "http://cdn/1", "http://cdn/index"}, o.urls())
	})
	t.Run("at the usual place, only on request", func(t *testing.T) {
		site := Site{"/sitemap.xml": pages}
		assert.Contains(t, simulate(t, crawler.Crawler{Sitemaps: true}, site).pages, "http://a/p")
		assert.Len(t, simulate(t, crawler.Crawler{}, site).pages, 1)
	})
	t.Run("as a seed, always", func(t *testing.T) {
		assert.Contains(t, simulate(t, crawler.Crawler{}, Site{"/map": pages}, "http://a/map").pages, "http://a/p")
	})
	t.Run("a broken one says so, and gives what it had", func(t *testing.T) {
		o := simulate(t, crawler.Crawler{Sitemaps: true}, Site{"/sitemap.xml": Reply(200, "<urlset><url><loc>http://a/p</loc></url><url><lo", "Content-Type", "text/xml")})
		assert.Equal(t, crawler.ErrBadResponse, o.kind("http://a/sitemap.xml"))
		assert.Contains(t, o.pages, "http://a/p")
	})
}

func TestAVersionNumberIsAFolder(t *testing.T) {
	o := simulate(t, crawler.Crawler{Scope: crawler.ScopePath}, Site{"*": Links("/docs/3.12/a", "/docs/2.7/")}, "http://a/docs/3.12")
	assert.Equal(t, paths("a", "/docs/3.12", "/docs/3.12/a"), o.urls())
}

func TestASeedsChainWidensTheScopeThroughAPageThatWasLinkedFirst(t *testing.T) {
	o := simulate(t, crawler.Crawler{}, Site{"a/": Links("/slow", "/home"), "a/old": After(second, Redirect("/home")),
		"a/slow": After(second, Links()), "a/home": Redirect("http://b/")}, "http://a/", "http://a/old")
	assert.Contains(t, o.pages, "http://b/")
}

func TestALinkToRobotsTxtIsNoPage(t *testing.T) {
	assert.Len(t, simulate(t, crawler.Crawler{}, Site{"/": Links("/robots.txt")}).Requests(), 2)
}

func TestAFloodOfLinksIsCutAndSaysSo(t *testing.T) {
	o := simulate(t, crawler.Crawler{}, Site{"/": HTML(strings.Repeat("<a href=x>", 500_001))})
	assert.Equal(t, crawler.ErrTooLarge, o.kind("http://a/"))
	assert.Contains(t, o.pages, "http://a/x")
}

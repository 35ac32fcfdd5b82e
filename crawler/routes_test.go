package crawler_test

import (
	"context"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/crawl/crawl/crawler"
	. "github.com/crawl/crawl/internal/testweb"
)

// asServed is a renderer that changes nothing.
type asServed struct{}

func (asServed) Render(context.Context, *crawler.Page, http.RoundTripper) ([]byte, error) {
	return nil, nil
}

func TestRoutesArePagesOnlyWhenRendering(t *testing.T) {
	site := Site{
		"/robots.txt": Text("User-agent: *\nDisallow: /closed$"),
		"/":           Links("#/", "#!", "#top", "#/a/b?c", "#!/é", "/old#/x", "/closed#/x", "/api.json#/x", "//b/#/x", "next"),
		"/old":        Redirect("/new"),
	}
	plain := paths("a", "/", "/api.json", "/closed", "/new", "/next", "/old")
	assert.Equal(t, plain, simulate(t, crawler.Crawler{}, site, "http://a/#/seed").urls())

	o := simulate(t, crawler.Crawler{Renderer: asServed{}}, site, "http://a/#/seed")
	assert.ElementsMatch(t, append(plain, paths("a", "/#/seed", "/#/a/b?c", "/#!/%C3%A9", "/old#/x", "/new#/x", "/closed#/x")...), o.urls())
	assert.Equal(t, crawler.ErrRobots, o.kind("http://a/closed#/x"))
	for _, r := range o.Requests() {
		assert.NotRegexp(t, "#|%23", r.URL+r.Header.Get("Referer"))
	}
}

func TestASignedInCrawlOpensNoRouteThatActs(t *testing.T) {
	o := simulate(t, crawler.Crawler{Renderer: asServed{}, Header: http.Header{"X-Key": {"k"}}},
		Site{"/": Links("#/logout", "#!delete", "#/items/7/cancel", "#/items/7")})
	assert.Equal(t, paths("a", "/", "/#/items/7"), o.urls())
}

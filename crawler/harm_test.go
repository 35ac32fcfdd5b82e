package crawler_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/frontier"
	. "github.com/crawl/crawl/internal/testweb"
)

var session = http.Header{"Cookie": {"session=1"}}

func TestASignedInCrawlRequestsNoLinkThatActs(t *testing.T) {
	site := Site{
		"/robots.txt": Text("Sitemap: /map.xml\nSitemap: /map?do=purge"),
		"/map.xml":    Text("http://a/7/delete\nhttp://a/listed"),
		"/": HTML(`<a href="/post?action=trash&_wpnonce=9f3a">x</a><img src="/vote?nonce=1"><a href="/go">x</a>
			<a href="/item" data-method="delete">x</a><a href="/item">x</a><a href="/wipe" data-confirm="Sure?">x</a>`),
		"/go": Redirect("/?unsubscribe=1"),
	}
	c := crawler.Crawler{Header: session, Assets: true, Sitemaps: true}
	o := simulate(t, c, site)
	assert.ElementsMatch(t, paths("a", "/", "/map.xml", "/listed", "/go", "/item"), o.Pages())
	assert.Contains(t, o.stats.Actions, "http://a/post?action=trash&_wpnonce=…")
	assert.GreaterOrEqual(t, o.stats.Skipped[crawler.SkipAction], int64(6))

	c.Include = []*regexp.Regexp{regexp.MustCompile("."), regexp.MustCompile("wipe|trash")}
	assert.Subset(t, simulate(t, c, site).Pages(), paths("a", "/wipe", "/post?action=trash&_wpnonce=9f3a"))
	assert.Contains(t, simulate(t, crawler.Crawler{}, site).Pages(), "http://a/wipe", "a stranger can do no harm")
}

func TestALinkThatActsIsNotRequestedFromAnEarlierRunsQueue(t *testing.T) {
	site, state := Site{"/": Links("/7/delete", "/8")}, new(frontier.Memory)
	web := New(site)
	collect(t, crawler.Crawler{Transport: web, Frontier: state, MaxPages: 1}, nil, "http://a/")
	o := collect(t, crawler.Crawler{Transport: web, Frontier: state, Header: session}, nil, "http://a/")
	assert.Equal(t, paths("a", "/", "/8"), web.Pages())
	assert.Equal(t, crawler.Finished, o.stats.End)
}

func TestIgnoreNoFollowStillObeysRobots(t *testing.T) {
	o := simulate(t, crawler.Crawler{IgnoreNoFollow: true}, Site{"/robots.txt": Text("User-agent: *\nDisallow: /p"),
		"/": HTML(`<meta name="robots" content="nofollow"><a href="/p">x</a><a href="/q">x</a>`)})
	assert.Equal(t, paths("a", "/", "/q"), o.Pages())
}

func TestABotChallengeIsNotThePage(t *testing.T) {
	for _, status := range []int{200, 202, 302, 403, 503} {
		wall := Reply(status, `<a href="/solve">x</a>`, "Content-Type", "text/html", "Location", "/solve", "cf-mitigated", "challenge")
		o := simulate(t, crawler.Crawler{}, Site{"/": wall})
		p := o.pages["http://a/"]
		assert.ErrorIs(t, p.Err, crawler.ErrBlocked, status)
		assert.Nil(t, p.Body)
		assert.Empty(t, o.Hits("http://a/solve"))
		assert.False(t, o.stats.EverFetched)
	}
}

func proxyTo(t *testing.T, origin string) *url.URL {
	u, err := url.Parse(origin)
	require.NoError(t, err)
	return u
}

func TestAProxysOwnAnswerIsNotTheSites(t *testing.T) {
	refusing := New(Site{"/robots.txt": Reply(407, ""), "*": Reply(407, "")}).Serve(t)
	for _, seed := range []string{"http://a.test/", "https://a.test/"} {
		c := crawler.Crawler{Proxy: http.ProxyURL(proxyTo(t, refusing))}
		stats, err := c.Run(t.Context(), nil, seed)
		assert.ErrorContains(t, err, "the proxy refused us", seed)
		assert.Zero(t, stats.Done)
	}
	failing := New(Site{"dead.test/robots.txt": Reply(503, ""), "/denied": Reply(403, "", "X-Squid-Error", "ERR_ACCESS_DENIED 0"), "/busy": Reply(503, "")})
	c := crawler.Crawler{Proxy: http.ProxyURL(proxyTo(t, failing.Serve(t))), Retries: crawler.NoRetries}
	o := collect(t, c, nil, "http://dead.test/", "http://b.test/denied", "http://c.test/busy")
	assert.Equal(t, crawler.ErrConnect, o.kind("http://dead.test/"))
	assert.Equal(t, crawler.ErrConnect, o.kind("http://b.test/denied"))
	assert.Equal(t, 503, o.pages["http://c.test/busy"].StatusCode)
}

func TestProxyIsAskedOnceForEachRequest(t *testing.T) {
	webs := []*Web{New(Site{"*": Tree(9)}), New(Site{"*": Tree(9)})}
	proxies := []*url.URL{proxyTo(t, webs[0].Serve(t)), proxyTo(t, webs[1].Serve(t))}
	var calls atomic.Int64
	collect(t, crawler.Crawler{Proxy: func(*http.Request) (*url.URL, error) { return proxies[calls.Add(1)%2], nil }}, nil, "http://a.test/")
	assert.Len(t, webs[0].Requests(), 5)
	assert.Len(t, webs[1].Requests(), 5)
}

func hangUp(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

func TestNothingIsSentAgainAtOnceUnderADelayOrAsAPost(t *testing.T) {
	for _, proxied := range []bool{false, true} {
		web := New(Site{"/": Links(), "/drop": hangUp})
		server := httptest.NewServer(web)
		c := crawler.Crawler{Retries: crawler.NoRetries, Delay: time.Nanosecond}
		if proxied {
			c.Proxy = http.ProxyURL(proxyTo(t, server.URL))
		}
		collect(t, c, nil, server.URL+"/drop")
		assert.Len(t, web.Hits(server.URL+"/drop"), 1)

		c.Delay, c.Renderer = 0, runs(func(tab fakeTab) {
			req, _ := http.NewRequestWithContext(tab.ctx, http.MethodPost, server.URL+"/drop", nil)
			_, err := tab.client.RoundTrip(req) //nolint:bodyclose // there is no response
			assert.Error(t, err)
		})
		collect(t, c, nil, server.URL)
		assert.Len(t, web.Hits(server.URL+"/drop"), 2)
		server.Close()
	}
}

// A wrongCounts is a frontier whose counts fail, or show URLs that another worker has parked.
type wrongCounts struct {
	frontier.Memory
	err error
}

func (f *wrongCounts) Stats(ctx context.Context) (frontier.Stats, error) {
	stats, _ := f.Memory.Stats(ctx)
	stats.Queued++
	return stats, f.err
}

func TestARunThatCannotShowThatItIsWholeFails(t *testing.T) {
	lost := errors.New("the store is gone")
	for stats, want := range map[*wrongCounts]error{{err: lost}: lost, {}: crawler.ErrUnfinished} {
		c := crawler.Crawler{Transport: New(Site{"/": Links()}), Frontier: stats}
		_, err := c.Run(t.Context(), nil, "http://a/")
		assert.ErrorIs(t, err, want)
	}
}

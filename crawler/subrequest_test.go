package crawler_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/internal/testweb"
)

// A fakeTab is a page being rendered, whose script is a Go function.
type fakeTab struct {
	*crawler.Page
	ctx    context.Context
	client http.RoundTripper
}

type fakeRenderer func(fakeTab) ([]byte, error)

func (f fakeRenderer) Render(ctx context.Context, p *crawler.Page, client http.RoundTripper) ([]byte, error) {
	return f(fakeTab{p, ctx, client})
}

// runs is a renderer that leaves each page as it came.
func runs(script func(fakeTab)) fakeRenderer {
	return func(tab fakeTab) ([]byte, error) {
		script(tab)
		return nil, nil
	}
}

type fetched struct {
	header http.Header
	body   string
	err    error
}

func (tab fakeTab) get(url string, sub crawler.Subrequest, header ...string) fetched {
	req, _ := http.NewRequestWithContext(sub.Context(tab.ctx), http.MethodGet, url, nil)
	for pair := range slices.Chunk(header, 2) {
		req.Header.Set(pair[0], pair[1])
	}
	resp, err := tab.client.RoundTrip(req)
	if err != nil {
		return fetched{err: err}
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	return fetched{resp.Header, string(body), err}
}

func renderSite(t *testing.T, c crawler.Crawler, site testweb.Site) (*testweb.Web, []*crawler.Page) {
	web := testweb.New(site)
	c.Transport = web
	var pages []*crawler.Page
	for p, err := range c.Pages(t.Context(), "http://a/") {
		require.NoError(t, err)
		pages = append(pages, p)
	}
	return web, pages
}

func TestARenderedPagesRequestsKeepItsHostsPace(t *testing.T) {
	for name, c := range map[string]struct {
		crawler.Crawler
		robots string
		gap    time.Duration
		open   int
	}{
		"one at a time":          {open: 1},
		"PerHost":                {Crawler: crawler.Crawler{PerHost: 3}, open: 3},
		"a short delay":          {Crawler: crawler.Crawler{Delay: 300 * time.Millisecond}, gap: 300 * time.Millisecond, open: 1},
		"a long delay":           {Crawler: crawler.Crawler{Delay: time.Minute}, gap: time.Minute, open: 1},
		"Crawl-delay on PerHost": {Crawler: crawler.Crawler{PerHost: 3}, robots: "User-agent: *\nCrawl-delay: 0.5", gap: 500 * time.Millisecond, open: 1},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				c.Renderer = runs(func(tab fakeTab) {
					var all sync.WaitGroup
					for range 4 {
						all.Go(func() { assert.NoError(t, tab.get("http://a/api", crawler.Subrequest{}).err) })
					}
					all.Wait()
				})
				web, pages := renderSite(t, c.Crawler, testweb.Site{"/robots.txt": testweb.Text(c.robots), "*": testweb.After(time.Second/10, testweb.Tree(8))})
				assert.Len(t, pages, 8)
				assert.Len(t, web.Pages(), 8*5)
				assert.Equal(t, c.open, web.MostOpen())
				log := web.Requests()
				for i := 1; i < len(log) && c.gap > 0; i++ {
					assert.Equal(t, c.gap, log[i].Start.Sub(log[i-1].End), "before request %d, %s", i, log[i].URL)
				}
			})
		})
	}
}

func TestTheDelayCoversOtherHostsInScopeOnly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		web, _ := renderSite(t, crawler.Crawler{Delay: time.Minute, Renderer: runs(func(tab fakeTab) {
			for _, url := range []string{"http://cdn/x", "http://cdn/x", "http://www.a/x", "http://www.a/x"} {
				tab.get(url, crawler.Subrequest{})
			}
		})}, testweb.Site{"*": testweb.HTML("")})
		for url, gap := range map[string]time.Duration{"http://cdn/x": 0, "http://www.a/x": time.Minute} {
			assert.Equal(t, gap, web.Hits(url)[1].Start.Sub(web.Hits(url)[0].End), url)
		}
	})
}

func TestRetryAfterHoldsAPagesRequestsAndIsReportedAsAWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var times []time.Time
		renderSite(t, crawler.Crawler{Renderer: runs(func(tab fakeTab) {
			tab.get("http://a/busy", crawler.Subrequest{})
			tab.get("http://a/slow", crawler.Subrequest{Waiting: func(bool) { times = append(times, time.Now()) }})
		})}, testweb.Site{
			"/": testweb.HTML(""), "/slow": testweb.After(time.Second, testweb.Text("")),
			"/busy": testweb.Reply(http.StatusTooManyRequests, "", "Retry-After", "20"),
		})
		require.Len(t, times, 2)
		assert.Equal(t, 20*time.Second, times[1].Sub(times[0]))
	})
}

func TestARequestGivenUpWhileItWaitsFreesTheHost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		web, pages := renderSite(t, crawler.Crawler{Delay: time.Minute, Renderer: runs(func(tab fakeTab) {
			var cancel func()
			tab.ctx, cancel = context.WithTimeout(tab.ctx, time.Second)
			defer cancel()
			assert.Error(t, tab.get("http://a/app.js", crawler.Subrequest{Shared: true}).err)
		})}, testweb.Site{"*": testweb.Tree(3)})
		assert.Len(t, pages, 3)
		assert.Empty(t, web.Hits("http://a/app.js"))
	})
}

func TestScriptsAreSharedBetweenPages(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		web, _ := renderSite(t, crawler.Crawler{PerHost: 4, Renderer: runs(func(tab fakeTab) {
			for _, name := range []string{"app.js", "missing.js", "private.js", "broken.js"} {
				tab.get("http://a/"+name, crawler.Subrequest{Shared: true})
			}
			if tab.Depth > 0 { // these pages all ask at once
				assert.Equal(t, "late", tab.get("http://a/late.js", crawler.Subrequest{Shared: true}).body)
			}
			tab.get("http://a/keyed.js", crawler.Subrequest{Shared: true, Credentials: tab.Depth > 0})
			tab.get("http://a/api", crawler.Subrequest{})
		})}, testweb.Site{
			"*": testweb.Tree(6), "/late.js": testweb.After(time.Second, testweb.Text("late")),
			"/app.js":     testweb.Reply(http.StatusOK, "app", "Cache-Control", "max-age=0"),
			"/missing.js": testweb.Reply(http.StatusNotFound, ""),
			"/private.js": testweb.Reply(http.StatusOK, "", "Cache-Control", "private, No-Store"),
			"/broken.js":  testweb.Reply(http.StatusInternalServerError, ""),
		})
		for name, hits := range map[string]int{"app.js": 1, "late.js": 1, "missing.js": 1, "keyed.js": 2, "private.js": 6, "broken.js": 6, "api": 6} {
			assert.Len(t, web.Hits("http://a/"+name), hits, name)
		}
	})
}

func TestSharedScriptsAreBoundedInSizeAndAge(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		web, _ := renderSite(t, crawler.Crawler{Renderer: runs(func(tab fakeTab) {
			for _, n := range []int{0, 1, 2, 3, 4, 4, 0} {
				tab.get(fmt.Sprint("http://a/", n), crawler.Subrequest{Shared: true})
			}
			time.Sleep(2 * time.Hour)
			tab.get("http://a/0", crawler.Subrequest{Shared: true})
		})}, testweb.Site{"/": testweb.HTML(""), "*": testweb.Text(strings.Repeat("x", 13<<20))})
		assert.Len(t, web.Hits("http://a/4"), 1)
		assert.Len(t, web.Hits("http://a/0"), 3)
	})
}

func TestARenderedPageCannotHarmOrBorrowTheSession(t *testing.T) {
	signed := crawler.Subrequest{Credentials: true}
	c := crawler.Crawler{Header: http.Header{"X-Key": {"secret"}}, Renderer: runs(func(tab fakeTab) {
		assert.Empty(t, tab.Header["Set-Cookie"])
		assert.Empty(t, tab.get("http://a/anonymous", crawler.Subrequest{}).header["Set-Cookie"])
		tab.get("http://a/borrowed", signed, "Origin", "http://a:8080")
		tab.get("http://a/signed", signed, "Cookie", "sid=forged; lang=sv")
		tab.get("http://b/outside", signed)
		assert.Error(t, tab.get("http://a/account/log-out", signed).err)
		assert.NoError(t, tab.get("http://a/logout.js", signed).err)
	})}
	web, pages := renderSite(t, c, testweb.Site{
		"/":          testweb.Reply(http.StatusOK, "<p>", "Content-Type", "text/html", "Set-Cookie", "sid=real; HttpOnly"),
		"/anonymous": testweb.Reply(http.StatusOK, "", "Set-Cookie", "sid=stranger"),
	})
	for url, want := range map[string]string{"a/anonymous": "|", "a/borrowed": "|", "b/outside": "|", "a/signed": "secret|lang=sv; sid=real"} {
		header := web.Hits("http://" + url)[0].Header
		assert.Equal(t, want, header.Get("X-Key")+"|"+header.Get("Cookie"), url)
	}
	assert.Equal(t, "sid=redacted; HttpOnly", pages[0].Header.Get("Set-Cookie"), "the processor sees the header as it came")
}

func TestWhatARenderedPageIsRefused(t *testing.T) {
	c := crawler.Crawler{MaxBody: 100, Exclude: []*regexp.Regexp{regexp.MustCompile("tracker")}, Renderer: runs(func(tab fakeTab) {
		get := func(url string) fetched { return tab.get(url, crawler.Subrequest{}) }
		assert.ErrorIs(t, get("http://a/private").err, crawler.ErrRobots)
		assert.ErrorIs(t, get("http://a/large").err, crawler.ErrTooLarge)
		assert.Error(t, get("http://tracker/").err)
		assert.Empty(t, get("http://a/film").body)
	})}
	web, _ := renderSite(t, c, testweb.Site{
		"/": testweb.HTML("<p>"), "/robots.txt": testweb.Text("User-agent: *\nDisallow: /private"),
		"/large": testweb.Text(strings.Repeat("x", 101)), "/film": testweb.Reply(http.StatusOK, "film", "Content-Type", "video/mp4"),
	})
	assert.Equal(t, []string{"http://a/", "http://a/large", "http://a/film"}, web.Pages())
}

func TestWhatARendererReturns(t *testing.T) {
	late := &crawler.Error{Kind: crawler.ErrTimeout, Err: errors.New("late")}
	for name, c := range map[string]struct {
		dom   []byte
		err   error
		title string
		kind  crawler.ErrorKind
	}{
		"a DOM":              {dom: []byte("<title>new</title>"), title: "new"},
		"nothing":            {},
		"an error":           {err: late, kind: crawler.ErrTimeout},
		"an error and a DOM": {dom: []byte("<title>new</title>"), err: late, title: "new", kind: crawler.ErrTimeout},
		"too much":           {dom: make([]byte, 101), kind: crawler.ErrTooLarge},
	} {
		renderer := fakeRenderer(func(fakeTab) ([]byte, error) { return c.dom, c.err })
		_, pages := renderSite(t, crawler.Crawler{MaxBody: 100, Renderer: renderer}, testweb.Site{"/": testweb.HTML("<title>old</title>")})
		assert.Equal(t, cmp.Or(c.title, "old"), pages[0].Title, name)
		assert.Equal(t, c.kind, crawler.KindOf(pages[0].Err), name)
	}
}

func TestMaxTimeDoesNotWaitForRendering(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := crawler.Crawler{MaxTime: time.Minute, Transport: testweb.New(testweb.Site{"/": testweb.HTML("<p>")}),
			Renderer: fakeRenderer(func(tab fakeTab) ([]byte, error) {
				<-tab.ctx.Done()
				return nil, tab.ctx.Err()
			})}
		stats, err := c.Run(t.Context(), nil, "http://a/")
		require.NoError(t, err)
		assert.Equal(t, crawler.TimeLimit, stats.End)
		assert.EqualValues(t, 1, stats.Queued)
	})
}

func TestARenderedPageObeysAHostThatIsBetweenLeases(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		web := testweb.New(testweb.Site{"a/robots.txt": testweb.Text("User-agent: *\nCrawl-delay: 5\nDisallow: /api"),
			"a/": testweb.Links("/1"), "b/": testweb.After(2*time.Second, testweb.Links()), "*": testweb.Links()})
		renderer := runs(func(tab fakeTab) {
			if tab.URL == "http://b/" {
				assert.ErrorIs(t, tab.get("http://a/api", crawler.Subrequest{}).err, crawler.ErrRobots)
				assert.NoError(t, tab.get("http://a/data", crawler.Subrequest{}).err)
			}
		})
		collect(t, crawler.Crawler{Transport: web, Renderer: renderer}, nil, "http://a/", "http://b/")
		requests := slices.DeleteFunc(web.Requests(), func(r testweb.Request) bool { return !strings.HasPrefix(r.URL, "http://a/") })
		require.Len(t, requests, 4)
		for i := 1; i < len(requests); i++ {
			assert.GreaterOrEqual(t, requests[i].Start.Sub(requests[i-1].End), 5*time.Second, requests[i].URL)
		}
	})
}

package crawler_test

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/frontier"
	. "github.com/crawl/crawl/internal/testweb"
)

// together runs crawls of http://a/ at once, on one engine and a fake clock.
func together(t *testing.T, site Site, crawlers ...crawler.Crawler) (o outcome) {
	o.Web = New(site)
	synctest.Test(t, func(t *testing.T) {
		engine := new(crawler.Engine)
		defer engine.Close()
		var runs sync.WaitGroup
		for _, c := range crawlers {
			c.Engine, c.Transport = engine, o.Web
			runs.Go(func() { assert.Equal(t, crawler.Finished, collect(t, c, nil, "http://a/").stats.End) })
		}
		runs.Wait()
	})
	return o
}

func TestRunsOnOneEngineAreAsPoliteAsOne(t *testing.T) {
	site := Site{"/robots.txt": After(second, Text("User-agent: *\nDisallow: /5")), "*": After(second, Tree(6))}
	o := together(t, site, make([]crawler.Crawler, 8)...)
	assert.Equal(t, 1, o.MostOpen())
	assert.Len(t, o.Hits("http://a/robots.txt"), 1)
	assert.Len(t, o.Pages(), 8*5)

	site["/robots.txt"] = Text("User-agent: *\nCrawl-delay: 3")
	assert.GreaterOrEqual(t, slices.Min(together(t, site, make([]crawler.Crawler, 8)...).gaps()[1:]), 3*second)
}

func TestOneRunsRetryAfterHoldsTheOthers(t *testing.T) {
	o := together(t, Site{"*": InTurn(Links("/1"), Reply(429, "", "Retry-After", "30"), Links())}, make([]crawler.Crawler, 3)...)
	assert.GreaterOrEqual(t, slices.Max(o.gaps()), 30*second)
}

func TestAStoppedRunDoesNotWaitForAnothersTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := crawler.Crawler{Engine: new(crawler.Engine), Transport: New(Site{"/slow": After(50*second, Links())}), IgnoreRobots: true}
		defer c.Engine.Close()
		var slow sync.WaitGroup
		defer slow.Wait()
		patient := c
		slow.Go(func() { collect(t, patient, nil, "http://a/slow") })
		synctest.Wait()
		c.MaxTime = second
		assert.Equal(t, second, collect(t, c, nil, "http://a/").took)
	})
}

func TestRunsShareConnectionsButNotTrust(t *testing.T) {
	var connections atomic.Int64
	web := New(Site{"*": Links()})
	server := httptest.NewUnstartedServer(web)
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			connections.Add(1)
		}
	}
	server.Start()
	defer server.Close()
	c := crawler.Crawler{Engine: new(crawler.Engine)}
	defer c.Engine.Close()
	collect(t, c, nil, server.URL)
	collect(t, c, nil, server.URL)
	assert.EqualValues(t, 1, connections.Load())

	c.Private = crawler.PrivateNone
	assert.Equal(t, crawler.ErrPrivateAddress, collect(t, c, nil, server.URL).kind(server.URL+"/"))
	assert.Len(t, web.Requests(), 3)
}

// Nothing but the limit of the host's group keeps its workers apart.
func TestAHostsGroupLetsOneWorkerFetchAtATime(t *testing.T) {
	o := simulate(t, crawler.Crawler{}, Site{"*": After(second, Links())}, paths("a", fan(20)...)...)
	assert.Equal(t, 1, o.MostOpen())
	assert.Equal(t, 20*second, o.took)
}

// A lingering frontier keeps the last worker busy after it has given its lease back.
type lingering struct {
	frontier.Memory
	busy atomic.Bool
}

type lingeringLease struct {
	frontier.Lease
	busy *atomic.Bool
}

func (f *lingering) Acquire(ctx context.Context) (frontier.Lease, error) {
	lease, err := f.Memory.Acquire(ctx)
	return lingeringLease{lease, &f.busy}, err
}

func (l lingeringLease) Release(park bool) error {
	l.busy.Store(true)
	defer l.busy.Store(false)
	err := l.Lease.Release(park)
	<-time.After(time.Minute)
	return err
}

func TestAnEmptyFrontierDoesNotEndTheCrawlWhileAWorkerIsActive(t *testing.T) {
	f := new(lingering)
	finish := crawler.Plugin{Finish: func(crawler.Stats) error {
		assert.False(t, f.busy.Load())
		return nil
	}}
	simulate(t, crawler.Crawler{Frontier: f, Plugins: []crawler.Plugin{finish}}, Site{"/": Links()})
}

func TestPluginsAddUpInOrder(t *testing.T) {
	var calls []string
	plugin := func(name string) crawler.Plugin {
		note := func(hook string) { calls = append(calls, name+" "+hook) }
		return crawler.Plugin{
			Configure: func(c *crawler.Crawler) error { c.IgnoreRobots = true; return nil },
			Wrap: func(next http.RoundTripper) http.RoundTripper {
				return roundTripper(func(req *http.Request) (*http.Response, error) { note("request"); return next.RoundTrip(req) })
			},
			OnHeaders: func(*crawler.Page) { note("headers") },
			Process:   func(context.Context, *crawler.Page) error { note("page"); return crawler.ErrStop },
			Finish:    func(crawler.Stats) error { note("end"); return nil },
		}
	}
	own := plugin("own")
	c := crawler.Crawler{Wrap: own.Wrap, OnHeaders: own.OnHeaders, Plugins: []crawler.Plugin{plugin("1"), plugin("2")}}
	o := simulateWith(t, c, Site{"/": Links("/1")}, own.Process)
	assert.Equal(t, "2 request,1 request,own request,own headers,1 headers,2 headers,1 page,2 page,own page,1 end,2 end", strings.Join(calls, ","))
	assert.Equal(t, crawler.Stopped, o.stats.End)
}

func TestAKeptPageHoldsNothingOfItsRun(t *testing.T) {
	state := new(frontier.Memory)
	gone := weak.Make(state)
	o := collect(t, crawler.Crawler{Frontier: state, Transport: New(Site{"/": Links("/1")})}, func(_ context.Context, p *crawler.Page) error {
		p.Find("a")
		return p.Follow("/2")
	}, "http://a/")
	for try := 0; try < 100 && gone.Value() != nil; try++ { // the runtime lets go of a stopped timer lazily
		runtime.GC()
	}
	require.Nil(t, gone.Value())
	assert.Equal(t, "http://a/1", o.pages["http://a/"].Links()[0].URL)
}

func TestABrowserReadsTheRulesOfAHostThatHasHadNoTurn(t *testing.T) {
	renderer := runs(func(tab fakeTab) {
		assert.ErrorIs(t, tab.get("http://www.a/api", crawler.Subrequest{}).err, crawler.ErrRobots)
	})
	o := simulate(t, crawler.Crawler{Renderer: renderer, Workers: 1}, Site{"www.a/robots.txt": Text("User-agent: *\nDisallow: /api"), "/": Links()})
	assert.Equal(t, []string{"http://a/"}, o.Pages())
}

func ExamplePage() {
	p := &crawler.Page{URL: "https://example.com/tea/", ContentType: "text/html",
		Body: []byte("<meta charset=latin1><base href=/shop/><h1>Th\xe9</h1><a href=green>Green</a>")}
	next, _ := p.Resolve("black")
	fmt.Println(p.Find("h1").Text(), p.Links()[0].URL, next)
	// Output: Thé https://example.com/shop/green https://example.com/shop/black
}

func ExampleEngine() {
	web := New(Site{"*": Links()})
	server := httptest.NewServer(web)
	defer server.Close()

	engine := new(crawler.Engine)
	defer engine.Close()
	var runs sync.WaitGroup
	for range 8 {
		runs.Go(func() {
			c := crawler.Crawler{Engine: engine}
			if _, err := c.Run(context.Background(), nil, server.URL); err != nil {
				fmt.Println(err)
			}
		})
	}
	runs.Wait()
	fmt.Println(len(web.Pages()), "pages,", web.MostOpen(), "at a time")
	// Output: 8 pages, 1 at a time
}

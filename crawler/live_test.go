package crawler_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/frontier"
	"github.com/crawl/crawl/frontier/diskfrontier"
	"github.com/crawl/crawl/frontier/redisfrontier"
	"github.com/crawl/crawl/internal/redistest"
	"github.com/crawl/crawl/internal/testweb"
	"github.com/crawl/crawl/journal"
)

func TestALiveCrawlWaitsForSeedsAndEndsOnceTheyAreClosedAndDrained(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var written strings.Builder
		live, out := make(chan crawler.Request), journal.Stream("out", &written)
		web := testweb.New(testweb.Site{"*": testweb.Links("/1", "http://c/"), "/slow": testweb.After(time.Second, testweb.Links("/last"))})
		c := crawler.Crawler{Live: live, Transport: web, Outputs: []*journal.File{out}, Header: http.Header{"X-Key": {"k"}}}
		go func() {
			defer close(live)
			live <- crawler.Request{URL: "http://a/"}
			synctest.Wait()
			assert.Equal(t, "http://a/ http://a/1 ", written.String(), "records come before any time passes")
			time.Sleep(time.Hour)
			for _, seed := range []string{"http://a/", "mailto:x", "http://b/slow"} {
				live <- crawler.Request{URL: seed}
			}
		}()
		o := collect(t, c, func(_ context.Context, p *crawler.Page) error {
			p.Append(out, []byte(p.URL+" "))
			return nil
		})
		assert.Equal(t, slices.Concat(paths("a", "/", "/1"), paths("b", "/1", "/last", "/slow")), o.urls())
		assert.Equal(t, crawler.Finished, o.stats.End)
		assert.EqualValues(t, 1, o.stats.Skipped[crawler.SkipInvalid])
		assert.Equal(t, "k", web.Hits("http://b/slow")[0].Header.Get("X-Key"))
	})
}

func TestALiveCrawlThatIsCutShortIsNotFinished(t *testing.T) {
	for want, c := range map[crawler.End]crawler.Crawler{crawler.PageLimit: {MaxPages: 1}, crawler.TimeLimit: {MaxTime: time.Minute}, 0: {}} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
			defer cancel()
			c.Live, c.Transport = make(chan crawler.Request), testweb.New(nil)
			stats, err := c.Run(ctx, nil, "http://a/")
			assert.Equal(t, want, stats.End)
			assert.Equal(t, want == 0, errors.Is(err, context.DeadlineExceeded), err)
		})
	}
}

func TestFeedTakesAnIterator(t *testing.T) {
	c := crawler.Crawler{Transport: testweb.New(nil), Live: crawler.Feed(t.Context(), slices.Values(paths("a", "/1", "/2")))}
	assert.Equal(t, paths("a", "/1", "/2"), collect(t, c, nil).urls())
}

func TestEndingAFeedEndsItsCrawl(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	endless := func(yield func(string) bool) {
		for yield("http://a/") {
			cancel()
		}
	}
	o := collect(t, crawler.Crawler{Transport: testweb.New(nil), Live: crawler.Feed(ctx, endless)}, nil)
	assert.Equal(t, []string{"http://a/"}, o.urls())
}

func TestALiveSeedCannotSignAnAnonymousCrawlIn(t *testing.T) {
	c := crawler.Crawler{Transport: testweb.New(nil), Live: crawler.Feed(t.Context(), slices.Values([]string{"http://me:pw@b/"}))}
	o := collect(t, c, nil, "http://a/")
	assert.Equal(t, []string{"http://a/"}, o.urls())
	assert.EqualValues(t, 1, o.stats.Skipped[crawler.SkipInvalid])
}

func TestAPublicSeedThatComesLateClosesPrivateAddresses(t *testing.T) {
	origin := testweb.New(testweb.Site{"inside/": testweb.Links("http://other/"), "public/": testweb.Links("http://third/")}).Serve(t)
	live := make(chan crawler.Request, 1)
	live <- crawler.Request{URL: "http://inside/"}
	c := crawler.Crawler{Live: live, Scope: crawler.ScopeAny,
		Lookup: func(_ context.Context, name string) ([]netip.Addr, error) {
			return []netip.Addr{netip.MustParseAddr(map[bool]string{true: "93.184.216.34", false: "10.0.0.1"}[name == "public"])}, nil
		},
		Dial: func(context.Context, netip.AddrPort) (net.Conn, error) { // whatever the address, the test's own server answers
			return net.Dial("tcp", strings.TrimPrefix(origin, "http://"))
		}}
	o := collect(t, c, func(_ context.Context, p *crawler.Page) error {
		if p.URL == "http://other/" {
			live <- crawler.Request{URL: "http://public/"}
			close(live)
		}
		return nil
	})
	require.NoError(t, o.pages["http://other/"].Err)
	assert.Equal(t, crawler.ErrPrivateAddress, o.kind("http://third/"))
}

func TestLiveRequestsAndRetriesPassThroughEveryFrontier(t *testing.T) {
	for name, open := range map[string]func(*testing.T) frontier.Frontier{
		"memory": func(*testing.T) frontier.Frontier { return new(frontier.Memory) },
		"disk": func(t *testing.T) frontier.Frontier {
			f, err := diskfrontier.Open(t.TempDir())
			require.NoError(t, err)
			t.Cleanup(func() { assert.NoError(t, f.Close()) })
			return f
		},
		"redis": func(t *testing.T) frontier.Frontier {
			f, err := redisfrontier.Open(t.Context(), redistest.Start(t).URL, redisfrontier.Options{})
			require.NoError(t, err)
			t.Cleanup(func() { assert.NoError(t, f.Close()) })
			return f
		},
	} {
		t.Run(name, func(t *testing.T) {
			x := newExchanges(testweb.Site{"/api": testweb.Text("right"), "/flaky": testweb.InTurn(testweb.Text("wrong"), testweb.Text("right"))})
			live, answered := make(chan crawler.Request), make(chan string)
			c := crawler.Crawler{Frontier: open(t), Live: live, Requests: []crawler.Request{post("http://a/api", "first")}}
			go func() {
				defer close(live)
				for i, url := range []string{"http://b/api", "http://b/api", "http://c/flaky"} {
					r := post(url, "\xff")
					r.Data, r.Again = fmt.Append(nil, i), true
					live <- r
					assert.Equal(t, fmt.Sprint(i), <-answered)
				}
			}()
			require.NoError(t, x.run(t.Context(), c, func(_ context.Context, p *crawler.Page) error {
				if p.Data != nil && (string(p.Body) == "right" || !p.Retry()) {
					answered <- string(p.Data)
				}
				return nil
			}))
			assert.ElementsMatch(t, []string{"GET http://a/", "POST http://a/api first", "POST http://b/api \xff", "POST http://b/api \xff",
				"POST http://c/flaky \xff", "POST http://c/flaky \xff"}, x.sent)
			assert.Equal(t, []int64{5, 0, 0}, []int64{x.stats.Done, x.stats.Failed, x.stats.Queued})
		})
	}
}

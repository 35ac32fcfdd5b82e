package crawler_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/crawl/crawl/crawler"
	. "github.com/crawl/crawl/internal/testweb"
)

// gated sends each visitor who lacks a cookie through /gate, which leads back to the root alone.
func gated(pages, life int) Site {
	return Site{
		"/gate": Redirect("/", "Set-Cookie", fmt.Sprint("ok=1; Path=/; Max-Age=", life)),
		"*": After(100*time.Millisecond, func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Cookie") == "" {
				Redirect("/gate")(w, r)
			} else {
				Tree(pages)(w, r)
			}
		}),
	}
}

func TestNoURLIsLostToACookieGate(t *testing.T) {
	for name, c := range map[string]struct {
		life, perHost int
		seeds         []string
		limits        []int // of each run
	}{
		"whose cookie expires":     {2, 1, paths("a", "/"), []int{0}},
		"in a resumed crawl":       {3600, 1, paths("a", "/"), []int{1, 2, 20, 0}},
		"that other seeds meet":    {3600, 1, paths("a", "/7", "/8", "/9"), []int{0}},
		"that many meet at a time": {2, 8, paths("a", "/7", "/8", "/9", "/10"), []int{0}},
	} {
		synctest.Test(t, func(t *testing.T) {
			var served sync.Map
			settings := crawler.Crawler{Frontier: new(durable), Transport: New(gated(60, c.life)), PerHost: c.perHost}
			for _, settings.MaxPages = range c.limits {
				_, err := settings.Run(t.Context(), func(_ context.Context, p *crawler.Page) error {
					if p.StatusCode == http.StatusOK {
						served.Store(p.URL, true)
					}
					return nil
				}, c.seeds...)
				assert.NoError(t, err)
			}
			n := 0
			for range served.Range {
				n++
			}
			assert.Equal(t, 60, n, name)
		})
	}
}

func TestARedirectThatOnlySetsACookieIsNoGate(t *testing.T) {
	o := simulate(t, crawler.Crawler{}, Site{"/": Links("/old", "/older"), "/old": Redirect("/mid"), "/older": Redirect("/mid"),
		"/mid": Redirect("/new", "Set-Cookie", "k=1"), "/new": Links()})
	assert.Equal(t, paths("a", "/", "/mid", "/new", "/old", "/older"), o.urls())
	assert.Len(t, o.Hits("http://a/older"), 1)
}

func TestALoopWhoseURLsAreAllLinkedIsALoop(t *testing.T) {
	o := simulate(t, crawler.Crawler{}, Site{"/": Links("/1", "/2", "/3"), "/1": Redirect("/2"), "/2": Redirect("/3"), "/3": Redirect("/1")})
	assert.Equal(t, map[crawler.ErrorKind]int64{crawler.ErrRedirectLoop: 1}, o.stats.Errors)
}

func TestManyNamesOnOneAddressShareItsLimit(t *testing.T) {
	var mu sync.Mutex
	open, most, full := 0, 0, make(chan struct{})
	fill := sync.OnceFunc(func() { close(full) })
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		mu.Lock()
		if open++; open == 8 {
			fill()
		}
		most = max(most, open)
		mu.Unlock()
		<-full
		mu.Lock()
		open--
		mu.Unlock()
	}))
	defer server.Close()
	var seeds []string
	for i := range 40 {
		seeds = append(seeds, fmt.Sprintf("http://s%d.localhost:%d/", i, netip.MustParseAddrPort(server.Listener.Addr().String()).Port()))
	}
	assert.Equal(t, map[int]int64{200: 40}, collect(t, crawler.Crawler{}, nil, seeds...).stats.Statuses)
	assert.Equal(t, 8, most)
}

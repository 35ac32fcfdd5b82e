package crawler_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/frontier"
	. "github.com/crawl/crawl/internal/testweb"
)

func TestTheCrawlEnds(t *testing.T) {
	t.Run("with no seeds", func(t *testing.T) {
		o := simulate(t, crawler.Crawler{}, Site{}, []string{}...)
		assert.Equal(t, crawler.Finished, o.stats.End)
		assert.Empty(t, o.Requests())
	})
	t.Run("when every seed is refused", func(t *testing.T) {
		o := simulate(t, crawler.Crawler{}, Site{"/robots.txt": Text("User-agent: *\nDisallow: /")}, "http://a/", "http://b/")
		require.ErrorIs(t, o.pages["http://a/"].Err, crawler.ErrRobots)
		assert.Len(t, o.pages, 2)
		assert.Empty(t, o.Pages())
		assert.False(t, o.stats.EverFetched)
	})
	t.Run("on a cycle", func(t *testing.T) {
		o := simulate(t, crawler.Crawler{}, Site{"/": Links("/1"), "/1": Links("/2#x", "/"), "/2": Links("/1", "")})
		assert.Equal(t, paths("a", "/", "/1", "/2"), o.Pages())
		assert.Equal(t, "http://a/1", o.pages["http://a/2"].Referrer)
		assert.Equal(t, 2, o.pages["http://a/2"].Depth)
	})
	t.Run("only after the last busy worker's links", func(t *testing.T) {
		o := simulateWith(t, crawler.Crawler{Scope: crawler.ScopeAny}, Site{"a/": Links("http://b/"), "b/": Links("http://a/last")},
			func(context.Context, *crawler.Page) error { <-time.After(time.Hour); return nil })
		assert.Equal(t, []string{"http://a/", "http://a/last", "http://b/"}, o.urls())
	})
	t.Run("only after delayed work, and at once then", func(t *testing.T) {
		o := simulate(t, crawler.Crawler{Delay: time.Minute}, Site{"/": Links("/1"), "/1": Links()})
		assert.Len(t, o.pages, 2)
		assert.Equal(t, 2*time.Minute, o.took)
	})
	t.Run("at the time limit, in the middle of a wait", func(t *testing.T) {
		for _, delay := range []time.Duration{700 * time.Millisecond, time.Hour} {
			o := simulate(t, crawler.Crawler{Delay: delay, MaxTime: time.Second}, Site{"*": Tree(100)})
			assert.Equal(t, crawler.TimeLimit, o.stats.End)
			assert.Equal(t, time.Second, o.took)
			assert.Positive(t, o.stats.Queued)
		}
	})
}

var errMine = errors.New("mine")

// Each way of stopping is followed by a second run on the same frontier, which must find all that is left.
func TestStoppingLosesNoURL(t *testing.T) {
	const pages = 60
	for name, c := range map[string]struct {
		stop  func(cancel func()) error
		check func(*testing.T, crawler.Stats, error)
	}{
		"an error": {func(func()) error { return errMine }, func(t *testing.T, _ crawler.Stats, err error) {
			require.ErrorIs(t, err, errMine)
		}},
		"a panic": {func(func()) error { panic("boom") }, func(t *testing.T, _ crawler.Stats, err error) {
			var panicked *crawler.PanicError
			require.ErrorAs(t, err, &panicked)
			assert.Equal(t, "boom", panicked.Value)
			assert.Contains(t, string(panicked.Stack), "run_test.go")
		}},
		"Goexit": {func(func()) error { runtime.Goexit(); return nil }, func(t *testing.T, _ crawler.Stats, err error) {
			require.ErrorContains(t, err, "Goexit")
		}},
		"ErrStop": {func(func()) error { return crawler.ErrStop }, func(t *testing.T, s crawler.Stats, err error) {
			require.NoError(t, err)
			assert.Equal(t, crawler.Stopped, s.End)
		}},
		"a cancel": {func(cancel func()) error { cancel(); return nil }, func(t *testing.T, _ crawler.Stats, err error) {
			require.ErrorIs(t, err, context.Canceled)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ctx, cancel := context.WithCancel(t.Context())
				defer cancel()
				cr := crawler.Crawler{Transport: New(Site{"*": After(time.Millisecond, Tree(pages))}), Frontier: new(frontier.Memory)}
				var finished sync.Map
				var calls atomic.Int64
				process := func(_ context.Context, p *crawler.Page) (err error) {
					if calls.Add(1) == 20 {
						err = c.stop(cancel)
					}
					if !errors.Is(err, errMine) {
						_, twice := finished.LoadOrStore(p.URL, true)
						assert.False(t, twice, p.URL)
					}
					return err
				}
				stats, err := cr.Run(ctx, process, "http://a/", "http://b/")
				c.check(t, stats, err)
				assert.Less(t, stats.Pages, int64(30))
				stats, err = cr.Run(t.Context(), process, "http://a/", "http://b/")
				require.NoError(t, err)
				assert.EqualValues(t, 2*pages, stats.Done)
			})
		})
	}
}

func TestPages(t *testing.T) {
	t.Run("a break stops the crawl and loses nothing", func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			c := crawler.Crawler{Transport: New(Site{"*": Tree(300)}), Frontier: new(frontier.Memory)}
			seen := map[string]int{}
			for _, limit := range []int{10, 1000} {
				for p, err := range c.Pages(t.Context(), "http://a/") {
					require.NoError(t, err)
					if seen[p.URL]++; len(seen) == limit {
						break
					}
				}
			}
			assert.Len(t, seen, 300)
			for url, times := range seen {
				assert.Equal(t, 1, times, url)
			}
		})
	})
	t.Run("the body steers the crawl", func(t *testing.T) {
		c := crawler.Crawler{Transport: New(Site{"*": Links("/no")})}
		var urls []string
		for p, err := range c.Pages(t.Context(), "http://a/") {
			require.NoError(t, err)
			urls = append(urls, p.URL)
			p.NoFollow()
			require.NoError(t, p.Follow("yes"))
		}
		assert.Equal(t, paths("a", "/", "/yes"), urls)
	})
	t.Run("a panic reaches the caller", func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			c := crawler.Crawler{Transport: New(Site{"*": Tree(50)})}
			assert.PanicsWithValue(t, "boom", func() {
				for _, err := range c.Pages(t.Context(), "http://a/") {
					require.NoError(t, err)
					panic("boom")
				}
			})
		})
	})
	t.Run("a failure comes last", func(t *testing.T) {
		var errs []error
		for p, err := range new(crawler.Crawler).Pages(t.Context(), "ftp://a/") {
			assert.Nil(t, p)
			errs = append(errs, err)
		}
		require.Len(t, errs, 1)
		require.ErrorContains(t, errs[0], "bad seed")
	})
}

func fan(n int) (targets []string) {
	for i := range n {
		targets = append(targets, fmt.Sprint("/", i))
	}
	return targets
}

func TestASlowProcessorDoesNotHoldUpItsHost(t *testing.T) {
	o := simulateWith(t, crawler.Crawler{}, Site{"/": Links(fan(50)...), "*": After(time.Millisecond, Links())},
		func(context.Context, *crawler.Page) error { <-time.After(50 * time.Millisecond); return nil })
	assert.Equal(t, 150*time.Millisecond, o.took) // the root's processor, 50 requests, the last processor
	assert.Equal(t, 1, o.MostOpen())
}

func TestPagesThatArriveTogetherAreProcessedTogether(t *testing.T) {
	var mu sync.Mutex
	waited, moments := time.Duration(0), map[time.Time]bool{}
	simulateWith(t, crawler.Crawler{}, Site{"/": Links(fan(100)...), "*": After(100*time.Microsecond, Links())},
		func(_ context.Context, p *crawler.Page) error {
			mu.Lock()
			defer mu.Unlock()
			moments[time.Now()], waited = true, max(waited, time.Since(p.FetchedAt.Add(p.Elapsed)))
			return nil
		})
	assert.Less(t, len(moments), 10)
	assert.LessOrEqual(t, waited, 3*time.Millisecond)
}

func TestAHostNeverWaitsForItsPagesToGather(t *testing.T) {
	o := simulate(t, crawler.Crawler{}, Site{"/": Links("/1"), "/1": Links("/2"), "/2": Links()})
	assert.Len(t, o.pages, 3)
	assert.Zero(t, o.took)
}

func TestAPageDoesNotWaitBehindTheRequestsThatHoldEveryWorker(t *testing.T) {
	for workers := 1; workers <= 3; workers++ {
		site := Site{"/": Links("/quick", "/slow"), "/quick": After(time.Second, Links()), "*": After(30*time.Second, Links())}
		simulateWith(t, crawler.Crawler{Workers: workers}, site, func(_ context.Context, p *crawler.Page) error {
			assert.LessOrEqual(t, time.Since(p.FetchedAt.Add(p.Elapsed)), 3*time.Millisecond, "%s with %d workers", p.URL, workers)
			return nil
		}, "http://a/", "http://b/slow")
	}
}

func TestABlockedProcessorStopsTheFetching(t *testing.T) {
	for name, c := range map[string]struct{ hosts, bodyBytes, most int }{
		"one host":                {1, 10, 130},
		"many hosts, small pages": {40, 10, 2100},
		"many hosts, large pages": {8, 1 << 20, 50},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				web := New(Site{"*": HTML(strings.Repeat(" ", c.bodyBytes))})
				var seeds []string
				for host := range c.hosts {
					seeds = append(seeds, paths(fmt.Sprint("h", host), fan(2*c.most/c.hosts)...)...)
				}
				blocked, monitor := make(chan struct{}), new(crawler.Monitor)
				go func() {
					synctest.Wait()
					assert.LessOrEqual(t, len(web.Pages()), c.most)
					assert.EqualValues(t, len(seeds), monitor.Stats().Queued)
					close(blocked)
				}()
				stats, err := (&crawler.Crawler{Transport: web, Workers: 4096, Monitor: monitor}).Run(t.Context(),
					func(context.Context, *crawler.Page) error { <-blocked; return nil }, seeds...)
				require.NoError(t, err)
				assert.EqualValues(t, len(seeds), stats.Pages)
			})
		})
	}
}

func TestOneWorkerServesManyHosts(t *testing.T) {
	o := simulate(t, crawler.Crawler{Workers: 1}, Site{"*": Tree(20)}, "http://a/", "http://b/", "http://c/")
	assert.Len(t, o.pages, 60)
}

func TestALargeHostMakesWayForOthers(t *testing.T) {
	o := simulate(t, crawler.Crawler{Workers: 1}, Site{"a*": After(time.Millisecond, Tree(1500))}, "http://a/", "http://b/")
	assert.NotEqual(t, "http://b/", o.Pages()[1500])
}

func TestSettingsOutOfRangeAreNamed(t *testing.T) {
	_, err := (&crawler.Crawler{Delay: -1, MaxDepth: -2}).Run(t.Context(), nil, "http://a/")
	require.ErrorContains(t, err, "Delay")
	require.ErrorContains(t, err, "MaxDepth")
}

func TestAChangedMeaningIsRefused(t *testing.T) {
	c := crawler.Crawler{Transport: New(Site{}), Frontier: new(frontier.Memory), MaxDepth: 2}
	collect(t, c, nil, "http://a/")
	c.MaxDepth = 3
	_, err := c.Run(t.Context(), nil, "http://a/")
	require.ErrorContains(t, err, `setting "depth" was "2"`)
}

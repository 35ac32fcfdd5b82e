package crawler_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/frontier"
	. "github.com/crawl/crawl/internal/testweb"
)

const second = time.Second

var refused = Fail(&net.OpError{Op: "dial", Err: syscall.ECONNREFUSED})

func TestTheDelayRunsFromTheEndOfEachResponse(t *testing.T) {
	for name, c := range map[string]struct {
		crawler crawler.Crawler
		robots  string
		want    time.Duration
	}{
		"ours":                   {crawler.Crawler{Delay: second / 2, PerHost: 4}, "", second / 2},
		"the host's":             {crawler.Crawler{PerHost: 4}, "Crawl-delay: 0.25", second / 4},
		"the longer, lease gone": {crawler.Crawler{Delay: second}, "Crawl-delay: 300", 300 * second},
		"the host's, ignored":    {crawler.Crawler{IgnoreRobots: true}, "Crawl-delay: 5", 0},
	} {
		t.Run(name, func(t *testing.T) {
			o := simulate(t, c.crawler, Site{"/robots.txt": Text("User-agent: *\nDisallow: /no\n" + c.robots),
				"/": Links("/r", "/no", "/1"), "/r": Redirect("/2"), "*": After(3*second, Links())})
			assert.Equal(t, slices.Repeat([]time.Duration{c.want}, 4), o.gaps())
		})
	}
}

func TestPerHostIsForHostsInScope(t *testing.T) {
	slow := After(second, Links())
	assert.Equal(t, 1, simulate(t, crawler.Crawler{}, Site{"/": Links(fan(9)...), "*": slow}).MostOpen())
	assert.Equal(t, 3, simulate(t, crawler.Crawler{PerHost: 3}, Site{"/": Links(fan(9)...), "*": slow}).MostOpen())
	o := simulate(t, crawler.Crawler{PerHost: 3, OutsideLinks: true}, Site{"a/": Links(paths("b", fan(9)...)...), "b*": slow})
	assert.Len(t, o.pages, 10)
	assert.Equal(t, 1, o.MostOpen())
}

func TestAWaitingHostHoldsNoWorker(t *testing.T) {
	o := simulate(t, crawler.Crawler{Workers: 1}, Site{"a/robots.txt": Text("User-agent: *\nCrawl-delay: 1"), "*": Tree(10)}, "http://a/", "http://b/")
	assert.Equal(t, "http://b/9", o.Pages()[9])
}

func TestRetryAfterHoldsTheWholeHost(t *testing.T) {
	for value, want := range map[string]time.Duration{
		"7": 7 * second, "Sat, 01 Jan 2000 00:01:30 GMT": 90 * second, "soon": second / 8, "-5": second / 8, "Inf": second / 8,
	} {
		o := simulate(t, crawler.Crawler{}, Site{"/": Links("/busy", "/1"), "/1": Links(),
			"/busy": InTurn(Reply(429, "", "Retry-After", value), Links())})
		assert.Equal(t, paths("a", "/", "/busy", "/1", "/busy"), o.Pages())
		assert.Equal(t, []time.Duration{0, 0, want}, o.gaps()[:3], value)
		assert.Equal(t, 200, o.pages["http://a/busy"].StatusCode)
	}
	o := simulate(t, crawler.Crawler{}, Site{"/": Links("/busy", "/1"), "/busy": Reply(503, "", "Retry-After", strings.Repeat("9", 400))})
	assert.Equal(t, crawler.ErrHostDown, o.kind("http://a/1"))
	assert.Zero(t, o.took)
}

func TestRetriesAreBoundedAndOnlyForPassingTrouble(t *testing.T) {
	site := Site{"/": Links("/502", "/500", "/404", "/cut"), "/502": Reply(502, ""), "/500": Reply(500, ""), "/cut": Fail(io.ErrUnexpectedEOF)}
	o := simulate(t, crawler.Crawler{}, site)
	for path, want := range map[string]int{"/502": 3, "/cut": 3, "/500": 3, "/404": 1} {
		assert.Len(t, o.Hits("http://a"+path), want, path)
	}
	require.NoError(t, o.pages["http://a/502"].Err)
	assert.Equal(t, crawler.ErrBadResponse, o.kind("http://a/cut"))
	assert.Len(t, simulate(t, crawler.Crawler{Retries: crawler.NoRetries}, site).Pages(), 5)
}

func TestBrokenURLsDoNotStallAHost(t *testing.T) {
	site := Site{"/": Links(fan(40)...), "*": Links()}
	for i := 0; i < 40; i += 4 {
		site[fmt.Sprint("/", i)] = Reply(503, "")
	}
	o := simulate(t, crawler.Crawler{}, site)
	assert.Equal(t, map[int]int64{200: 31, 503: 10}, o.stats.Statuses)
	assert.Less(t, o.Hits("http://a/39")[0].Start.Sub(o.Requests()[0].Start), second)
	assert.Equal(t, 17*second, o.took, "only their last tries wait")
}

// outage fails with trouble from the first request that it gets, for d.
func outage(d time.Duration, trouble http.HandlerFunc) http.HandlerFunc {
	var began time.Time
	return func(w http.ResponseWriter, r *http.Request) {
		if began.IsZero() {
			began = time.Now()
		}
		if time.Since(began) < d {
			trouble(w, r)
		} else {
			Links()(w, r)
		}
	}
}

// failsAfterRoot is a site whose root links to n pages, and which then has an outage.
func failsAfterRoot(n int, d time.Duration, trouble http.HandlerFunc) Site {
	return Site{"*": InTurn(Links(fan(n)...), outage(d, trouble))}
}

func TestAnOutageCostsTimeNotURLs(t *testing.T) {
	for _, queued := range []int{1, 30} {
		o := simulate(t, crawler.Crawler{}, failsAfterRoot(queued, 110*second, Reply(520, "")))
		assert.Equal(t, map[int]int64{200: int64(queued + 1)}, o.stats.Statuses)
		assert.Equal(t, []time.Duration{0, second / 8, second / 4, second / 2, second, 2 * second, 4 * second, 8 * second, 8 * second}, o.gaps()[2:11])
	}
	o := simulate(t, crawler.Crawler{}, Site{"/robots.txt": outage(25*second, Reply(503, "")), "/": Links()})
	assert.Equal(t, 200, o.pages["http://a/"].StatusCode)

	o = simulate(t, crawler.Crawler{Retries: crawler.NoRetries}, Site{"/": Links("/only"), "*": outage(time.Minute, refused)})
	assert.Equal(t, map[int]int64{200: 2}, o.stats.Statuses, "failing to reach a host spends no retries")
}

func TestARestartBehindACachedRootCostsNoURL(t *testing.T) {
	for name, trouble := range map[string]http.HandlerFunc{"502": Reply(502, ""), "429": Reply(429, ""), "cut off": Fail(io.ErrUnexpectedEOF)} {
		for queued := 1; queued <= 8; queued++ {
			o := simulate(t, crawler.Crawler{}, Site{"/": Links(fan(queued)...), "*": outage(14*second, trouble)})
			assert.Equal(t, map[int]int64{200: int64(queued + 1)}, o.stats.Statuses, "%s with %d queued", name, queued)
		}
	}
}

func TestAnOutageBehindACachedRootCostsOneWait(t *testing.T) {
	o := simulate(t, crawler.Crawler{}, Site{"/": Links(fan(200)...), "*": outage(5*second, Reply(503, ""))})
	assert.Equal(t, map[int]int64{200: 201}, o.stats.Statuses)
	assert.Less(t, o.took, 20*second)
}

func TestWhenAURLThatAlwaysFailsIsGivenUp(t *testing.T) {
	broken := Reply(503, "")
	for name, c := range map[string]struct {
		crawler.Crawler
		site Site
		took time.Duration
	}{
		"a 5xx":               {site: Site{"/": Links("/x"), "/x": broken}, took: 15 * second},
		"within HostTimeout":  {crawler.Crawler{HostTimeout: 3 * second}, Site{"/": Links("/x"), "/x": broken}, 3 * second},
		"a 403":               {site: Site{"/": Links("/x"), "/x": Reply(403, "")}, took: 2 * second},
		"it has never worked": {site: Site{"/": broken}, took: 30 * second},
		"it is out of scope":  {crawler.Crawler{OutsideLinks: true}, Site{"a/": Links("http://b/x"), "b/x": broken}, second},
	} {
		assert.Equal(t, c.took, simulate(t, c.Crawler, c.site).took, name)
	}
}

func TestAURLThatAlwaysSaysToComeBackDoesNotCostItsHost(t *testing.T) {
	o := simulate(t, crawler.Crawler{}, Site{"/": Links("/x", "/y", "/1"), "/1": Links("/2"), "/2": Links(), "*": Reply(429, "", "Retry-After", "2")})
	assert.Equal(t, map[int]int64{200: 3, 429: 2}, o.stats.Statuses)
	assert.Equal(t, crawler.Finished, o.stats.End)
}

func TestAHostThatRefusesHEADIsProbedByGET(t *testing.T) {
	for _, refuse := range []http.HandlerFunc{Reply(403, ""), Reply(429, ""), Reply(503, ""), Fail(io.ErrUnexpectedEOF)} {
		noHead := func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodHead {
				refuse(w, r)
			} else {
				Links("/x")(w, r)
			}
		}
		o := simulate(t, crawler.Crawler{}, Site{"/": noHead, "/x": Reply(500, "")})
		assert.Equal(t, map[int]int64{200: 1, 500: 1}, o.stats.Statuses)
	}
}

func TestAMembersOnlySectionCostsLittle(t *testing.T) {
	var targets []string
	for _, path := range fan(200) {
		targets = append(targets, "/members"+path)
	}
	o := simulate(t, crawler.Crawler{}, Site{"/": Links(append(targets, "/open")...), "/open": Links(), "*": Reply(403, "")})
	assert.Equal(t, map[int]int64{200: 2, 403: 200}, o.stats.Statuses)
	assert.Less(t, len(o.Requests()), 500)
	assert.Less(t, o.took, 8*second)
}

func TestTheLearnedPaceOutlivesItsRun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &server{pages: 90, rate: 2, burst: 1, refusal: 429}
		c := crawler.Crawler{Frontier: new(durable), MaxPages: 60, Transport: New(Site{"*": s.ServeHTTP})}
		slowed := collect(t, c, nil, "http://a/").stats.Slowed
		require.Len(t, slowed, 1)
		assert.InDelta(t, 2, slowed[0].PerSecond, 0.4)
		before := s.refusals
		c.MaxPages = 0
		collect(t, c, nil, "http://a/")
		assert.LessOrEqual(t, s.refusals-before, 2)
	})
}

func TestAHostAndItsTwinShareOnePace(t *testing.T) {
	o := simulate(t, crawler.Crawler{Delay: second / 2}, Site{"*": Links("/1", "//www.a/")})
	assert.Len(t, o.pages, 4)
	assert.Equal(t, second/2, slices.Min(o.gaps()))
}

func TestADeadHostIsGivenUp(t *testing.T) {
	t.Run("after the host timeout, if it has worked", func(t *testing.T) {
		o := simulate(t, crawler.Crawler{}, Site{"/": Links(fan(500)...), "*": refused})
		assert.Equal(t, crawler.HostLost, o.stats.End)
		assert.Contains(t, o.stats.HostsLost[0], "a: ")
		assert.Equal(t, map[crawler.ErrorKind]int64{crawler.ErrHostDown: 500}, o.stats.Errors)
		assert.Equal(t, crawler.DefaultHostTimeout, o.took)
	})
	t.Run("after the retries, with the cause, if it never has", func(t *testing.T) {
		o := simulate(t, crawler.Crawler{}, Site{"/robots.txt": refused}, paths("a", fan(100)...)...)
		assert.Equal(t, map[crawler.ErrorKind]int64{crawler.ErrConnect: 100}, o.stats.Errors)
		assert.Len(t, o.Requests(), 3)
	})
	t.Run("at once, if its name does not exist", func(t *testing.T) {
		o := simulate(t, crawler.Crawler{}, Site{"/robots.txt": Fail(&net.DNSError{Err: "no such host", IsNotFound: true})})
		assert.Equal(t, crawler.ErrDNS, o.kind("http://a/"))
		assert.Len(t, o.Requests(), 1)
	})
	t.Run("but not because its other scheme is dead", func(t *testing.T) {
		onlyTLS := func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Scheme == "http" {
				refused(w, r)
			}
			Links("http://a/old", "/new")(w, r)
		}
		o := simulate(t, crawler.Crawler{}, Site{"/robots.txt": onlyTLS, "*": onlyTLS}, "https://a/")
		assert.Equal(t, crawler.ErrConnect, o.kind("http://a/old"))
		require.NoError(t, o.pages["https://a/new"].Err)
	})
}

type durable struct{ frontier.Memory }

func (*durable) Durable() bool { return true }

func TestADurableFrontierKeepsTheQueueOfAHostThatWorked(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := crawler.Crawler{Frontier: new(durable), Transport: New(Site{"/": Links(fan(5)...), "*": outage(time.Hour, refused)})}
		stats, err := c.Run(t.Context(), nil, "http://a/")
		require.ErrorIs(t, err, crawler.ErrUnfinished)
		assert.EqualValues(t, 5, stats.Queued)
		<-time.After(time.Hour)
		assert.Equal(t, map[int]int64{200: 5}, collect(t, c, nil, "http://a/").stats.Statuses)
	})
}

func TestALackOfDescriptorsIsNotTheHostsFault(t *testing.T) {
	starved := Fail(&net.DNSError{Err: "dial udp: socket: " + syscall.EMFILE.Error()})
	o := simulate(t, crawler.Crawler{Retries: crawler.NoRetries}, Site{"*": outage(30*second, starved)})
	assert.Equal(t, map[int]int64{200: 1}, o.stats.Statuses)

	synctest.Test(t, func(t *testing.T) {
		_, err := (&crawler.Crawler{Transport: New(Site{"*": starved})}).Run(t.Context(), nil, "http://a/")
		require.ErrorContains(t, err, "ulimit")
	})
}

func TestATimeoutIsNamed(t *testing.T) {
	o := simulate(t, crawler.Crawler{Retries: crawler.NoRetries}, Site{"/": Links("/slow", "/ok"), "/slow": After(time.Hour, Links()), "/ok": After(59*second, Links())})
	require.ErrorIs(t, o.pages["http://a/slow"].Err, crawler.ErrTimeout)
	require.ErrorIs(t, o.pages["http://a/slow"].Err, context.DeadlineExceeded)
	require.NoError(t, o.pages["http://a/ok"].Err)
}

func TestRobots(t *testing.T) {
	rules := Text("User-agent: *\nDisallow: /\n\nUser-agent: crawl\nDisallow: /no\n")
	pages := Links("/no", "/yes")
	t.Run("is obeyed for our name and fetched once an origin", func(t *testing.T) {
		o := simulate(t, crawler.Crawler{Delay: time.Minute}, Site{"/robots.txt": rules, "*": Links("/no", "https://a/no", "/r"), "/r": Redirect("/no2")})
		assert.Equal(t, paths("a", "/", "/r"), o.Pages())
		assert.Equal(t, map[crawler.ErrorKind]int64{crawler.ErrRobots: 3}, o.stats.Errors)
		assert.Len(t, o.Requests(), 4)
	})
	t.Run("status decides what a missing one means", func(t *testing.T) {
		for status, want := range map[int]crawler.ErrorKind{401: "", 404: "", 429: crawler.ErrRobots, 500: crawler.ErrRobots} {
			assert.Equal(t, want, simulate(t, crawler.Crawler{}, Site{"/robots.txt": Reply(status, "")}).kind("http://a/"), status)
		}
		o := simulate(t, crawler.Crawler{}, Site{"/robots.txt": InTurn(Reply(503, ""), Reply(503, ""), rules), "*": pages})
		assert.Equal(t, paths("a", "/", "/yes"), o.Pages())
	})
	t.Run("redirects are followed, in turn with the other host's requests", func(t *testing.T) {
		o := simulate(t, crawler.Crawler{}, Site{"a/robots.txt": Redirect("http://b/robots.txt"), "b/robots.txt": After(second, rules), "*": pages}, "http://a/", "http://b/")
		assert.Equal(t, crawler.ErrRobots, o.kind("http://a/no"))
		assert.Equal(t, 1, o.MostOpen())
		o = simulate(t, crawler.Crawler{}, Site{"/robots.txt": Redirect("/robots.txt")})
		assert.Len(t, o.Requests(), 7)
	})
	t.Run("is refreshed daily, and a failed refresh keeps the old rules", func(t *testing.T) {
		site := Site{"/robots.txt": InTurn(rules, Reply(500, "")), "/": Links("/1", "/2", "/3", "/no"), "*": Links()}
		o := simulate(t, crawler.Crawler{Delay: 10 * time.Hour, HostTimeout: 1000 * time.Hour}, site)
		assert.Greater(t, len(o.Hits("http://a/robots.txt")), 1)
		assert.Equal(t, paths("a", "/", "/1", "/2", "/3"), o.Pages())
	})
	t.Run("large rules last between leases too", func(t *testing.T) {
		var text strings.Builder
		for i := range 5000 {
			fmt.Fprintf(&text, "Disallow: /%d/\n", i)
		}
		o := simulate(t, crawler.Crawler{Delay: time.Minute}, Site{"/robots.txt": Text("User-agent: *\n" + text.String()), "*": Links("/1", "/4999/")})
		assert.Equal(t, crawler.ErrRobots, o.kind("http://a/4999/"))
		assert.Len(t, o.Hits("http://a/robots.txt"), 1)
	})
	t.Run("an absurd delay skips the host", func(t *testing.T) {
		o := simulate(t, crawler.Crawler{}, Site{"/robots.txt": Text("User-agent: *\nCrawl-delay: 301")})
		require.ErrorContains(t, o.pages["http://a/"].Err, "Crawl-delay of 301 s")
		assert.Zero(t, o.took)
	})
	t.Run("nofollow is obeyed in a meta tag or a header, not in rel", func(t *testing.T) {
		site := Site{"/": HTML(`<a rel=nofollow href=/meta></a><a href=/header></a>`), "/meta": HTML(`<meta name=robots content=nofollow><a href=/1>`),
			"/header": Reply(200, `<a href=/2>`, "Content-Type", "text/html", "X-Robots-Tag", "crawl: none")}
		o := simulate(t, crawler.Crawler{}, site)
		assert.Equal(t, paths("a", "/", "/header", "/meta"), o.urls())
		assert.EqualValues(t, 2, o.stats.Skipped[crawler.SkipNoFollow])
		assert.Len(t, simulate(t, crawler.Crawler{IgnoreRobots: true}, site).pages, 5)
	})
}

func TestNeighbouringURLsThatHangDoNotCostTheHost(t *testing.T) {
	hang := After(time.Hour, Links())
	o := simulate(t, crawler.Crawler{}, Site{"/": Links(fan(10)...), "/0": hang, "/1": hang, "/2": hang, "/3": hang, "*": Links()})
	assert.Equal(t, map[crawler.ErrorKind]int64{crawler.ErrTimeout: 4}, o.stats.Errors)

	o = simulate(t, crawler.Crawler{}, failsAfterRoot(50, time.Hour, hang))
	assert.Less(t, o.took, 10*time.Minute, "a host on which everything hangs is still given up")
}

func TestFailuresOfRequestsThatWereOpenTogetherCountOnce(t *testing.T) {
	busy := After(second, Reply(429, "", "Retry-After", "2"))
	o := simulate(t, crawler.Crawler{PerHost: 8}, Site{"*": InTurn(append(slices.Repeat([]http.HandlerFunc{busy}, 8), Links())...)}, paths("a", fan(12)...)...)
	assert.Equal(t, map[int]int64{200: 12}, o.stats.Statuses)
	assert.Less(t, o.took, 4*second)
}

func TestALongRetryAfterOnAMissingPageIsNotAboutTheHost(t *testing.T) {
	o := simulate(t, crawler.Crawler{}, Site{"/": Links("/gone", "/1"), "/gone": Reply(404, "", "Retry-After", "3600"), "/1": Links()})
	assert.Equal(t, map[int]int64{200: 2, 404: 1}, o.stats.Statuses)
}

func TestARobotsRedirectKeepsTheOtherHostsPace(t *testing.T) {
	o := simulate(t, crawler.Crawler{}, Site{"a/robots.txt": After(second, Redirect("http://b/rules")),
		"b/": InTurn(Reply(429, "", "Retry-After", "1"), After(second, Links()))}, "http://a/", "http://b/")
	assert.Equal(t, 1, o.MostOpen())

	o = simulate(t, crawler.Crawler{Delay: second / 2}, Site{"a/robots.txt": Redirect("http://b/rules"), "b*": Tree(4)}, "http://a/", "http://b/")
	toB := slices.DeleteFunc(o.Requests(), func(r Request) bool { return !strings.HasPrefix(r.URL, "http://b/") })
	for i, r := range toB[1:] {
		assert.GreaterOrEqual(t, r.Start.Sub(toB[i].End), second/2, r.URL)
	}
}

func TestADurableCrawlThatStartsOfflineLosesNoSeed(t *testing.T) {
	for name, c := range map[string]crawler.Crawler{
		"by default":          {},
		"ignoring robots.txt": {IgnoreRobots: true},
		"and with no retries": {IgnoreRobots: true, Retries: crawler.NoRetries},
		"and with sitemaps":   {IgnoreRobots: true, Sitemaps: true},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				backAt := time.Now().Add(time.Hour)
				flaky := func(w http.ResponseWriter, r *http.Request) {
					if time.Now().Before(backAt) {
						refused(w, r)
					}
					Links()(w, r)
				}
				deadLater := After(time.Second, refused)
				c.Frontier, c.Transport = new(durable), New(Site{"a/robots.txt": flaky, "a*": flaky, "dead/robots.txt": deadLater, "dead*": deadLater})
				seeds := []string{"http://a/", "http://a/1", "http://a/2", "http://a/3", "http://dead/"}
				stats, err := c.Run(t.Context(), nil, seeds...)
				require.ErrorIs(t, err, crawler.ErrUnfinished)
				require.ErrorContains(t, err, "connection refused")
				assert.Zero(t, stats.Pages)
				<-time.After(time.Hour)
				o := collect(t, c, nil, seeds...)
				for _, seed := range seeds[:4] {
					assert.Equal(t, 200, o.pages[seed].StatusCode)
				}
				assert.Equal(t, crawler.ErrConnect, o.kind("http://dead/"), "while others answer, it is the host that is dead")
				assert.ErrorContains(t, o.pages["http://dead/"].Err, "connection refused")
			})
		})
	}
}

package check

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/crawler/seeds"
	"github.com/crawl/crawl/internal/testweb"
)

func TestABaselineLeavesOutOnlyWhatIsKnown(t *testing.T) {
	before := check(t, testweb.New(site{"a/": links("/gone", "/wall", "/mended", "http://b/gone"), "/wall": status(403)})).Result()
	baseline, err := ReadBaseline(strings.NewReader("\ufeff"+written(t, before, Format{Name: "jsonl"})+"\r\n"), nil)
	require.NoError(t, err)
	after := check(t, testweb.New(site{"a/": links("/new", "http://b/gone", "/wall", "/gone")}), func(_ *crawler.Crawler, o *Options) {
		o.Baseline, o.Offline = baseline, true
	}).Result()
	assert.Equal(t, []string{"error / /new 404", "error / /wall 404"}, brief(after))
	assert.Equal(t, "Left out 1 known finding.\nFixed since the baseline: 1 finding.\n  http://a/mended on http://a/",
		baseline.Summary(func(Known) bool { return true }))

	_, err = ReadBaseline(strings.NewReader(`{"url":"http://a/","status":200}`), nil)
	assert.ErrorContains(t, err, "line 1 is not a finding")
}

func TestOutsideFailuresMayOnlyWarn(t *testing.T) {
	r := check(t, testweb.New(site{"a/": links("/gone", "http://b/gone", "http://b/#no"), "b/": links()}), func(_ *crawler.Crawler, o *Options) { o.OutsideWarns = true }).Result()
	assert.Equal(t, []string{"error / /gone 404", "warning / http://b/#no missing_anchor", "warning / http://b/gone 404"}, brief(r))
}

func TestTheCacheSparesWhatWasFineForADay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var stored bytes.Buffer
		asked := func(targets ...string) (outside []string) {
			cache, err := ReadCache(&stored)
			require.NoError(t, err)
			web := testweb.New(site{"a/": links(targets...), "b/fine": html("<p id=yes>"), "b/moved": redirect("/fine"), "b/lost": redirect("/gone")})
			checker := New(Options{Cache: cache})
			_, err = (&crawler.Crawler{Transport: web, Plugins: []crawler.Plugin{checker.Plugin()}}).Run(t.Context(), nil, "http://a/")
			require.NoError(t, err)
			r := checker.Result()
			assert.Zero(t, r.UnknownAnchors+r.Unfetched)
			require.NoError(t, checker.WriteCache(&stored))
			return web.Pages()[1:]
		}
		all := []string{"http://b/fine#yes", "http://b/moved", "http://b/lost"}
		assert.Len(t, asked(all...), 4)
		time.Sleep(CacheLife - time.Hour)
		assert.Equal(t, []string{"http://b/lost", "http://b/gone"}, asked(all...))
		time.Sleep(2 * time.Hour)
		assert.Len(t, asked(all...), 4, "using an entry must not renew it")
		assert.Equal(t, []string{"http://b/fine"}, asked("http://b/fine#other"))
	})
	_, err := ReadCache(strings.NewReader(`{"name":"my-site"}`))
	assert.ErrorContains(t, err, "not a cache")
}

func TestARedirectMap(t *testing.T) {
	pages := site{"/": links("/unrelated"), "/new": links(), "/right": redirect("/hop"), "/hop": redirect("/new#part"), "/wrong": redirect("/"), "/stays": links(),
		"/stub": html(`<meta http-equiv=refresh content="0;url=/new">`), "/dead": redirect("/gone"), "/loop": redirect("/loop")}
	moves, err := seeds.ReadMoves(strings.NewReader("old,new\n/right,/new\n/stub,/new\n/new,/new\n/wrong,/new\n/stays,/new\n/dead,/gone\n/loop,/new\n/right,/new#other\n/half,\n"), "http://a/")
	require.NoError(t, err)
	for alone, want := range map[bool]string{true: "", false: "1 "} {
		synctest.Test(t, func(t *testing.T) {
			m, start := &RedirectMap{File: "map.csv", Moves: moves, Alone: alone}, []string{"http://a/"}
			if alone {
				start = m.Seeds()
			}
			checker := New(Options{Redirects: m})
			_, err := (&crawler.Crawler{Transport: testweb.New(pages), Plugins: []crawler.Plugin{checker.Plugin()}}).Run(t.Context(), nil, start...)
			require.NoError(t, err)
			var lines []string
			for _, f := range checker.Result().All() {
				lines = append(lines, fmt.Sprint(f.Line))
			}
			assert.ElementsMatch(t, strings.Fields(want+"5 6 7 8 9 10"), lines)
		})
	}
}

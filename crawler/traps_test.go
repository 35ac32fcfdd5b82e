package crawler_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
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

// made serves the text and the links that a function makes of each request.
func made(page func(r *http.Request, n int) (text string, links []string)) Site {
	return Site{"*": func(w http.ResponseWriter, r *http.Request) {
		n, _ := strconv.Atoi(r.URL.Query().Get("n"))
		text, links := page(r, n)
		for _, link := range links {
			text += `<a href="` + link + `">link</a>`
		}
		HTML(text)(w, r)
	}}
}

// prose is a paragraph that no other number gives.
func prose(n int) string {
	dice, word := rand.New(rand.NewPCG(uint64(n), 0)), make([]byte, 12)
	for i := range word {
		word[i] = byte('a' + dice.IntN(26))
	}
	return "<p>" + string(word) + "</p>"
}

// calendar has no end either way, a clock, a leaf for each month, and one event.
func calendar() Site {
	var clock atomic.Int64
	return made(func(r *http.Request, n int) (string, []string) {
		if r.URL.Path != "/" {
			return "Nothing planned", nil
		}
		year, _ := strconv.Atoi(r.URL.Query().Get("y"))
		now := time.Date(2026+year, time.Month(n), 1, 0, 0, 0, 0, time.UTC)
		text, links := fmt.Sprintf("<p>Generated in 0.%d s</p>", clock.Add(7919)), []string{"/export?" + r.URL.RawQuery}
		for _, month := range []time.Time{now.AddDate(0, -1, 0), now.AddDate(0, 1, 0)} {
			text += fmt.Sprintf("<i>%s %d</i>", month.Month(), month.Year()-2026)
			links = append(links, fmt.Sprintf("/?y=%d&n=%d", month.Year()-2026, month.Month()))
		}
		if year == 9 && n == 3 {
			links = append(links, "/event/fair")
		}
		return text, links
	})
}

// dated is a calendar whose URLs do not show the date that its pages do.
func dated(layout string) Site {
	return made(func(_ *http.Request, n int) (string, []string) {
		return "<meta charset=utf-8>" + time.Date(2026, time.Month(n), 1, 0, 0, 0, 0, time.UTC).Format(layout), []string{fmt.Sprint("/?n=", n+1)}
	})
}

// shop has 40 products behind 14 filters, in any combination.
var shop = made(func(r *http.Request, n int) (text string, links []string) {
	if r.URL.Path == "/product" {
		return prose(n), nil
	}
	for i := range 14 {
		chosen := r.URL.Query()
		chosen.Set(fmt.Sprint("f", i), "on")
		links = append(links, "/?"+chosen.Encode())
	}
	for n := len(r.URL.RawQuery) % 3; n < 40; n += 3 {
		text, links = text+prose(n), append(links, fmt.Sprint("/product?n=", n))
	}
	return text, links
})

func TestACrawlEndsOnASiteThatMakesUpURLs(t *testing.T) {
	var visits atomic.Int64
	for name, c := range map[string]struct {
		site Site
		real string
	}{
		"a calendar": {calendar(), "/event/fair"},
		"filters":    {shop, "/product?n=39"},
		"an unknown session id": {made(func(_ *http.Request, n int) (_ string, links []string) {
			for _, to := range []int{0, n / 2, min(n+1, 200)} {
				links = append(links, fmt.Sprintf("/?n=%d&zq=%016x", to, visits.Add(1)))
			}
			return prose(n), links
		}), "/?n=200&"},
		"a nested return address": {made(func(r *http.Request, _ int) (string, []string) {
			back := url.QueryEscape(r.URL.RequestURI())
			return "", []string{"/join?next=" + back, "/in/enter?next=" + back}
		}), "/in/enter"},
		"relative links": {made(func(*http.Request, int) (string, []string) { return "", strings.Fields("a/ b/ c/ d/ e/") }), "/e/"},
		"a session id for a folder": {made(func(r *http.Request, _ int) (_ string, links []string) {
			for n := range 9 {
				links = append(links, fmt.Sprintf("/(S(%s7))/p%d.aspx", prose(int(visits.Add(1)))[3:15], n))
			}
			return path.Base(r.URL.Path), links
		}), "/(S("},
		"a return address in base64": {made(func(r *http.Request, _ int) (string, []string) {
			sum := sha256.Sum256([]byte(r.URL.Path))
			back := "/uenc/" + base64.URLEncoding.EncodeToString(sum[:18])
			return "", []string{"/login" + back, "/compare" + back}
		}), "/compare/"},
		"ids that redirect to ids": {Site{"*": func(w http.ResponseWriter, r *http.Request) {
			id := func() string { return fmt.Sprintf("%016x", visits.Add(1)) }
			if strings.HasPrefix(r.URL.Path, "/go/") {
				Reply(302, "", "Location", "/to/"+id())(w, r)
			} else {
				Links("/go/"+id(), "/go/"+id())(w, r)
			}
		}}, "/to/"},
		"filters in Russian, with tallies": {made(func(r *http.Request, _ int) (text string, links []string) {
			for word := range strings.FieldsSeq("красный синий белый чёрный хлопок шерсть лён шёлк новый скидка муж жен дет зима") {
				chosen := r.URL.Query()
				if chosen.Has(word) {
					text += "«" + strings.ToUpper(word) + "» "
				}
				chosen.Set(word, "on")
				links = append(links, "/?"+chosen.Encode())
			}
			return fmt.Sprintf("%s<p>Все (%d)", text, crc32.ChecksumIEEE([]byte(text))), links
		}), "/?"},
		"months by their number": {dated("January 2006"), "/?n=9"},
		"months in Japanese":     {dated("2006年1月の予定"), "/?n=9"},
		"dates in figures":       {dated("Week of 01/01/2006"), "/?n=9"},
		"a list that repeats its last page, with a request's id": {made(func(_ *http.Request, n int) (string, []string) {
			return fmt.Sprintf("Showing %d to %d%sRay %012xf", n, n+20, prose(min(n, 400)), visits.Add(1)), []string{fmt.Sprint("/?n=", n+20)}
		}), "/?n=400"},
		"a missing page that quotes its path": {made(func(r *http.Request, _ int) (string, []string) {
			return "<title>No " + r.URL.Path + "</title>", strings.Fields("a/ b/ c/ d/")
		}), "/d/"},
		"empty pages of list": {made(func(_ *http.Request, n int) (string, []string) {
			return prose(min(n, 99)), []string{fmt.Sprint("/?n=", n+1)}
		}), "/?n=99"},
	} {
		t.Run(name, func(t *testing.T) {
			o := simulate(t, crawler.Crawler{MaxPages: 30_000}, c.site)
			assert.Equal(t, crawler.Finished, o.stats.End)
			assert.Less(t, len(o.Pages()), 4000)
			t.Log(len(o.Pages()), o.stats.Pages)
			assert.True(t, slices.ContainsFunc(o.Pages(), func(url string) bool { return strings.HasPrefix(url, "http://a"+c.real) }))
			assert.Positive(t, o.stats.Errors[crawler.ErrTrap])
			assert.NotEmpty(t, o.stats.Traps)
		})
	}
}

func TestASiteThatIsOnlyLargeIsCrawledWhole(t *testing.T) {
	const size = 1200
	next := func(n int) []string { return []string{fmt.Sprint("/?n=", min(n+1, size-1))} }
	for name, page := range map[string]func(*http.Request, int) (string, []string){
		"an archive": func(_ *http.Request, n int) (string, []string) { return prose(n), next(n) },
		"readings":   func(_ *http.Request, n int) (string, []string) { return fmt.Sprint("Level: ", n*7919%100_003), next(n) },
		"a gallery":  func(_ *http.Request, n int) (string, []string) { return fmt.Sprintf("<img src=/%d.jpg>", n), next(n) },
		"episodes": func(_ *http.Request, n int) (string, []string) {
			return fmt.Sprintf("<video src=//cdn/%d.mp4></video>", n), next(n)
		},
		"long gaps": func(_ *http.Request, n int) (string, []string) { return prose(n / 250), next(n) },
		"look-alike items in lists": func(r *http.Request, n int) (_ string, links []string) {
			if r.URL.Path == "/" && n < size/3-1 {
				links = next(n)
			}
			if r.URL.Path == "/" {
				links = append(links, fmt.Sprint("/item?n=", 5000+2*n), fmt.Sprint("/item?n=", 5001+2*n))
			}
			return fmt.Sprint("Screw ", n), links
		},
	} {
		assert.Equal(t, map[int]int64{200: size}, simulate(t, crawler.Crawler{}, made(page)).stats.Statuses, name)
	}
	assert.Len(t, simulate(t, crawler.Crawler{}, Site{"*": Tree(1500)}).Pages(), 1500, "pages that are alike, but mostly leaves")
}

func TestTheFoldersOfAnArchiveThatIsFiledByDateAreNoTrap(t *testing.T) {
	site := made(func(r *http.Request, _ int) (_ string, links []string) {
		for i := range []int{5, 12, 10, 2, 0}[strings.Count(r.URL.Path, "/")-1] {
			links = append(links, fmt.Sprintf("%02d/", i))
		}
		return "<title>Index of " + r.URL.Path + "</title>03-Jan-2024 12:00", links
	})
	assert.Equal(t, map[int]int64{200: 1 + 5 + 60 + 600 + 1200}, simulate(t, crawler.Crawler{}, site).stats.Statuses)
}

const fence = `<meta name=robots content="noindex,nofollow">`

// wiki has articles, and tools that say nofollow: filters without end, of which one in ten shows something
// new, a list of messages that always does, and an index that alone leads to most of the articles.
func wiki(front string) Site {
	return made(func(r *http.Request, n int) (text string, links []string) {
		switch query := r.URL.Query(); query.Get("tool") {
		case "changes":
			for i := range 14 {
				chosen := r.URL.Query()
				chosen.Set(fmt.Sprint("f", i), "on")
				links = append(links, "/?"+chosen.Encode())
			}
			if hash := crc32.ChecksumIEEE([]byte(r.URL.RawQuery)); hash%10 == 0 {
				text = prose(int(hash))
			}
			return fence + text, links
		case "messages":
			return fence + prose(-n), []string{fmt.Sprint("/?tool=messages&n=", min(n+1, 899))}
		case "index":
			return fence, []string{fmt.Sprint("/?tool=index&n=", min(n+1, 499)), "/wiki/" + strings.Trim(prose(n), "</>")[2:12]}
		}
		if r.URL.Path == "/" {
			return front, []string{"/?tool=changes", "/?tool=messages", "/?tool=index"}
		}
		return r.URL.Path, nil
	})
}

func TestACrawlThatLooksPastNoFollowEndsAmongASitesTools(t *testing.T) {
	count := func(o outcome, part string) (n int) {
		for _, url := range o.Pages() {
			n += min(1, strings.Count(url, part))
		}
		return n
	}
	o := simulate(t, crawler.Crawler{IgnoreNoFollow: true, MaxPages: 6000}, wiki(""))
	assert.Equal(t, crawler.Finished, o.stats.End)
	assert.Less(t, count(o, "tool=changes"), 1000)
	assert.Equal(t, 500, count(o, "/wiki/"))

	o = simulate(t, crawler.Crawler{IgnoreNoFollow: true, Exclude: []*regexp.Regexp{regexp.MustCompile("changes")}}, wiki(""))
	assert.Equal(t, 900, count(o, "tool=messages"), "pages with text of their own are no trap, whatever they say")

	o = simulate(t, crawler.Crawler{IgnoreNoFollow: true, MaxPages: 2000}, wiki(fence))
	assert.Zero(t, o.stats.Errors[crawler.ErrTrap], "where the seed says nofollow too, that proves nothing")
}

func TestATrapIsNamedAndCanBeFollowed(t *testing.T) {
	traps := simulate(t, crawler.Crawler{}, calendar()).stats.Traps
	require.NotEmpty(t, traps)
	assert.Equal(t, []string{"y", "n"}, traps[0].Params)
	assert.Contains(t, traps[0].Example, "?y=")

	o := simulate(t, crawler.Crawler{FollowTraps: true, MaxPages: 2500}, calendar())
	assert.Equal(t, map[int]int64{200: 2500}, o.stats.Statuses)
}

func TestASeedOrASitemapsURLIsNeverATrap(t *testing.T) {
	site, repeats := calendar(), strings.Repeat("/a", 9)
	var listed strings.Builder
	for year := range 900 {
		fmt.Fprintf(&listed, "http://a/?y=%d&n=1\n", year)
	}
	site["/sitemap.xml"] = Text(listed.String())
	o := simulate(t, crawler.Crawler{Sitemaps: true}, site, "http://a/", "http://a"+repeats)
	assert.Subset(t, o.Pages(), append(strings.Fields(listed.String()), "http://a"+repeats))
}

func TestATrapCostsTheSamePagesHoweverTheCrawlIsBrokenUp(t *testing.T) {
	fetched := func(limits ...int) []string {
		web := New(shop)
		synctest.Test(t, func(t *testing.T) {
			c := crawler.Crawler{Transport: web, Frontier: new(frontier.Memory)}
			for _, c.MaxPages = range limits {
				collect(t, c, nil, "http://a/")
			}
		})
		return slices.Sorted(slices.Values(web.Pages()))
	}
	assert.Equal(t, fetched(0), fetched(100, 333, 500, 0))
}

func TestPagesThatWaitToCommitLeaveRoomForAnEarlierOne(t *testing.T) {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write([]byte(strings.Repeat("<td>x", 100_000)))
	require.NoError(t, w.Close())
	site := Site{"*": Reply(200, packed.String(), "Content-Type", "text/html", "Content-Encoding", "gzip")}
	o := simulateWith(t, crawler.Crawler{}, site, func(_ context.Context, p *crawler.Page) error {
		if p.URL == "http://a/0" {
			<-time.After(time.Minute)
		}
		_, err := p.Document()
		return err
	}, paths("a", fan(8)...)...)
	assert.Len(t, o.pages, 8)
}

package changes_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/crawler/changes"
	"github.com/crawl/crawl/crawler/record"
	"github.com/crawl/crawl/internal/testweb"
)

// A visit is one crawl, compared with the one before it.
type visit struct {
	lines   string
	records map[string]changes.Record
	web     *testweb.Web
}

func save(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "old.jsonl")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
	return path
}

func (old visit) next(t *testing.T, c crawler.Crawler, site testweb.Site, seeds ...string) visit {
	v := visit{records: map[string]changes.Record{}, web: testweb.New(site)}
	if seeds == nil {
		seeds = []string{"http://a/"}
	}
	synctest.Test(t, func(t *testing.T) {
		c.Transport, c.Retries = v.web, crawler.NoRetries
		tracker, err := changes.Track(&c, save(t, old.lines), nil)
		require.NoError(t, err)
		defer tracker.Close()
		var mu sync.Mutex
		stats, err := c.Run(t.Context(), func(_ context.Context, p *crawler.Page) error {
			records, err := tracker.Compare(p, changes.RecordOf(p))
			mu.Lock()
			defer mu.Unlock()
			for _, r := range records {
				line, _ := json.Marshal(r)
				v.lines, v.records[r.URL] = v.lines+string(line)+"\n", r
			}
			return err
		}, seeds...)
		require.NoError(t, err)
		finished, _ := json.Marshal(record.FinishedOf(&c, stats))
		v.lines = fmt.Sprintf("%s,\"finished\":%s}\n", strings.TrimSuffix(v.lines, "}\n"), finished)
	})
	return v
}

func (v visit) changes() map[string]string {
	all := map[string]string{}
	for url, r := range v.records {
		all[strings.TrimPrefix(url, "http://")] = r.Change
	}
	return all
}

func (v visit) wasConditional(url string) bool {
	header := v.web.Hits(url)[0].Header
	return header.Get("If-None-Match")+header.Get("If-Modified-Since") != ""
}

// tagged answers 304 to a request that has its ETag.
func tagged(handler http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if w.Header().Set("ETag", `"1"`); r.Header.Get("If-None-Match") == `"1"` {
			w.WriteHeader(http.StatusNotModified)
		} else {
			handler(w, r)
		}
	}
}

var plain crawler.Crawler

func TestAPagesHistoryGivesItsChanges(t *testing.T) {
	one, two := testweb.HTML("one"), testweb.HTML("two")
	status := func(code int) http.HandlerFunc {
		return testweb.Reply(code, fmt.Sprint("error ", time.Now().UnixNano()))
	}
	late := testweb.After(time.Hour, one)
	cutOff := testweb.Reply(200, "not gzip\x1f\x8b", "Content-Type", "text/html", "Content-Encoding", "br")
	film := func(size string) http.HandlerFunc {
		return testweb.Reply(200, "", "Content-Type", "video/mp4", "Content-Length", size)
	}
	for want, history := range map[string][]http.HandlerFunc{
		"new unchanged changed":       {one, one, two},
		"new unchanged unchanged":     {tagged(one), tagged(two), tagged(two)},
		"new gone unchanged new":      {one, status(404), status(410), one},
		"new   unchanged":             {one, late, status(503), one},
		"new  changed":                {tagged(one), status(429), two},
		"new  gone":                   {one, late, status(404)},
		"new  unchanged":              {one, cutOff, one},
		"new changed unchanged":       {one, status(403), status(403)},
		"new changed changed":         {one, testweb.Redirect("/x"), testweb.Redirect("/y")},
		"new unchanged changed  gone": {film("9"), film("9"), film("8"), status(304), status(404)},
		"new changed":                 {late, one},
	} {
		var v visit
		var got []string
		for _, handler := range history {
			v = v.next(t, plain, testweb.Site{"/": tagged(testweb.Links("/p")), "/p": handler})
			got = append(got, v.records["http://a/p"].Change)
		}
		assert.Equal(t, want, strings.Join(got, " "))
	}
}

func TestA304CarriesTheRecordAndHidesNoOldURL(t *testing.T) {
	site := testweb.Site{"/": tagged(testweb.Links("/1")), "/1": tagged(testweb.Links("/2")), "/2": testweb.Links()}
	first := visit{}.next(t, plain, site)
	site["/2"], site["/3"] = testweb.Links("/3"), testweb.Links()
	second := first.next(t, plain, site)
	assert.Equal(t, map[string]string{"a/": "unchanged", "a/1": "unchanged", "a/2": "changed", "a/3": "new"}, second.changes())
	want := first.records["http://a/1"]
	want.Change = changes.Unchanged
	assert.Equal(t, want, second.records["http://a/1"])
	assert.Equal(t, 3, second.records["http://a/3"].Depth)
	assert.True(t, second.wasConditional("http://a/"))
	assert.False(t, second.wasConditional("http://a/robots.txt"))
}

func TestOldURLsAreLinksAndNotSeeds(t *testing.T) {
	site := testweb.Site{"a/": testweb.Links("/1", "http://b/"), "a/1": testweb.Links("/2"), "*": testweb.Links()}
	first := visit{}.next(t, crawler.Crawler{Scope: crawler.ScopeAny}, site)
	site["a/"] = testweb.Reply(500, "")
	assert.Equal(t, map[string]string{"a/": "", "a/1": "unchanged", "a/2": "unchanged"}, first.next(t, plain, site).changes())
	assert.Len(t, first.next(t, crawler.Crawler{MaxDepth: 1}, site).records, 2)
	assert.Len(t, first.next(t, crawler.Crawler{MaxPages: 2}, site).records, 2)

	secret := first.next(t, crawler.Crawler{Scope: crawler.ScopeAny, Header: http.Header{"X-Key": {"k"}}}, site)
	assert.Empty(t, secret.web.Hits("http://b/")[0].Header.Get("X-Key"))
}

func TestEverySeedsRedirectWidensTheScopeAgain(t *testing.T) {
	site := testweb.Site{"/home": tagged(testweb.Links("/deep")), "/deep": testweb.Links()}
	var seeds []string
	for _, host := range []string{"a", "b", "c"} {
		site[host+"/"] = testweb.Redirect("http://www." + host + "/hop")
		site["www."+host+"/hop"] = testweb.After(time.Duration(host[0])*time.Millisecond, testweb.Redirect("http://new-"+host+"/home"))
		seeds = append(seeds, "http://"+host+"/")
	}
	for _, scope := range []crawler.Scope{crawler.ScopeHost, crawler.ScopeDomain} {
		c := crawler.Crawler{Scope: scope}
		second := visit{}.next(t, c, site, seeds...).next(t, c, site, seeds...)
		assert.Len(t, second.records, 12)
		assert.Equal(t, 12, strings.Count(second.lines, `"unchanged"`))
	}
}

func TestARedirectLoopIsStillOne(t *testing.T) {
	site := testweb.Site{"/": tagged(testweb.Links("/x")), "/x": testweb.Redirect("/y"), "/y": testweb.Redirect("/x")}
	assert.Equal(t, "redirect_loop", visit{}.next(t, plain, site).next(t, plain, site).records["http://a/y"].ErrorKind)
}

func TestAWiderCrawlFindsWhatA304WouldHide(t *testing.T) {
	site := testweb.Site{"/": tagged(testweb.Links("/1")), "/1": tagged(testweb.HTML(`<a href=/2></a><img src=/i>`)), "/2": testweb.Links(),
		"/i": tagged(testweb.Reply(200, "x", "Content-Type", "image/png"))}
	first := visit{}.next(t, crawler.Crawler{MaxDepth: 1}, site)
	assert.Equal(t, "new", first.next(t, crawler.Crawler{MaxDepth: 2}, site).changes()["a/2"])

	assets := crawler.Crawler{MaxDepth: 1, Assets: true}
	second := first.next(t, assets, site)
	assert.Equal(t, "new", second.changes()["a/i"])
	third := second.next(t, assets, site)
	assert.True(t, third.wasConditional("http://a/1"))
	assert.Equal(t, "unchanged", third.changes()["a/i"], "an old asset lies past the depth limit")
}

func TestAnOldNestedSitemapIsStillRead(t *testing.T) {
	xml := func(body string) http.HandlerFunc { return testweb.Reply(200, body, "Content-Type", "application/xml") }
	site := testweb.Site{"*": testweb.Links(), "/sitemap.xml": tagged(xml("<sitemapindex><sitemap><loc>http://a/part</loc></sitemap></sitemapindex>")),
		"/part": xml("<urlset></urlset>")}
	c := crawler.Crawler{Sitemaps: true}
	first := visit{}.next(t, c, site)
	site["/part"] = xml("<urlset><url><loc>http://a/listed</loc></url></urlset>")
	assert.Equal(t, "new", first.next(t, c, site).changes()["a/listed"])
}

func TestADateIsAValidatorUnlessItIsThatOfTheFetch(t *testing.T) {
	const line = `{"url":"http://a/","status":200,"last_modified":"Sat, 01 Jan 2000 00:00:00 GMT","fetched_at":"2000-01-01T00:00:%sZ","finished":{"urls":1}}`
	site := testweb.Site{"/": testweb.Links()}
	assert.True(t, visit{lines: fmt.Sprintf(line, "01")}.next(t, plain, site).wasConditional("http://a/"))
	assert.False(t, visit{lines: fmt.Sprintf(line, "00.9")}.next(t, plain, site).wasConditional("http://a/"))
}

func TestTheOldFileMayBeSavedInOtherWays(t *testing.T) {
	site := testweb.Site{"/": tagged(testweb.Links("/1")), "/1": tagged(testweb.HTML("<title>é</title>"))}
	clean := visit{}.next(t, plain, site)
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean.lines)
	require.NoError(t, err)
	want := clean.next(t, plain, site).records
	for _, text := range []string{"\ufeff" + clean.lines, strings.ReplaceAll(clean.lines, "\n", "\r\n\r\n"), strings.TrimSpace(clean.lines),
		utf16, clean.lines + "\ufeff" + clean.lines} {
		v := visit{lines: text}.next(t, plain, site)
		assert.Equal(t, want, v.records)
		assert.Equal(t, 2, strings.Count(v.lines, "\n"))
	}
}

func TestABadLineIsNamed(t *testing.T) {
	for line, cause := range map[string]string{`{"url":"http://a/`: "not a record", "url,status": "not a record", "{}": `no "url"`, `{"url":"/x"}`: "not a whole"} {
		path := save(t, `{"url":"http://a/"}`+"\n\n"+line)
		_, err := changes.Track(new(crawler.Crawler), path, nil)
		assert.ErrorContains(t, err, path+":3: ")
		assert.ErrorContains(t, err, cause)
	}
}

func TestEveryURLOfALongOldFileIsRevisitedOnce(t *testing.T) {
	const count = 9000 // more than go to the frontier at a time
	var lines strings.Builder
	for i := range count {
		fmt.Fprintf(&lines, `{"url":"http://a/%d","status":404,"depth":1,"referrer":"http://a/"}`+"\n", i)
	}
	web := testweb.New(testweb.Site{"/": testweb.Links("/1", "/8999")})
	c := crawler.Crawler{Transport: web}
	tracker, err := changes.Track(&c, save(t, lines.String()), nil)
	require.NoError(t, err)
	defer tracker.Close()
	stats, err := c.Run(t.Context(), func(_ context.Context, p *crawler.Page) error {
		_, err := tracker.Compare(p, changes.RecordOf(p))
		return err
	}, "http://a/")
	require.NoError(t, err)
	assert.EqualValues(t, count+1, stats.Pages)
	assert.Len(t, web.Hits("http://a/1"), 1)
}

func TestAnEmbedsTokenIsNoChange(t *testing.T) {
	var v visit
	for i, step := range [][2]string{{"Tea", "new"}, {"Tea", "unchanged"}, {"Coffee", "changed"}} {
		body := fmt.Sprintf(`{"title":%q,"html":"<iframe src=\"/#?secret=abcdefghi%d\" data-secret=\"abcdefghi%[2]d\">"}`, step[0], i)
		v = v.next(t, plain, testweb.Site{"/": testweb.Links("/oembed"), "/oembed": testweb.Reply(200, body, "Content-Type", "application/json")})
		assert.Equal(t, step[1], v.records["http://a/oembed"].Change)
	}
}

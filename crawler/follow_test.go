package crawler_test

import (
	"context"
	"errors"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/internal/testweb"
	"github.com/crawl/crawl/journal"
)

func TestFollowSaysWhyNotAndStillReturnsNil(t *testing.T) {
	c := crawler.Crawler{MaxDepth: 1, Exclude: []*regexp.Regexp{regexp.MustCompile("no")}}
	reasons := map[string]error{}
	o := simulateWith(t, c, testweb.Site{"*": testweb.Links()}, func(_ context.Context, p *crawler.Page) (err error) {
		for _, link := range map[int][]string{0: {"http://cdn/1.jpg", "/no", "/", "/yes"}, 1: {"/deep"}}[p.Depth] {
			reason := errors.ErrUnsupported
			err = errors.Join(err, p.Follow(link, crawler.WhyNot(&reason)))
			reasons[link] = reason
		}
		return err
	})
	assert.Equal(t, &crawler.SkipError{URL: "http://cdn/1.jpg", Reason: crawler.SkipScope}, reasons["http://cdn/1.jpg"])
	require.EqualError(t, reasons["/no"], "http://a/no is not followed: excluded")
	require.EqualError(t, reasons["/deep"], "http://a/deep is not followed: too deep")
	require.ErrorIs(t, reasons["/"], crawler.ErrSeen)
	require.NoError(t, reasons["/yes"])
	assert.Equal(t, paths("a", "/", "/yes"), o.urls())
	assert.Equal(t, map[crawler.SkipReason]int64{crawler.SkipScope: 1, crawler.SkipExcluded: 1, crawler.SkipDepth: 1}, o.stats.Skipped)
}

func TestAnItemsFilesAreFetchedWhereverTheyAre(t *testing.T) {
	c := crawler.Crawler{MaxDepth: crawler.SeedsOnly, Assets: true, Header: http.Header{"X-Key": {"secret"}}}
	image := testweb.Reply(http.StatusOK, "pixels", "Content-Type", "image/jpeg")
	o := simulateWith(t, c, testweb.Site{"a/": testweb.HTML("<img src=/own.jpg>"), "/own.jpg": image, "cdn/1.jpg": testweb.Redirect("http://edge/1.jpg"),
		"edge/1.jpg": image, "cdn/manual": testweb.Links("/more")}, func(_ context.Context, p *crawler.Page) (err error) {
		if p.IsSeed() {
			for _, link := range []string{"/own.jpg", "http://cdn/1.jpg", "http://cdn/manual"} {
				err = errors.Join(err, p.FollowFile(link, crawler.Data([]byte("item"))))
			}
		}
		return err
	})
	assert.Equal(t, []string{"http://a/", "http://a/own.jpg", "http://cdn/1.jpg", "http://cdn/manual", "http://edge/1.jpg"}, o.urls())
	for _, url := range []string{"http://a/own.jpg", "http://edge/1.jpg"} {
		assert.Equal(t, "pixels of item", string(o.pages[url].Body)+" of "+string(o.pages[url].Data))
	}
	assert.Empty(t, o.Hits("http://cdn/1.jpg")[0].Header.Get("X-Key"))
}

func TestAnywhereLeavesTheScopeAsItIs(t *testing.T) {
	o := simulateWith(t, crawler.Crawler{}, testweb.Site{"*": testweb.Links("/1")}, func(_ context.Context, p *crawler.Page) error {
		return p.Follow("http://b/", crawler.Anywhere())
	})
	assert.Equal(t, []string{"http://a/", "http://a/1", "http://b/"}, o.urls())
}

func TestDataOutlastsThePagesOtherLinksToItsURL(t *testing.T) {
	for name, first := range map[string]func(*crawler.Page) error{
		"only the scan's":  func(*crawler.Page) error { return nil },
		"a plain one":      func(p *crawler.Page) error { return p.Follow("/item") },
		"one with options": func(p *crawler.Page) error { return p.Follow("/item?utm_source=x#top", crawler.Anywhere()) },
	} {
		for _, seed := range []http.HandlerFunc{testweb.Links("/item"), testweb.Redirect("/item")} {
			o := simulateWith(t, crawler.Crawler{}, testweb.Site{"/": seed}, func(_ context.Context, p *crawler.Page) error {
				return errors.Join(first(p), p.Follow("/item", crawler.Data([]byte("tea"))), p.Follow("/item", crawler.Data([]byte("late"))))
			})
			assert.Equal(t, "tea", string(o.pages["http://a/item"].Data), name)
		}
	}
}

func TestRetryIsBoundedAndForgetsTheTry(t *testing.T) {
	var written strings.Builder
	out := journal.Stream("out", &written)
	wrong := testweb.HTML("wrong <a href=/captcha>x</a>")
	x := exchange(t, crawler.Crawler{Outputs: []*journal.File{out}}, testweb.Site{"/robots.txt": testweb.Text("User-agent: *\nDisallow: /closed"),
		"/mends": testweb.InTurn(wrong, testweb.HTML("right")), "/stays": testweb.HTML("wrong")},
		func(_ context.Context, p *crawler.Page) error {
			p.Append(out, []byte(p.URL+" "+string(p.Data)+"\n"))
			if p.IsSeed() {
				return errors.Join(p.FollowRequest(post("/mends", "b")), p.Follow("/stays", crawler.Data([]byte("d"))), p.Follow("/closed"))
			}
			if string(p.Body) != "right" {
				p.Retry()
			}
			return nil
		})
	assert.Len(t, x.Hits("http://a/mends"), 2)
	assert.Len(t, x.Hits("http://a/stays"), 1+crawler.DefaultRetries)
	assert.Len(t, x.pages["GET http://a/closed"], 1)
	assert.Empty(t, x.Hits("http://a/captcha"))
	assert.ElementsMatch(t, []string{"http://a/ ", "http://a/mends ", "http://a/stays d", "http://a/closed ", ""}, strings.Split(written.String(), "\n"))
	assert.EqualValues(t, 4, x.stats.Pages)
}

func TestRetryIsBoundedInOnHeadersAndByNoRetries(t *testing.T) {
	for retries, want := range map[int]int{crawler.NoRetries: 1, 3: 4} {
		o := simulate(t, crawler.Crawler{Retries: retries, OnHeaders: func(p *crawler.Page) { p.Retry() }}, testweb.Site{"/": testweb.Links()})
		assert.Len(t, o.Pages(), want)
		assert.Len(t, o.pages, 1)
	}
}

package crawler_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/internal/testweb"
)

// siteOfSpellings has pages in several folders that share links, each of which means something else on some of them.
func siteOfSpellings() testweb.Site {
	targets := []string{"", "x", "./x", "../x", "/d/x", "x?q=é", "?q", "x?utm_source=s", "x;jsessionid=0123456789abcdef0123456789abcdef", "%7Ex", "~x", "%c3%a9", "é", " x ",
		"http://b/", "HTTP://B", "mailto:m", "http://[", "/e/", "/d/old", strings.Repeat("long", 100)}
	fragments := []string{"", "", "#", "#one", "#é", "#a b", "#one ", "#o\nne", "#a#b"}
	random, site := rand.New(rand.NewPCG(1, 2)), testweb.Site{"*": testweb.Links()}
	var index []string
	for i := range 24 {
		path := fmt.Sprint([]string{"/", "/d/", "/e/"}[i%3], i)
		body := []string{"", "", "<base href=/e/f/>", "<meta charset=latin1>"}[i%4]
		for n := range 60 {
			tag := []string{"<a id=n%d href='%s'>\n", "<img id=n%d src='%s'>"}[n%2]
			body += fmt.Sprintf(tag, n, targets[random.IntN(len(targets))]+fragments[random.IntN(len(fragments))])
		}
		site[path], index = func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Link", "<next>; rel=next")
			testweb.HTML(body)(w, r)
		}, append(index, path)
	}
	site["/"] = testweb.Links(index...)
	return site
}

func TestASurveySaysWhatLinksAndAnchorsDo(t *testing.T) {
	crawled := map[bool][]string{}
	for _, prepared := range []bool{false, true} {
		var mu sync.Mutex
		byKey := map[uint64]string{}
		c := crawler.Crawler{Assets: true, SurveyLinks: prepared, Transport: testweb.New(siteOfSpellings()),
			Normalize: func(url string) string { return strings.Replace(url, "/old", "/new", 1) }}
		_, err := c.Run(t.Context(), func(_ context.Context, p *crawler.Page) error {
			mu.Lock()
			defer mu.Unlock()
			crawled[prepared] = append(crawled[prepared], p.URL)
			survey := p.Survey()
			links, anchors := p.LinksAndAnchors()
			assert.Equal(t, fmt.Sprintf("%s", anchors), fmt.Sprintf("%s", survey.Anchors))
			if !assert.Len(t, survey.Links, len(links)) {
				return nil
			}
			for i, want := range links {
				link := &survey.Links[i]
				assert.Equal(t, want, survey.Resolve(link))
				assert.Equal(t, want, withURLs(survey.Locate(link), want))
				assert.Equal(t, fmt.Sprint(want.Fragment, want.Tag, want.Kind), fmt.Sprint(link.Fragment, link.Tag, link.Kind))
				if link.Key != 0 && byKey[link.Key] == "" {
					byKey[link.Key] = want.URL
				}
				if link.Key != 0 {
					assert.Equal(t, byKey[link.Key], want.URL)
				}
			}
			return nil
		}, "http://a/")
		require.NoError(t, err)
		assert.Equal(t, prepared, len(byKey) > 0)
	}
	assert.Len(t, crawled[true], len(crawled[false]))
}

func withURLs(link, from crawler.Link) crawler.Link {
	link.URL, link.Queued = from.URL, from.Queued
	return link
}

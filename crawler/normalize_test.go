package crawler_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/crawl/crawl/crawler"
	. "github.com/crawl/crawl/internal/testweb"
)

func TestLinksAreQueuedWithoutWhatMeansNothing(t *testing.T) {
	c := crawler.Crawler{DropParams: []string{"sort"}, KeepParams: []string{"gclid"}, Normalize: strings.ToLower}
	o := simulate(t, c, Site{"/": Links("/a?utm_source=x", "/A?sort=1", "/b?gclid=1"), "*": Links()})
	assert.Equal(t, paths("a", "/", "/a", "/b?gclid=1"), o.Pages())
	link := o.pages["http://a/"].Links()[0]
	assert.Equal(t, paths("a", "/a?utm_source=x", "/a"), []string{link.URL, link.Queued})
}

func TestASessionIDIsSentButMakesNoURLNew(t *testing.T) {
	const one, two = "?PHPSESSID=1111aaaa", "?PHPSESSID=2222bbbb"
	o := simulate(t, crawler.Crawler{}, Site{"/": Links("/a"+one, "/a"+two, "/b"+one, "/c"), "/a" + one: Links("/a" + two),
		"/b" + one: Redirect("/b"), "/b": Links(), "/c": Redirect("/c" + two), "/c" + two: Links("/c" + two)})
	assert.ElementsMatch(t, paths("a", "/", "/a"+one, "/b"+one, "/b", "/c", "/c"+two), o.Pages())
	assert.Equal(t, paths("a", "/", "/a", "/b", "/c", "/c"+two), o.urls())
	assert.Equal(t, map[int]int64{200: 4, 302: 1}, o.stats.Statuses)
	assert.Zero(t, o.stats.Failed)
}

package crawler_test

import (
	"context"
	"maps"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/internal/testweb"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// An outcome is a finished crawl.
type outcome struct {
	*testweb.Web
	pages map[string]*crawler.Page
	stats crawler.Stats
	took  time.Duration
}

func (o outcome) urls() []string { return slices.Sorted(maps.Keys(o.pages)) }

func (o outcome) kind(url string) crawler.ErrorKind { return crawler.KindOf(o.pages[url].Err) }

// gaps returns the time from the end of each request to the start of the next.
func (o outcome) gaps() (gaps []time.Duration) {
	requests := o.Requests()
	for i := 1; i < len(requests); i++ {
		gaps = append(gaps, requests[i].Start.Sub(requests[i-1].End))
	}
	return gaps
}

// collect runs a crawl that must succeed, and must show each URL to the processor once.
func collect(t *testing.T, c crawler.Crawler, process crawler.Processor, seeds ...string) (o outcome) {
	t.Helper()
	var mu sync.Mutex
	o.pages = map[string]*crawler.Page{}
	began := time.Now()
	stats, err := c.Run(t.Context(), func(ctx context.Context, p *crawler.Page) error {
		mu.Lock()
		assert.Nil(t, o.pages[p.URL], p.URL)
		o.pages[p.URL] = p
		mu.Unlock()
		if process == nil {
			return nil
		}
		return process(ctx, p)
	}, seeds...)
	require.NoError(t, err)
	o.stats, o.took = stats, time.Since(began)
	return o
}

// simulate crawls a site in memory on a fake clock, by default from http://a/.
// The clock's bubble also fails the test if the crawl hangs or leaves a goroutine.
func simulate(t *testing.T, c crawler.Crawler, site testweb.Site, seeds ...string) outcome {
	t.Helper()
	return simulateWith(t, c, site, nil, seeds...)
}

func simulateWith(t *testing.T, c crawler.Crawler, site testweb.Site, process crawler.Processor, seeds ...string) (o outcome) {
	t.Helper()
	if seeds == nil {
		seeds = []string{"http://a/"}
	}
	web := testweb.New(site)
	c.Transport = web
	synctest.Test(t, func(t *testing.T) { o = collect(t, c, process, seeds...) })
	o.Web = web
	return o
}

func paths(host string, targets ...string) (urls []string) {
	for _, target := range targets {
		urls = append(urls, "http://"+host+target)
	}
	return urls
}

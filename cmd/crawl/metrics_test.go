package main

import (
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/internal/redistest"
	"github.com/crawl/crawl/internal/testweb"
)

func TestMetricsAreServedDuringACrawl(t *testing.T) {
	reached, scraped := make(chan struct{}), make(chan struct{})
	origin := testweb.New(testweb.Site{"/": testweb.Links("/held"), "/held": func(http.ResponseWriter, *http.Request) {
		close(reached)
		<-scraped
	}}).Serve(t)
	address, ended := redistest.FreeAddress(t), make(chan result, 1)
	go func() { ended <- crawl(t, origin, "--metrics", address) }()

	<-reached
	assert.EventuallyWithT(t, func(t *assert.CollectT) {
		resp, err := http.Get("http://" + address + "/metrics")
		require.NoError(t, err)
		defer resp.Body.Close()
		text, err := io.ReadAll(resp.Body)
		require.NoError(t, err)
		assert.Subset(t, strings.Split(string(text), "\n"), []string{
			"crawl_pages_total 1", "crawl_queued_urls 1", "crawl_leased_hosts 1", "crawl_request_duration_seconds_count 2",
		})
		assert.NotContains(t, string(text), "127.0.0.1")
	}, 10*time.Second, 10*time.Millisecond)
	close(scraped)
	r := <-ended
	assert.Zero(t, r.status, r.stderr)
	assert.Contains(t, r.stderr, "http://"+address+"/metrics")
}

func TestMetricsThatCannotBeServedStopTheCrawlFromStarting(t *testing.T) {
	web := testweb.New(testweb.Site{"/": testweb.Links()})
	origin := web.Serve(t)
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer taken.Close()
	for address, status := range map[string]int{taken.Addr().String(): exitFailed, "9090": exitUsage} {
		r := crawl(t, origin, "--metrics", address)
		assert.Equal(t, status, r.status)
		assert.Contains(t, r.stderr, "--metrics")
	}
	assert.Empty(t, web.Requests())
}

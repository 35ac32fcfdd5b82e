package metrics

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/internal/testweb"
)

func scrape(t *testing.T, m *Metrics) []string {
	recorder := httptest.NewRecorder()
	m.Handler().ServeHTTP(recorder, httptest.NewRequest(http.MethodGet, Path, nil))
	require.Equal(t, http.StatusOK, recorder.Code, recorder.Body)
	return strings.Split(recorder.Body.String(), "\n")
}

func TestCountsComeFromTheStats(t *testing.T) {
	m := New(func() crawler.Stats {
		return crawler.Stats{
			Pages: 9, Bytes: 1000, Done: 20, Queued: 5, Workers: 3, Hosts: 2,
			Statuses: map[int]int64{200: 4, 204: 1, 404: 1, 999: 1}, Errors: map[crawler.ErrorKind]int64{crawler.ErrDNS: 2},
		}
	})
	assert.Subset(t, scrape(t, m), []string{
		"crawl_pages_total 9", "crawl_bytes_total 1000", "crawl_done_urls 20", "crawl_queued_urls 5", "crawl_workers 3", "crawl_leased_hosts 2",
		`crawl_responses_total{class="2xx"} 5`, `crawl_responses_total{class="4xx"} 1`, `crawl_responses_total{class="5xx"} 0`,
		`crawl_responses_total{class="other"} 1`, `crawl_errors_total{kind="dns"} 2`, `crawl_errors_total{kind="tls"} 0`,
	})
}

func TestLatencyCountsRepliesAndFailures(t *testing.T) {
	m := New(new(crawler.Monitor).Stats)
	synctest.Test(t, func(t *testing.T) {
		client := &http.Client{Transport: m.Layer(testweb.New(testweb.Site{
			"/slow":   testweb.After(2*time.Second, testweb.Text("late")),
			"/broken": testweb.Fail(errors.New("reset")),
		}))}
		resp, err := client.Get("http://a/slow")
		require.NoError(t, err)
		defer resp.Body.Close()
		body, err := io.ReadAll(resp.Body)
		require.NoError(t, err)
		assert.Equal(t, "late", string(body))
		_, err = client.Get("http://a/broken") //nolint:bodyclose // it fails
		require.ErrorContains(t, err, "reset")
	})
	assert.Subset(t, scrape(t, m), []string{
		`crawl_request_duration_seconds_bucket{le="1"} 1`, `crawl_request_duration_seconds_bucket{le="2.5"} 2`,
		"crawl_request_duration_seconds_sum 2",
	})
}

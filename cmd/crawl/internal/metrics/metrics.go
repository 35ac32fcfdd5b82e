// Package metrics serves a crawl's progress to Prometheus. Counts are read from
// the crawler when they are scraped, and only latency is recorded as it happens.
// The one label that a site can choose, a slowed host's name, has at most ten values at a time.
package metrics

import (
	"errors"
	"net"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/crawl/crawl/crawler"
)

// Path is where the metrics are served.
const Path = "/metrics"

const clientTimeout = 30 * time.Second

// Metrics are those of one crawl, and of the process that runs it.
type Metrics struct {
	registry *prometheus.Registry
	latency  prometheus.Histogram
}

// New returns metrics whose counts come from stats.
func New(stats func() crawler.Stats) *Metrics {
	m := &Metrics{registry: prometheus.NewRegistry(), latency: prometheus.NewHistogram(prometheus.HistogramOpts{
		Name:    "crawl_request_duration_seconds",
		Help:    "Time from starting a request to its response's headers, or its failure. Retries and robots.txt count.",
		Buckets: []float64{.001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 5, 10, 30, 60},
	})}
	m.registry.MustRegister(m.latency, counts(stats),
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return m
}

// Layer times the requests that pass through it. It is for [crawler.Crawler.Wrap].
func (m *Metrics) Layer(next http.RoundTripper) http.RoundTripper {
	return promhttp.RoundTripperFunc(func(req *http.Request) (*http.Response, error) {
		began := time.Now()
		resp, err := next.RoundTrip(req)
		m.latency.Observe(time.Since(began).Seconds())
		return resp, err
	})
}

// Handler serves the metrics at [Path].
func (m *Metrics) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET "+Path, promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{}))
	mux.Handle("GET /{$}", http.RedirectHandler(Path, http.StatusFound))
	return mux
}

// Serve answers on the listener until stop is called, which closes it.
func (m *Metrics) Serve(listener net.Listener) (stop func() error) {
	server := &http.Server{Handler: m.Handler(), ReadTimeout: clientTimeout, WriteTimeout: clientTimeout}
	ended := make(chan error, 1)
	go func() { ended <- server.Serve(listener) }()
	return func() error {
		closeErr := server.Close()
		if err := <-ended; !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return closeErr
	}
}

package main

import (
	"fmt"
	"net"

	"github.com/crawl/crawl/cmd/crawl/internal/metrics"
	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/job"
)

// serveMetrics serves a job's metrics until stop is called.
func serveMetrics(address string, e *job.Env) (stop func() error, err error) {
	if _, _, err := net.SplitHostPort(address); err != nil {
		return nil, job.UsageError{Err: fmt.Errorf("--metrics takes HOST:PORT, such as localhost:9090, or :9090 for every interface, not %q", address)}
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("--metrics: %w", err)
	}
	m := metrics.New(e.Monitor.Stats)
	e.Plugins = append(e.Plugins, crawler.Plugin{Wrap: m.Layer})
	if e.Tell != nil {
		e.Tell(fmt.Sprintf("Serving metrics at http://%s%s", listener.Addr(), metrics.Path))
	}
	return m.Serve(listener), nil
}

package main

import (
	"fmt"
	"net"

	"github.com/crawl/crawl/internal/metrics"
)

type metricsFlags struct {
	Metrics string `group:"messages" placeholder:"ADDR" help:"Serve Prometheus metrics at /metrics on this address, such as localhost:9090."`
}

func (f *metricsFlags) apply(j *job) error {
	if f.Metrics == "" {
		return nil
	}
	if _, _, err := net.SplitHostPort(f.Metrics); err != nil {
		return usageError{fmt.Errorf("--metrics takes HOST:PORT, such as localhost:9090, or :9090 for every interface, not %q", f.Metrics)}
	}
	listener, err := net.Listen("tcp", f.Metrics)
	if err != nil {
		return fmt.Errorf("--metrics: %w", err)
	}
	m := metrics.New(j.Monitor.Stats)
	j.wrap(m.Layer)
	j.onClose(m.Serve(listener))
	j.tell(fmt.Sprintf("Serving metrics at http://%s%s", listener.Addr(), metrics.Path))
	return nil
}

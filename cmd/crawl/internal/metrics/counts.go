package metrics

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/crawl/crawl/crawler"
)

// counts collects one reading of the stats, so that the figures of a scrape agree.
type counts func() crawler.Stats

// Describe lists nothing, which spares the registry a reading before the crawl has begun.
func (counts) Describe(chan<- *prometheus.Desc) {}

func (c counts) Collect(out chan<- prometheus.Metric) {
	s := c()
	send := func(kind prometheus.ValueType, name, help string, value int64) {
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc(name, help, nil, nil), kind, float64(value))
	}
	send(prometheus.CounterValue, "crawl_pages_total", "URLs that this process has finished, failures included.", s.Pages)
	send(prometheus.CounterValue, "crawl_bytes_total", "Decoded bytes of the bodies that this process has read.", s.Bytes)
	send(prometheus.GaugeValue, "crawl_done_urls", "URLs finished in the whole crawl, by all runs and processes.", s.Done)
	send(prometheus.GaugeValue, "crawl_queued_urls", "URLs not yet finished in the whole crawl.", s.Queued)
	send(prometheus.GaugeValue, "crawl_workers", "Size of this process's worker pool.", int64(s.Workers))
	send(prometheus.GaugeValue, "crawl_leased_hosts", "Hosts that this process is working on.", int64(s.Hosts))
	send(prometheus.GaugeValue, "crawl_slowed_hosts", "Hosts that refused requests, and are being asked less often.", int64(s.SlowedHosts))
	rate := prometheus.NewDesc("crawl_slowed_host_requests_per_second", "The rate that each of the ten slowest has been slowed to.", []string{"host"}, nil)
	for _, h := range s.Slowed {
		out <- prometheus.MustNewConstMetric(rate, prometheus.GaugeValue, h.PerSecond, h.Host)
	}

	sendEach := func(name, help, label string, values map[string]int64) {
		desc := prometheus.NewDesc(name, help, []string{label}, nil)
		for value, n := range values {
			out <- prometheus.MustNewConstMetric(desc, prometheus.CounterValue, float64(n), value)
		}
	}
	sendEach("crawl_responses_total", "Finished URLs that got a response, by the class of its status.", "class", byClass(s.Statuses))
	sendEach("crawl_errors_total", "Finished URLs that failed, by the error_kind of their records.", "kind", byKind(s.Errors))
}

// Every series is there from the start, since rate() misses the step from absent to 1.

func byClass(statuses map[int]int64) map[string]int64 {
	classes := map[string]int64{"2xx": 0, "3xx": 0, "4xx": 0, "5xx": 0, "other": 0}
	for status, n := range statuses {
		class := "other"
		if 200 <= status && status < 600 {
			class = string(rune('0'+status/100)) + "xx"
		}
		classes[class] += n
	}
	return classes
}

func byKind(errs map[crawler.ErrorKind]int64) map[string]int64 {
	kinds := map[string]int64{}
	for _, kind := range []crawler.ErrorKind{
		crawler.ErrRobots, crawler.ErrDNS, crawler.ErrConnect, crawler.ErrTLS, crawler.ErrTimeout, crawler.ErrTooLarge,
		crawler.ErrBadResponse, crawler.ErrRedirectLoop, crawler.ErrTrap, crawler.ErrHostDown, crawler.ErrPrivateAddress,
		crawler.ErrBlocked,
	} {
		kinds[string(kind)] = 0
	}
	for kind, n := range errs {
		kinds[string(kind)] = n
	}
	return kinds
}

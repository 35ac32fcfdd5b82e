package redisfrontier

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/frontier"
	"github.com/crawl/crawl/internal/redistest"
)

// BenchmarkPage finishes pages that each add one link, on 50 hosts. It also
// reports what each costs the server.
func BenchmarkPage(b *testing.B) {
	const hosts = 50
	server := redistest.Start(b)
	f := open(b, server.URL, Options{})
	require.NoError(b, f.Start(b.Context(), frontier.Options{}))
	var leases []frontier.Lease
	for i := range hosts {
		require.NoError(b, f.Add(b.Context(), pages(fmt.Sprint("h", i), 100), nil))
		l, err := f.Acquire(b.Context())
		require.NoError(b, err)
		leases = append(leases, l)
	}
	cpu := func() float64 { return infoNumber(b, server, "used_cpu_sys") + infoNumber(b, server, "used_cpu_user") }
	before := cpu()
	b.ReportAllocs()
	for n := 0; b.Loop(); n++ {
		l := leases[n%hosts]
		e, ok, err := l.Next(math.MaxInt)
		require.True(b, ok, err)
		require.NoError(b, l.Commit(done(e, entry(e.Host, fmt.Sprint("/new/", n), 1))))
	}
	require.NoError(b, f.Finish())
	b.ReportMetric((cpu()-before)*1e6/float64(b.N), "server-µs/op")
}

// BenchmarkMemory reports the server's memory for a URL of 60 bytes, while it is queued and once it is done.
func BenchmarkMemory(b *testing.B) {
	const hosts, perHost = 1000, 200
	for b.Loop() {
		server := redistest.Start(b)
		f := open(b, server.URL, Options{})
		require.NoError(b, f.Start(b.Context(), frontier.Options{}))
		empty := infoNumber(b, server, "used_memory")
		report := func(unit string) {
			b.ReportMetric((infoNumber(b, server, "used_memory")-empty)/(hosts*perHost), unit)
		}
		for h := range hosts {
			host := fmt.Sprintf("www.site-%03d.example", h)
			var entries []frontier.Entry
			for p := range perHost {
				e := entry(host, fmt.Sprintf("/articles/%s-%03d", strings.Repeat("x", 19), p), 2)
				e.Referrer = "http://" + host + "/archive/page-12.html"
				entries = append(entries, e)
			}
			require.NoError(b, f.Add(b.Context(), entries, nil))
		}
		report("B/queued-URL")
		for range hosts {
			l, err := f.Acquire(b.Context())
			require.NoError(b, err)
			for range perHost {
				e, ok, err := l.Next(math.MaxInt)
				require.True(b, ok, err)
				require.NoError(b, l.Commit(done(e)))
			}
			require.NoError(b, l.Release(false))
		}
		require.NoError(b, f.Finish())
		report("B/done-URL")
	}
}

func infoNumber(t testing.TB, server *redistest.Server, field string) float64 {
	n, err := strconv.ParseFloat(server.Info(field), 64)
	require.NoError(t, err)
	return n
}

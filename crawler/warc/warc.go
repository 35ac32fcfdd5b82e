// Package warc archives a crawl's requests and responses as WARC 1.1.
//
// An [Archive] is a layer around the crawler's transport, where requests have no
// secrets or cookies yet and responses are still content-encoded. It copies each
// body as the crawler reads it, and reads what is left when the crawler closes it.
// Only then are the lengths and digests known that a record starts with, so a body
// waits in memory or, if it is large, in a temporary file.
//
// The finished records are attached to their page, and so reach the file in the
// step that commits it: with a frontier on disk, whole and exactly once.
package warc

import (
	"cmp"
	"log/slog"
	"net/http"
	"runtime"
	"time"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/internal/bulk"
	"github.com/crawl/crawl/journal"
)

// DefaultMaxBody is what a zero [Options.MaxBody] means.
const DefaultMaxBody = bulk.DefaultBytes

// Options are an archive's settings. The zero value is right for a file named *.warc.gz.
type Options struct {
	// Uncompressed leaves out the gzip member around each record.
	Uncompressed bool
	// MaxBody is the largest body that is stored in full, as received. Of a larger
	// one the first MiB is kept, in a record marked WARC-Truncated.
	MaxBody int64
	// Software names the program in the warcinfo record.
	Software string
}

// An Archive writes one WARC file.
type Archive struct {
	out    *journal.File
	limits bulk.Limits
	sample int64 // what is kept of a body over the limit
	logger *slog.Logger
	// Large records have packers of their own, so that small ones never wait behind them.
	small, large packers
}

// Plugin archives a run in out, which the caller closes afterwards. It sees what the plugins before it answer.
func Plugin(out *journal.File, o Options) crawler.Plugin {
	var a *Archive
	return crawler.Plugin{
		Outputs: []*journal.File{out}, Settings: map[string]string{"warc": map[bool]string{false: "gzip", true: "uncompressed"}[o.Uncompressed]},
		Configure: func(c *crawler.Crawler) error {
			a = New(c, out, o)
			return nil
		},
		Wrap: func(next http.RoundTripper) http.RoundTripper { return a.Layer(next) },
	}
}

// New returns an archive of the crawl that c describes. The caller must list out
// in c.Outputs, and make [Archive.Layer] part of c.Wrap. [Plugin] does both.
func New(c *crawler.Crawler, out *journal.File, o Options) *Archive {
	a := &Archive{
		out: out, limits: bulk.Limits{Bytes: o.MaxBody, Timeout: cmp.Or(c.Timeout, crawler.DefaultTimeout)},
		sample: min(sampleBytes, cmp.Or(o.MaxBody, DefaultMaxBody)),
		logger: cmp.Or(c.Logger, slog.New(slog.DiscardHandler)),
		small:  newPackers(runtime.GOMAXPROCS(0), !o.Uncompressed),
		large:  newPackers(runtime.GOMAXPROCS(0), !o.Uncompressed),
	}
	out.Header = a.info(c, o)
	return a
}

// Layer archives what passes through it on the way to next.
func (a *Archive) Layer(next http.RoundTripper) http.RoundTripper { return layer{a, next} }

type layer struct {
	*Archive
	next http.RoundTripper
}

func (l layer) RoundTrip(req *http.Request) (*http.Response, error) {
	began := time.Now()
	req = replayable(req)
	resp, err := l.next.RoundTrip(req)
	page := crawler.PageOf(req)
	if err != nil || page == nil && (passing(resp.StatusCode) || req.Method == http.MethodHead) { // a HEAD would be replayed as an empty file
		return resp, err
	}
	c := &capture{archive: l.Archive, req: req, page: page, began: began,
		resp: *resp, meter: l.limits.Start(resp.ContentLength)}
	c.resp.Header = resp.Header.Clone() // the caller may change its own
	resp.Body = c
	return resp, nil
}

// replayable asks for a whole body, in a coding that replay tools can read.
func replayable(req *http.Request) *http.Request {
	req = req.Clone(req.Context())
	req.Header.Set("Accept-Encoding", "gzip, br")
	req.Header.Del("If-None-Match")
	req.Header.Del("If-Modified-Since")
	return req
}

// passing is true of a refusal that a later request for the same file may not meet. The crawler drops
// the records of a page that it retries; one of a rendered page's own requests would stay, and be replayed.
func passing(status int) bool {
	return status == http.StatusTooManyRequests || status >= http.StatusInternalServerError
}

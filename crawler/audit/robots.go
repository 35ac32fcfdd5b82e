package audit

import (
	"bytes"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/internal/body"
	"github.com/crawl/crawl/internal/robots"
)

// mostRobotsFaults bounds what is kept of one file, since outside hosts' files pass by too.
const mostRobotsFaults = 20

// robotsFiles is what the robots.txt files that the crawl has read say, by their URL.
type robotsFiles struct {
	mu       sync.Mutex
	faults   map[string][]Finding
	sitemaps map[string]bool
}

func (r *robotsFiles) add(url string, text []byte) (sitemaps []string) {
	var faults []Finding
	for _, f := range robots.Faults(text) {
		if len(faults) < mostRobotsFaults {
			faults = append(faults, Finding{Page: url, Line: f.Line, Text: strings.Clone(shorten(f.Text)), Message: "Crawlers skip this line: " + f.Why + "."})
		}
	}
	sitemaps = robots.Parse(text, "").Sitemaps
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.faults == nil {
		r.faults, r.sitemaps = map[string][]Finding{}, map[string]bool{}
	}
	if faults != nil {
		r.faults[url] = faults
	}
	for _, sitemap := range sitemaps {
		r.sitemaps[sitemap] = true
	}
	return sitemaps
}

func (r *robotsFiles) names(sitemap string) bool { return r.sitemaps[sitemap] }

// A robotsLayer shows the audit each robots.txt as the crawl reads it, so that none is asked for twice.
type robotsLayer struct {
	files *robotsFiles
	next  http.RoundTripper
}

func (l robotsLayer) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := l.next.RoundTrip(req)
	if p := crawler.PageOf(req); err == nil && p != nil && p.Kind == crawler.KindRobots && resp.StatusCode == http.StatusOK {
		resp.Body = &robotsBody{ReadCloser: resp.Body, files: l.files, url: p.URL, codings: slices.Clone(resp.Header["Content-Encoding"])}
	}
	return resp, err
}

type robotsBody struct {
	io.ReadCloser
	files   *robotsFiles
	url     string
	codings []string
	seen    bytes.Buffer
}

func (b *robotsBody) Read(buf []byte) (int, error) {
	n, err := b.ReadCloser.Read(buf)
	b.seen.Write(buf[:n])
	return n, err
}

func (b *robotsBody) Close() error {
	// The crawl reports a body that does not decode.
	_ = body.ParseCodings(b.codings).Decode(&b.seen, 2*robots.MaxBytes, func(decoded io.Reader) error {
		text, err := io.ReadAll(io.LimitReader(decoded, robots.MaxBytes))
		if err == nil && len(text) > 0 {
			b.files.add(b.url, text)
		}
		return err
	})
	return b.ReadCloser.Close()
}

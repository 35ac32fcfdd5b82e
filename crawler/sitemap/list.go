// Package sitemap writes a sitemap of the pages that search engines may index.
//
// A [List] is the plugin that gathers them. Once the crawl has ended, its [Sitemap]
// is written whole, so that a site never serves half of one.
package sitemap

import (
	"bytes"
	"context"
	"html"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/crawler/extract"
	"github.com/crawl/crawl/internal/urls"
	"github.com/crawl/crawl/journal"
)

// maxURLBytes is the longest URL that the protocol allows.
const maxURLBytes = 2047

// A List gathers one crawl's pages: those of HTML that answer 200, are not noindex,
// and name no other URL as canonical or as a refresh.
type List struct {
	// Accept, if set before the crawl, limits the list to some URLs.
	Accept func(url string) bool

	path   string
	memory bytes.Buffer
	out    *journal.File

	mu      sync.Mutex
	leftOut map[string]int64
}

// NewList returns a list that is kept in memory if path is "". A crawl that can be resumed needs a file.
func NewList(path string) *List {
	l := &List{path: path, leftOut: map[string]int64{}}
	if l.out = journal.New("sitemap", path); path == "" {
		l.out = journal.Stream("sitemap", &l.memory)
	}
	return l
}

// Close releases the list's file.
func (l *List) Close() error { return l.out.Close() }

// Plugin returns the list's part in a crawl.
func (l *List) Plugin() crawler.Plugin {
	return crawler.Plugin{Outputs: []*journal.File{l.out}, Settings: map[string]string{"format": "sitemap"}, Process: l.process}
}

func (l *List) process(_ context.Context, p *crawler.Page) error {
	if p.StatusCode != http.StatusOK || !p.IsHTML() || !p.InScope() || p.Kind == crawler.KindSitemap || l.Accept != nil && !l.Accept(p.URL) {
		return nil
	}
	if why := objectionTo(p); why != "" {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.leftOut[why]++
		return nil
	}
	p.Append(l.out, []byte(urlStart+escape(p.URL)+"</loc>"+lastModified(p)+"</url>\n"))
	return nil
}

func objectionTo(p *crawler.Page) string {
	indexing, err := extract.IndexingOf(p)
	canonical, _, _ := strings.Cut(indexing.Canonical, "#")
	switch {
	case p.Method() != http.MethodGet:
		return "not a GET"
	case err != nil || p.Body == nil:
		return "unreadable"
	case indexing.NoIndex:
		return "noindex"
	case canonical != "" && urls.Key(canonical) != urls.Key(p.URL):
		return "another URL is canonical"
	case indexing.Refresh:
		return "meta refresh"
	case len(p.URL) > maxURLBytes:
		return "URL too long"
	}
	return ""
}

// lastModified leaves out a date that is that of the response, which a page made on request may give.
func lastModified(p *crawler.Page) string {
	modified, err := http.ParseTime(p.Header.Get("Last-Modified"))
	now, noDate := http.ParseTime(p.Header.Get("Date"))
	if noDate != nil {
		now = p.FetchedAt
	}
	if err != nil || modified.Unix() <= 0 || now.Sub(modified) <= time.Second {
		return ""
	}
	return "<lastmod>" + modified.UTC().Format(time.RFC3339) + "</lastmod>"
}

// LeftOut counts this run's pages of HTML that answered 200 and are not listed, by the reason.
func (l *List) LeftOut() map[string]int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return maps.Clone(l.leftOut)
}

// Sitemap returns the pages of all the crawl's runs, once this one has ended.
func (l *List) Sitemap() (*Sitemap, error) {
	err := l.out.Flush()
	lines := l.memory.Bytes()
	if l.path != "" && err == nil {
		lines, err = os.ReadFile(l.path)
	}
	if err != nil {
		return nil, err
	}
	entries := slices.Collect(bytes.Lines(lines))
	slices.SortFunc(entries, func(a, b []byte) int { return bytes.Compare(locOf(a), locOf(b)) })
	return &Sitemap{entries}, nil
}

// escape also encodes what browsers leave in a URL, but RFC 3986 and so the protocol do not allow.
var escape = strings.NewReplacer("&", "&amp;", "'", "&apos;", "<", "%3C", ">", "%3E", `"`, "%22",
	"|", "%7C", "^", "%5E", "`", "%60", "{", "%7B", "}", "%7D", `\`, "%5C", " ", "%20").Replace

const urlStart = "<url><loc>"

func locOf(entry []byte) []byte {
	loc, _, _ := bytes.Cut(bytes.TrimPrefix(entry, []byte(urlStart)), []byte("<"))
	return loc
}

func originOf(entry []byte) string { return urls.Origin(html.UnescapeString(string(locOf(entry)))) }

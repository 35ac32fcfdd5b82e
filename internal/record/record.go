// Package record is the line that the command writes for each URL, and its formats.
package record

import (
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/crawl/crawl/crawler"
)

// A Record describes one URL. Its JSON form is a stored format: fields may be added, never changed.
type Record struct {
	URL          string    `json:"url"`
	Status       int       `json:"status,omitempty"`
	ContentType  string    `json:"content_type,omitempty"`
	Bytes        int64     `json:"bytes,omitempty"`
	Depth        int       `json:"depth"`
	Referrer     string    `json:"referrer,omitempty"`
	Title        string    `json:"title,omitempty"`
	Location     string    `json:"location,omitempty"`
	ETag         string    `json:"etag,omitempty"`
	LastModified string    `json:"last_modified,omitempty"`
	Hash         string    `json:"hash,omitempty"`
	FetchedAt    time.Time `json:"fetched_at,omitzero"`
	ElapsedMS    float64   `json:"elapsed_ms,omitempty"`
	Error        string    `json:"error,omitempty"`
	ErrorKind    string    `json:"error_kind,omitempty"`

	Links   []string          `json:"links,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`

	// Change compares the URL with an earlier crawl.
	Change string `json:"change,omitempty"`
	// Recipe is a hash of the selectors and filters that shaped the record, for a later crawl to compare with its own.
	Recipe string `json:"recipe,omitempty"`
	// Data is a JSON object on one line, with the selected values.
	Data json.RawMessage `json:"data,omitempty"`
	// MarkdownFile is a slash-separated name within the Markdown folder.
	MarkdownFile string `json:"markdown_file,omitempty"`
	Body         string `json:"body,omitempty"`
	Text         string `json:"text,omitempty"`
	Markdown     string `json:"markdown,omitempty"`

	// Finished is on the last record of a crawl that left nothing queued.
	Finished *Finished `json:"finished,omitempty"`
}

// Of returns a page's record, without the optional fields.
func Of(p *crawler.Page) Record {
	r := Record{
		URL: p.URL, Status: p.StatusCode, ContentType: p.ContentType, Bytes: p.Size, Depth: p.Depth,
		Referrer: p.Referrer, Title: p.Title, Location: p.Location,
		ETag: first(p.Header["Etag"]), LastModified: first(p.Header["Last-Modified"]),
		FetchedAt: p.FetchedAt.UTC().Truncate(time.Millisecond), ElapsedMS: float64(p.Elapsed.Microseconds()) / 1000,
	}
	if p.Body != nil {
		var sum [8]byte
		binary.BigEndian.PutUint64(sum[:], xxh3.Hash(p.Body))
		r.Hash = hex.EncodeToString(sum[:])
	}
	r.SetError(p.Err)
	return r
}

// Succeeded reports whether the site answered with a 2xx.
func (r *Record) Succeeded() bool { return r.SiteStatus()/100 == 2 }

// SiteStatus is the status, unless a bot wall gave it in the site's place. Then it is zero.
func (r *Record) SiteStatus() int {
	if r.ErrorKind == string(crawler.ErrBlocked) {
		return 0
	}
	return r.Status
}

// IsHTML reports whether the content type is HTML or XHTML.
func (r *Record) IsHTML() bool { return (&crawler.Page{ContentType: r.ContentType}).IsHTML() }

// SetError records a page's error, if there is one.
func (r *Record) SetError(err error) {
	if err != nil {
		r.Error, r.ErrorKind = err.Error(), string(crawler.KindOf(err))
	}
}

// AddLinks lists each http or https URL that the page links to or embeds, once.
func (r *Record) AddLinks(p *crawler.Page) {
	links := p.Links()
	listed := make(map[string]bool, len(links))
	for _, link := range links {
		if link.Err == nil && !listed[link.URL] && (link.URL != p.URL || link.Fragment == "") {
			listed[link.URL] = true
			r.Links = append(r.Links, link.URL)
		}
	}
}

// AddHeaders adds the response's headers by lower-case name. Repeated ones are joined by newlines.
func (r *Record) AddHeaders(p *crawler.Page) {
	r.Headers = make(map[string]string, len(p.Header))
	for name, values := range p.Header {
		r.Headers[strings.ToLower(name)] = strings.Join(values, "\n")
	}
}

func first(values []string) string {
	if len(values) == 0 {
		return ""
	}
	return values[0]
}

// Package record is the line that describes each URL, and its formats. A [Writer]
// is the plugin that writes them, with whatever is to be extracted.
package record

import (
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"net/http"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/crawler/extract"
)

// A Record describes one URL. Its JSON form is a stored format: fields may be added, never changed.
// A field's tags are all that the formats need. In CSV it may be left out ("-"), or be
// there only if it is asked for: "optional", or "early" to stand right after the URL.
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

	// Method and RequestHash tell a [crawler.Request] from others for the same URL. A
	// plain GET has neither. The hash is of the request's body, unless that is secret.
	Method      string `json:"method,omitempty" csv:"-"`
	RequestHash string `json:"request_hash,omitempty" csv:"-"`

	// Folder is the name of the local folder that was crawled. Only records at depth 0 have it.
	Folder string `json:"folder,omitempty" csv:"-"`
	// Change compares the URL with an earlier crawl.
	Change string `json:"change,omitempty" csv:"early"`
	// Recipe is a hash of the selectors and filters that shaped the record, for a later crawl to compare with its own.
	Recipe string `json:"recipe,omitempty" csv:"-"`
	// Data is a JSON object on one line, with the selected values.
	Data json.RawMessage `json:"data,omitempty" csv:"-"`
	// MarkdownFile is a slash-separated name within the Markdown folder.
	MarkdownFile string `json:"markdown_file,omitempty" csv:"optional"`
	// ContentHash is for a later crawl to compare with its own. It is of content that
	// the record does not hold: that file's Markdown, or an oEmbed response less its token.
	ContentHash string `json:"content_hash,omitempty" csv:"-"`
	// LastExtract is on a visit that gave no answer to judge by. It stands for what was last extracted, for a later crawl to compare with.
	LastExtract *Digest `json:"last_extract,omitempty" csv:"-"`

	// Metadata is a column for each of its fields in CSV.
	Metadata *extract.Metadata `json:"metadata,omitempty" csv:"optional"`

	Links []string `json:"links,omitempty" csv:"optional"`
	// Headers are by lower-case name.
	Headers  map[string]string `json:"headers,omitempty" csv:"optional"`
	Body     string            `json:"body,omitempty" csv:"optional"`
	Text     string            `json:"text,omitempty" csv:"optional"`
	Markdown string            `json:"markdown,omitempty" csv:"optional"`

	// Finished is on the last record of a crawl that left nothing queued.
	Finished *Finished `json:"finished,omitempty" csv:"-"`
}

// The values of a record's Change. It is empty for an old URL that gave no
// answer to judge by, such as a timeout or a 503.
const (
	New       = "new"
	Changed   = "changed"
	Unchanged = "unchanged"
	Gone      = "gone"
)

// Of returns a page's record, without the optional fields.
func Of(p *crawler.Page) Record {
	r := Record{
		URL: p.URL, Status: p.StatusCode, ContentType: p.ContentType, Bytes: p.Size, Depth: p.Depth,
		Referrer: p.Referrer, Title: p.Title, Location: p.Location,
		ETag: first(p.Header["Etag"]), LastModified: first(p.Header["Last-Modified"]),
		FetchedAt: p.FetchedAt.UTC().Truncate(time.Millisecond), ElapsedMS: float64(p.Elapsed.Microseconds()) / 1000,
	}
	if p.Body != nil {
		r.Hash, r.ContentHash = hashOf(p.Body), embedHash(p)
	}
	if sent := p.Request; sent != nil && (p.Method() != http.MethodGet || len(sent.Body) > 0) {
		if r.Method = p.Method(); len(sent.Body) > 0 && !sent.Secret {
			r.RequestHash = hashOf(sent.Body)
		}
	}
	r.setError(p.Err)
	return r
}

func hashOf(content []byte) string {
	var sum [8]byte
	binary.BigEndian.PutUint64(sum[:], xxh3.Hash(content))
	return hex.EncodeToString(sum[:])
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

func (r *Record) setError(err error) {
	if err != nil {
		r.Error, r.ErrorKind = err.Error(), string(crawler.KindOf(err))
	}
}

func first(values []string) string {
	if len(values) == 0 {
		return ""
	}
	return values[0]
}

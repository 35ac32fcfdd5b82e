package crawler

import (
	"cmp"
	"io"
	"net/http"
	"time"

	"golang.org/x/text/encoding"

	"github.com/crawl/crawl/frontier"
	"github.com/crawl/crawl/internal/admit"
	"github.com/crawl/crawl/internal/fetch"
	"github.com/crawl/crawl/journal"
)

// A Kind is a number that says why a URL was queued. The values are stored.
type Kind = admit.Kind

const (
	// KindPage is a seed or a link in scope.
	KindPage Kind = admit.Page
	// KindAsset is something that a page embeds.
	KindAsset Kind = admit.Asset
	// KindOutside is a link that leaves the scope, under [Crawler.OutsideLinks].
	KindOutside Kind = admit.Outside
	// KindSitemap is a sitemap.
	KindSitemap Kind = admit.Sitemap
	// KindRobots is a robots.txt, which only [PageOf] ever shows.
	KindRobots Kind = admit.Robots
)

const xhtmlType = "application/xhtml+xml"

// A Page is the outcome of one URL. It is plain data: one that is made by hand works
// in a test, and one that is kept holds nothing of the crawl. Its Body stays valid too,
// but see [Crawler.ReuseBodies]. Follow, NoFollow, Retry and Append take effect only until the
// processor returns. Its methods are for one goroutine at a time.
type Page struct {
	// URL is absolute and has no credentials. It has no fragment either, except
	// that under a [Renderer] it may end in a route, such as #/about or #!about.
	URL  string
	Kind Kind
	// Depth counts links from a seed. A redirect keeps its depth.
	Depth int
	// Referrer is the page that first linked or redirected here.
	Referrer string
	// Data is what [Data] attached to the link that led here.
	Data []byte
	// Request is what was sent, or nil if that was a plain GET. It must not be changed.
	Request *Request

	// StatusCode is zero, and Header nil, if no response came.
	StatusCode int
	Header     http.Header
	// ContentType is the media type alone, in lower case. It is sniffed if the response gave none.
	ContentType string
	// Location is a redirect's absolute target, which gets a Page of its own.
	Location string
	// Body is decompressed but still in the page's own charset. It is nil if it
	// was not read: by default only HTML and other text is, and only a body that
	// may hold links is an error when it passes [Crawler.MaxBody].
	Body []byte
	// Size is the length of the body, or what was announced for one that was not read.
	Size int64
	// Title has its white space collapsed, and is cut at 64 KiB.
	Title     string
	FetchedAt time.Time
	Elapsed   time.Duration
	// Err is nil or an [*Error].
	Err error

	seed, inside bool
	scripted     bool // noscript elements hold text, as in a browser
	reused       bool // Body and the document are lent, under ReuseBodies
	maxBody      int64
	normalizer   *admit.Normalizer
	charset      string

	// What has been read from Body so far.
	scanned  bool
	encoding encoding.Encoding // nil for UTF-8
	base     string            // "" if it is URL
	document *document
	surveyed *Survey // lent until the processor returns

	// What the caller has asked of the crawl.
	plan     fetch.Plan
	noFollow bool
	// lastTry refuses Retry.
	retrying, lastTry bool
	followed          []frontier.Entry
	records           []journal.Record

	// These are lent while the request is open, and while the page is processed.
	response  *fetch.Response
	budget    *parseBudget
	collector *collector
}

// IsSeed reports whether the page is a seed, or where a seed's redirects led.
func (p *Page) IsSeed() bool { return p.seed }

// InScope reports whether the page is within the crawl's scope, and so may have its links followed.
func (p *Page) InScope() bool { return p.Kind == KindPage || p.inside }

// IsHTML reports whether the response is HTML or XHTML.
func (p *Page) IsHTML() bool { return p.ContentType == "text/html" || p.ContentType == xhtmlType }

// IsCSS reports whether the response is a style sheet.
func (p *Page) IsCSS() bool { return p.ContentType == "text/css" }

// Charset is the label that the Content-Type header gives for the encoding of Body, or "".
func (p *Page) Charset() string {
	if p.charset == "" && p.FetchedAt.IsZero() {
		_, p.charset = fetch.ContentType(p.Header)
	}
	return p.charset
}

// MaxBody is the crawl's [Crawler.MaxBody], which also bounds what a [Renderer] returns.
func (p *Page) MaxBody() int64 { return cmp.Or(p.maxBody, DefaultMaxBody) }

// SkipBody, in [Crawler.OnHeaders], leaves the body unread. No links are found in it.
func (p *Page) SkipBody() { p.plan = fetch.Plan{} }

// KeepBody, in [Crawler.OnHeaders], reads the body into [Page.Body] whatever its
// type. One over [Crawler.MaxBody] fails the page with [ErrTooLarge].
func (p *Page) KeepBody() { p.plan = fetch.Plan{Need: fetch.Required} }

// StreamBody, in [Crawler.OnHeaders], has consume read the decoded body in place
// of keeping it. The size is not limited, and [Crawler.Timeout] bounds a stall,
// not the whole. If reading fails, the page fails or is retried, and consume
// may be called again. Any other error from consume ends the crawl.
func (p *Page) StreamBody(consume func(body io.Reader) error) { p.plan = fetch.Plan{Stream: consume} }

// KeepOrStreamBody, in [Crawler.OnHeaders], is [Page.StreamBody] for a body that
// is not kept: one that the crawl has no use for, or that proves to be over
// [Crawler.MaxBody]. A page whose links are lost that way still has [ErrTooLarge].
func (p *Page) KeepOrStreamBody(consume func(body io.Reader) error) { p.plan.Stream = consume }

// NeedsBody reports, in [Crawler.OnHeaders], whether the body is going to be
// kept whatever its size: the crawl looks for links in it, or KeepBody was called.
func (p *Page) NeedsBody() bool { return p.plan.Need == fetch.Required }

// ExtendTimeout starts [Crawler.Timeout] afresh for the page's request. A layer
// added with [Crawler.Wrap] may call it until the response's body is closed.
func (p *Page) ExtendTimeout() {
	if p.response != nil {
		p.response.ExtendTimeout()
	}
}

// Append adds data to one of [Crawler.Outputs], in the same step that marks the
// page done. With a frontier on disk it is therefore written exactly once,
// however the process ends. The data must not be changed afterwards. What
// one page appends to an output in a row stays together there.
func (p *Page) Append(out *journal.File, data []byte) {
	p.records = append(p.records, journal.Record{File: out, Data: data})
}

// AppendFrom is Append for a record too large to hold in memory: head, and then
// all of rest, which is closed whether or not it is written.
func (p *Page) AppendFrom(out *journal.File, head []byte, rest io.ReadCloser) {
	p.records = append(p.records, journal.Record{File: out, Data: head, Rest: rest})
}

// release gives back what the crawl has lent the page, and drops what was asked of the crawl.
func (p *Page) release() {
	for _, record := range p.records {
		if rest, ok := record.Rest.(io.Closer); ok {
			_ = rest.Close() // it was only read
		}
	}
	p.releaseDocument()
	p.lastTry = true
	p.plan, p.followed, p.records, p.response, p.budget, p.collector = fetch.Plan{}, nil, nil, nil, nil, nil
}

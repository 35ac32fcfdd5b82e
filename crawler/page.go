package crawler

import (
	"io"
	"net/http"
	"time"

	"golang.org/x/text/encoding"

	"github.com/crawl/crawl/frontier"
	"github.com/crawl/crawl/internal/body"
	"github.com/crawl/crawl/internal/urls"
	"github.com/crawl/crawl/journal"
)

// A Kind says why a URL was queued. The values are stored.
type Kind uint8

const (
	// KindPage is a seed or a link in scope.
	KindPage Kind = iota
	// KindAsset is something that a page embeds.
	KindAsset
	// KindOutside is a link that leaves the scope, under [Crawler.OutsideLinks].
	KindOutside
	// KindSitemap is a sitemap.
	KindSitemap
	// KindRobots is a robots.txt, which only [PageOf] ever shows.
	KindRobots
)

// An entry's flags, which a redirect inherits. The values are stored.
const (
	fromSeed  uint8 = 1 << iota
	cookieSet       // a hop of this chain set a cookie
	cameBack        // the chain has had its one return to a URL
)

// A Page is the outcome of one URL. It and its Body stay valid if kept (but see
// [Crawler.ReuseBodies]); Follow, NoFollow and Append take effect only until the processor returns.
// Its methods are for one goroutine at a time.
type Page struct {
	// URL is absolute and has no fragment or credentials.
	URL  string
	Kind Kind
	// Depth counts links from a seed. A redirect keeps its depth.
	Depth int
	// Referrer is the page that first linked or redirected here.
	Referrer string
	// Data is what [Data] attached to the link that led here.
	Data []byte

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
	// Title has its white space collapsed.
	Title     string
	FetchedAt time.Time
	Elapsed   time.Duration
	// Err is nil or an [*Error].
	Err error

	run        *run
	host       *host
	entry      frontier.Entry
	requestCtx pageContext
	deadline   *deadline // while the request is open

	raw         body.Body
	need        need
	stream      func(io.Reader) error // given the body if it is not kept
	charge      int64                 // against the backlog
	charset     string
	badLocation bool

	encoding encoding.Encoding // nil for UTF-8
	scanned  bool
	base     string
	noFollow bool
	followed []frontier.Entry
	records  []journal.Record
	document *document
	treeSize int64 // held of run.trees
	released bool
}

func newEntry(url string, kind Kind) frontier.Entry {
	return frontier.Entry{URL: url, Host: urls.Host(url), Key: urls.Key(url), Kind: uint8(kind)}
}

func newPage(h *host, e frontier.Entry) *Page {
	return &Page{URL: e.URL, Kind: Kind(e.Kind), Depth: e.Depth, Referrer: e.Referrer, Data: e.Data,
		run: h.run, host: h, entry: e, base: e.URL}
}

// IsSeed reports whether the page is a seed, or where a seed's redirects led.
func (p *Page) IsSeed() bool { return p.entry.Flags&fromSeed != 0 }

// InScope reports whether the page is within the crawl's scope, and so may have its links followed.
func (p *Page) InScope() bool {
	return p.Kind == KindPage || p.run.scope.has(p.URL) && p.run.included(p.URL)
}

// IsHTML reports whether the response is HTML or XHTML.
func (p *Page) IsHTML() bool { return p.ContentType == "text/html" || p.isXHTML() }

func (p *Page) isXHTML() bool { return p.ContentType == "application/xhtml+xml" }

// Charset is the label that the Content-Type header gives for the encoding of Body, or "".
func (p *Page) Charset() string { return p.charset }

// IsCSS reports whether the response is a style sheet.
func (p *Page) IsCSS() bool { return p.ContentType == "text/css" }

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

// release frees what the page holds for the crawl.
func (p *Page) release() {
	p.raw.Release()
	p.run.trees.Release(p.treeSize)
	p.treeSize, p.released = 0, true
	if p.run.ReuseBodies {
		p.Body = nil
	}
	for _, record := range p.records {
		if rest, ok := record.Rest.(io.Closer); ok {
			_ = rest.Close() // it was only read
		}
	}
	p.records, p.followed = nil, nil
}

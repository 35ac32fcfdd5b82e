package crawler

import (
	"bytes"
	"io"

	"golang.org/x/net/html"

	"github.com/crawl/crawl/internal/failure"
	"github.com/crawl/crawl/internal/scan"
	"github.com/crawl/crawl/internal/urls"
)

// ErrNotHTTP is the Err of a sound link that is not http or https, such as mailto:.
var ErrNotHTTP = urls.ErrScheme

// A Link is a URL in a page, a style sheet, or a Refresh or Link header.
type Link struct {
	// URL is absolute and has no fragment. If Err is set, it is the link as written.
	URL string
	// Queued is the URL of the page that a crawl gives for the link: URL without its tracking
	// parameters and session id, after [Crawler.Normalize]. If Err is set, it is URL.
	Queued string
	// Fragment is what followed the '#', still percent-encoded.
	Fragment string
	// Err is [ErrNotHTTP], or why the link does not parse.
	Err error
	// Kind is [KindPage] or [KindAsset].
	Kind Kind
	// Tag is the element that holds the link, or "" in a sheet or a header.
	Tag string
	// Refresh says that a browser goes there by itself, because of a meta element or a header.
	Refresh bool
	// Line counts from 1. Start and End are the link's range in [Page.Body]. All are 0 for a header.
	Line, Start, End int

	tagStart int
}

// Links returns the page's links and assets in document order, and then its headers'. It builds no DOM.
func (p *Page) Links() []Link {
	links, _ := linksAndAnchors(p, scan.Options{Assets: true})
	return links
}

// Anchors returns what a fragment can name in the page: every id, and the name of every a element.
func (p *Page) Anchors() (anchors []string) {
	rescan(p, scan.Options{Anchors: true}, func(found *scan.Result, _ *urls.Resolver) { anchors = anchorsOf(found) })
	return anchors
}

// LinksAndAnchors returns [Page.Links] and [Page.Anchors] for the cost of one. See also [Page.Survey].
func (p *Page) LinksAndAnchors() ([]Link, []string) {
	return linksAndAnchors(p, scan.Options{Assets: true, Anchors: true})
}

func linksAndAnchors(p *Page, o scan.Options) (links []Link, anchors []string) {
	rescan(p, o, func(found *scan.Result, resolver *urls.Resolver) {
		links, anchors = linksOf(p, found, resolver), anchorsOf(found)
	})
	return append(links, headerLinks(p)...), anchors
}

func linksOf(p *Page, found *scan.Result, resolver *urls.Resolver) []Link {
	links, reader := make([]Link, 0, len(found.Links)), newLinkReader(p, resolver)
	for i := range found.Links {
		link := reader.read(&found.Links[i])
		if !reader.afford(len(link.URL)) {
			break
		}
		links = append(links, link)
	}
	return links
}

// A linkReader makes Links of what the scanner found on one page. It is quickest in document order.
type linkReader struct {
	page     *Page
	resolver *urls.Resolver
	spent    int

	newline       []byte
	line, counted int    // counted is an offset on that line
	url, queued   string // of the last link, since a table of contents names one page many times in a row
}

func newLinkReader(p *Page, resolver *urls.Resolver) linkReader {
	return linkReader{page: p, resolver: resolver, newline: lineEnding(p.Body), line: 1}
}

// locate leaves out where the link leads.
func (r *linkReader) locate(from *scan.Link) Link {
	if body := r.page.Body; from.Start < r.counted {
		r.line -= bytes.Count(body[from.Start:r.counted], r.newline)
	} else {
		r.line += bytes.Count(body[r.counted:from.Start], r.newline)
	}
	r.counted = from.Start
	return Link{Kind: kindOf(from), Tag: from.Tag, Refresh: from.Syntax == scan.Refresh, Line: r.line, Start: from.Start, End: from.End, tagStart: from.TagStart}
}

func (r *linkReader) read(from *scan.Link) Link {
	link := r.locate(from)
	ref, err := r.resolver.Resolve(from.Value)
	if err != nil {
		link.URL, link.Err = string(bytes.TrimSpace(from.Value)), err
		link.Queued = link.URL
		return link
	}
	if string(ref.URL) != r.url {
		r.url = string(ref.URL)
		r.queued = r.url
		if name, _ := r.page.normalizer.Apply(ref.URL); string(name) != r.url && r.url != r.page.URL { // a seed or a redirect's target is not normalized
			r.queued = string(name)
		}
	}
	link.URL, link.Queued, link.Fragment = r.url, r.queued, string(ref.Fragment)
	return link
}

// afford counts a link against the page's limit, and fails the page that is over it.
func (r *linkReader) afford(urlBytes int) bool {
	if r.spent += urlBytes + entryBytes; r.spent > linkBytes {
		r.page.Err = failure.New(ErrTooLarge, errTooManyLinks)
	}
	return r.spent <= linkBytes
}

func lineEnding(body []byte) []byte {
	if bytes.IndexByte(body, '\n') < 0 {
		return []byte("\r")
	}
	return []byte("\n")
}

func anchorsOf(found *scan.Result) []string {
	if len(found.Anchors) == 0 {
		return nil
	}
	anchors, all := make([]string, len(found.Anchors)), string(bytes.Join(found.Anchors, nil))
	for i, anchor := range found.Anchors {
		anchors[i], all = all[:len(anchor)], all[len(anchor):]
	}
	return anchors
}

func kindOf(link *scan.Link) Kind {
	if link.Kind == scan.Asset {
		return KindAsset
	}
	return KindPage
}

// LinkText returns what a reader sees of one of the page's links: its text, or else an image's alt.
func (p *Page) LinkText(link Link) string {
	if link.Tag == "" {
		return ""
	}
	return scan.Text(p.Body, p.encoding, link.tagStart)
}

// tagTail is how far past a link LinkAttr looks for the end of its tag.
const tagTail = 4 << 10

// LinkAttr returns another attribute of the element that holds one of the page's links, by its lower-case name.
func (p *Page) LinkAttr(link Link, name string) string {
	if link.Tag == "" {
		return ""
	}
	// Most values are plain words, which need no tokenizer.
	if value, _ := scan.AttrValue(p.Body, link.tagStart, name); len(value) > 0 && !bytes.ContainsFunc(value, isNotLetter) {
		return string(value)
	}
	var tag io.Reader = bytes.NewReader(p.Body[link.tagStart:min(len(p.Body), link.End+tagTail)])
	if p.encoding != nil {
		tag = p.encoding.NewDecoder().Reader(tag)
	}
	z := html.NewTokenizer(tag)
	z.Next()
	for _, more := z.TagName(); more; {
		var key, value []byte
		if key, value, more = z.TagAttr(); string(key) == name {
			return string(value)
		}
	}
	return ""
}

func isNotLetter(c rune) bool { return c != ' ' && (c < 'a' || c > 'z') }

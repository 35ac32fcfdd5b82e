package crawler

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/url"
	"runtime"
	"strings"

	"github.com/PuerkitoBio/goquery"
	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/crawl/crawl/internal/dom"
	"github.com/crawl/crawl/internal/failure"
	"github.com/crawl/crawl/internal/urls"
)

// ErrNotHTML is what [Page.Document] returns for a page that has no HTML body.
var ErrNotHTML = errors.New("crawler: the page has no HTML")

// Nearly every page has fewer nodes and attributes than these allow for its length.
const (
	bytesPerNode = 8
	spareNodes   = 4096
)

// textPerNode charges a page's text to the budget of nodes, since what is made from it takes several times its size.
const textPerNode = 32

// hugeTree is several times the size of the largest that real pages have.
const hugeTree = dom.MaxSize / 2

type document struct {
	*goquery.Document
	tree dom.Tree
	err  error
	held int64 // of the run's parseBudget
}

// Document parses the page on first use. HTML that cannot be parsed in
// reasonable time is refused with an [ErrBadResponse], which also becomes the
// page's Err. Its links are followed all the same.
//
// Under [Crawler.ReuseBodies] the document, its nodes and their strings are valid
// only until the processor returns. Keep a string with [strings.Clone].
func (p *Page) Document() (*goquery.Document, error) {
	if p.Body == nil || !p.IsHTML() {
		return nil, ErrNotHTML
	}
	if p.document == nil {
		p.document = parse(p)
		if err := p.document.err; err != nil {
			p.document.err = failure.New(ErrBadResponse, fmt.Errorf("the HTML could not be parsed: %w", err))
			p.Err = p.document.err
		}
	}
	return p.document.Document, p.document.err
}

// Find returns what a CSS selector matches in [Page.Document], and nothing where there is no document.
func (p *Page) Find(selector string) *goquery.Selection {
	doc, err := p.Document()
	if err != nil {
		doc = goquery.NewDocumentFromNode(&html.Node{Type: html.DocumentNode})
	}
	return doc.Find(selector)
}

// Text returns Body as UTF-8, by the charset that the response or the page declares.
func (p *Page) Text() string { return string(utf8Of(p)) }

func utf8Of(p *Page) []byte {
	ensureScanned(p)
	enc := p.encoding
	if !p.scanned {
		enc, _ = charset.Lookup(p.Charset())
	}
	if enc == nil {
		enc = encoding.Nop
	}
	if enc == encoding.Nop && !bytes.HasPrefix(p.Body, []byte("\xef\xbb\xbf")) {
		return p.Body
	}
	// These decoders replace what is invalid, and so do not fail.
	decoder := unicode.BOMOverride(enc.NewDecoder())
	size := int64(len(p.Body))
	if size >= largePage { // growing the text would leave several times its size as garbage
		size, _ = io.Copy(io.Discard, transform.NewReader(bytes.NewReader(p.Body), decoder))
	}
	text, _, _ := transform.Append(decoder, make([]byte, 0, size), p.Body)
	return text
}

func (p *Page) dropDocument() {
	if d := p.document; d != nil {
		p.document, d.Document = nil, nil
		d.tree.Release()
		if d.held > hugeTree {
			// What was made from it is garbage now, and the collector would let the next as large pile on top.
			runtime.GC()
		}
		p.budget.freeTree(d.held)
	}
}

// releaseDocument stops counting the document against the run. It stays valid unless it was borrowed.
func (p *Page) releaseDocument() {
	if p.reused {
		p.dropDocument()
	} else if d := p.document; d != nil {
		p.budget.freeTree(d.held)
		d.held = 0
	}
}

func parse(p *Page) *document {
	// Room is taken all at once, since trees that waited for more as they grew could wait for each other.
	usual := min(len(p.Body)/bytesPerNode+spareNodes, dom.MaxSize)
	d := parseWithin(p, usual)
	if errors.Is(d.err, dom.ErrTooLarge) && usual < dom.MaxSize {
		d = parseWithin(p, dom.MaxSize)
	}
	if d.err == nil {
		d.Document = goquery.NewDocumentFromNode(d.tree.Root)
		d.Url = new(url.URL)
		if strings.Count(p.URL, "/") >= len("///") { // one made by hand may be no whole URL
			urls.Fill(d.Url, p.URL)
		}
	}
	return d
}

// parseWithin waits for room for a tree of the given size, and gives back what the tree did not need.
func parseWithin(p *Page, size int) *document {
	room := p.budget.holdTree(int64(size))
	defer p.budget.takeCore()()
	text := utf8Of(p)
	tree, err := dom.Parse(text, dom.Options{Scripting: p.scripted, Borrow: p.reused, MaxSize: size})
	var held int64
	if err == nil { // a second try must not wait while the first holds room
		held = min(room, int64(max(tree.Size, len(text)/textPerNode)))
	}
	p.budget.freeTree(room - held)
	return &document{tree: tree, err: err, held: held}
}

package crawler

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"

	"github.com/PuerkitoBio/goquery"
	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/crawl/crawl/internal/failure"
	"github.com/crawl/crawl/internal/scan"
	"github.com/crawl/crawl/internal/urls"
)

// ErrNotHTML is what [Page.Document] returns for a page that has no HTML body.
var ErrNotHTML = errors.New("crawler: the page has no HTML")

type document struct {
	*goquery.Document
	err  error
	held int64 // of the run's parseBudget
}

// Document parses the page on first use. HTML that cannot be parsed in
// reasonable time is refused with an [ErrBadResponse], which also becomes the
// page's Err. Its links are followed all the same.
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
	text, _ := io.ReadAll(transform.NewReader(bytes.NewReader(p.Body), unicode.BOMOverride(enc.NewDecoder())))
	return text
}

func (p *Page) dropDocument() {
	if p.document != nil {
		p.budget.freeTree(p.document.held)
		p.document = nil
	}
}

func parse(p *Page) *document {
	text := utf8Of(p)
	size, err := scan.Complexity(text)
	if err != nil {
		return &document{err: err}
	}
	d := &document{held: p.budget.holdTree(size)}
	defer p.budget.takeCore()()
	var root *html.Node
	if root, d.err = html.ParseWithOptions(bytes.NewReader(text), html.ParseOptionEnableScripting(p.scripted)); d.err == nil {
		d.Document = goquery.NewDocumentFromNode(root)
		d.Url = new(url.URL)
		if strings.Count(p.URL, "/") >= len("///") { // one made by hand may be no whole URL
			urls.Fill(d.Url, p.URL)
		}
	}
	return d
}

package crawler

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"

	"github.com/PuerkitoBio/goquery"
	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/crawl/crawl/internal/scan"
	"github.com/crawl/crawl/internal/urls"
)

// ErrNotHTML is what [Page.Document] returns for a page that has no HTML body.
var ErrNotHTML = errors.New("crawler: the page has no HTML")

type document struct {
	*goquery.Document
	err error
}

// Document parses the page on first use. HTML that cannot be parsed in
// reasonable time is refused with an [ErrBadResponse], which also becomes the
// page's Err. Its links are followed all the same.
func (p *Page) Document() (*goquery.Document, error) {
	if p.Body == nil || !p.IsHTML() {
		return nil, ErrNotHTML
	}
	if p.document == nil {
		doc, err := p.parse()
		if err != nil {
			err = failure(ErrBadResponse, fmt.Errorf("the HTML could not be parsed: %w", err))
			p.Err = err
		}
		p.document = &document{doc, err}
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
func (p *Page) Text() string { return string(p.utf8()) }

func (p *Page) utf8() []byte {
	enc := p.encoding
	if !p.scanned {
		enc, _ = charset.Lookup(p.charset)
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

func (p *Page) parse() (*goquery.Document, error) {
	text := p.utf8()
	size, err := scan.Complexity(text)
	if err != nil {
		return nil, err
	}
	if !p.released && p.run.trees.Acquire(context.Background(), size) == nil {
		p.treeSize += size
	}
	// More parsers than cores would only hold more half-built trees.
	p.run.cores <- struct{}{}
	defer func() { <-p.run.cores }()
	root, err := html.ParseWithOptions(bytes.NewReader(text), html.ParseOptionEnableScripting(p.run.Renderer != nil))
	if err != nil {
		return nil, err
	}
	doc := goquery.NewDocumentFromNode(root)
	doc.Url = new(url.URL)
	urls.Fill(doc.Url, p.URL)
	return doc, nil
}

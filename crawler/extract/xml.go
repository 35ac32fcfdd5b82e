package extract

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strings"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/xml"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"golang.org/x/net/html/charset"
	"golang.org/x/sync/semaphore"

	"github.com/crawl/crawl/crawler"
)

const (
	maxXMLNodes = 1 << 20
	maxXMLDepth = 512
	// sniffBytes is how far into a body its root element is looked for.
	sniffBytes = 1024
	// xmlRoom is how many bytes of XML may be trees at once.
	xmlRoom = 16 << 20
)

var (
	errXMLTooLarge = errors.New("the XML has more than 512 open elements, or a million nodes and attributes")

	feedStart        = lazyRegexp(`^\x{feff}?\s*(?:<[?!][^>]*>\s*)*<(?:rss|feed|rdf:RDF|urlset|sitemapindex)[\s>]`)
	declaredEncoding = lazyRegexp(`^\s*<\?xml\s[^>]*encoding\s*=\s*["']([\w-]+)`)
	entity           = lazyRegexp(`&#?\w+;`)

	xmlTrees = semaphore.NewWeighted(xmlRoom)
)

// IsXML reports whether a media type is XML that selectors read: any but XHTML, which is read as HTML, and SVG.
func IsXML(mediaType string) bool {
	return (strings.HasSuffix(mediaType, "/xml") || strings.HasSuffix(mediaType, "+xml")) &&
		mediaType != "application/xhtml+xml" && mediaType != "image/svg+xml"
}

// holdsXML also knows a feed that is served as HTML or plain text.
func holdsXML(p *crawler.Page) bool {
	start := p.Body[:min(len(p.Body), sniffBytes)]
	// The doctype spares most pages the pattern.
	return p.Body != nil && (IsXML(p.ContentType) || !bytes.HasPrefix(start, []byte("<!DOCTYPE html")) && feedStart().Match(start))
}

// withXML lends use a page's tree. Feeds are often ill-formed, so nothing but size is an error.
func withXML(p *crawler.Page, use func(root *html.Node)) error {
	size := min(int64(len(p.Body)), xmlRoom)
	_ = xmlTrees.Acquire(context.Background(), size) // only its context could make it fail
	defer xmlTrees.Release(size)

	root := &html.Node{Type: html.DocumentNode}
	b := xmlBuilder{open: root}
	lexer := xml.NewLexer(parse.NewInputString(strings.ReplaceAll(xmlText(p), "\x00", "")))
	for kind, _ := lexer.Next(); kind != xml.ErrorToken; kind, _ = lexer.Next() {
		if b.add(kind, lexer); b.nodes > maxXMLNodes || b.depth > maxXMLDepth {
			return errXMLTooLarge
		}
	}
	b.endText()
	use(root)
	return nil
}

// xmlText decodes by the declaration if the response names no charset. A declaration that can be read is not in UTF-16.
func xmlText(p *crawler.Page) string {
	if label := declaredEncoding().FindSubmatch(p.Body[:min(len(p.Body), sniffBytes)]); label != nil && p.Charset() == "" {
		if encoding, name := charset.Lookup(string(label[1])); encoding != nil && !strings.HasPrefix(name, "utf-") {
			text, _ := io.ReadAll(encoding.NewDecoder().Reader(bytes.NewReader(p.Body))) // it replaces what is invalid
			return string(text)
		}
	}
	return p.Text()
}

type xmlBuilder struct {
	open         *html.Node
	text         strings.Builder // since the last tag
	inStartTag   bool
	nodes, depth int
}

func (b *xmlBuilder) add(kind xml.TokenType, lexer *xml.Lexer) {
	switch kind {
	case xml.TextToken:
		b.text.WriteString(unescapeXML(string(lexer.Text())))
	case xml.CDATAToken:
		b.text.Write(lexer.Text())
	case xml.StartTagToken:
		b.start(string(lexer.Text()))
	case xml.AttributeToken:
		if b.inStartTag {
			b.nodes++
			b.open.Attr = append(b.open.Attr, html.Attribute{Key: string(lexer.Text()), Val: unescapeXML(unquoteXML(string(lexer.AttrVal())))})
		}
	case xml.StartTagCloseVoidToken:
		if b.inStartTag {
			b.end(b.open.Data)
		}
	case xml.EndTagToken:
		b.end(string(lexer.Text()))
	}
	b.inStartTag = kind == xml.StartTagToken || b.inStartTag && kind == xml.AttributeToken
}

func (b *xmlBuilder) start(name string) {
	b.endText()
	// The atom decides whether an element's text is parted from its neighbours'. Only HTML's phrases run on.
	tag := atom.Div
	switch known := atom.Lookup([]byte(name)); known {
	case atom.A, atom.B, atom.I, atom.Em, atom.Strong, atom.Span, atom.Sub, atom.Sup:
		tag = known
	}
	n := &html.Node{Type: html.ElementNode, Data: name, DataAtom: tag}
	b.open.AppendChild(n)
	b.open, b.nodes, b.depth = n, b.nodes+1, b.depth+1
}

// end closes the nearest element of that name, with any that were left open inside it.
func (b *xmlBuilder) end(name string) {
	for n, depth := b.open, b.depth; depth > 0; n, depth = n.Parent, depth-1 {
		if n.Data == name {
			b.endText()
			b.open, b.depth = n.Parent, depth-1
			return
		}
	}
}

func (b *xmlBuilder) endText() {
	if b.text.Len() > 0 {
		b.open.AppendChild(&html.Node{Type: html.TextNode, Data: b.text.String()})
		b.text.Reset()
		b.nodes++
	}
}

func unquoteXML(value string) string {
	if len(value) >= 2 && (value[0] == '"' || value[0] == '\'') {
		return value[1 : len(value)-1]
	}
	return value
}

// unescapeXML knows HTML's entities, which feeds use, but leaves alone the "&copy=1" of a URL.
func unescapeXML(text string) string {
	if !strings.Contains(text, "&") {
		return text
	}
	return entity().ReplaceAllStringFunc(text, html.UnescapeString)
}

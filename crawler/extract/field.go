package extract

import (
	"errors"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/internal/content"
	"github.com/crawl/crawl/internal/selector"
)

// htmlAttribute stands for an element's inner HTML.
const htmlAttribute = "html"

type field struct {
	name      string
	list      bool
	selector  selector.Selector // nil for the row's own match
	attribute string
	absolute  bool // it has the same value in every row
}

var (
	// In CSS, an @ in a quoted value has a bracket after it, and one in a class name a backslash before.
	cssAndAttribute = lazyRegexp(`(?s)^(|.*[^\\])@([^@\])"' ]*)$`)
	// In XPath, an @ that follows a whole step is not the expression's own.
	xpathAndAttribute = lazyRegexp(`(?s)^(.*[\w\]).*])@([\w:-]+)$`)
)

func parseField(spec string, inRow bool) (f field, err error) {
	name, text, ok := strings.Cut(spec, "=")
	name, f.list = strings.CutSuffix(strings.TrimSpace(name), "[]")
	if f.name = name; !ok || name == "" || strings.ContainsAny(name, "[]") {
		return f, errors.New("write NAME=CSS, NAME=CSS@ATTRIBUTE, NAME[]=CSS or NAME=xpath:EXPRESSION")
	}
	withAttribute := cssAndAttribute
	if text = strings.TrimSpace(text); strings.HasPrefix(text, selector.XPathPrefix) {
		withAttribute = xpathAndAttribute
	}
	if parts := withAttribute().FindStringSubmatch(text); parts != nil {
		if text, f.attribute = strings.TrimSpace(parts[1]), strings.ToLower(parts[2]); f.attribute == "" {
			return f, errors.New("name an attribute after the @")
		}
	}
	if text != "" || !inRow {
		f.selector, err = selector.Compile(text)
		f.absolute = selector.IsAbsolute(text)
	}
	return f, err
}

// valueOf reports false for an element that lacks the field's attribute. A value
// is always a copy, since a document's strings may lie in a body that is reused.
func (f *field) valueOf(m selector.Match, p *crawler.Page, inXML bool) (string, bool) {
	switch n := m.Node; {
	case n == nil:
		return strings.Clone(m.Value), true
	case f.attribute == "" && m.Attribute != "":
		return attributeValue(m.Attribute, m.Value, p), true
	case f.attribute == "":
		return textOf(n), true
	case f.attribute != htmlAttribute:
		value, ok := content.Attribute(n, f.attribute)
		if !ok {
			return "", false
		}
		return attributeValue(f.attribute, value, p), true
	case inXML && n.FirstChild != nil && n.FirstChild == n.LastChild && n.FirstChild.Type == html.TextNode:
		return n.FirstChild.Data, true // this is how a feed holds HTML
	default:
		return innerHTML(n), true
	}
}

func textOf(n *html.Node) string {
	switch {
	case n.Type == html.TextNode && isProgram(n.Parent):
		return strings.Clone(strings.TrimSpace(n.Data))
	case n.Type == html.TextNode, n.Type == html.CommentNode:
		return collapse(n.Data)
	case isProgram(n) && n.FirstChild != nil:
		return textOf(n.FirstChild)
	}
	return content.Text(n)
}

// isProgram reports whether white space may matter in an element, as it does within a script's strings.
func isProgram(n *html.Node) bool { return n.DataAtom == atom.Script || n.DataAtom == atom.Style }

func attributeValue(name, value string, p *crawler.Page) string {
	switch name {
	case "href", "src", "action", "formaction", "poster", "cite", "data", "data-src", "data-href":
		return absolute(value, p)
	case "srcset", "data-srcset":
		return absoluteSet(value, p)
	}
	return strings.Clone(value)
}

// absolute leaves a link such as mailto: as it was written.
func absolute(link string, p *crawler.Page) string {
	if url, err := p.Resolve(link); err == nil {
		return url
	}
	return strings.Clone(strings.TrimSpace(link))
}

// absoluteSet resolves a srcset, where a comma ends a candidate only after its URL has ended.
func absoluteSet(set string, p *crawler.Page) string {
	var b strings.Builder
	for set = strings.Join(strings.Fields(set), " "); b.Len() <= maxBytes; {
		if set = strings.TrimLeft(set, ", "); set == "" {
			break
		}
		var link, size string
		if link, set, _ = strings.Cut(set, " "); !strings.HasSuffix(link, ",") {
			size, set, _ = strings.Cut(set, ",")
		}
		if b.Len() > 0 {
			b.WriteString(", ")
		}
		b.WriteString(strings.TrimSpace(absolute(strings.TrimRight(link, ","), p) + " " + size))
	}
	return b.String()
}

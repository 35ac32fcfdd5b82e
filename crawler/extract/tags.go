package extract

import (
	"cmp"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/crawl/crawl/internal/content"
)

// tags are what one walk of a document finds of its metadata. Their strings may be the document's own.
type tags struct {
	lang     string
	metas    map[string][]string // by lower-case name, property or http-equiv
	links    []relation
	jsonLD   []string
	headings []heading // h1 and h2
	// begun says that the page's text has begun. Until then a link counts as in the head,
	// which a stray element, such as a tracking pixel in noscript, may have ended early.
	begun bool
}

type heading struct {
	node *html.Node
	text string
}

func tagsOf(root *html.Node) *tags {
	t := &tags{metas: map[string][]string{}}
	t.walk(root, false)
	return t
}

// meta returns the first value of the first of the names that the page has.
func (t *tags) meta(names ...string) string {
	for _, name := range names {
		if values := t.metas[name]; len(values) > 0 {
			return collapse(values[0])
		}
	}
	return ""
}

func (t *tags) walk(parent *html.Node, inHeading bool) {
	for n := parent.FirstChild; n != nil; n = n.NextSibling {
		if n.Type != html.ElementNode {
			t.begun = t.begun || n.Type == html.TextNode && parent.DataAtom != atom.Noscript && strings.TrimSpace(n.Data) != ""
			continue
		}
		switch n.DataAtom {
		case atom.Html:
			t.lang = cmp.Or(t.lang, collapse(cmp.Or(attribute(n, "lang"), attribute(n, "xml:lang"))))
			t.walk(n, inHeading)
		case atom.Meta:
			t.addMeta(n)
		case atom.Link:
			if href := attribute(n, "href"); !t.begun && strings.TrimSpace(href) != "" {
				t.links = append(t.links, relation{attribute(n, "rel"), href, attribute(n, "hreflang")})
			}
		case atom.Script:
			kind, _, _ := strings.Cut(attribute(n, "type"), ";")
			if n.FirstChild != nil && hasWord(kind, "application/ld+json") {
				t.jsonLD = append(t.jsonLD, n.FirstChild.Data)
			}
		case atom.H1, atom.H2:
			if !inHeading {
				t.addHeading(n)
			}
			t.walk(n, true)
		case atom.Template, atom.Svg, atom.Style, atom.Title, atom.Iframe:
		default:
			t.walk(n, inHeading)
		}
	}
}

func (t *tags) addMeta(n *html.Node) {
	value := attribute(n, "content")
	if strings.TrimSpace(value) == "" {
		return
	}
	last := ""
	for _, key := range [...]string{"name", "property", "http-equiv"} {
		name := strings.ToLower(strings.TrimSpace(attribute(n, key)))
		// A refresh in noscript is for the few readers who have no scripts.
		if name != "" && name != last && (name != "refresh" || n.Parent.DataAtom != atom.Noscript) {
			t.metas[name], last = append(t.metas[name], value), name
		}
	}
}

func (t *tags) addHeading(n *html.Node) {
	if text := content.Text(n); text != "" {
		t.headings = append(t.headings, heading{n, text})
	}
}

func (t *tags) h1() (texts []string) {
	for _, h := range t.headings {
		if h.node.DataAtom == atom.H1 {
			texts = append(texts, h.text)
		}
	}
	return texts
}

func attribute(n *html.Node, name string) string {
	value, _ := content.Attribute(n, name)
	return value
}

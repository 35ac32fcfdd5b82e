package audit

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

const canonicalLink = "canonical link"

// markup is what one walk over a page's tree finds, for all the rules.
type markup struct {
	body, main                *html.Node
	mains                     int
	anchors, noFollow, images []*html.Node
	canonicals, versions      []*html.Node // those in the head
	headings, jsonLD          []*html.Node
	h1s                       int
	ids, robots               []string
	description, policy       string
	hasTitle, hasDescription  bool
	hasLang                   bool
	hasViewport, hasOpenGraph bool
	misplaced                 []string
	head                      *html.Node
}

func (m *markup) read(parent *html.Node) {
	for n := parent.FirstChild; n != nil; n = n.NextSibling {
		if n.Type != html.ElementNode {
			continue
		}
		if id := attr(n, "id"); id != "" {
			m.ids = append(m.ids, id)
		}
		if n.Namespace == "" {
			m.readElement(n)
		}
		if n.FirstChild != nil && n.DataAtom != atom.Template {
			m.read(n)
		}
	}
}

func (m *markup) readElement(n *html.Node) {
	switch n.DataAtom {
	case atom.A:
		if hasAttr(n, "href") {
			if m.anchors = append(m.anchors, n); hasWord(attr(n, "rel"), "nofollow") {
				m.noFollow = append(m.noFollow, n)
			}
		}
	case atom.Img:
		m.images = append(m.images, n)
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		if m.headings = append(m.headings, n); n.DataAtom == atom.H1 && hasName(n) {
			m.h1s++
		}
	case atom.Main:
		m.main, m.mains = n, m.mains+1
	case atom.Div, atom.Section, atom.Article:
		if attr(n, "role") == "main" && m.main == nil {
			m.main, m.mains = n, 1
		}
	case atom.Html:
		m.hasLang = attr(n, "lang") != "" || attr(n, "xml:lang") != ""
	case atom.Head:
		m.head = n
	case atom.Body:
		m.body = n
	case atom.Title:
		if !m.hasTitle {
			m.hasTitle = true
			m.place(n, "title")
		}
	case atom.Meta:
		m.readMeta(n)
	case atom.Link:
		switch rel := attr(n, "rel"); {
		case hasWord(rel, "canonical") && m.place(n, canonicalLink):
			m.canonicals = append(m.canonicals, n)
		case hasWord(rel, "alternate") && hasAttr(n, "hreflang") && isPageType(attr(n, "type")) && m.place(n, "hreflang links"):
			m.versions = append(m.versions, n)
		}
	case atom.Script:
		if n.FirstChild != nil && strings.EqualFold(attr(n, "type"), "application/ld+json") {
			m.jsonLD = append(m.jsonLD, n)
		}
	}
}

// isPageType tells a translation from a feed that states its language.
func isPageType(mediaType string) bool { return mediaType == "" || strings.Contains(mediaType, "html") }

func (m *markup) readMeta(n *html.Node) {
	name, content := strings.ToLower(attr(n, "name")), attr(n, "content")
	switch {
	case name == "description" && !m.hasDescription && content != "":
		m.description, m.hasDescription = collapse(content), true
		m.place(n, "description")
	case name == "robots", name == searchEngine:
		m.robots = append(m.robots, content)
		m.place(n, "robots tag")
	case name == "viewport":
		m.hasViewport = m.hasViewport || content != ""
	case strings.HasPrefix(name, "og:"), strings.HasPrefix(attr(n, "property"), "og:"):
		m.hasOpenGraph = true
	case strings.EqualFold(attr(n, "http-equiv"), "content-security-policy"):
		m.policy += content
	}
}

// place reports whether an element is in the head, and otherwise notes it as misplaced.
func (m *markup) place(n *html.Node, what string) bool {
	if m.body == nil || n.Parent == m.body && endsInNoscript(m.head) {
		return true
	}
	if !m.isMisplaced(what) {
		m.misplaced = append(m.misplaced, what)
	}
	return false
}

func (m *markup) isMisplaced(what string) bool { return slices.Contains(m.misplaced, what) }

// endsInNoscript spots a tracking pixel's noscript, which ends the head only for a parser that runs no scripts.
func endsInNoscript(head *html.Node) bool {
	return head != nil && head.LastChild != nil && head.LastChild.DataAtom == atom.Noscript
}

// attr returns an attribute's value without white space around it.
func attr(n *html.Node, name string) string {
	for i := range n.Attr {
		if n.Attr[i].Key == name {
			return strings.TrimSpace(n.Attr[i].Val)
		}
	}
	return ""
}

func hasAttr(n *html.Node, name string) bool {
	for i := range n.Attr {
		if n.Attr[i].Key == name {
			return true
		}
	}
	return false
}

func hasWord(list, word string) bool {
	for w := range strings.FieldsSeq(list) {
		if strings.EqualFold(w, word) {
			return true
		}
	}
	return false
}

func collapse(text string) string { return strings.Join(strings.Fields(text), " ") }

func textOf(n *html.Node) string {
	var text strings.Builder
	for d := range n.Descendants() {
		if d.Type == html.TextNode && text.Len() < longestText {
			text.WriteString(d.Data)
		}
	}
	return collapse(text.String())
}

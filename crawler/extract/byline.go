package extract

import (
	"cmp"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/crawl/crawl/internal/content"
)

const (
	// bylineReach is how much text may lie between the heading and a byline. What comes later is about other pages.
	bylineReach = 600
	// bylineNodes is the most nodes in an element that is only a name or a date.
	bylineNodes = 24
	// maxNameWords tells names from a sentence.
	maxNameWords = 8
)

// A byline is the author and date that a page shows with its heading.
type byline struct {
	author, date string

	start    *html.Node
	begun    bool
	labelled bool // the last text was only "By"
	passed   int  // bytes of text since the heading
}

func bylineOf(root, heading *html.Node) *byline {
	b := new(byline)
	if heading == nil {
		return b
	}
	// A date often stands above the heading, but within the same header.
	b.start = heading
	for n := range heading.Ancestors() {
		if n.DataAtom == atom.Body || !isSmall(n, 4*bylineNodes) {
			break
		}
		b.start = n
	}
	b.search(root)
	return b
}

func (b *byline) search(parent *html.Node) {
	for n := parent.FirstChild; n != nil && b.passed < bylineReach && (b.author == "" || b.date == ""); n = n.NextSibling {
		switch b.begun = b.begun || n == b.start; {
		case n.Type == html.TextNode && b.begun:
			b.readText(n)
		case n.Type != html.ElementNode:
		case !b.begun:
			b.search(n)
		case !isAside(n):
			b.readElement(n)
			b.search(n)
		}
	}
}

func isAside(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Script, atom.Style, atom.Template, atom.Svg, atom.Nav, atom.Figcaption, atom.Pre, atom.Table, atom.Select:
		return true
	}
	return false
}

var (
	authorHint  = lazyRegexp(`author|byline|username|creator`)
	notNameHint = lazyRegexp(`avatar|image|photo|bio|label|title|role|review`)
	dateHint    = lazyRegexp(`date|publish|posted|time|meta`)
	laterHint   = lazyRegexp(`(?i)modif|updat|edited|review`)
	nameEnd     = lazyRegexp(`(?i) (?:on|in|at|-|–|—|/) | ?[|·•⋅] ?|,? (?:updated|published|posted|last|reviewed|edited)\b|,? \d|,? ` + months + ` \d`)
	// notName is a date, a reading time, a label, or the middle of a sentence.
	notName    = lazyRegexp(`^\PL*$|^\d+ |^\p{Ll}\S* |(?i:^` + months + `$|\bauthors?$|:$)`)
	authorLink = lazyRegexp(`/authors?/.`)
	byText     = lazyRegexp(`^(?:(?i:(?:written|posted|words|published|started|authored|article) by)|By|by|BY|Authors?:):?(?: |$)`)
)

func (b *byline) readElement(n *html.Node) {
	if b.author == "" { // forums mark a whole post
		b.author = nameOf(cmp.Or(attribute(n, "data-author"), attribute(n, "data-author-username")))
	}
	if len(n.Attr) == 0 && n.DataAtom != atom.Time || !isSmall(n, bylineNodes) {
		return
	}
	hints := strings.ToLower(attribute(n, "class") + " " + attribute(n, "itemprop") + " " + attribute(n, "rel"))
	if b.author == "" && (authorHint().MatchString(hints) && !notNameHint().MatchString(hints) || authorLink().MatchString(attribute(n, "href"))) {
		b.author = nameIn(n)
	}
	if b.date == "" && (n.DataAtom == atom.Time || dateHint().MatchString(hints)) && (!laterHint().MatchString(hints) || strings.Contains(hints, "publish")) {
		if n.DataAtom == atom.Time || n.DataAtom == atom.Meta || isSmall(n, 1) {
			b.date = isoDate(cmp.Or(attribute(n, "datetime"), attribute(n, "content"), content.Text(n)))
		}
	}
}

// readText reads a short line such as "By NAME" or "3 May 2026", which needs no class to be known.
func (b *byline) readText(n *html.Node) {
	const shortLine = 80
	text := strings.TrimSpace(n.Data)
	if b.passed += len(text); text == "" || len(text) > shortLine || n.Parent.DataAtom == atom.H1 {
		return
	}
	text = collapse(text)
	labelled := b.labelled || byText().MatchString(text)
	if b.labelled = labelled && authorLabel().FindString(text) == text; labelled && b.author == "" {
		b.author = nameOf(text)
	}
	if b.date == "" && len(strings.Fields(text)) <= maxNameWords && strings.ContainsAny(text, "12") && !laterHint().MatchString(text) {
		b.date = isoDate(text)
	}
}

// nameIn takes the first text that is a name, since the rest may be a label or a job title.
func nameIn(n *html.Node) string {
	name := nameOf(attribute(n, "content"))
	for c := range n.Descendants() {
		if name == "" && c.Type == html.TextNode && !isAside(c.Parent) && !laterHint().MatchString(c.Data) {
			name = nameOf(c.Data)
		}
	}
	return name
}

func nameOf(text string) string {
	if text == "" {
		return ""
	}
	name := joinNames([]string{text})
	if end := nameEnd().FindStringIndex(name); end != nil {
		name = name[:end[0]]
	}
	if len(strings.Fields(name)) > maxNameWords || notName().MatchString(name) {
		return ""
	}
	return name
}

// isSmall reports whether an element holds no more than so many nodes.
func isSmall(n *html.Node, nodes int) bool {
	for range n.Descendants() {
		if nodes--; nodes < 0 {
			return false
		}
	}
	return true
}

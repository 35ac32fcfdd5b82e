// Package content finds what a reader came to a page for, and writes it as
// Markdown or plain text.
//
// [Find] reads the DOM once into an outline, and never changes it. Menus and
// footers are pruned from the outline, and one node is chosen as the root: the
// page's main or article, or else the container of what readability keeps. That
// node is then written whole, so that no list, table or code block in it is lost.
//
// Work is linear in the page. Readability is not, so large pages are spared it.
package content

import (
	"errors"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// MaxBytes bounds the result, which long links and deep indents can make far larger than the page.
const MaxBytes = 128 << 20

// ErrTooLarge reports a result of more than [MaxBytes].
var ErrTooLarge = errors.New("the page's content comes to more than 128 MiB")

// Main is the main content of a page.
type Main struct {
	heading *node // nil if root has its own
	root    *node
}

// Find returns a document's main content. The title heads a page that has no heading.
func Find(doc *html.Node, title string, rules Rules) Main {
	if named := rules.named(doc); named != nil {
		return Main{root: named}
	}
	whole := outline(doc, rules)
	headings := whole.outermost((*node).isHeading, holdsHeading) // pruning may take one with its header
	root := choose(whole)
	if root.isEmpty() { // an index page is all menu
		root = outline(doc, rules)
		if main := declaredMain(root); main != nil {
			root = main
		}
	}
	return Main{headingFor(root, headings, string(appendCollapsed(nil, title))), root}
}

// Markdown returns the content as CommonMark with GitHub's tables. Resolve makes
// a link absolute, and returns "" for one that is to be left out.
func (m Main) Markdown(resolve func(link string) string) (string, error) {
	return m.write(&writer{resolve: resolve})
}

// Text returns the content with a blank line between blocks, and tabs between a table's cells.
func (m Main) Text() (string, error) { return m.write(&writer{plain: true}) }

func (m Main) write(w *writer) (string, error) {
	w.out = make([]byte, 0, m.root.chars+m.root.chars/2)
	if m.heading != nil {
		w.node(m.heading)
	}
	w.node(m.root)
	if w.endBlock(); w.full() {
		return "", ErrTooLarge
	}
	return strings.ToValidUTF8(string(w.out), "\ufffd"), nil
}

// headingFor returns the heading that root lacks. A first line that repeats the title becomes one in place.
func headingFor(root *node, headings []*node, title string) *node {
	opening := root.opening()
	if opening == nil {
		return nil
	}
	if (opening.tag == atom.Div || opening.tag == atom.P) && opening.reads(title) {
		opening.tag = atom.H1
		return nil
	}
	if root.holds&holdsH1 != 0 {
		return nil
	}
	var nearest *node
	titled := opening.reads(title)
	for _, h := range headings {
		// An h1 that is all link is the site's logo.
		if h.order < root.order && (h.tag == atom.H1 && h.prose() > 0 || !titled && h.reads(title)) {
			nearest = h
		}
	}
	if nearest != nil || opening.isHeading() || title == "" {
		return nearest
	}
	return &node{tag: atom.H1, first: &node{src: &html.Node{Type: html.TextNode, Data: title}}}
}

// reads allows for no-break spaces, which count towards chars.
func (n *node) reads(text string) bool { return n.chars <= 2*len(text) && Text(n.src) == text }

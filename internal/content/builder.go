package content

import (
	"cmp"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// maxDepth bounds an outline, which slots and streamed content could nest far deeper than the DOM.
const maxDepth = 1024

// A builder reads a DOM into an outline, in the order in which a browser would show it.
type builder struct {
	rules Rules
	nodes *arena[node]
	// lenient takes the text of controls and hidden elements too, for a page that has no other.
	lenient bool
	depth   int

	streams streams
	slots   slots
	folds   folds
}

// A cursor is where the next node goes.
type cursor struct{ parent, last *node }

func (at *cursor) add(n *node) {
	if at.last == nil {
		at.parent.first = n
	} else {
		at.last.next = n
	}
	at.last = n
}

// betweenBlocks reports whether white space here would not show.
func (at *cursor) betweenBlocks() bool {
	if at.last == nil {
		return isBlock(at.parent.tag)
	}
	return isBlock(at.last.tag)
}

// outline returns a node that holds the whole document, or else the given parts, which are taken to be in view.
func (b *builder) outline(doc *html.Node, parts []*html.Node) *node {
	b.streams.doc = doc
	root := b.node(atom.Div, doc, nil)
	at := cursor{parent: root}
	if parts == nil {
		b.fill(&at, doc)
	}
	for _, src := range parts {
		var e element
		if e.read(src); !isBlock(e.role) { // each part stands alone
			at.add(b.node(atom.Div, src, root))
		}
		e.traits = 0
		b.element(&at, &e)
	}
	root.total()
	b.folds.settle(root)
	return root
}

func (b *builder) node(tag atom.Atom, src *html.Node, parent *node) *node {
	n := b.nodes.next()
	n.tag, n.src, n.parent = tag, src, parent
	return n
}

// fill adds what an element shows.
func (b *builder) fill(at *cursor, from *html.Node) {
	b.depth++
	for src := from.FirstChild; src != nil; src = src.NextSibling {
		if src.DataAtom != atom.Template {
			b.add(at, src)
		} else if isShadowRoot(src) {
			b.fillShadow(at, src)
			break
		} else {
			src = b.fillStreamed(at, src)
		}
	}
	b.depth--
}

func (b *builder) add(at *cursor, src *html.Node) {
	switch {
	case src.Type == html.TextNode:
		if chars := visibleBytes(src.Data); chars > 0 || !at.betweenBlocks() {
			n := b.node(0, src, at.parent)
			n.chars = chars
			at.add(n)
		}
	case src.Type != html.ElementNode || b.rules.drops(src):
	case src.DataAtom == atom.Slot:
		b.fillSlot(at, src)
	default:
		var e element
		if e.read(src); b.lenient {
			e.reveal()
		}
		if !e.silent && (e.traits&hidden == 0 || b.streams.admit(&e)) {
			b.element(at, &e)
		}
	}
}

func (b *builder) element(at *cursor, e *element) {
	custom := e.DataAtom == 0 && strings.Contains(e.Data, "-")
	if e.role == 0 && e.traits == 0 && !custom {
		b.fill(at, e.Node)
		return
	}
	n := b.node(cmp.Or(e.role, atom.Span), e.Node, at.parent)
	if n.traits = e.traits; n.traits != 0 {
		b.folds.note(n, e.controls)
	}
	if n.isOpaque() {
		n.chars, n.holds = opaqueBytes(n), n.own()
	} else {
		b.fill(&cursor{parent: n}, e.Node)
		if n.total(); n.tag == atom.Span && (n.holds&holdsBlock != 0 || n.traits&panel != 0) {
			n.tag = atom.Div
		}
	}
	// A phrase that screen readers skip is an icon, or the picture of something that they are told in another way.
	if n.traits&unspoken == 0 || n.holds&holdsBlock != 0 || isLabelledFigure(e.Node) {
		at.add(n)
	}
}

// isLabelledFigure reports whether an element is a number, such as a price, that screen readers get from its parent's label.
func isLabelledFigure(n *html.Node) bool {
	text := n.FirstChild
	return text != nil && text.Type == html.TextNode && len(text.Data) < fewWords && strings.ContainsAny(text.Data, "0123456789") &&
		len(n.Parent.Attr) < maxNamed && attr(n.Parent, "aria-label") != ""
}

func opaqueBytes(n *node) (count int32) {
	for d := range n.src.Descendants() {
		if d.Type == html.TextNode && (n.tag != atom.Svg || d.Parent.Data == "text" || d.Parent.Data == "tspan") {
			count += visibleBytes(d.Data)
		}
	}
	return count
}

func visibleBytes(text string) (count int32) {
	for i := range len(text) {
		if text[i] > ' ' {
			count++
		}
	}
	return count
}

package content

import (
	"iter"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A node is a text, or an element that matters to a reader. Spans and the like are left out.
type node struct {
	tag                 atom.Atom // zero for a text; any plain block is a div
	src                 *html.Node
	parent, first, next *node
	order               int

	chars, linked int // bytes other than white space: in all, and within links
	holds         holding
	hint          hint
}

// A holding says what a node is or contains.
type holding uint8

const (
	holdsBlock holding = 1 << iota
	holdsHeading
	holdsH1
	holdsPre
	holdsTable
	holdsImage
	holdsMain
	holdsArticle
)

func (n *node) prose() int      { return n.chars - n.linked }
func (n *node) isHeading() bool { return headingLevel(n.tag) > 0 }

func (n *node) children() iter.Seq[*node] {
	return func(yield func(*node) bool) {
		for c := n.first; c != nil && yield(c); c = c.next {
		}
	}
}

// outermost lists the nodes that match, and lie within no other. It looks only where there is a holding.
func (n *node) outermost(match func(*node) bool, where holding) (found []*node) {
	var visit func(*node)
	visit = func(n *node) {
		if match(n) {
			found = append(found, n)
		} else if n.holds&where != 0 {
			for c := range n.children() {
				visit(c)
			}
		}
	}
	visit(n)
	return found
}

// opening returns the heading, or else the innermost block, in which the text begins.
func (n *node) opening() (block *node) {
	for n != nil && n.tag != 0 && n.chars > 0 {
		if n.isHeading() {
			return n
		}
		if isBlock(n.tag) {
			block = n
		}
		for n = n.first; n != nil && n.chars == 0; {
			n = n.next
		}
	}
	return block
}

// isEmpty reports whether there is nothing but headings.
func (n *node) isEmpty() bool {
	chars := n.chars
	for _, heading := range n.outermost((*node).isHeading, holdsHeading) {
		chars -= heading.prose()
	}
	return chars == 0 && n.holds&holdsImage == 0
}

// total works out an element's measures from its children's.
func (n *node) total() {
	if n.first == nil && (n.tag == 0 || n.tag == atom.Pre || n.tag == atom.Math || n.tag == atom.Svg) {
		return
	}
	n.chars, n.linked, n.holds = 0, 0, n.own()
	for c := range n.children() {
		n.chars, n.linked, n.holds = n.chars+c.chars, n.linked+c.linked, n.holds|c.holds
	}
	if n.tag == atom.A {
		n.linked = n.chars
	}
}

func (n *node) own() holding {
	switch n.tag {
	case atom.H1:
		return holdsBlock | holdsHeading | holdsH1
	case atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		return holdsBlock | holdsHeading
	case atom.Pre:
		return holdsBlock | holdsPre
	case atom.Table:
		return holdsBlock | holdsTable
	case atom.Main:
		return holdsBlock | holdsMain
	case atom.Article:
		return holdsBlock | holdsArticle
	case atom.Img:
		return holdsImage
	case atom.Td, atom.Th:
		return 0
	}
	if isBlock(n.tag) {
		return holdsBlock
	}
	return 0
}

type builder struct {
	rules Rules
	slab  []node
	count int
}

func outline(doc *html.Node, rules Rules) *node {
	b := builder{rules: rules}
	root := b.node(atom.Div, doc, nil)
	b.fill(root, &root.first, doc)
	root.total()
	return root
}

func (b *builder) node(tag atom.Atom, src *html.Node, parent *node) *node {
	if len(b.slab) == 0 {
		b.slab = make([]node, min(32+b.count, 512))
	}
	n := &b.slab[0]
	b.slab, b.count = b.slab[1:], b.count+1
	n.tag, n.src, n.parent, n.order = tag, src, parent, b.count
	return n
}

// fill adds from's children to parent at tail, and returns the new tail.
func (b *builder) fill(parent *node, tail **node, from *html.Node) **node {
	for src := from.FirstChild; src != nil; src = src.NextSibling {
		var n *node
		switch {
		case src.Type == html.TextNode:
			n = b.node(0, src, parent)
			n.chars = visibleBytes(src.Data)
		case src.Type != html.ElementNode || isSilent(src) || b.rules.drops(src):
			continue
		case roleOf(src) == 0:
			tail = b.fill(parent, tail, src)
			continue
		default:
			n = b.element(src, parent)
		}
		*tail, tail = n, &n.next
	}
	return tail
}

func (b *builder) element(src *html.Node, parent *node) *node {
	n := b.node(roleOf(src), src, parent)
	n.hint = hintOf(src, n.tag)
	switch n.tag {
	case atom.Pre, atom.Math, atom.Svg: // these are written straight from the DOM
		for d := range src.Descendants() {
			if d.Type == html.TextNode && (n.tag != atom.Svg || d.Parent.Data == "text" || d.Parent.Data == "tspan") {
				n.chars += visibleBytes(d.Data)
			}
		}
		n.holds = n.own()
	default:
		b.fill(n, &n.first, src)
		n.total()
	}
	return n
}

func visibleBytes(text string) (count int) {
	for i := range len(text) {
		if text[i] > ' ' {
			count++
		}
	}
	return count
}

package content

import (
	"iter"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A node is a text, or an element that matters to a reader. Spans and the like are left out.
type node struct {
	src                 *html.Node
	parent, first, next *node
	tag                 atom.Atom // zero for a text; any plain block is a div

	chars, linked int32 // bytes other than white space: in all, and within links
	holds         holding
	traits        traits
	dropped       bool
}

// A holding says what a node is or contains.
type holding uint16

const (
	holdsBlock holding = 1 << iota
	holdsHeading
	holdsH1
	holdsPre
	holdsTable
	holdsImage
	holdsMain
	holdsDiv
	holdsCode
)

func (n *node) prose() int32    { return n.chars - n.linked }
func (n *node) isHeading() bool { return headingLevel(n.tag) > 0 }

func (n *node) children() iter.Seq[*node] {
	return func(yield func(*node) bool) {
		for c := n.first; c != nil && yield(c); c = c.next {
		}
	}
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

// sweep takes out all the nodes below n that are marked as dropped.
func (n *node) sweep() {
	for c := n.first; c != nil; c = c.next {
		if c.first != nil && !c.dropped {
			c.sweep()
		}
	}
	n.unlinkDropped()
}

// unlinkDropped takes out the children that are marked as dropped, and works out the measures again.
func (n *node) unlinkDropped() {
	for link := &n.first; *link != nil; {
		if c := *link; c.dropped {
			*link = c.next
		} else {
			link = &c.next
		}
	}
	n.total()
}

// isOpaque reports whether a node is written straight from the DOM, and so has no children.
func (n *node) isOpaque() bool {
	return n.tag == 0 || n.tag == atom.Pre || n.tag == atom.Math || n.tag == atom.Svg
}

// total works out an element's measures from its children's.
func (n *node) total() {
	if n.isOpaque() {
		return
	}
	n.chars, n.linked, n.holds = 0, 0, n.own()
	for c := n.first; c != nil; c = c.next {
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
	case atom.Div, atom.Article:
		return holdsBlock | holdsDiv
	case atom.Code, atom.Math:
		return holdsCode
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

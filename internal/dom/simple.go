package dom

import (
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/crawl/crawl/internal/scan"
)

// Most of a page is text, inline elements and end tags that match, for which the rules of the
// body come to no more than append, push and pop. This file does that without the detour
// through tokens and modes. The tree would be the same without it.

// isSimple reports whether the builder is in the state that readSimple needs, and keeps.
func (b *builder) isSimple() bool {
	return (b.mode == inBody || b.mode == inCell) && !b.framesetOK && !b.mustReopen()
}

// readSimple reads on until it meets markup that needs the full rules.
func (b *builder) readSimple() {
	page := b.page
	for !b.budget.spent() {
		top := b.open.top()
		if top.is(foreign) {
			return
		}
		i := b.pos
		if i < len(page) && page[i] != '<' {
			if i = nextMarkup(page, i); i > b.nul || !takesNewText(top) {
				return
			}
			appendChild(top.node, b.newNode(html.TextNode, b.text(b.pos, i, bodyText)))
			b.pos = i
		}
		switch {
		case i+1 >= len(page) || page[i] != '<':
			return
		case page[i+1] == '/':
			if !b.closeSimple(top) {
				return
			}
		case !scan.IsLetter(page, i+1):
			return
		case !b.openSimple(top):
			return
		}
	}
}

// takesNewText reports whether text goes into e unchanged, as a node of its own.
func takesNewText(e element) bool {
	if last := e.node.LastChild; last != nil {
		return last.Type != html.TextNode
	}
	return e.atom != atom.Pre && e.atom != atom.Listing
}

// openSimple handles the start tag at pos, and reports whether the state is still simple.
func (b *builder) openSimple(parent element) bool {
	t := &b.token
	if b.readTag(startTag, b.pos+len("<")); t.kind != startTag {
		return false
	}
	if t.traits&anyRule != 0 {
		b.process()
		return b.isSimple()
	}
	n := b.newNode(html.ElementNode, t.name)
	n.DataAtom, n.Attr = t.atom, t.attributes
	appendChild(parent.node, n)
	b.open.push(element{n, t.atom, t.traits})
	return true
}

// closeSimple handles the end tag at pos if it is plainly that of top, and reports whether to go on.
func (b *builder) closeSimple(top element) bool {
	name := b.pos + len("</")
	end := name + len(top.node.Data)
	if end >= len(b.page) || b.page[end] != '>' || string(b.page[name:end]) != top.node.Data ||
		top.is(special) && !top.is(container|heading|impliedEnd) {
		return false
	}
	if top.is(formatting) && !b.active.dropLast(top.node) {
		return false
	}
	b.pos = end + 1
	b.open.pop()
	return !top.is(formatting) || !b.mustReopen()
}

// appendChild is parent.AppendChild for a node that is known to be new.
func appendChild(parent, n *html.Node) {
	if last := parent.LastChild; last != nil {
		last.NextSibling, n.PrevSibling = n, last
	} else {
		parent.FirstChild = n
	}
	parent.LastChild, n.Parent = n, parent
}

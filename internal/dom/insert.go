package dom

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

func (b *builder) newNode(kind html.NodeType, data string) *html.Node {
	b.budget.size++
	n := b.memory.newNode()
	n.Type, n.Data = kind, data
	return n
}

func (b *builder) copyAttributes(list []html.Attribute) []html.Attribute {
	b.budget.size += len(list)
	return b.memory.keepAttributes(append(b.memory.attributeRoom(), list...))
}

// A place is where a node goes: in parent, before a child or else at the end.
type place struct{ parent, before *html.Node }

// placeIn is the standard's appropriate place for inserting a node into target.
func (b *builder) placeIn(target element) place {
	if !b.fosterParenting || !target.is(fostering) {
		return place{parent: target.node}
	}
	host := b.open.elements[b.open.findAny(endsTableScope, wholeStack)]
	if host.atom == atom.Table {
		return place{host.node.Parent, host.node}
	}
	return place{parent: host.node}
}

func (b *builder) insert(n *html.Node) {
	at := b.placeIn(b.open.top())
	at.parent.InsertBefore(n, at.before)
}

// openElement inserts an element for the current start tag, and leaves it open.
func (b *builder) openElement() *html.Node { return b.openNamed(b.token.tagName, b.token.attributes) }

// openImplied opens an element whose start tag was left out.
func (b *builder) openImplied(name atom.Atom) *html.Node { return b.openNamed(nameOf(name), nil) }

func (b *builder) openNamed(name tagName, attributes []html.Attribute) *html.Node {
	n := b.newNode(html.ElementNode, name.name)
	n.DataAtom, n.Attr = name.atom, attributes
	if len(b.open.elements) == 0 {
		b.document.AppendChild(n)
	} else {
		b.insert(n)
	}
	b.open.push(element{n, name.atom, name.traits})
	return n
}

// insertVoid inserts an element that has no content.
func (b *builder) insertVoid() {
	b.openElement()
	b.open.pop()
}

// insertRawText inserts an element that holds only text, with that text.
func (b *builder) insertRawText() {
	n := b.openElement()
	content := b.readRawText()
	if n.DataAtom == atom.Textarea {
		content = trimLeadingNewline(content)
	}
	b.insertText(content)
	b.open.pop()
}

// ignoreRawTextTag drops a start tag that is out of place. What it holds is still text.
func (b *builder) ignoreRawTextTag() {
	b.token.kind, b.token.data = text, b.readRawText()
	b.process()
}

func trimLeadingNewline(s string) string {
	return strings.TrimPrefix(strings.TrimPrefix(s, "\r"), "\n")
}

func (b *builder) insertComment() { b.appendComment(b.open.top().node) }

func (b *builder) appendComment(parent *html.Node) {
	parent.AppendChild(b.newNode(html.CommentNode, b.token.data))
}

// insertText adds to the text node before the place, if there is one.
func (b *builder) insertText(s string) {
	if s == "" {
		return
	}
	at := b.placeIn(b.open.top())
	previous := at.parent.LastChild
	if at.before != nil {
		previous = at.before.PrevSibling
	}
	if previous == nil || previous.Type != html.TextNode {
		at.parent.InsertBefore(b.newNode(html.TextNode, s), at.before)
		return
	}
	b.extendText(previous, s)
}

func (b *builder) extendText(n *html.Node, s string) {
	const short = 64 // cheaper to copy again than to remember
	if len(n.Data) < short {
		n.Data += s
		return
	}
	whole := b.joined[n]
	if whole == nil {
		if b.joined == nil {
			b.joined = map[*html.Node]*strings.Builder{}
		}
		whole = new(strings.Builder)
		whole.WriteString(n.Data)
		b.joined[n] = whole
	}
	whole.WriteString(s)
	n.Data = whole.String()
}

// insertLeadingSpace takes the white space off the front of a text token, and reports whether that was all of it.
func (b *builder) insertLeadingSpace() bool {
	whole := b.token.data
	b.token.data = trimLeadingSpace(whole)
	b.insertText(whole[:len(whole)-len(b.token.data)])
	return b.token.data == ""
}

// dropLeadingSpace is insertLeadingSpace for where white space is ignored.
func (b *builder) dropLeadingSpace() bool {
	b.token.data = trimLeadingSpace(b.token.data)
	return b.token.data == ""
}

// mergeAttributes gives the html or body element those attributes of a repeated start tag that it lacks.
func (b *builder) mergeAttributes(n *html.Node) {
	for _, a := range b.token.attributes {
		if b.budget.steps <= maxSteps && !b.budget.hasAttribute(n.Attr, a.Key) {
			n.Attr = append(n.Attr, a)
		}
	}
}

func detach(n *html.Node) {
	if n.Parent != nil {
		n.Parent.RemoveChild(n)
	}
}

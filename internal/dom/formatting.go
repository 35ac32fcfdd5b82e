package dom

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A formattingList is the standard's list of active formatting elements. A marker is nil.
// Its searches return an index, or -1.
type formattingList struct {
	entries []*html.Node
	budget  *budget
}

func (l *formattingList) addMarker() { l.entries = append(l.entries, nil) }

func (l *formattingList) clearToMarker() {
	i := len(l.entries) - 1
	for i > 0 && l.entries[i] != nil {
		i--
	}
	l.entries = l.entries[:max(i, 0)]
}

// add keeps at most three equal elements after the last marker.
func (l *formattingList) add(n *html.Node) {
	if len(n.Attr) > 1 { // as html.Parse does; it also makes comparing them linear
		slices.SortFunc(n.Attr, func(a, b html.Attribute) int { return strings.Compare(a.Key, b.Key) })
	}
	equal := 0
	for i := len(l.entries) - 1; i >= 0 && l.entries[i] != nil; i-- {
		l.budget.steps += 1 + len(n.Attr)
		if other := l.entries[i]; other.DataAtom == n.DataAtom && slices.Equal(other.Attr, n.Attr) {
			if equal++; equal >= 3 {
				l.remove(i)
			}
		}
	}
	l.entries = append(l.entries, n)
}

func (l *formattingList) remove(i int) { l.entries = slices.Delete(l.entries, i, i+1) }

// dropLast removes n if it is the last entry.
func (l *formattingList) dropLast(n *html.Node) bool {
	last := len(l.entries) - 1
	if last < 0 || l.entries[last] != n {
		return false
	}
	l.entries = l.entries[:last]
	return true
}

// find looks no further than the last marker.
func (l *formattingList) find(name atom.Atom) int {
	for i := len(l.entries) - 1; i >= 0 && l.entries[i] != nil; i-- {
		if l.budget.steps++; l.entries[i].DataAtom == name {
			return i
		}
	}
	return -1
}

func (l *formattingList) findNode(n *html.Node) int {
	for i := len(l.entries) - 1; i >= 0; i-- {
		if l.budget.steps++; l.entries[i] == n {
			return i
		}
	}
	return -1
}

func (b *builder) mustReopen() bool {
	n := len(b.active.entries)
	return n > 0 && b.isClosed(b.active.entries[n-1])
}

func (b *builder) isClosed(entry *html.Node) bool {
	return entry != nil && b.open.findNode(entry, wholeStack) < 0
}

// reopenFormatting reconstructs the active formatting elements: those that were closed without their end tags.
func (b *builder) reopenFormatting() {
	entries := b.active.entries
	i := len(entries)
	for i > 0 && b.isClosed(entries[i-1]) {
		i--
	}
	for ; i < len(entries); i++ {
		e := b.cloneFormatting(entries[i])
		b.insert(e.node)
		b.open.push(e)
		entries[i] = e.node
	}
}

func (b *builder) cloneFormatting(n *html.Node) element {
	clone := b.newNode(html.ElementNode, n.Data)
	clone.DataAtom, clone.Attr = n.DataAtom, b.copyAttributes(n.Attr)
	for _, a := range n.Attr {
		b.budget.steps += stepsPerCopiedByte * (len(a.Key) + len(a.Val))
	}
	return element{clone, n.DataAtom, formatting}
}

// openFormatting handles the start tag of a formatting element.
func (b *builder) openFormatting() {
	switch b.token.atom {
	case atom.A:
		if i := b.active.find(atom.A); i >= 0 {
			unclosed := b.active.entries[i]
			b.closeFormatting()
			if i = b.active.findNode(unclosed); i >= 0 {
				b.active.remove(i)
			}
			if i = b.open.findNode(unclosed, wholeStack); i >= 0 {
				b.open.remove(i)
			}
		}
	case atom.Nobr:
		if b.reopenFormatting(); b.open.find(atom.Nobr, endsScope) >= 0 {
			b.closeFormatting()
		}
	}
	b.reopenFormatting()
	b.active.add(b.openElement())
}

// closeFormatting is the standard's adoption agency algorithm, which closes the formatting
// element that the current tag names even when blocks have been opened inside it.
func (b *builder) closeFormatting() {
	name := b.token.atom
	if top := b.open.top(); top.atom == name && b.active.findNode(top.node) < 0 {
		b.open.pop()
		return
	}
	for range 8 {
		listed := b.active.find(name)
		if listed < 0 {
			b.closeOrdinary()
			return
		}
		n := b.active.entries[listed]
		at := b.open.findNode(n, endsScope)
		if at < 0 {
			if b.open.findNode(n, wholeStack) < 0 {
				b.active.remove(listed)
			}
			return
		}
		distance := slices.IndexFunc(b.open.elements[at:], func(e element) bool { return e.is(special) })
		if distance < 0 {
			b.open.closeFrom(at)
			b.active.remove(listed)
			return
		}
		b.adopt(at, at+distance, listed)
	}
}

// adopt moves the open block at furthest out of the formatting element at outer, and puts a copy
// of that element inside the block. The bookmark is where the copy goes in the formatting list.
func (b *builder) adopt(outer, furthest, bookmark int) {
	original, furthestBlock := b.open.elements[outer].node, b.open.elements[furthest].node
	last := furthestBlock
	for i, round := furthest-1, 1; i > outer; i, round = i-1, round+1 {
		listed := b.active.findNode(b.open.elements[i].node)
		if listed >= 0 && round > 3 {
			b.active.remove(listed)
			if listed < bookmark {
				bookmark--
			}
			listed = -1
		}
		if listed < 0 {
			b.open.remove(i)
			furthest--
			continue
		}
		clone := b.cloneFormatting(b.open.elements[i].node)
		b.open.elements[i], b.active.entries[listed] = clone, clone.node
		if last == furthestBlock {
			bookmark = listed + 1
		}
		detach(last)
		clone.node.AppendChild(last)
		last = clone.node
	}
	detach(last)
	at := b.placeIn(b.open.elements[outer-1])
	at.parent.InsertBefore(last, at.before)

	clone := b.cloneFormatting(original)
	for child := furthestBlock.FirstChild; child != nil; child = furthestBlock.FirstChild {
		b.budget.steps += 4
		furthestBlock.RemoveChild(child)
		clone.node.AppendChild(child)
	}
	furthestBlock.AppendChild(clone.node)

	b.active.entries = slices.Insert(b.active.entries, bookmark, clone.node)
	b.active.remove(b.active.findNode(original))
	b.open.elements = slices.Insert(b.open.elements, furthest+1, clone)
	b.open.remove(outer)
}

package content

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

const (
	// shortText is about two sentences.
	shortText = 200
	// fewWords is about five.
	fewWords = 30
)

// A block is what is kept or dropped as one: a paragraph, a heading, a listing
// of code, a plain list, a table of data, or a bunch of links.
type block struct {
	first, end *node // the siblings from first up to end
	box        *box  // the innermost that holds it
	group      *box  // the innermost that holds other blocks too
	tag        atom.Atom
	holds      holding
	named      kinds // by its own markup, and that of any wrappers round it alone
	heading    int32 // the index of the last heading before it, or -1
	wording
	chars, linked int32

	terms       termRange // of its wording
	inlineNames termRange // of the elements within it that hold its first words

	likes    int32 // its place in the survey's
	repeats  int32 // how many blocks have its text
	repeated bool  // one of them comes before it
	kept     bool
	guess    float32 // at how like content it is, before the model is asked
	chance   float32 // that it is content, by the model
}

func (b *block) prose() int32    { return b.chars - b.linked }
func (b *block) isHeading() bool { return headingLevel(b.tag) > 0 }

// A box is an element that holds blocks.
type box struct {
	*node
	outer      *box // the next one out
	group      *box // the next one out that holds more blocks
	named      *box // the next one out that has kinds
	kinds      kinds
	names      termRange
	start, end int32 // its blocks
	depth      int32
	path       uint32  // a hash of its tag and class, and of those of the boxes round it
	score      float32 // how much content lies directly in it
}

func (x *box) size() int32        { return x.end - x.start }
func (x *box) has(index int) bool { return int(x.start) <= index && index < int(x.end) }

// A layout is a page cut into blocks.
type layout struct {
	blocks []block
	boxes  []*box // each after the one that holds it
	slab   arena[box]
	terms  []term
	claims claims
	title  int // the block that heads the page, or -1
}

// divide cuts an outline into blocks.
func (l *layout) divide(root *node, title string) {
	l.claims = readClaims(root.src, title)
	l.cut(root, nil, false)
	for _, x := range l.boxes {
		if x.group = x.outer; x.outer != nil && x.outer.size() == x.size() {
			x.group = x.outer.group
		}
	}
	heading := int32(-1)
	for i := range l.blocks {
		b := &l.blocks[i]
		for b.group = b.box; b.group.size() == 1 && b.group.outer != nil; b.group = b.group.outer {
			b.named |= b.group.kinds
		}
		if b.heading = heading; b.isHeading() {
			heading = int32(i)
		}
	}
	l.title = l.findTitle(title)
}

// cut adds the blocks within a node.
func (l *layout) cut(n *node, outer *box, inLink bool) {
	x := l.open(n, outer)
	inLink = inLink || n.tag == atom.A
	if outer != nil && x.isWhole() {
		l.add(x, n, n.next, inLink)
	} else {
		run := n.first
		for c := n.first; c != nil; c = c.next {
			if c.holds&holdsBlock != 0 || isBlock(c.tag) {
				l.add(x, run, c, inLink)
				if run = c.next; c.chars > 0 {
					l.cut(c, x, inLink)
				}
			}
		}
		l.add(x, run, nil, inLink)
	}
	x.end = int32(len(l.blocks))
}

func (l *layout) open(n *node, outer *box) *box {
	x := l.slab.next()
	l.boxes = append(l.boxes, x)
	x.node, x.outer, x.start = n, outer, int32(len(l.blocks))
	x.names = l.addNames(n.src)
	if x.kinds = kindsOf(n.src); n.traits&unspoken != 0 {
		x.kinds |= 1 << offscreen
	}
	if outer != nil {
		x.path = outer.path*31 + uint32(n.src.DataAtom)
		for _, c := range []byte(attr(n.src, "class")) { // numbers and later names tell one post from the next
			if c == ' ' || c >= '0' && c <= '9' {
				break
			}
			x.path = x.path*31 + uint32(c)
		}
		if x.depth, x.named = outer.depth+1, outer; outer.kinds == 0 {
			x.named = outer.named
		}
	}
	return x
}

// isWhole reports whether a box would make no sense with parts missing, or is all of a kind.
func (x *box) isWhole() bool {
	switch {
	case x.tag == atom.Pre || x.isHeading() || x.tag == atom.Summary, x.tag == atom.Table && x.isData():
		return true
	case x.holds&(holdsH1|holdsPre|holdsMain) != 0 || x.src.DataAtom == atom.Body || x.src.DataAtom == atom.Html:
		return false
	case x.kinds.has(navigation) && x.kinds&(1<<body|1<<manual) == 0 && x.linked > 2*x.prose() && x.chars < x.outer.chars:
		return true
	case x.holds&holdsHeading != 0:
		return false
	case (x.tag == atom.Ul || x.tag == atom.Ol) && x.holds&(holdsDiv|holdsTable) == 0:
		return true
	}
	return x.prose() < x.chars/10 && x.chars < x.outer.chars
}

// isData tells a table of data from one that lays out a page.
func (n *node) isData() bool {
	for tr := range n.children() {
		for c := range tr.children() {
			if c.tag == atom.Th {
				return n.holds&holdsH1 == 0
			}
			if c.chars > longCell || c.holds&holdsTable != 0 || c.holdsSection() {
				return false
			}
		}
	}
	return true
}

// holdsSection reports whether a cell has a heading with something under it. A heading alone only labels a row or a column.
func (n *node) holdsSection() bool {
	if n.holds&holdsHeading == 0 {
		return false
	}
	heading := n.opening()
	return n.holds&holdsH1 != 0 || heading == nil || !heading.isHeading() || heading.chars < n.chars || n.parent.next == nil && n.parent.parent.first == n.parent
}

// add makes a block of the siblings from first up to end, if they have any text.
func (l *layout) add(x *box, first, end *node, inLink bool) {
	b := block{first: first, end: end, box: x, tag: x.tag}
	for n := first; n != end; n = n.next {
		b.chars, b.linked, b.holds = b.chars+n.chars, b.linked+n.linked, b.holds|n.holds
	}
	if b.chars == 0 {
		return
	}
	if inLink {
		b.linked = b.chars
	}
	var opening *html.Node
	b.brief = b.chars < 2*shortText && b.holds&holdsCode == 0
	b.terms.start = int32(len(l.terms))
	for n := first; n != end; n = n.next {
		b.read(n, &opening, l)
	}
	b.terms.end = int32(len(l.terms))
	b.inlineNames = termRange{b.terms.end, b.terms.end}
	// A byline or a credit is often a span that fills its paragraph.
	if opening != nil && b.brief && 6*len(opening.Data) > int(b.chars) {
		for e, steps := opening.Parent, 0; e != nil && e != x.src && steps < 4; e, steps = e.Parent, steps+1 {
			b.named, b.inlineNames.end = b.named|kindsOf(e), l.addNames(e).end
		}
	}
	l.blocks = append(grow(l.blocks, 1), b)
}

// findTitle prefers a heading that the page's title repeats, and then an h1 that is no link, as a logo is.
func (l *layout) findTitle(title string) int {
	best, bestRank := -1, 0
	title = strings.ToLower(title)
	for i := range l.blocks {
		b := &l.blocks[i]
		if !b.isHeading() {
			continue
		}
		rank := 0
		if b.tag == atom.H1 && (b.linked < b.chars || b.anchors > 0 || attr(b.box.src, "itemprop") != "" && b.chars > fewWords) {
			rank = 2
		}
		if int(b.chars) <= 2*len(title) && (b.tag == atom.H1 || best < 0 || bestRank < 3) {
			if text := strings.ToLower(b.text()); strings.HasPrefix(title, text) && 4*len(text) > len(title) || strings.Contains(title, text) && 2*len(text) > len(title) {
				rank += 3
			}
		}
		if rank > 0 && b.box.within(1<<mainElement|1<<articleElement) {
			rank++
		}
		if rank > bestRank {
			best, bestRank = i, rank
		}
	}
	return best
}

// within reports whether a box, or one near enough round it, is of one of some kinds.
func (x *box) within(some kinds) bool {
	for steps := 0; x != nil && steps < maxNamed; x, steps = x.named, steps+1 {
		if x.kinds&some != 0 {
			return true
		}
	}
	return false
}

// text returns a block as plain text.
func (b *block) text() string {
	w := writer{plain: true, limit: DefaultMaxBytes}
	for n := b.first; n != b.end; n = n.next {
		w.node(n)
	}
	w.endBlock()
	return string(w.out)
}

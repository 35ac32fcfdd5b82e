package content

import "golang.org/x/net/html/atom"

const (
	// margins are the kinds of box that lie round the content.
	margins kinds = 1<<navigation | 1<<footer | 1<<popup | 1<<sidebar | 1<<header
	// extras are those that lie within it or after it, and are no part of it.
	extras kinds = 1<<comments | 1<<sharing | 1<<related | 1<<promotion | 1<<byline | 1<<form | 1<<contents | 1<<offscreen
)

// isClutter reports whether a block's markup says that it is no content, and its text does not say otherwise.
func (s *survey) isClutter(b *block, home *box) bool {
	named, linky := b.kindsWithin(home)
	switch {
	case b.holds&holdsPre != 0 || named.has(note):
		return false
	case named&(1<<popup|1<<comments|1<<sharing|1<<related|1<<promotion|1<<form|1<<footer) != 0:
		return true
	case b.named.has(articleElement) && b.prose() == 0, s.isUnderRelated(b, home): // teasers
		return true
	case b.tag == atom.Table && b.chance > doubtful && named&(1<<navigation|1<<contents) == 0: // whatever its sticky-header or its links suggest
		return false
	case b.says.has(form) && b.last == '?' && b.chars < fewWords && !b.isHeading() && b.chance < likely: // "Was this helpful?"
		return true
	case named.has(contents): // that of a chapter leads to other pages, and is what the page is for
		return 2*b.anchors >= b.links
	case named.has(offscreen) && b.chars < fewWords, named.has(navigation) && b.linked > 0 && b.chars < shortText:
		return true
	}
	return named&(margins|1<<byline) != 0 && linky || named&margins != 0 && !home.isDeclared() && !b.isHeading() && b.chance < likely
}

// kindsWithin returns the kinds of the boxes between a block and home, and whether it or one of them is mostly
// links. It passes over wrappers, which hold too much to be what their names say.
func (b *block) kindsWithin(home *box) (named kinds, linky bool) {
	named, linky = b.named, b.linked >= b.prose()
	for x, steps := b.group, 0; x != nil && x.depth > home.depth && steps < maxNamed; x, steps = x.named, steps+1 {
		isMenu := x.kinds&(margins|extras) != 0 && x.linked >= x.prose() || x.kinds.has(navigation) && 3*x.linked >= x.prose()
		if x.holds&(holdsH1|holdsMain|holdsPre) == 0 && (isMenu || 2*x.chars < home.chars+shortText) {
			named, linky = named|x.kinds, linky || isMenu
		}
	}
	return named, linky
}

// isUnderRelated reports whether a block is in a group of links that is headed "Related posts" or the like.
func (s *survey) isUnderRelated(b *block, home *box) bool {
	heading := b
	if !b.isHeading() {
		if !b.group.has(int(b.heading)) {
			return false
		}
		heading = &s.blocks[b.heading]
	}
	return heading.says.has(related) && heading.chars < fewWords && b.group != home && 2*b.group.linked >= b.group.prose() && !home.within(1<<manual)
}

// localKinds returns a block's kinds, with those of its group if that is small.
func (b *block) localKinds() kinds {
	if b.group.chars < 2*shortText {
		return b.named | b.group.kinds
	}
	return b.named
}

// isCaption reports whether a block is the caption or credit of a picture.
func (b *block) isCaption() bool {
	x, named := b.group, b.localKinds()
	if b.says.has(caption) && b.chars < shortText && b.items == 0 && !isStop(b.last) && b.last != ':' && !b.isHeading() && b.followsPicture() {
		return true
	}
	if b.isLoneCaption() {
		return true
	}
	if b.priced || named.has(card) && b.chance > likely {
		return false
	}
	return named.has(caption) && !named.has(quotation) && b.chars < 3*shortText && b.holds&(holdsPre|holdsTable|holdsHeading) == 0 &&
		(x.holds&holdsImage != 0 || x.outer != nil && x.outer.holds&holdsImage != 0)
}

// isLoneCaption reports whether a block is all the text of a figure, whose picture a script may have yet to bring.
func (b *block) isLoneCaption() bool {
	for x, steps := b.box, 0; x.outer != nil && steps < 3; x, steps = x.outer, steps+1 {
		if x.src.DataAtom == atom.Figcaption {
			return x.outer.src.DataAtom == atom.Figure && x.outer.chars == x.chars && x.chars < 3*shortText && x.holds&holdsHeading == 0 && x.linked < x.prose() && !b.priced
		}
	}
	return false
}

// followsPicture reports whether a block is in a box that opens with a picture, and has little else.
func (b *block) followsPicture() bool {
	x := b.box
	for x.outer != nil && x.outer.size() <= 2 && x.holds&holdsImage == 0 {
		x = x.outer
	}
	return x.size() <= 2 && x.chars < shortText && x.first != nil && x.first.chars == 0 && x.first.holds&holdsImage != 0 && x.linked < x.chars
}

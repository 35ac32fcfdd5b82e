package content

import "slices"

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

// trim drops captions. From an article it also drops share bars, pointers to other stories, and the bylines round its text.
func (s *survey) trim() {
	first, last := len(s.blocks), -1 // its paragraphs
	for i := range s.blocks {
		b := &s.blocks[i]
		b.kept = b.kept && !b.isCaption()
		if b.kept && b.prose() > shortText/2 && b.stops > 0 && !b.localKinds().has(byline) {
			first, last = min(first, i), i
		}
	}
	// The text of a listing or a thread is spread over many boxes.
	if last < 0 || s.best.score < s.before[len(s.blocks)].content/4 {
		return
	}
	for i := range s.blocks {
		if b := &s.blocks[i]; b.kept && b.brief && !b.isHeading() && b.holds&(holdsTable|holdsPre) == 0 {
			isShareBar := b.localKinds().has(sharing) && b.chars < shortText/2
			isPointer := b.says.has(related) && b.linked > b.prose() && b.items == 0
			b.kept = !isShareBar && !isPointer && (first <= i && i <= last || !b.isByline())
		}
	}
	for i := len(s.blocks) - 1; len(s.blocks) > fewBlocks && (!s.blocks[i].kept || s.blocks[i].isHeading()) && i > last; i-- {
		s.blocks[i].kept = false // a heading whose text has gone
	}
}

// dropEchoes drops a small box that repeats the one before it, as on a page that has a copy for each size of screen.
func (s *survey) dropEchoes() {
	const largest = 8
	for i := len(s.blocks) - 1; i > 0; i-- {
		x := s.blocks[i].group
		size := int(x.size())
		if !s.blocks[i].repeated || int(x.start) != i || size > min(largest, i) {
			continue
		}
		if before, run := s.blocks[i-size:i], s.blocks[i:i+size]; before[0].group.size() == x.size() && slices.EqualFunc(before, run, isEcho) {
			for j := range run {
				before[j].kept, run[j].kept = before[j].kept || run[j].kept, false
			}
		}
	}
}

func isEcho(a, b block) bool {
	return a.hash == b.hash && a.chars == b.chars && a.holds&(holdsPre|holdsTable) == 0 && a.text() == b.text()
}

func (b *block) isByline() bool {
	isSentence := isStop(b.last) || b.last == ':'
	return b.localKinds().has(byline) ||
		b.says&(1<<byline|1<<dated|1<<sharing) != 0 && b.chars < shortText/3 && !isSentence && b.items == 0 && b.chance < likely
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
	return named.has(caption) && !named.has(quotation) && b.chars < 3*shortText && b.holds&(holdsPre|holdsTable|holdsHeading) == 0 &&
		(x.holds&holdsImage != 0 || x.outer != nil && x.outer.holds&holdsImage != 0)
}

// followsPicture reports whether a block is in a box that opens with a picture, and has little else.
func (b *block) followsPicture() bool {
	x := b.box
	for x.outer != nil && x.outer.size() <= 2 && x.holds&holdsImage == 0 {
		x = x.outer
	}
	return x.size() <= 2 && x.chars < shortText && x.first != nil && x.first.chars == 0 && x.first.holds&holdsImage != 0 && x.linked < x.chars
}

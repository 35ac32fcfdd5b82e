package content

import (
	"slices"
	"strings"

	"golang.org/x/net/html/atom"
)

const (
	// fewBlocks is the size of page below which there is too little for the model to go by.
	fewBlocks = 30
	// These are chances: that of a paragraph amid an article, and enough to outweigh a name, to fill a hole, and for a heading.
	nearlySure, likely, doubtful, unlikely = 0.85, 0.6, 0.15, 0.05
)

// choose marks the blocks to keep: those that the model favours, and those that it would be wrong to risk.
func (s *survey) choose(title string) {
	least := s.threshold()
	for i := range s.blocks {
		b := &s.blocks[i]
		b.kept = b.chance >= least
	}
	home := s.home()
	isManual := s.isManual(home)
	if isManual || len(s.blocks) <= fewBlocks {
		home = s.keepWhole(home)
	} else {
		s.fillHoles(home)
		s.keepSeries()
	}
	if !isManual {
		s.dropExtras()
		s.keepReplies()
		s.keepSignatures()
	}
	s.keepCode()
	s.keepTables()
	s.keepLabels(home)
	s.keepTitle(title)
	if !s.keepsText() { // an index is all menu
		s.keepAll(s.widen(home))
	}
}

// keepsText reports whether anything but headings is kept.
func (s *survey) keepsText() bool {
	for i := range s.blocks {
		if b := &s.blocks[i]; b.kept && (!b.isHeading() || b.linked > 0) {
			return true
		}
	}
	return false
}

// keepAll leaves out only dialogs, and not even them if there is nothing else.
func (s *survey) keepAll(x *box) {
	all := s.blocks[x.start:x.end]
	onlyDialogs := !slices.ContainsFunc(all, func(b block) bool { return !b.box.within(1 << popup) })
	for i := range all {
		all[i].kept = all[i].kept || onlyDialogs || !all[i].box.within(1<<popup)
	}
}

// keepWhole keeps all of the page's main box but what is plainly clutter, and returns that box.
func (s *survey) keepWhole(home *box) *box {
	whole := s.widen(home)
	for i := range s.blocks {
		switch b := &s.blocks[i]; {
		case !whole.has(i):
			b.kept = b.kept && !s.isClutter(b, s.boxes[0])
		case i < s.title && b.prose() < b.linked/4 && b.chance < likely: // menus come before the title
			b.kept = false
		case b.chance > likely && b.prose() > b.linked && (len(s.blocks) > fewBlocks && b.stops > 0 || b.chars > shortText):
			b.kept = true
		default:
			b.kept = !s.isClutter(b, whole)
		}
	}
	return whole
}

// fillHoles keeps code, the tabs and accordions of a text, and a doubtful block between two that are kept.
func (s *survey) fillHoles(home *box) {
	for i := int(home.start); i < int(home.end); i++ {
		switch b := &s.blocks[i]; {
		case b.kept:
		case b.holds&holdsPre != 0:
			b.kept = !b.box.within(1 << comments)
		case (b.named | b.group.kinds).has(accordion) && b.linked < b.prose() && home.isDeclared() && b.chance > doubtful:
			b.kept = !s.isClutter(b, home)
		case home.has(i-1) && home.has(i+1) && s.blocks[i-1].kept && (s.blocks[i+1].kept || s.blocks[i+1].tag == atom.Pre):
			b.kept = (b.chance > doubtful || b.prose() > 2*shortText) && (b.group == s.blocks[i-1].group || b.group == s.blocks[i+1].group) && !s.isClutter(b, home)
		}
	}
}

// threshold returns the least chance worth keeping: the one that gives this page the best expected F1.
// At that best, a block is worth keeping just if its chance is more than half of it.
func (s *survey) threshold() float32 {
	var expected, least, highest float32
	for i := range s.blocks {
		b := &s.blocks[i]
		expected, highest = expected+b.chance*float32(b.chars), max(highest, b.chance)
	}
	for range 5 { // it settles quickly
		var content, chars float32
		for i := range s.blocks {
			b := &s.blocks[i]
			if b.chance >= least {
				content, chars = content+b.chance*float32(b.chars), chars+float32(b.chars)
			}
		}
		least = min(content/(chars+expected), highest)
	}
	return least
}

// home returns the innermost box that holds nearly all that is kept.
func (s *survey) home() *box {
	kept := s.keptBefore()
	home := s.boxes[0]
	for _, x := range s.boxes {
		if x.size() > 1 && ratio(kept[x.end]-kept[x.start], kept[len(s.blocks)]) > 0.9 {
			home = x
		}
	}
	return home
}

// widen returns the page's main element if that holds a box, or else the box that holds the title too.
func (s *survey) widen(home *box) *box {
	for x := home; x != nil; x = x.outer {
		if x.tag == atom.Main || x.tag == atom.Article && x.has(s.title) {
			return x
		}
	}
	for s.title >= 0 && !home.has(s.title) {
		home = home.outer
	}
	return home
}

// isManual reports whether a page is documentation, in which every line may matter.
func (s *survey) isManual(home *box) bool {
	const oneIn = 20
	var code int32
	for i := home.start; i < home.end; i++ {
		if s.blocks[i].holds&(holdsPre|holdsCode) != 0 {
			code++
		}
	}
	return (oneIn*code > home.size() || home.within(1<<manual)) && !s.isThread(home)
}

// isThread reports whether a box holds a series of posts, each with its author or date.
func (s *survey) isThread(home *box) bool {
	const posts = 4
	signed := 0
	for i := home.start; i < home.end; i++ {
		if s.blocks[i].named.has(byline) {
			signed++
		}
	}
	return signed >= posts
}

// isDeclared reports whether the page itself calls a box its content.
func (x *box) isDeclared() bool { return x.tag == atom.Main || x.tag == atom.Article }

// keepLabels keeps the heading or label of whatever is kept.
func (s *survey) keepLabels(home *box) {
	for i := len(s.blocks) - 2; i >= 0; i-- {
		b, next := &s.blocks[i], &s.blocks[i+1]
		isLabel := b.isHeading() || b.tag == atom.Summary || b.tag == atom.Dt || b.first.traits&toggle != 0 || b.box.traits&toggle != 0
		lostItsList := b.says.has(contents) && next.linked == 0 && b.chance < likely
		if isLabel && next.kept && !lostItsList && home.has(i) && b.chance > unlikely {
			b.kept = true
		}
	}
}

// keepTitle keeps the heading that titles the page, and a line just before it that repeats the page's title.
func (s *survey) keepTitle(title string) {
	const reach = 4
	if s.title < 0 || s.before[s.title].content > s.before[len(s.blocks)].content/2 {
		return
	}
	if s.blocks[s.title].kept = true; strings.Contains(title, s.blocks[s.title].text()) {
		return
	}
	for i := max(s.title-reach, 0); i < s.title; i++ {
		if b := &s.blocks[i]; int(b.chars) <= len(title) && b.linked == 0 && b.text() == title {
			b.kept = true
			return
		}
	}
}

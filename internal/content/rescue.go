package content

import (
	"slices"

	"golang.org/x/net/html/atom"
)

// keepCode keeps a listing that touches what is kept, as a declaration does that stands before its description.
func (s *survey) keepCode() {
	for i := range s.blocks {
		if b := &s.blocks[i]; !b.kept && b.tag == atom.Pre && !b.box.within(1<<footer|1<<popup|1<<comments|1<<byline) {
			b.kept = i > 0 && s.blocks[i-1].kept || i+1 < len(s.blocks) && s.blocks[i+1].kept
		}
	}
}

// keepTables keeps a table of data that lies among kept paragraphs. One full of links looks like a menu to the model.
func (s *survey) keepTables() {
	var withProse *box
	for i := range s.blocks {
		switch b := &s.blocks[i]; {
		case b.kept && b.prose() > shortText/2:
			withProse = b.group
		case b.tag == atom.Table && b.group == withProse && b.chance > doubtful && b.named&(1<<navigation|extras) == 0:
			b.kept = true
		}
	}
}

// keepSeries keeps the doubtful members of a series of which half is kept, so that a list of cards has no gaps.
func (s *survey) keepSeries() {
	const fewCards = 4
	kept := make([]float32, len(s.likes))
	for i := range s.blocks {
		kept[s.blocks[i].likes] += truth(s.blocks[i].kept)
	}
	for i := range s.blocks {
		b := &s.blocks[i]
		series := &s.likes[b.likes]
		b.kept = b.kept || b.chance > doubtful && series.groups >= fewCards && 2*kept[b.likes] >= series.count
	}
}

// keepReplies keeps what is named a comment but is marked up as the page's opening text is: the page is a thread.
func (s *survey) keepReplies() {
	opening := slices.IndexFunc(s.blocks, func(b block) bool { return b.kept && b.stops > 0 && b.prose() > 2*fewWords && !b.isHeading() })
	for i := opening + 1; i < len(s.blocks) && opening >= 0; i++ {
		if b := &s.blocks[i]; !b.kept && b.likes == s.blocks[opening].likes && b.prose() > b.linked {
			b.kept = b.box.isInComments()
		}
	}
}

// keepSignatures keeps the line that says who wrote each post of a thread, without which the posts would run together.
func (s *survey) keepSignatures() {
	kept := s.keptBefore()
	signs := func(i int) bool {
		b := &s.blocks[i]
		return b.named.has(byline) && b.chars < shortText/2 && i+1 < int(b.group.end) && s.blocks[i+1].kept && !s.blocks[i+1].isHeading() &&
			2*(kept[b.group.end]-kept[i+1]) > b.group.chars-b.chars && int(b.group.start) == i
	}
	posts := make([]int32, len(s.likes))
	for i := range s.blocks {
		if signs(i) {
			posts[s.blocks[i].likes]++
		}
	}
	for i := range s.blocks {
		if b := &s.blocks[i]; posts[b.likes] > 1 && signs(i) {
			b.kept = true
		}
	}
}

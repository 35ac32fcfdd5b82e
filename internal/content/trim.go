package content

import (
	"slices"

	"golang.org/x/net/html/atom"
)

// dropExtras drops what the model has let through, and is no part of a text.
func (s *survey) dropExtras() {
	s.trim()
	s.dropEchoes()
	s.dropRepeats()
	s.dropComments()
	if len(s.blocks) > fewBlocks {
		s.dropTail()
		s.dropAfterStory()
	}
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

// dropTail drops what is doubtful after the end of a text that the model is sure of, as teasers and an author's note are.
func (s *survey) dropTail() {
	var sure, all int32
	end := 0
	for i := range s.blocks {
		if b := &s.blocks[i]; b.kept {
			if all += b.chars; b.chance > nearlySure && b.chars > 2*fewWords {
				sure, end = sure+b.chars, i+1
			}
		}
	}
	for i := end; i < len(s.blocks) && 3*sure > 2*all; i++ {
		b := &s.blocks[i]
		b.kept = b.kept && (b.chance > likely || b.holds&(holdsPre|holdsTable) != 0 || b.group == s.blocks[end-1].group)
	}
}

// dropAfterStory drops what is not nearly sure after an article's own element, such as a stream of other stories.
func (s *survey) dropAfterStory() {
	if s.title < 0 || !s.claims.isArticle {
		return
	}
	story := s.blocks[s.title].box
	for story != nil && story.tag != atom.Article {
		story = story.outer
	}
	if kept := s.keptBefore(); story == nil || kept[story.end]-kept[story.start] < 4*shortText {
		return
	}
	for i := int(story.end); i < len(s.blocks); i++ {
		s.blocks[i].kept = s.blocks[i].kept && s.blocks[i].chance > nearlySure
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

// dropRepeats drops a passage that has been kept already in other markup, such as a quoted post or the copy for another
// size of screen. One in the same markup is a refrain, or is true of several things in a list.
func (s *survey) dropRepeats() {
	first := map[uint32]*block{}
	for i := range s.blocks {
		b := &s.blocks[i]
		if !b.kept || b.repeats < 2 || b.chars < shortText/2 || b.holds&(holdsPre|holdsTable) != 0 {
			continue
		}
		if earlier := first[b.hash]; earlier == nil {
			first[b.hash] = b
		} else if earlier.likes != b.likes && isEcho(*earlier, *b) {
			b.kept = false
		}
	}
}

// dropComments drops what readers have said of an article. The posts of a forum may have the same names, but follow no article.
func (s *survey) dropComments() {
	var article int32
	for i := range s.blocks {
		switch b := &s.blocks[i]; {
		case !b.kept:
		case !b.box.isInComments():
			article += b.prose()
		case article > 5*shortText && s.claims.isArticle:
			b.kept = false
		}
	}
}

// isInComments passes over wrappers with names such as has-comments.
func (x *box) isInComments() bool {
	for steps := 0; x != nil && steps < maxNamed; x, steps = x.named, steps+1 {
		if x.kinds.has(comments) && x.holds&(holdsH1|holdsMain) == 0 && x.start > 0 {
			return true
		}
	}
	return false
}

func isEcho(a, b block) bool {
	return a.hash == b.hash && a.chars == b.chars && a.holds&(holdsPre|holdsTable) == 0 && a.text() == b.text()
}

func (b *block) isByline() bool {
	isSentence := isStop(b.last) || b.last == ':'
	return b.localKinds().has(byline) ||
		b.says&(1<<byline|1<<dated|1<<sharing) != 0 && b.chars < shortText/3 && !isSentence && b.items == 0 && b.chance < likely
}

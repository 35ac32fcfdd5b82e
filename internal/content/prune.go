package content

import "slices"

// prune takes what is not kept out of the outline.
func (s *survey) prune() {
	for i := range s.blocks {
		b := &s.blocks[i]
		for n := b.first; n != b.end && !b.kept; n = n.next {
			n.dropped = true
		}
	}
	kept := s.keptBefore()
	for _, x := range s.boxes {
		// What has no text, such as a picture or a rule, stays where most of the text round it does.
		around := x
		if x.group != nil && x.size() <= 2 && s.blocks[x.start].isCaption() {
			around = x.group
		}
		amidContent := 2*(kept[around.end]-kept[around.start]) > around.chars
		if x.size() == 1 && s.blocks[x.start].first == x.node {
			continue
		}
		for c := x.first; c != nil; c = c.next {
			if c.chars == 0 && (c.holds&holdsImage != 0 || isBlock(c.tag)) && (!amidContent || c.holds&holdsH1 != 0 && s.title >= 0 || kindsOf(c.src)&(margins|extras) != 0) {
				c.dropped = true
			}
		}
	}
	s.dropLogos()
	for _, x := range slices.Backward(s.boxes) {
		x.unlinkDropped()
	}
}

// keptBefore returns, for each block and for the end, how much text is kept before it.
func (s *survey) keptBefore() []int32 {
	kept := make([]int32, len(s.blocks)+1)
	for i := range s.blocks {
		if kept[i+1] = kept[i]; s.blocks[i].kept {
			kept[i+1] += s.blocks[i].chars
		}
	}
	return kept
}

// dropLogos drops the pictures before the first text, unless the page says that they are in its main content.
func (s *survey) dropLogos() {
	first := slices.IndexFunc(s.blocks, func(b block) bool { return b.kept })
	if first < 0 || s.blocks[first].box.within(1<<mainElement|1<<articleElement) {
		return
	}
	for n := s.blocks[first].first; n.parent != nil; n = n.parent {
		for c := n.parent.first; c != n; c = c.next {
			c.dropped = true
		}
	}
}

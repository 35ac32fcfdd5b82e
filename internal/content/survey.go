package content

import "golang.org/x/net/html/atom"

// A survey measures a page as a whole, so that any block can be described in constant time.
type survey struct {
	layout
	before    []tally // for each block, the sum of those before it
	likes     []likes
	best      *box    // where content seems to lie thickest
	core      *box    // the innermost that seems to hold most of it
	lead      int     // the block that is most like the page's description, or -1
	codeShare float32 // of its blocks, those that hold code
	page      [14]float32
	bag       []term // scratch
}

// A tally sums blocks.
type tally struct {
	chars, linked  float32
	content        float32 // chars, weighted by the guess at each block
	words, topical float32 // topical words are those of the title or the description
	prices         float32
	endings        float32 // headings that open comments or related links
}

// likes sums the blocks that have the same path of tags and classes.
type likes struct {
	count, groups          float32
	chars, linked, content float32
	words, topical         float32
	cut                    float32 // those that end in an ellipsis
	lastGroup              *box
}

func (s *survey) reset() {
	s.slab.reset()
	*s = survey{blocks: emptied(s.blocks), boxes: emptied(s.boxes), terms: s.terms[:0], slab: s.slab, before: emptied(s.before), likes: emptied(s.likes), bag: s.bag}
}

// take surveys an outline that has some text.
func (s *survey) take(root *node, title string) {
	s.divide(root, title)
	s.before = append(s.before, make([]tally, len(s.blocks)+1)...)
	var code, headings, bylines, images float32
	for i := range s.blocks {
		b, sum := &s.blocks[i], s.before[i]
		b.guess = guess(b)
		content := b.guess * float32(b.chars)
		sum.chars, sum.linked, sum.content = sum.chars+float32(b.chars), sum.linked+float32(b.linked), sum.content+content
		if b.isHeading() {
			headings++
			sum.endings += truth(b.says&(1<<comments|1<<related) != 0 && b.chars < fewWords && i > s.title)
		}
		sum.words, sum.topical = sum.words+float32(b.words), sum.topical+float32(max(b.titleWords, b.describedWords))
		sum.prices += truth(b.priced && b.chars < 2*fewWords)
		s.before[i+1] = sum
		code += truth(b.holds&(holdsPre|holdsCode) != 0)
		bylines, images = bylines+truth(b.named.has(byline)), images+truth(b.group.holds&holdsImage != 0)
		for x, level := b.group, 1; x != nil && level <= 3; x, level = x.group, level+1 {
			x.score += content / float32(level*level)
		}
	}
	s.compareBlocks()
	s.lead = s.findLead()
	all, count := s.before[len(s.blocks)], float32(len(s.blocks))
	s.best, s.core = s.boxes[0], s.boxes[0]
	for _, x := range s.boxes {
		if x.score > s.best.score {
			s.best = x
		}
		if x.size() > 1 && s.sum(x).content > 0.75*all.content {
			s.core = x
		}
	}
	var commonest float32
	for i := range s.likes {
		commonest = max(commonest, s.likes[i].content)
	}
	s.codeShare = ratio(code, count)
	s.page = [...]float32{all.content, ratio(all.content, all.chars), ratio(all.linked, all.chars), ratio(s.sum(s.best).content, all.content),
		ratio(s.best.score, all.content), ratio(commonest, all.content), ratio(all.content, headings+1),
		s.codeShare, ratio(all.prices, count), ratio(bylines, count), ratio(images, count),
		truth(s.claims.isArticle), truth(s.claims.isProduct), truth(s.claims.isList)}
}

// guess is a rule of thumb for how like content a block is: long sentences, outside the page's margins.
func guess(b *block) float32 {
	chance := min(ratio(b.prose(), shortText/2), 1) * ratio(b.prose(), b.chars)
	if b.stops == 0 && b.tag != atom.Pre {
		chance /= 2
	}
	for x, steps := b.box, 0; x != nil && steps < maxNamed; x, steps = x.named, steps+1 {
		if x.kinds&(1<<footer|1<<popup|1<<comments|1<<navigation|1<<related|1<<sidebar) != 0 && x.holds&(holdsH1|holdsMain) == 0 {
			return chance / 5
		}
	}
	return chance
}

// compareBlocks finds the blocks that repeat an earlier one's text, and those that share their markup.
func (s *survey) compareBlocks() {
	seen, paths := make(map[uint32]int32, len(s.blocks)), map[uint32]int32{}
	for i := range s.blocks {
		b := &s.blocks[i]
		seen[b.hash]++
		b.repeated = seen[b.hash] > 1
		index, known := paths[b.box.path]
		if !known {
			index = int32(len(s.likes))
			paths[b.box.path], s.likes = index, append(s.likes, likes{})
		}
		b.likes = index
		l := &s.likes[index]
		l.count, l.groups, l.cut, l.lastGroup = l.count+1, l.groups+truth(l.lastGroup != b.group), l.cut+truth(b.trailsOff), b.group
		l.words, l.topical = l.words+float32(b.words), l.topical+float32(max(b.titleWords, b.describedWords))
		l.chars, l.linked, l.content = l.chars+float32(b.chars), l.linked+float32(b.linked), l.content+b.guess*float32(b.chars)
	}
	for i := range s.blocks {
		s.blocks[i].repeats = seen[s.blocks[i].hash]
	}
}

func (s *survey) findLead() int {
	lead, most := -1, int32(4)
	for i := range s.blocks {
		if b := &s.blocks[i]; b.describedWords > most && 3*b.describedWords > 2*b.words && !b.isHeading() {
			lead, most = i, b.describedWords
		}
	}
	return lead
}

func (s *survey) sum(x *box) tally { return s.between(int(x.start), int(x.end)) }

func (s *survey) between(start, end int) tally {
	a, b := &s.before[max(start, 0)], &s.before[min(end, len(s.blocks))]
	return tally{b.chars - a.chars, b.linked - a.linked, b.content - a.content, b.words - a.words, b.topical - a.topical, b.prices - a.prices, b.endings - a.endings}
}

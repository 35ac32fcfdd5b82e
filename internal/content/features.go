package content

import (
	"math/bits"

	"golang.org/x/net/html/atom"
)

// maxNamed is how many of the named boxes round a block are considered.
const maxNamed = 24

// A featureRow describes a block to the model. Any change to what goes in it calls for training again.
type featureRow struct {
	values [256]float32
	length uint8
}

func (r *featureRow) add(values ...float32) {
	r.length += uint8(copy(r.values[r.length:], values))
}

// describe fills a row for a block.
func (s *survey) describe(r *featureRow, i int) {
	r.length = 0
	r.add(s.page[:]...)
	s.describeText(r, i)
	s.describeLikes(r, &s.blocks[i])
	s.describeNames(r, &s.blocks[i])
	s.describePlace(r, i)
	s.describeNeighbours(r, i)
}

func (s *survey) describeText(r *featureRow, i int) {
	b := &s.blocks[i]
	r.add(b.guess, float32(b.chars), ratio(b.linked, b.chars), float32(b.links), ratio(b.anchors, b.links), float32(b.items),
		ratio(b.seen, b.items+1), ratio(b.commas, b.sampled), float32(b.stops), ratio(b.digits, b.sampled), ratio(b.capitals, b.sampled),
		ratio(b.spaces, b.sampled), ratio(b.bold, b.seen), ratio(b.italic, b.seen), float32(b.repeats), truth(b.repeated), truth(b.priced),
		truth(isStop(b.last) || b.last == '”' || b.last == '"'), truth(b.last == ':'), truth(b.trailsOff),
		float32(headingLevel(b.tag)), truth(b.tag == atom.P), truth(b.tag == atom.Ul || b.tag == atom.Ol), truth(b.tag == atom.Table || b.tag == atom.Td),
		truth(b.holds&(holdsPre|holdsCode) != 0), truth(b.box.holds&holdsImage != 0), truth(b.group.tag == atom.Li || b.tag == atom.Li))
	r.add(ratio(b.titleWords, b.words), ratio(b.describedWords, b.words))
	for _, k := range [...]kind{navigation, footer, comments, sharing, related, promotion, byline, caption, popup, form, contents, dated, review, shipping} {
		r.add(truth(b.says.has(k)))
	}
}

// describeLikes sums the blocks that are marked up as this one is, as an article's paragraphs or a list's cards are.
func (s *survey) describeLikes(r *featureRow, b *block) {
	likes, all := &s.likes[b.likes], s.before[len(s.blocks)]
	r.add(likes.count, ratio(likes.content, all.content), ratio(likes.chars, likes.count), ratio(likes.linked, likes.chars),
		ratio(likes.count, likes.groups), ratio(likes.cut, likes.count), ratio(likes.topical, likes.words), truth(s.lead >= 0 && s.blocks[s.lead].likes == b.likes))
}

// describeNames gives, for each kind, the share of the page's text that is in the nearest box of that kind.
// A small one means what its name says; a large one is a wrapper with a name such as has-sidebar.
func (s *survey) describeNames(r *featureRow, b *block) {
	const none = 2
	shares := r.values[r.length:][:kindCount]
	r.length += uint8(kindCount)
	for k := range shares {
		shares[k] = none
	}
	all := s.before[len(s.blocks)].chars
	note := func(fresh kinds, chars float32) {
		for ; fresh != 0; fresh &= fresh - 1 {
			shares[bits.TrailingZeros32(uint32(fresh))] = chars / all
		}
	}
	seen := b.named
	note(seen, float32(b.chars))
	for x, steps := b.group, 0; x != nil && steps < maxNamed; x, steps = x.named, steps+1 {
		note(x.kinds&^seen, s.sum(x).chars)
		seen |= x.kinds
	}
	r.add(min(shares[navigation], shares[footer], shares[popup], shares[sidebar]),
		min(shares[sharing], shares[related], shares[promotion], shares[byline], shares[caption], shares[form], shares[contents]))
}

func (s *survey) describePlace(r *featureRow, i int) {
	b, all := &s.blocks[i], s.before[len(s.blocks)]
	x := b.group
	r.add(float32(b.box.depth-x.depth), float32(b.box.depth-s.best.depth), ratio(x.score, s.best.score), truth(x.holds&holdsImage != 0),
		ratio(float32(i)-float32(x.start), float32(x.size())))
	for range 3 {
		sum := s.sum(x)
		r.add(ratio(sum.content, all.content), ratio(sum.content, sum.chars), ratio(sum.linked, sum.chars), float32(x.size()), ratio(sum.chars, float32(x.size())),
			ratio(sum.topical, sum.words), ratio(sum.prices, float32(x.size())))
		if x.group != nil {
			x = x.group
		}
	}
	for _, anchor := range [...]*box{s.best, s.core} {
		levels, shared := b.levelsTo(int(anchor.start), int(anchor.end))
		r.add(levels, float32(anchor.depth-shared.depth), float32(min(i-int(anchor.start), 0)+max(i+1-int(anchor.end), 0)))
	}
	r.add(ratio(s.before[i].content, all.content), all.content-s.before[i+1].content, ratio(s.before[i].chars, all.chars), s.before[i+1].endings)
	for _, anchor := range [...]int{s.title, s.lead} {
		if anchor < 0 {
			r.add(-1, -1, 1e4, -1)
			continue
		}
		levels, shared := b.levelsTo(anchor, anchor+1)
		r.add(levels, ratio(s.sum(shared).chars, all.chars), float32(i-anchor), s.before[i].content-s.before[anchor].content)
	}
}

// levelsTo returns how many groups up lies the one that a block shares with a range of others, and that group.
func (b *block) levelsTo(start, end int) (levels float32, shared *box) {
	for shared = b.group; shared.group != nil && levels < maxNamed && (!shared.has(start) || !shared.has(end-1)); shared = shared.group {
		levels++
	}
	return levels, shared
}

func (s *survey) describeNeighbours(r *featureRow, i int) {
	b := &s.blocks[i]
	for _, j := range [...]int{i - 1, i + 1} {
		if j < 0 || j == len(s.blocks) {
			r.add(-1, -1, -1, -1, -1)
			continue
		}
		other := &s.blocks[j]
		levels, _ := b.levelsTo(j, j+1)
		r.add(other.guess, float32(other.chars), ratio(other.linked, other.chars), float32(headingLevel(other.tag)), levels)
	}
	for _, reach := range [...]int{3, 10} {
		before, after := s.between(i-reach, i), s.between(i+1, i+1+reach)
		r.add(ratio(before.content, before.chars), ratio(after.content, after.chars), before.content, after.content)
	}
	if b.heading < 0 {
		r.add(-1, -1, -1, -1, -1, -1, -1, -1)
		return
	}
	h := &s.blocks[b.heading]
	r.add(h.guess, float32(i)-float32(b.heading), ratio(h.linked, h.chars),
		truth(h.says&(1<<comments|1<<related|1<<promotion|1<<sharing|1<<byline|1<<contents) != 0 && h.chars < fewWords), truth(h.last == '?' || h.says.has(accordion)),
		truth(h.says.has(details)), truth(h.says&(1<<review|1<<shipping) != 0), ratio(h.titleWords, h.words))
}

func ratio[N int32 | float32](part, whole N) float32 {
	if whole <= 0 {
		return 0
	}
	return float32(part) / float32(whole)
}

func truth(b bool) float32 {
	if b {
		return 1
	}
	return 0
}

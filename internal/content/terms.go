package content

import (
	"math"

	"golang.org/x/net/html"
)

// A term is a word of a page's text or markup, hashed to its place in a [vocabulary].
type term uint16

const (
	termBits = 14
	// maxTerms bounds those that are taken from one element, or into one bag.
	maxTerms = 64
)

// A bag is a choice of terms that bear on a block. Each has weights of its own.
type bag int

const (
	ownNames   bag = iota // of its element and its group
	outerNames            // of all the boxes round it, but those that wrap most of the page
	ownWords
	headingWords
	bagCount
)

// A vocabulary has learned how much each term tells for content, or against it.
type vocabulary [1 << termBits]int8

// weigh sums a bag's terms, so that a longer bag counts for only somewhat more.
func (v *vocabulary) weigh(terms []term) float32 {
	var sum int32
	for _, t := range terms {
		sum += int32(v[t])
	}
	return float32(sum) / float32(math.Sqrt(float64(len(terms)+1)))
}

// A termRange is a part of a layout's terms.
type termRange struct{ start, end int32 }

func termOf(hash uint32) term { return term(hash >> (32 - termBits)) }

// addNames takes the terms of an element's tag and of the attributes that name it.
func (l *layout) addNames(n *html.Node) termRange {
	start := len(l.terms)
	l.terms = append(grow(l.terms, maxTerms), termOf(uint32(n.DataAtom)*hashFactor))
	for i := range n.Attr[:min(len(n.Attr), maxTerms)] {
		switch a := &n.Attr[i]; a.Key {
		case "class", "id", "role", "itemprop", "data-testid":
			l.terms = appendNameTerms(l.terms, a.Val[:min(len(a.Val), shortText)])
		}
	}
	l.terms = l.terms[:min(len(l.terms), start+maxTerms)]
	return termRange{int32(start), int32(len(l.terms))}
}

// appendNameTerms parts words at anything but a letter, and at the capitals of camel case.
func appendNameTerms(terms []term, name string) []term {
	var hash uint32
	length := 0
	for i := 0; i <= len(name); i++ {
		letter := i < len(name) && name[i]|0x20 >= 'a' && name[i]|0x20 <= 'z'
		if length > 0 && (!letter || name[i] < 'a' && name[i-1] >= 'a') {
			if length > 1 {
				terms = append(terms, termOf(hash))
			}
			hash, length = 0, 0
		}
		if letter {
			hash, length = hashLetter(hash, name[i]), length+1
		}
	}
	return terms
}

// gather returns the terms of one of a block's bags, which are valid until the next call.
func (s *survey) gather(which bag, b *block) []term {
	s.bag = s.bag[:0]
	add := func(r termRange) { s.bag = append(s.bag, s.terms[r.start:r.end]...) }
	switch which {
	case ownNames:
		add(b.inlineNames)
		for x := b.box; x != nil && len(s.bag) < maxTerms && (x.size() == 1 || x.size() == b.group.size()); x = x.outer {
			add(x.names)
		}
	case outerNames:
		for x := b.box; x != nil && len(s.bag) < 2*maxTerms && 2*x.chars < s.boxes[0].chars; x = x.outer {
			add(x.names)
		}
	case ownWords:
		add(b.terms)
	case headingWords:
		if b.isHeading() {
			add(b.terms)
		} else if b.heading >= 0 {
			add(s.blocks[b.heading].terms)
		}
	}
	return s.bag
}

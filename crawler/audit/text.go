package audit

import (
	"math/bits"
	"unicode"
	"unicode/utf8"

	"github.com/zeebo/xxh3"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

const (
	sketchBins = 64
	// fewestCompared is how many words a page needs outside its links before it is compared with others.
	fewestCompared = 50
	mixer          = 0x9e3779b97f4a7c15
)

// A sketch is a MinHash of a text's runs of three words, with four bits for each
// bin. Two sketches agree in about the share of bins that the texts have in common.
type sketch [sketchBins / 16]uint64

func (s *sketch) agreeing(other *sketch) int {
	differing := 0
	for i := range s {
		d := s[i] ^ other[i]
		differing += bits.OnesCount64((d | d>>1 | d>>2 | d>>3) & 0x1111111111111111)
	}
	return sketchBins - differing
}

// A digest takes in the words of a page's main content.
type digest struct {
	words, prose int // prose is the words outside links, since menus are what unlike pages share
	hash         uint64
	previous     [2]uint64
	least        [sketchBins]uint64 // complemented, so that zero is an empty bin
	inMain       bool
}

func digestOf(m *markup) *digest {
	d := &digest{inMain: m.mains == 1}
	if d.inMain {
		d.read(m.main, false)
	} else if m.body != nil {
		d.read(m.body, false)
	}
	return d
}

func (d *digest) read(parent *html.Node, inLink bool) {
	for n := parent.FirstChild; n != nil; n = n.NextSibling {
		if n.Type == html.TextNode {
			d.addText(n.Data, inLink)
			continue
		}
		switch n.DataAtom {
		case atom.Script, atom.Style, atom.Template, atom.Noscript, atom.Nav, atom.Svg, atom.Select:
		case atom.Img, atom.Iframe, atom.Video, atom.Audio, atom.Source: // a gallery's pages differ in nothing else
			d.hash = mix(d.hash, xxh3.HashString(attr(n, "src")))
			d.read(n, inLink)
		case atom.Header, atom.Footer, atom.Aside:
			if d.inMain || parent.DataAtom == atom.Article {
				d.read(n, inLink)
			}
		default:
			d.read(n, inLink || n.DataAtom == atom.A)
		}
	}
}

func mix(hash, value uint64) uint64 {
	high, low := bits.Mul64(hash^value, mixer)
	return high ^ low
}

var isWordByte = func() (table [utf8.RuneSelf]bool) {
	for c := range table {
		table[c] = unicode.IsLetter(rune(c)) || unicode.IsDigit(rune(c))
	}
	return table
}()

// addText splits text into words. In a script that has no spaces, each character is one.
func (d *digest) addText(text string, inLink bool) {
	var word uint64
	for _, c := range text {
		switch {
		case c < utf8.RuneSelf && isWordByte[c], c >= utf8.RuneSelf && isSpacedLetter(c):
			word = word*mixer + uint64(c)
			continue
		case word != 0:
			d.addWord(word, inLink)
			word = 0
		}
		if c >= utf8.RuneSelf && unicode.IsLetter(c) {
			d.addWord(uint64(c), inLink)
		} else if c > ' ' { // operator< and operator> are two pages
			d.hash = d.hash*mixer + uint64(c)
		}
	}
	if word != 0 {
		d.addWord(word, inLink)
	}
}

func isSpacedLetter(c rune) bool {
	return unicode.In(c, unicode.Letter, unicode.Mark, unicode.Digit) &&
		(c < 0xe00 || !unicode.In(c, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai))
}

func (d *digest) addWord(word uint64, inLink bool) {
	if d.words, d.hash = d.words+1, mix(d.hash, word); inLink {
		return
	}
	run := mix(mix(d.previous[0]*mixer, d.previous[1]), word)
	d.prose, d.previous = d.prose+1, [2]uint64{d.previous[1], word}
	d.least[run%sketchBins] = max(d.least[run%sketchBins], ^run)
}

// comparable reports whether the sketch stands for most of the page.
func (d *digest) comparable() bool { return d.prose >= fewestCompared && 2*d.prose >= d.words }

func (d *digest) sketch() (s sketch) {
	for bin := range sketchBins {
		// An empty bin borrows from the next, or short texts would agree in their gaps.
		from := bin
		for d.least[from%sketchBins] == 0 && from < bin+sketchBins {
			from++
		}
		s[bin/16] |= mix(d.least[from%sketchBins], uint64(from-bin)) >> 60 << (bin % 16 * 4)
	}
	return s
}

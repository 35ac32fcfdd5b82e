package scan

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"

	"golang.org/x/net/html/atom"
)

// skimmedElements matter even when only links to pages are wanted: they hold such a link, say
// something about the page, or change how what follows is tokenized.
var skimmedElements = []atom.Atom{
	atom.A, atom.Area, atom.Frame, atom.Iframe, atom.Link, atom.Meta, atom.Base, atom.Title,
	atom.Script, atom.Style, atom.Textarea, atom.Xmp, atom.Noembed, atom.Noframes, atom.Plaintext,
	atom.Svg, atom.Math, atom.Template,
}

// assetElements hold assets in attributes of their own.
var assetElements = []atom.Atom{
	atom.Img, atom.Image, atom.Source, atom.Video, atom.Audio, atom.Track, atom.Object, atom.Embed, atom.Input,
}

var (
	skimmedPrefixes = newPrefixSet(skimmedElements)
	linkingPrefixes = newPrefixSet(slices.Concat(skimmedElements, assetElements))
)

// prefixSet rules most tags out by the two bytes after their '<'. Five bits of each are kept,
// which folds case and lets a few other tags through.
type prefixSet [prefixMask + 1]bool

const prefixMask = 0x1f1f

func newPrefixSet(elements []atom.Atom) (set prefixSet) {
	add := func(prefix string) { set[binary.LittleEndian.Uint16([]byte(prefix))&prefixMask] = true }
	add("!-")
	add("![")
	for _, element := range elements {
		for _, end := range whiteSpace + "/>" {
			add(element.String() + string(end))
		}
	}
	return set
}

func (s *prefixSet) has(b []byte) bool { return s[binary.LittleEndian.Uint16(b)&prefixMask] }

// skim takes an offset outside any markup and looks for the next token that matters. It returns
// where tokenizing may resume, and the offset up to which it must then go token by token.
//
// Most tags are never parsed. The price is that a '<' found this way might be inside one, so
// when that cannot be ruled out, the whole stretch is left to the tokenizer.
func (z *tokenizer) skim(from int) (resume, walkTo int) {
	b := z.b
	if z.candidate <= from {
		z.candidate = nextCandidate(b, from)
	}
	at, end := z.candidate, z.candidate
	if z.anyAttribute {
		if end = nextValue(b[:at], from); end < at {
			at = from + max(0, findLast(b[from:end], '<', 0))
		}
	}
	if at == len(b) || endsOutsideMarkup(b[from:at]) {
		return at, end + 1
	}
	return from, end + 1
}

// nextValue returns the offset of the next '=' that may give an attribute other than class its value, or len(b).
func nextValue(b []byte, i int) int {
	const class = "class"
	for i = find(b, i, '='); i < len(b) && i >= len(class) && string(b[i-len(class):i]) == class; {
		i = find(b, i+1, '=')
	}
	return i
}

// nextCandidate returns the offset of the next '<' that may open a comment, a CDATA section or
// one of skimmedElements, or len(b).
func nextCandidate(b []byte, i int) int {
	for {
		i = nextPrefix(b, i)
		if i+2 >= len(b) {
			return len(b)
		}
		if name := b[i+1:]; b[i] == '<' && (name[0] == 'a' && name[1] == ' ' || skimmedPrefixes.has(name) && !isLookalike(name)) {
			return i
		}
		i++
	}
}

// isLookalike spots the common tags that start as <link> and <style> do.
func isLookalike(name []byte) bool {
	return hasPrefix(name, "li>") || hasPrefix(name, "li ") || hasPrefix(name, "str")
}

const blockSize = 64

// nextPrefix passes over bytes that cannot be a '<' followed by one of skimmedPrefixes.
// It tests a block at a time, since a branch for each word would often be mispredicted.
func nextPrefix(b []byte, i int) int {
	for i+blockSize+2 <= len(b) {
		block := (*[blockSize + 2]byte)(b[i : i+blockSize+2])
		// Bit 8n+w stands for byte n of word w.
		opens := matches(word(block[0:]), '<')>>7 | matches(word(block[8:]), '<')>>6 |
			matches(word(block[16:]), '<')>>5 | matches(word(block[24:]), '<')>>4 |
			matches(word(block[32:]), '<')>>3 | matches(word(block[40:]), '<')>>2 |
			matches(word(block[48:]), '<')>>1 | matches(word(block[56:]), '<')
		if opens == 0 {
			i = find(b, i+blockSize, '<')
			continue
		}
		first := blockSize
		for ; opens != 0; opens &= opens - 1 {
			at := int(offsetOfBit[bits.TrailingZeros64(opens)&63] & 63)
			if skimmedPrefixes[(uint(block[at+1])|uint(block[at+2])<<8)&prefixMask] {
				first = min(first, at)
			}
		}
		if i += first; first < blockSize {
			return i
		}
	}
	return find(b, i, '<')
}

var offsetOfBit = func() (table [blockSize]uint8) {
	for bit := range table {
		table[bit] = uint8(bit%8*8 + bit/8)
	}
	return table
}()

// endsOutsideMarkup reports whether b certainly ends in text, given that it starts in text and
// holds no comment or raw text. Every '>' outside a quoted value ends whatever is open, so it
// is enough that the last one is unquoted and no '<' follows it.
func endsOutsideMarkup(b []byte) bool {
	last := len(b) - 1
	if !isByte(b, last, '>') {
		if last = findLast(b, '>', '<'^'>'); last < 0 || b[last] == '<' {
			return last < 0
		}
	}
	b = b[:last]
	return !mayEndQuoted(b, '"') && (bytes.IndexByte(b, '\'') < 0 || !mayEndQuoted(b, '\''))
}

// mayEndQuoted reports whether the last quote in b could open a value, as only one after '=' can.
func mayEndQuoted(b []byte, quote byte) bool {
	i := findLast(b, quote, 0) - 1
	for is(b, i, space) {
		i--
	}
	return isByte(b, i, '=')
}

package scan

import (
	"bytes"

	"golang.org/x/net/html/atom"
)

type token uint8

const (
	endOfInput token = iota
	startTag
	endTag
	cdata
	comment // or a doctype or processing instruction
)

// tokenizer steps through a page's markup. Text is what lies between one token and the next.
type tokenizer struct {
	b   []byte
	pos int
	xml bool
	// skimming allows tokens to be passed over, other than comments and the start tags of
	// skimmedElements. It is suspended up to walkTo.
	skimming bool
	// anyAttribute has skimming also stop at each tag that has an attribute other than class.
	anyAttribute bool
	walkTo       int
	candidate    int // the last answer of nextCandidate
	foreign      []foreignElement

	// The current token.
	start   int
	tag     tag
	content span // of a CDATA section or raw text element, which pos is already past
	element atom.Atom
	// everyElement names each tag's element. Otherwise it is zero for most that hold no link.
	everyElement bool
}

func (z *tokenizer) reset(b []byte, xml bool) {
	*z = tokenizer{b: b, xml: xml, foreign: z.foreign[:0]}
}

func (z *tokenizer) value(a attr) []byte { return z.tag.value(z.b, a) }

// next advances to the next token. A tag that the input cuts off is not one.
func (z *tokenizer) next() token {
	b, i := z.b, z.pos
	if z.skimming && i >= z.walkTo && len(z.foreign) == 0 {
		i, z.walkTo = z.skim(i)
	}
	for ; ; i++ {
		if !isByte(b, i, '<') {
			i = find(b, i, '<')
		}
		if i+1 >= len(b) {
			z.start, z.pos = len(b), len(b)
			return endOfInput
		}
		z.start = i
		switch c := b[i+1]; {
		case classes[c]&letter != 0:
			return z.readStartTag()
		case c == '/' && is(b, i+2, letter):
			return z.readEndTag()
		case c == '/' || c == '!' || c == '?':
			return z.readDeclaration()
		}
	}
}

func (z *tokenizer) nameElement() { z.element = lookupElement(z.tag.name.of(z.b)) }

func (z *tokenizer) readStartTag() token {
	if z.pos, z.element = z.tag.read(z.b, z.start+1), 0; z.pos < 0 {
		z.pos = len(z.b)
		return endOfInput
	}
	z.content = span{z.pos, z.pos}
	z.tag.namespace = inHTML
	if len(z.foreign) == 0 {
		name := z.b[z.start+1:]
		if !z.everyElement && !linkingPrefixes.has(name) {
			return startTag
		}
		if hasPrefix(name, "a ") {
			z.element = atom.A
			return startTag
		}
	}
	z.nameElement()
	if len(z.foreign) > 0 || z.element == atom.Svg || z.element == atom.Math {
		z.openInForeign()
	}
	if z.tag.namespace == inHTML && (!z.xml || !z.tag.selfClosing) {
		switch z.element {
		case atom.Script:
			z.pos = scriptEnd(z.b, z.pos)
		case atom.Style, atom.Title, atom.Textarea, atom.Iframe, atom.Xmp, atom.Noembed, atom.Noframes:
			z.pos = rawTextEnd(z.b, z.pos, z.element.String())
		case atom.Plaintext:
			z.pos = len(z.b)
		}
		z.content.end = z.pos
	}
	return startTag
}

func (z *tokenizer) readEndTag() token {
	if z.pos, z.element = z.tag.read(z.b, z.start+2), 0; z.pos < 0 {
		z.pos = len(z.b)
		return endOfInput
	}
	if len(z.foreign) > 0 {
		z.nameElement()
		z.closeInForeign()
	} else if z.everyElement {
		z.nameElement()
	}
	return endTag
}

const cdataOpen, cdataClose = "<![CDATA[", "]]>"

// readDeclaration reads markup that is not a tag.
func (z *tokenizer) readDeclaration() token {
	switch rest := z.b[z.start:]; {
	case hasPrefix(rest, "<!--"):
		z.pos = commentEnd(z.b, z.start+len("<!--"))
	case hasPrefix(rest, cdataOpen) && (z.xml || z.inForeignElement()):
		z.content, z.pos = readCDATA(z.b, z.start)
		return cdata
	default:
		z.pos = min(find(z.b, z.start, '>')+1, len(z.b))
	}
	return comment
}

// readCDATA returns the content of the section that opens at i, and the offset past its close.
func readCDATA(b []byte, i int) (content span, end int) {
	i += len(cdataOpen)
	if n := bytes.Index(b[i:], []byte(cdataClose)); n >= 0 {
		return span{i, i + n}, i + n + len(cdataClose)
	}
	return span{i, len(b)}, len(b)
}

// commentEnd returns the offset past the comment whose text starts at start.
func commentEnd(b []byte, start int) int {
	for i := find(b, start, '>'); i < len(b); i = find(b, i+1, '>') {
		// The opening dashes can serve "-->", but not "--!>".
		if string(b[i-2:i]) == "--" || i-3 >= start && string(b[i-3:i]) == "--!" {
			return i + 1
		}
	}
	return len(b)
}

// namedAt reports whether the whole tag name at i is name.
func namedAt(b []byte, i int, name string) bool {
	return is(b, i+len(name), endsTagName) && equalFold(b[i:i+len(name)], name)
}

// rawTextEnd returns the offset of the element's end tag, or len(b).
func rawTextEnd(b []byte, i int, name string) int {
	for i = find(b, i, '<'); i < len(b); i = find(b, i+1, '<') {
		if isByte(b, i+1, '/') && namedAt(b, i+2, name) {
			break
		}
	}
	return i
}

// scriptEnd is rawTextEnd for a script, where between "<!--" and "-->" an inner <script> takes
// the next end tag for itself.
func scriptEnd(b []byte, i int) int {
	escaped, nested := false, false
	for ; ; i++ {
		if !escaped {
			i = find(b, i, '<')
		}
		switch {
		case i == len(b):
			return i
		case b[i] == '>' && string(b[i-2:i]) == "--":
			escaped, nested = false, false
		case b[i] != '<':
		case isByte(b, i+1, '/') && namedAt(b, i+2, "script"):
			if !nested {
				return i
			}
			nested = false
		case escaped:
			nested = nested || namedAt(b, i+1, "script")
		default:
			escaped = hasPrefix(b[i:], "<!--")
		}
	}
}

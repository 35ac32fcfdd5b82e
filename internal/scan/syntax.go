package scan

import (
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// These are the pieces of HTML's syntax that package dom shares with the scanner, so that the
// two agree on where markup ends. Each takes a page and an offset in it.

// WhiteSpace lists the characters that HTML counts as white space.
const WhiteSpace = whiteSpace

// Find returns the first offset of c from i, or len(b).
func Find(b []byte, i int, c byte) int { return find(b, i, c) }

// IsLetter reports whether b has an ASCII letter at i.
func IsLetter(b []byte, i int) bool { return is(b, i, letter) }

// HasPrefixFold reports whether b starts with s, in any ASCII case.
func HasPrefixFold(b []byte, s string) bool { return hasPrefixFold(b, s) }

// TagNameEnd returns the offset past the tag name that starts at i.
func TagNameEnd(b []byte, i int) int { return until(b, i+1, endsTagName) }

// NextAttribute returns the offset, from i, of a tag's next attribute or its '>', or len(b).
func NextAttribute(b []byte, i int) int { return skip(b, i, space|slash) }

// CommonAttribute returns where the value starts if i has a space, one of the commonest names in
// lower case, and `="`. Otherwise it returns zero.
func CommonAttribute(b []byte, i int) (valueStart int) {
	_, valueStart = commonAttribute(b, i)
	return valueStart
}

// ReadAttribute parses the attribute that starts at i. Its end includes any closing quote.
func ReadAttribute(b []byte, i int) (nameEnd, valueStart, valueEnd, end int) {
	nameEnd, value, end := readAttribute(b, i)
	return nameEnd, value.start, value.end, end
}

// CommentEnd returns the offset past the comment whose text starts at i.
func CommentEnd(b []byte, i int) int { return commentEnd(b, i) }

// ReadCDATA reads the CDATA section at i, if one opens there.
func ReadCDATA(b []byte, i int) (textStart, textEnd, end int, ok bool) {
	if !hasPrefix(b[i:], cdataOpen) {
		return 0, 0, 0, false
	}
	text, end := readCDATA(b, i)
	return text.start, text.end, end, true
}

// RawTextEnd returns the offset of the end tag of an element that holds only text, from i on, or len(b).
func RawTextEnd(b []byte, i int, element atom.Atom) int {
	switch element {
	case atom.Script:
		return scriptEnd(b, i)
	case atom.Plaintext:
		return len(b)
	}
	return rawTextEnd(b, i, element.String())
}

// BreaksOut reports whether a start tag ends any SVG or MathML around it. That of a font may too.
func BreaksOut(element atom.Atom) bool { return breaksOut(element) }

// A Decoder decodes character references. Its zero value is ready.
type Decoder struct{ known references }

// InAttribute returns what the reference, carriage return or NUL at the start of b stands for, and its length.
func (d *Decoder) InAttribute(b []byte) (text string, n int) { return d.known.decodeAt(b) }

// InText is InAttribute for text, where a reference may run into what follows: "&copyx" is "©x".
func (d *Decoder) InText(b []byte) (text string, n int) {
	switch {
	case hasPrefix(b, "&lt;"):
		return "<", len("&lt;")
	case hasPrefix(b, "&gt;"):
		return ">", len("&gt;")
	}
	if text, n = d.known.decodeAt(b); b[0] != '&' || n > 1 {
		return text, n
	}
	if n = skip(b[:min(len(b), longestReference)], 1, letter|digit); n < len("&lt") {
		return "&", 1
	}
	return html.UnescapeString(string(b[:n])), n
}

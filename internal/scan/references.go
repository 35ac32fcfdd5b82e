package scan

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
)

// references decodes attribute values. It remembers what html.UnescapeString said of each
// character reference, because asking allocates.
type references map[string]string

const (
	longestReference = len("&CounterClockwiseContourIntegral;")
	maxReferences    = 512
	replacement      = string(utf8.RuneError)
)

// decodeAt returns what the escape at the start of b stands for, and its length.
func (r *references) decodeAt(b []byte) (text string, n int) {
	switch {
	case b[0] == 0:
		return replacement, 1
	case hasPrefix(b, "\r\n"):
		return "\n", 2
	case b[0] == '\r':
		return "\n", 1
	case hasPrefix(b, "&amp;"):
		return "&", len("&amp;")
	case hasPrefixFold(b, "&#x"):
		n = skip(b, len("&#x"), hexDigit)
	case hasPrefix(b, "&#"):
		n = skip(b, len("&#"), digit)
	default:
		// In an attribute, "&copy=2" is part of a query.
		if n = skip(b, 1, letter|digit); isByte(b, n, '=') || n > longestReference {
			return "&", 1
		}
	}
	if isByte(b, n, ';') {
		n++
	}
	if text = r.lookup(b[:n]); text == "" {
		return "&", 1
	}
	return text, n
}

// lookup returns what the whole of ref stands for, or "".
func (r *references) lookup(ref []byte) string {
	if text, ok := (*r)[string(ref)]; ok {
		return text
	}
	key := string(ref)
	text := html.UnescapeString(key)
	// UnescapeString follows the rule for text, where a prefix is enough: "&copyx" is "©x".
	if _, n := utf8.DecodeRuneInString(text); text == key || n < len(text) && strings.HasSuffix(key, text[n:]) {
		text = ""
	}
	if *r == nil || len(*r) >= maxReferences {
		*r = references{}
	}
	if len(key) <= longestReference {
		(*r)[key] = text
	}
	return text
}

func (r *references) appendDecoded(dst, raw []byte) []byte {
	for {
		i := until(raw, 0, escape)
		if dst = append(dst, raw[:i]...); i == len(raw) {
			return dst
		}
		text, n := r.decodeAt(raw[i:])
		dst, raw = append(dst, text...), raw[i+n:]
	}
}

// isPlain reports whether b is ASCII and free of escapes. It may also object to control codes.
func isPlain(b []byte) bool {
	if len(b) < 8 {
		for _, c := range b {
			if c >= utf8.RuneSelf || classes[c]&escape != 0 {
				return false
			}
		}
		return true
	}
	odd := func(w uint64) uint64 { return w | (w - lowBits*' ') | (w ^ lowBits*'&' - lowBits) }
	found := odd(word(b[len(b)-8:]))
	for ; len(b) > 8; b = b[8:] {
		found |= odd(word(b))
	}
	return found&highBits == 0
}

// decoded is a stretch of the page with its references decoded, which can lead back to the page.
type decoded struct {
	text []byte
	refs *references // nil if text is the page's own bytes
	raw  []byte
	// rawStart is the offset of raw in the page. Both raw and text are consumed up to the last
	// offset that was asked for, textStart.
	rawStart, textStart int
}

func verbatim(b []byte, at span) decoded { return decoded{text: at.of(b), rawStart: at.start} }

// source returns the page offset of text[i]. Calls must come in order.
func (d *decoded) source(i int) int {
	if d.refs == nil {
		return d.rawStart + i
	}
	for d.textStart < i {
		width, n := 1, 1
		if is(d.raw, 0, escape) {
			var text string
			text, n = d.refs.decodeAt(d.raw)
			width = len(text)
		}
		d.raw, d.rawStart, d.textStart = d.raw[n:], d.rawStart+n, d.textStart+width
	}
	return d.rawStart
}

func (s *Scanner) decode(at span) decoded {
	raw := at.of(s.tokens.b)
	if isPlain(raw) {
		return verbatim(s.tokens.b, at)
	}
	start := len(s.values)
	s.values = s.refs.appendDecoded(s.values, raw)
	text := span{start, len(s.values)}.of(s.values)
	if string(text) == string(raw) {
		s.values = s.values[:start]
		return verbatim(s.tokens.b, at)
	}
	return decoded{text: text, refs: &s.refs, raw: raw, rawStart: at.start}
}

// attribute decodes an attribute of the current tag. It is empty if the tag lacks it.
func (s *Scanner) attribute(a attr) decoded {
	if !s.tokens.tag.has(a) {
		return decoded{}
	}
	return s.decode(s.tokens.tag.values[a])
}

// text is an attribute's value as valid UTF-8.
func (s *Scanner) text(a attr) []byte {
	if raw := s.tokens.value(a); isPlain(raw) {
		return raw
	}
	return validUTF8(s.attribute(a).text)
}

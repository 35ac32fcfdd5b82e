package scan

import (
	"bytes"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"golang.org/x/text/encoding"
)

const (
	// lookAhead is how far past a tag's start Text reads.
	lookAhead = 16 << 10
	// maxText is the most bytes that Text returns, before its ellipsis.
	maxText = 256
)

// Text returns what a reader sees of the link whose tag starts at tagStart: its text with white
// space collapsed, or else an image's alt. enc is the Result's Encoding. Long text is cut short.
func Text(body []byte, enc encoding.Encoding, tagStart int) string {
	if tagStart < 0 || tagStart >= len(body) {
		return ""
	}
	b := body[tagStart:min(len(body), tagStart+lookAhead)]
	if enc != nil {
		b, _ = enc.NewDecoder().Bytes(b) // replaces, never fails
	}
	z := tokenizer{b: b, everyElement: true}
	if z.next() != startTag || z.start != 0 {
		return ""
	}
	text, alt := make([]byte, 0, maxText), z.value(attrAlt)
	if z.element == atom.A {
		text, alt = readAnchor(&z, text)
	}
	if len(text) == 0 {
		var refs references
		text = trimSpace(appendCollapsed(nil, refs.appendDecoded(nil, alt)))
	}
	if !utf8.Valid(text) {
		text = validUTF8(bytes.Clone(text)) // so that the buffer stays on the stack
	}
	if len(text) <= maxText {
		return string(text)
	}
	end := maxText
	for !utf8.RuneStart(text[end]) {
		end--
	}
	return string(trimSpace(text[:end])) + "…"
}

// readAnchor appends the text of the a element just opened, and also returns its first image's undecoded alt.
func readAnchor(z *tokenizer, text []byte) (_, alt []byte) {
	tables, hidden := 0, false
	for len(text) <= maxText+1 {
		from := z.pos
		token := z.next()
		if !hidden {
			text = appendText(text, z.b[from:z.start])
		}
		if token == comment || token == cdata {
			continue
		}
		if token == endOfInput || z.element == atom.A {
			break
		}
		if z.element == atom.Table && token == startTag {
			tables++
		} else if tables == 0 && (z.element == atom.Table || isTablePart(z.element)) {
			break // an unclosed link ends with its cell
		}
		hidden = token == startTag && !z.tag.selfClosing && (z.element == atom.Style || z.element == atom.Script)
		if token == startTag && z.element == atom.Img && len(trimSpace(alt)) == 0 {
			alt = z.value(attrAlt)
		}
		if z.element == atom.Br || isBlock(z.element) || isTablePart(z.element) {
			text = appendCollapsed(text, []byte(" "))
		}
	}
	return trimSpace(text), alt
}

// appendText appends a page's text, decoded and collapsed.
func appendText(dst, raw []byte) []byte {
	if bytes.IndexByte(raw, '&') >= 0 {
		raw = []byte(html.UnescapeString(string(raw)))
	}
	return appendCollapsed(dst, raw)
}

// appendCollapsed appends text with each run of white space as one space, and none at the start.
func appendCollapsed(dst, text []byte) []byte {
	for _, c := range text {
		switch {
		case c == 0:
			dst = append(dst, replacement...)
		case classes[c]&space == 0:
			dst = append(dst, c)
		case len(dst) > 0 && dst[len(dst)-1] != ' ':
			dst = append(dst, ' ')
		}
	}
	return dst
}

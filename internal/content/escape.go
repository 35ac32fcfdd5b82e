package content

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/crawl/crawl/internal/urls"
)

// longestEntity is &CounterClockwiseContourIntegral;.
const longestEntity = 33

// escape writes text so that none of it is read as Markdown or HTML.
func (e *encoder) escape(text []byte) {
	for i := 0; i < len(text); i++ {
		c := text[i]
		if e.lineStart {
			e.lineStart = false
			if digits := len(text[i:]) - len(bytes.TrimLeft(text[i:], "0123456789")); digits > 0 && startsList(text[i+digits:]) {
				e.out = append(append(e.out, text[i:i+digits]...), '\\', text[i+digits])
				i += digits
				continue
			}
			if strings.IndexByte("#>-+=:|", c) >= 0 {
				e.out = append(e.out, '\\', c)
				continue
			}
		}
		switch c {
		case '\n':
			e.lineBreak()
			continue
		case '\\', '*', '`', '[', ']', '~':
			e.out = append(e.out, '\\')
		case '_', '<', '&', '|':
			if e.isActive(text, i) {
				e.out = append(e.out, '\\')
			}
		}
		e.out = append(e.out, c)
	}
}

func startsList(afterDigits []byte) bool {
	return len(afterDigits) > 0 && (afterDigits[0] == '.' || afterDigits[0] == ')') && (len(afterDigits) == 1 || afterDigits[1] <= ' ')
}

// isActive spares the backslash where these characters are most common: snake_case, a < b, R&D.
func (e *encoder) isActive(text []byte, i int) bool {
	rest := text[i+1:]
	switch text[i] {
	case '_':
		before, _ := utf8.DecodeLastRune(text[:i])
		after, _ := utf8.DecodeRune(rest)
		return !isWordy(before) || !isWordy(after)
	case '<':
		return len(rest) == 0 || rest[0] != ' '
	case '&':
		name, _, ended := bytes.Cut(rest[:min(len(rest), longestEntity)], []byte(";"))
		return ended && bytes.IndexByte(name, ' ') < 0
	}
	return e.inCell
}

func (e *encoder) lineBreak() {
	if e.out = bytes.TrimSuffix(e.out, []byte(" ")); e.inCell {
		e.out = append(e.out, "<br>"...)
	} else {
		e.out, e.lineStart = append(e.out, "  \n"...), true
	}
}

func (e *encoder) codeSpan(code []byte) {
	ticks, pad := fence(code, 1), ""
	if code[0] == '`' || code[len(code)-1] == '`' {
		pad = " "
	}
	if e.inCell {
		code = bytes.ReplaceAll(code, []byte("|"), []byte(`\|`))
	}
	e.out = append(append(append(e.out, ticks...), pad...), code...)
	e.out, e.lineStart = append(append(e.out, pad...), ticks...), false
}

// destination ends a link or an image.
func (e *encoder) destination(url string) {
	e.out = append(e.out, "]("...)
	for i := range len(url) {
		switch c := url[i]; {
		case c == '(' || c == ')' || c == '\\':
			e.out = append(e.out, '\\', c)
		case c <= ' ' || c >= 0x7f || c == '<' || c == '>' || c == '|' || c == '`':
			e.out = urls.AppendEscape(e.out, c)
		default:
			e.out = append(e.out, c)
		}
	}
	e.out = append(e.out, ')')
}

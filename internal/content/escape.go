package content

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/crawl/crawl/internal/urls"
)

// longestEntity is &CounterClockwiseContourIntegral;.
const longestEntity = 33

var (
	mayBeMarkup = byteSet("\n\\*`[]~_<&|")
	breaksLink  = byteSet("()\\<>|`")
)

func byteSet(members string) (set [256]bool) {
	for _, c := range []byte(members) {
		set[c] = true
	}
	return set
}

// escape writes text so that none of it is read as Markdown or HTML.
func (e *encoder) escape(text []byte) {
	for i := 0; i < len(text); i++ {
		if !e.lineStart {
			start := i
			for i < len(text) && !mayBeMarkup[text[i]] {
				i++
			}
			if e.out = append(e.out, text[start:i]...); i == len(text) {
				return
			}
		}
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
	done := 0
	for i := range len(url) {
		c := url[i]
		if c > ' ' && c < 0x7f && !breaksLink[c] {
			continue
		}
		if e.out, done = append(e.out, url[done:i]...), i+1; c == '(' || c == ')' || c == '\\' {
			e.out = append(e.out, '\\', c)
		} else {
			e.out = urls.AppendEscape(e.out, c)
		}
	}
	e.out = append(e.out, url[done:]...)
	e.out = append(e.out, ')')
}

package scan

import (
	"bytes"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/css"
)

// readSheet scans a UTF-8 style sheet and returns the encoding that it declares.
func (s *Scanner) readSheet(text []byte) namedEncoding {
	if s.options.Assets {
		s.tokens.reset(text, false)
		s.addCSS(decoded{text: text}, CSS)
	}
	if label, ok := bytes.CutPrefix(text, []byte(`@charset "`)); ok {
		return declaredAs(label[:find(label, 0, '"')])
	}
	return namedEncoding{}
}

// addXMLStyle scans a style element of SVG or XHTML, which holds text and CDATA sections.
func (s *Scanner) addXMLStyle() {
	z := &s.tokens
	if z.tag.selfClosing {
		return
	}
	b := z.b
	if z.tag.namespace == inHTML {
		b = b[:z.content.end] // where the tokenizer resumes
	}
	for i := z.content.start; ; {
		end := find(b, i, '<')
		s.addCSS(s.decode(span{i, end}), CSS)
		if !hasPrefix(b[end:], cdataOpen) {
			return
		}
		var content span
		content, i = readCDATA(b, end)
		s.addCSS(verbatim(b, content), CSS)
	}
}

// mayHoldLink spares most style attributes the lexer.
func mayHoldLink(b []byte) bool {
	for i := find(b, 0, '('); i < len(b); i = find(b, i+1, '(') {
		if hasSuffixFold(b[:i], "url") || hasSuffixFold(b[:i], "image-set") {
			return true
		}
	}
	for i := find(b, 0, '@'); i < len(b); i = find(b, i+1, '@') {
		if hasPrefixFold(b[i:], "@import") {
			return true
		}
	}
	return bytes.IndexByte(b, '\\') >= 0
}

func hasSuffixFold(b []byte, s string) bool { return hasPrefixFold(b[max(len(b)-len(s), 0):], s) }

// addCSS adds each url(), and each string that @import or image-set() takes as one.
func (s *Scanner) addCSS(in decoded, syntax Syntax) {
	if !mayHoldLink(in.text) {
		return
	}
	// The lexer writes a terminator after its input, so it gets a copy.
	s.scratch = append(slices.Grow(s.scratch[:0], len(in.text)+1), in.text...)
	lexer := css.NewLexer(parse.NewInputBytes(s.scratch))
	var (
		wantsString bool // straight after @import
		inNamespace bool // whose URL is only a name
		setDepth    int  // of parentheses, counted from an image-set's own
	)
	for end := 0; ; {
		kind, text := lexer.Next()
		at := span{end, end + len(text)}
		end = at.end
		var link span
		opensString := false
		switch kind {
		case css.ErrorToken:
			return
		case css.WhitespaceToken, css.CommentToken:
			continue
		case css.AtKeywordToken:
			name := s.unescapeCSS(text)
			opensString, inNamespace = equalFold(name, "@import"), equalFold(name, "@namespace")
		case css.FunctionToken, css.LeftParenthesisToken:
			name := s.unescapeCSS(text)
			opensString = equalFold(name, "url(") // spelt with an escape that the lexer missed
			if setDepth > 0 || equalFold(name, "image-set(") || equalFold(name, "-webkit-image-set(") {
				setDepth++
			}
		case css.RightParenthesisToken:
			setDepth = max(setDepth-1, 0)
		case css.SemicolonToken, css.LeftBraceToken, css.RightBraceToken:
			inNamespace, setDepth = false, 0
		case css.StringToken:
			if wantsString || setDepth == 1 {
				link = cssValue(in.text[:at.end], at.start)
			}
		case css.URLToken:
			link = cssValue(in.text[:at.end], skip(in.text, find(in.text, at.start, '(')+1, space))
		}
		if !inNamespace {
			s.addPart(&in, link, s.unescapeCSS(link.of(in.text)), Asset, syntax)
		}
		wantsString = opensString
	}
}

// cssValue returns the inside of the string, or the unquoted URL, that starts at i.
func cssValue(b []byte, i int) span {
	quoted, last := isByte(b, i, '"') || isByte(b, i, '\''), byte(')')
	if quoted {
		last = b[i]
		i++
	}
	end := i
	for end < len(b) && b[end] != last && (quoted || !is(b, end, space)) {
		n := 1
		if b[end] == '\\' {
			_, n = cssEscape(b[end:])
		}
		end += n
	}
	return span{i, end}
}

// noRune is what an escaped line break stands for.
const noRune = -1

// cssEscape returns what the escape at the start of b stands for, and its length.
func cssEscape(b []byte) (r rune, n int) {
	digits := skip(b[:min(len(b), 7)], 1, hexDigit)
	n = digits
	if hasPrefix(b[n:], "\r\n") {
		n++
	}
	if digits > 1 {
		code, _ := strconv.ParseUint(string(b[1:digits]), 16, 32) // six digits at most
		if r = rune(code); r == 0 || !utf8.ValidRune(r) {
			r = utf8.RuneError
		}
		if is(b, n, space) {
			n++
		}
		return r, n
	}
	switch r, size := utf8.DecodeRune(b[n:]); {
	case size == 0, r == '\n', r == '\r', r == '\f':
		return noRune, n + size
	case r == 0:
		return utf8.RuneError, n + size
	default:
		return r, n + size
	}
}

func (s *Scanner) unescapeCSS(b []byte) []byte {
	if bytes.IndexByte(b, '\\') < 0 && bytes.IndexByte(b, 0) < 0 {
		return b
	}
	start := len(s.values)
	for len(b) > 0 {
		n := 1
		switch b[0] {
		case 0:
			s.values = append(s.values, replacement...)
		case '\\':
			var r rune
			if r, n = cssEscape(b); r != noRune {
				s.values = utf8.AppendRune(s.values, r)
			}
		default:
			s.values = append(s.values, b[0])
		}
		b = b[n:]
	}
	return span{start, len(s.values)}.of(s.values)
}

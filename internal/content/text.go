package content

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// Text returns an element's text on one line, with white space collapsed. Blocks
// and line breaks part words, and scripts and styles within it are left out.
func Text(n *html.Node) string {
	return string(bytes.TrimSuffix(appendText(make([]byte, 0, 128), n), []byte(" ")))
}

func appendText(b []byte, n *html.Node) []byte {
	for c := n.FirstChild; c != nil; c = c.NextSibling {
		switch {
		case c.Type == html.TextNode:
			b = appendCollapsed(grow(b, len(c.Data)), c.Data)
		case isBlock(c.DataAtom) || c.DataAtom == atom.Br:
			b = appendSpace(appendText(appendSpace(b), c))
		case !isCode(c):
			b = appendText(b, c)
		}
	}
	return b
}

func collapsed(text string) string { return strings.TrimSpace(string(appendCollapsed(nil, text))) }

func appendSpace(b []byte) []byte {
	if len(b) == 0 || b[len(b)-1] <= ' ' {
		return b
	}
	return append(b, ' ')
}

// longText is measured before it is copied.
const longText = 64 << 10

// printedLength is the least that a text comes to, once its control characters and invalid bytes are replaced.
func printedLength(text string) (n int) {
	for _, c := range text {
		switch {
		case unicode.IsSpace(c):
		case unicode.IsControl(c):
			n += utf8.RuneLen(utf8.RuneError)
		default:
			n += utf8.RuneLen(c)
		}
	}
	return n
}

// appendCollapsed turns each run of white space into one space, and replaces control characters.
func appendCollapsed(b []byte, text string) []byte {
	for i := 0; i < len(text); {
		start := i
		for i < len(text) && (text[i] > ' ' && text[i] < 0x7f || text[i] == ' ' && i > start && text[i-1] != ' ') {
			i++
		}
		if b = append(b, text[start:i]...); i == len(text) {
			break
		}
		c, size := utf8.DecodeRuneInString(text[i:])
		switch i += size; {
		case unicode.IsSpace(c):
			b = appendSpace(b)
		case unicode.IsControl(c):
			b = utf8.AppendRune(b, utf8.RuneError)
		default:
			b = utf8.AppendRune(b, c)
		}
	}
	return b
}

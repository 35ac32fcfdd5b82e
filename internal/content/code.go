package content

import (
	"bytes"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// code writes a pre element with its text as it is.
func (w *writer) code(n *node) {
	if !w.fits(int(n.chars)) {
		return
	}
	pre := n.src
	w.source = appendCode(w.source[:0], pre, w.rules)
	text := bytes.TrimSuffix(w.source, []byte("\n"))
	if slices.ContainsFunc(text, mayBeUnprintable) {
		if len(text) >= longText && !w.fits(printedLength(string(text))) {
			return
		}
		text = bytes.Map(printable, text)
	}
	switch {
	case len(bytes.TrimSpace(text)) == 0:
	case w.inCell || w.heading > 0:
		outer := w.inline.style
		w.inline.style.mark = codeMark
		for line := range bytes.Lines(text) {
			w.inline.add(string(line))
			w.endBlock()
		}
		w.inline.style = outer
	case w.plain:
		w.block(text)
	default:
		ticks := fence(text, 3)
		w.line = append(append(append(grow(w.line[:0], len(text)+shortText), ticks...), language(pre)...), '\n')
		w.line = append(append(append(w.line, text...), '\n'), ticks...)
		w.block(w.line)
	}
}

func appendCode(b []byte, n *html.Node, rules Rules) []byte {
	endLine := func() {
		if len(b) > 0 && b[len(b)-1] != '\n' {
			b = append(b, '\n')
		}
	}
	for c := n.FirstChild; c != nil; c = c.NextSibling {
		switch {
		case c.Type == html.TextNode:
			b = append(grow(b, len(c.Data)), c.Data...)
		case c.Type != html.ElementNode || !isPartOfCode(c) || rules.drops(c):
		case c.DataAtom == atom.Br:
			b = append(b, '\n')
		case isBlock(c.DataAtom): // some highlighters give each line a div
			endLine()
			b = appendCode(b, c, rules)
			if next := c.NextSibling; next == nil || next.Type != html.TextNode || !strings.HasPrefix(next.Data, "\n") {
				endLine()
			}
		default:
			b = appendCode(b, c, rules)
		}
	}
	return b
}

// isPartOfCode leaves out line numbers, buttons and whatever is hidden.
func isPartOfCode(n *html.Node) bool {
	var e element
	e.read(n)
	return !e.silent && e.traits&hidden == 0 && n.DataAtom != atom.Button && n.DataAtom != atom.Svg &&
		(e.traits&unspoken == 0 || !isNumbering(n))
}

// namesLineNumbers matches line-number, lineNumber, code-line-numbers, rouge-gutter and so on.
func namesLineNumbers(class string) bool {
	if len(class) < len("linenum") {
		return false
	}
	_, rest, _ := strings.Cut(class, "ine")
	rest = strings.TrimLeft(rest, "-_")
	return len(rest) >= 2 && (strings.EqualFold(rest[:2], "nu") || strings.EqualFold(rest[:2], "no")) || strings.HasSuffix(class, "gutter")
}

// isNumbering reports whether an element's text opens with numbers alone. The class that marks
// a line's number for one highlighter marks the whole listing for another.
func isNumbering(n *html.Node) bool {
	const enough = 64 // nodes, so that nested elements cost little
	seen, numbered := 0, false
	for d := range n.Descendants() {
		if d.Type == html.TextNode {
			if strings.TrimLeft(d.Data, "0123456789.:| \t\n\u00a0") != "" {
				return false
			}
			numbered = numbered || strings.ContainsAny(d.Data, "0123456789")
		}
		if seen++; seen == enough {
			return numbered
		}
	}
	return numbered || n.DataAtom == atom.Td
}

// mayBeUnprintable matches the first byte of each control character but the newline and the tab.
func mayBeUnprintable(c byte) bool {
	return c < ' ' && c != '\n' && c != '\t' || c == 0x7f || c == 0xc2
}

func printable(c rune) rune {
	switch {
	case c == '\r': // Markdown would start a line there, outside the block's indent
		return -1
	case c == '\u00a0': // pasted into a program, it would be an error
		return ' '
	case c != '\n' && c != '\t' && unicode.IsControl(c):
		return unicode.ReplacementChar
	}
	return c
}

// fence returns more backticks than the code has in a row.
func fence(code []byte, least int) string {
	for {
		i := bytes.IndexByte(code, '`')
		if i < 0 {
			return strings.Repeat("`", least)
		}
		rest := bytes.TrimLeft(code[i:], "`")
		least, code = max(least, len(code)-i-len(rest)+1), rest
	}
}

// language looks where highlighters put it: on the code element, the pre, or one of two wrappers.
func language(pre *html.Node) string {
	n := pre
	for c := range pre.ChildNodes() {
		if c.DataAtom == atom.Code {
			n = c
			break
		}
	}
	for range 4 {
		if n == nil {
			break
		}
		if name := languageOf(n); name != "" {
			return name
		}
		n = n.Parent
	}
	return ""
}

func languageOf(n *html.Node) string {
	// A wrapper is read again for each block in it, so only so much of it is.
	for _, a := range n.Attr[:min(len(n.Attr), 16)] {
		switch value := a.Val[:min(len(a.Val), 256)]; a.Key {
		case "data-lang", "data-language":
			return validLanguage(value)
		case "class":
			for _, prefix := range [...]string{" language-", " lang-", " highlight-source-", " highlight-", " source-", " brush: ", " sourceCode "} {
				if _, rest, ok := strings.Cut(" "+value, prefix); ok {
					name, _, _ := strings.Cut(rest, " ")
					return validLanguage(strings.TrimSuffix(name, ";"))
				}
			}
		}
	}
	return ""
}

func validLanguage(name string) string {
	odd := func(c rune) bool {
		return !unicode.IsLetter(c) && !unicode.IsDigit(c) && !strings.ContainsRune("+#-_.", c)
	}
	if name == "default" || name == "none" || strings.ContainsFunc(name, odd) {
		return ""
	}
	return name
}

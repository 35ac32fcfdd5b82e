package content

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

const longestScript = 24

// phrase gathers a text or an inline element.
func (w *writer) phrase(n *node) {
	in := &w.inline
	outer := in.style
	switch n.tag {
	case 0:
		if standsApart(in.text, n) {
			in.add(" ")
		}
		w.add(n.src.Data)
	case atom.Br:
		w.lineBreak()
	case atom.Img:
		w.image(n.src)
	case atom.Input:
		w.checkbox(n.src)
	case atom.Math:
		if in.style.mark = codeMark; w.fits(int(n.chars)) {
			w.add(formula(n.src))
		}
	case atom.Svg:
		if w.fits(int(n.chars)) {
			w.diagram(n.src)
		}
	case atom.Sup:
		w.script(n, "^")
	case atom.Sub:
		w.script(n, "_")
	case atom.Q:
		in.add("“")
		w.children(n)
		in.add("”")
	default:
		w.restyle(n)
		w.children(n)
		if in.style = outer; n.tag == atom.A && n.next != nil && n.next.tag == atom.A && n.parent.tag == atom.Div && n.parent.prose() == 0 {
			in.add(" ") // a style sheet sets them apart
		}
	}
	in.style = outer
}

// add gathers text from the page, unless it would pass the limit.
func (w *writer) add(text string) {
	if len(text) < longText || w.fits(printedLength(text)) {
		w.inline.add(text)
	}
}

func (w *writer) restyle(n *node) {
	switch s := &w.inline.style; {
	case w.plain:
	case n.tag == atom.A:
		if href := attr(n.src, "href"); w.heading == 0 || !strings.HasPrefix(href, "#") { // a heading often links to itself
			s.link = w.resolve(href)
		}
	case n.tag == atom.Code:
		s.mark = codeMark
	case n.tag == atom.Del && s.mark != codeMark:
		s.mark = struck
	case n.tag == atom.B && w.heading == 0:
		s.emphasise(bold)
	case n.tag == atom.I:
		s.emphasise(italic)
	}
}

func (w *writer) lineBreak() {
	if text := w.inline.text; w.heading > 0 || len(text) > 0 && text[len(text)-1] == '\n' {
		w.endBlock() // two breaks are how old pages end a paragraph
	} else {
		w.inline.lineBreak()
	}
}

// checkbox writes a box that opens a list item or a cell. Any other belongs to a form.
func (w *writer) checkbox(input *html.Node) {
	opensItem := len(w.indents) > 0 && !w.indents[len(w.indents)-1].started
	if len(w.inline.text) > 0 || !opensItem && !w.inCell {
		return
	}
	w.inline.style = style{mark: verbatim}
	if _, checked := Attribute(input, "checked"); checked {
		w.inline.add("[x] ")
	} else {
		w.inline.add("[ ] ")
	}
	w.inline.bullet = len(w.inline.text)
}

// script marks a superscript or subscript, or 2³¹ would read as 231.
func (w *writer) script(n *node, sign string) {
	if n.chars == 0 || n.chars > longestScript || n.linked > 0 || n.parent.tag == atom.A { // small print, or a footnote's mark
		w.children(n)
		return
	}
	switch text := Text(n.src); {
	case slices.Contains([]string{"st", "nd", "rd", "th", "®", "™"}, text), isFractionSlash(n.src.NextSibling), isFractionSlash(n.src.PrevSibling):
		w.inline.add(text)
	case strings.ContainsFunc(text, func(c rune) bool { return !isWordy(c) }):
		w.inline.add(sign + "(" + text + ")")
	default:
		w.inline.add(sign + text)
	}
}

func isFractionSlash(n *html.Node) bool { return n != nil && (n.Data == "⁄" || n.Data == "/") }

// diagram keeps the words in a drawing.
func (w *writer) diagram(n *html.Node) {
	for c := range n.ChildNodes() {
		if c.Type == html.ElementNode && c.Data == "text" {
			w.inline.add(" ")
			w.add(Text(c))
			w.inline.add(" ")
		} else {
			w.diagram(c)
		}
	}
}

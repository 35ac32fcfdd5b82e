package content

import (
	"bytes"
	"slices"
	"strconv"

	"golang.org/x/net/html/atom"
)

// maxIndents is the depth past which lists and quotes are no longer indented.
const maxIndents = 16

// rule is a line across the page, with the break before it.
const rule = "\n\n***"

// A writer turns an outline into text in one pass. It gathers a block's inline
// content, and writes it out at the block's end behind the indents that are open.
type writer struct {
	plain      bool
	resolve    func(link string) string
	rules      Rules
	limit      int
	overflowed bool

	out     []byte
	indents []indent
	heading int  // the level of the heading that is open
	inCell  bool // everything goes on one line
	inline  inline
	pending int    // the bytes of a table that are not yet in out
	line    []byte // scratch
	source  []byte // scratch, for code
}

// An indent is a quote or a list item that is open.
type indent struct {
	first, rest string
	tight       bool // no blank line goes before it
	started     bool
}

func (w *writer) reset() {
	*w = writer{out: w.out[:0], line: w.line[:0], source: w.source[:0], inline: inline{text: w.inline.text[:0], runs: emptied(w.inline.runs)}}
}

func (w *writer) full() bool { return !w.fits(0) }

// fits reports whether so many more bytes are within the limit. Once some are not, none are.
func (w *writer) fits(more int) bool {
	w.overflowed = w.overflowed || len(w.out)+len(w.inline.text)+w.inline.urlBytes+w.pending+more > w.limit
	return !w.overflowed
}

// grow doubles a buffer that lacks room. Append grows a large one by a quarter, which leaves five times its size as garbage.
func grow[T any](b []T, more int) []T {
	if more <= cap(b)-len(b) {
		return b
	}
	return slices.Grow(b, max(more, len(b)))
}

func (w *writer) children(n *node) {
	for c := n.first; c != nil && !w.full(); c = c.next {
		w.node(c)
	}
}

func (w *writer) node(n *node) {
	if !isBlock(n.tag) {
		w.phrase(n)
		return
	}
	w.endBlock()
	outer := w.inline.style
	switch {
	case n.tag == atom.Pre:
		w.code(n)
	case w.heading > 0:
		w.children(n)
	case n.tag == atom.Dt && hasClass(n.src, "sig"): // a signature in Sphinx
		w.inline.style.mark = codeMark
		w.children(n)
	case n.tag == atom.Dt, n.tag == atom.Summary, n.tag == atom.Caption, n.isHeading() && w.inCell:
		w.inline.style.emphasise(bold)
		w.children(n)
	case n.isHeading():
		w.heading = headingLevel(n.tag)
		w.children(n)
		w.flush()
		w.heading = 0
	case n.tag == atom.Ul, n.tag == atom.Ol:
		w.list(n)
	case w.inCell:
		w.children(n)
	case n.src.DataAtom == atom.Dl && n.linked > 4*n.prose():
		w.contents(n)
	case n.tag == atom.Table:
		w.table(n)
	case n.tag == atom.Hr && !w.plain && len(w.out) > 0 && !bytes.HasSuffix(w.out, []byte(rule)):
		w.block([]byte(rule[2:]))
	case n.tag == atom.Blockquote && !w.plain && !n.onlyIndents():
		w.indented(n, indent{first: "> ", rest: "> "})
	default:
		w.children(n)
	}
	w.inline.style = outer
	w.endBlock()
}

// onlyIndents reports whether a blockquote is there to push code or a table to the right.
func (n *node) onlyIndents() bool {
	for c := range n.children() {
		if c.chars > 0 && c.holds&(holdsPre|holdsTable) == 0 {
			return false
		}
	}
	return true
}

func (w *writer) list(n *node) {
	number, err := strconv.Atoi(attr(n.src, "start"))
	if err != nil || number < 0 || number > 1e8 {
		number = 1
	}
	began := len(w.out)
	// Only these lists may interrupt the paragraph of the item that they are in.
	nested := n.parent != nil && n.parent.tag == atom.Li && (n.tag == atom.Ul || number == 1)
	for item := range n.children() {
		if item.tag != atom.Li {
			w.node(item)
			continue
		}
		w.endBlock()
		marker := "- "
		if n.tag == atom.Ol {
			marker = strconv.Itoa(number) + ". "
			number++
		}
		if w.inCell {
			w.inline.add(marker)
			w.inline.bullet = len(w.inline.text)
			w.children(item)
			continue
		}
		tight := len(w.out) > began || nested && (n.tag == atom.Ul || marker == "1. ")
		w.indented(item, indent{first: marker, rest: "            "[:len(marker)], tight: tight})
	}
}

// contents writes a definition list that is a table of contents, whose nesting matters.
func (w *writer) contents(dl *node) {
	began := len(w.out)
	for c := range dl.children() {
		switch {
		case c.tag == atom.Dt:
			w.indented(c, indent{first: "- ", rest: "  ", tight: len(w.out) > began})
		case c.src.DataAtom == atom.Dd && len(w.out) > began:
			w.indented(c, indent{first: "  ", rest: "  ", tight: c.opening() != nil && c.opening().tag == atom.Dt})
		default:
			w.node(c)
		}
	}
}

func (w *writer) indented(n *node, by indent) {
	outer := len(w.indents)
	if outer < maxIndents {
		w.indents = append(w.indents, by)
	}
	w.children(n)
	w.endBlock()
	w.indents = w.indents[:outer]
}

// endBlock marks the edge of a block. Within a cell or a heading, which must stay on one line, that is a break.
func (w *writer) endBlock() {
	switch {
	case w.heading > 0:
		w.inline.add(" ")
	case w.inCell:
		w.inline.lineBreak()
	default:
		w.flush()
	}
}

func (w *writer) flush() {
	if len(w.inline.text) == 0 || w.full() {
		return
	}
	w.line = w.line[:0]
	if w.heading > 0 && !w.plain {
		w.line = append(append(w.line, "######"[:w.heading]...), ' ')
	}
	w.line = w.appendInline(w.line)
	if last := len(w.line) - 1; w.heading > 0 && !w.plain && w.line[last] == '#' && w.line[last-1] != '\\' {
		w.line = append(w.line, " #"...) // a closing sequence keeps the text's own
	}
	w.block(w.line)
}

// block writes finished lines, set off from what came before.
func (w *writer) block(text []byte) {
	if !w.fits(len(text)) {
		return
	}
	w.out = grow(w.out, len(text)+shortText)
	started := 0
	for started < len(w.indents) && w.indents[started].started {
		started++
	}
	if len(w.out) > 0 {
		w.out = append(w.out, '\n')
		if started == len(w.indents) || !w.indents[started].tight {
			w.indent(w.indents[:started], true)
			w.out = append(w.out, '\n')
		}
	}
	for more := true; more && !w.full(); {
		var line []byte
		line, text, more = bytes.Cut(text, []byte("\n"))
		w.out = grow(w.out, len(line)+shortText)
		w.indent(w.indents, len(line) == 0)
		if w.out = append(w.out, line...); more {
			w.out = append(w.out, '\n')
		}
	}
}

func (w *writer) indent(indents []indent, blank bool) {
	for i := range indents {
		if by := &indents[i]; by.started {
			w.out = append(w.out, by.rest...)
		} else {
			w.out, by.started = append(w.out, by.first...), true
		}
	}
	if blank {
		w.out = bytes.TrimRight(w.out, " ")
	}
}

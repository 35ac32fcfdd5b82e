package content

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// wording is how a block's text reads.
type wording struct {
	sampled                                 int32 // the bytes in which these were counted:
	commas, stops, digits, capitals, spaces int32

	seen                  int32 // the bytes in which these were:
	links, anchors, items int32 // anchors are links within the page
	bold, italic          int32 // bytes

	words, titleWords, describedWords int32 // in the sample: all, and those in the page's title and its description

	hash uint32
	last rune
	says kinds // by its words, if it is brief

	brief, priced, trailsOff bool
}

// The start of a long block tells enough.
const (
	sample      = 160 // bytes
	sampleItems = 16
)

func (w *wording) read(n *node, opening **html.Node, page *layout) {
	switch n.tag {
	case 0:
		if n.chars > 0 {
			w.seen += n.chars
			*opening = cmp.Or(*opening, n.src)
			w.readText(n.src.Data, page)
		}
		return
	case atom.A:
		if w.links++; strings.HasPrefix(attr(n.src, "href"), "#") {
			w.anchors++
		}
	case atom.Li, atom.Tr, atom.Br:
		w.items++
	case atom.B:
		w.bold += n.chars
	case atom.I:
		w.italic += n.chars
	}
	for c := n.first; c != nil && (w.items < sampleItems || !isBlock(c.tag)); c = c.next {
		w.read(c, opening, page)
	}
}

func (w *wording) readText(text string, page *layout) {
	text = strings.TrimSpace(text)
	if text == "" {
		return
	}
	w.last, _ = utf8.DecodeLastRuneInString(text)
	w.trailsOff = w.last == '…' || w.last == ']' && strings.HasSuffix(text, "…]") || strings.HasSuffix(text, "...")
	if isStop(w.last) && len(text) > sample-int(w.sampled) {
		w.stops++
	}
	text = text[:min(len(text), sample-int(w.sampled))]
	w.sampled += int32(len(text))
	if w.brief && !strings.EqualFold(text, "see also") { // which a manual means as part of its text
		w.says |= lookUp(wordKinds, text)
	}
	for word, topical := range words(text) {
		if page.terms = append(page.terms, termOf(word)); !topical {
			continue
		}
		w.words++
		if page.claims.title.has(word) {
			w.titleWords++
		}
		if page.claims.description.has(word) {
			w.describedWords++
		}
	}
	for _, c := range text {
		switch w.hash = w.hash*31 + uint32(c); {
		case c >= 'a' && c <= 'z':
		case c == ' ':
			w.spaces++
		case c >= 'A' && c <= 'Z':
			w.capitals++
		case c >= '0' && c <= '9':
			w.digits++
		case c == ',' || c == '，' || c == '、' || c == '،':
			w.commas++
		case isStop(c):
			w.stops++
		case c == '$' || c == '€' || c == '£':
			w.priced = true
		case c == '©':
			w.says |= 1 << footer
		}
	}
}

func isStop(c rune) bool {
	return c == '.' || c == '!' || c == '?' || c == '。' || c == '！' || c == '？' || c == '।'
}

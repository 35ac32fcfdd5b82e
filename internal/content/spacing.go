package content

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// maxWrappers is how many elements round a text are looked through.
const maxWrappers = 6

// standsApart reports whether a text needs a space after what has been written. Cards and bylines are
// often spans with nothing between them, which a style sheet sets on lines or in boxes of their own.
func standsApart(written []byte, text *node) bool {
	if len(written) == 0 || written[len(written)-1] <= ' ' || text.chars == 0 || text.src.Data[0] <= ' ' {
		return false
	}
	last, _ := utf8.DecodeLastRune(written)
	first, _ := utf8.DecodeRuneInString(text.src.Data)
	areDigits := unicode.IsDigit(last) && unicode.IsDigit(first)
	if !areDigits && !startsAfresh(last, first) || text.isInCode() {
		return false
	}
	before, after := spansMeetingAt(text.src)
	switch {
	case before == nil:
		return false
	case areDigits: // the items of a list, but not the wheels of a counter
		return text.chars > 1 && isStyled(after) && attr(before, "class") == attr(after, "class")
	}
	return isStyled(before) || isStyled(after) || before.DataAtom == atom.A || before.DataAtom == atom.Label
}

// startsAfresh reports whether two characters are unlikely to be neighbours in a word.
func startsAfresh(last, first rune) bool {
	if unicode.IsDigit(first) {
		return unicode.IsLower(last)
	}
	return (unicode.IsUpper(first) || unicode.Is(unicode.Sc, first)) && (unicode.IsLower(last) || unicode.IsDigit(last) || strings.ContainsRune(".!?)", last))
}

// isInCode counts a term too, as manuals give signatures so.
func (n *node) isInCode() bool {
	for steps := 0; n != nil && steps < maxWrappers; n, steps = n.parent, steps+1 {
		if n.tag == atom.Code || n.tag == atom.Dt {
			return true
		}
	}
	return false
}

// spansMeetingAt returns the inline element that a text opens and the one that it follows, if there are both.
func spansMeetingAt(text *html.Node) (before, after *html.Node) {
	after, before = text, text.PrevSibling
	for steps := 0; steps < 2*maxWrappers && after.Parent != nil; steps++ {
		switch {
		case before == nil:
			after = after.Parent
			before = after.PrevSibling
		case before.Type == html.ElementNode && before.FirstChild == nil, before.DataAtom == atom.Svg: // an icon or a checkbox
			before = before.PrevSibling
		case isSpan(before) && isSpan(after):
			return before, after
		default:
			return nil, nil
		}
	}
	return nil, nil
}

func isSpan(n *html.Node) bool {
	role := roleOf(n.DataAtom)
	return n.Type == html.ElementNode && (role == 0 || role == atom.A || role == atom.B || role == atom.I)
}

func isStyled(n *html.Node) bool { return attr(n, "class") != "" }

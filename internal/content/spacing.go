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
	return startsAfresh(last, first) && !text.isInCode() && opensNextSpan(text.src)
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

// opensNextSpan reports whether a text opens a styled element that directly follows another.
func opensNextSpan(text *html.Node) bool {
	n := text
	for steps := 0; n.PrevSibling == nil && n.Parent != nil && steps < maxWrappers; steps++ {
		n = n.Parent
	}
	before := n.PrevSibling
	return before != nil && before.FirstChild != nil && isStyledSpan(n) && isStyledSpan(before)
}

func isStyledSpan(n *html.Node) bool {
	role := roleOf(n.DataAtom)
	return (role == 0 || role == atom.A) && attr(n, "class") != ""
}

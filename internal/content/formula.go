package content

import (
	"cmp"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// layouts gives the TeX that goes before each child of a MathML element, and after the last.
var layouts = map[string][]string{
	"mfrac":      {`\frac{`, "}{", "}"},
	"msup":       {"", "^{", "}"},
	"msub":       {"", "_{", "}"},
	"msubsup":    {"", "_{", "}^{", "}"},
	"mover":      {"", "^{", "}"},
	"munder":     {"", "_{", "}"},
	"munderover": {"", "_{", "}^{", "}"},
	"mroot":      {"{", "}^{1/{", "}}"},
}

// formula returns the TeX that a formula was made from, or else turns its MathML into TeX.
func formula(n *html.Node) string {
	if n.DataAtom != atom.Math {
		return undelimited(Text(n))
	}
	tex := attr(n, "alttext")
	for d := range n.Descendants() {
		if tex == "" && d.DataAtom == atom.Annotation && strings.Contains(strings.ToLower(attr(d, "encoding")), "tex") {
			tex = Text(d)
		}
	}
	if tex == "" {
		return string(appendTeX(nil, n))
	}
	return tex
}

func isTeX(text string) bool { return undelimited(text) != strings.TrimSpace(text) }

func undelimited(tex string) string {
	tex = strings.TrimSpace(tex)
	for _, pair := range [...][2]string{{`\(`, `\)`}, {`\[`, `\]`}, {"$$", "$$"}, {"$", "$"}, {"% <![CDATA[", "%]]>"}} {
		if inner, ok := strings.CutPrefix(tex, pair[0]); ok {
			return strings.TrimSpace(strings.TrimSuffix(inner, pair[1]))
		}
	}
	return tex
}

func appendTeX(b []byte, n *html.Node) []byte {
	var opening, between, closing string
	switch n.Data {
	case "annotation", "annotation-xml", "mphantom":
		return b
	case "mspace":
		return appendSpace(b)
	case "msqrt":
		opening, closing = `\sqrt{`, "}"
	case "mfenced":
		opening, between, closing = cmp.Or(attr(n, "open"), "("), ",", cmp.Or(attr(n, "close"), ")")
	case "mtable":
		opening, between, closing = `\begin{matrix}`, ` \\ `, `\end{matrix}`
	case "mtr":
		between = " & "
	}
	b = append(b, opening...)
	layout, count := layouts[n.Data], 0
	for c := range n.ChildNodes() {
		switch {
		case c.Type == html.TextNode && n.Data == "mtext":
			b = append(b, c.Data...)
		case c.Type == html.TextNode:
			b = append(b, strings.Trim(c.Data, " \t\n\u2061\u2062")...) // the last two are invisible operators
		case c.Type == html.ElementNode:
			if count < len(layout)-1 {
				b = append(b, layout[count]...)
			} else if count > 0 {
				b = append(b, between...)
			}
			b = appendTeX(b, c)
			count++
		}
	}
	if count > 0 && layout != nil {
		closing = layout[len(layout)-1]
	}
	return append(b, closing...)
}

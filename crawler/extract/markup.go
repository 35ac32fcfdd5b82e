package extract

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

var (
	textEscaper      = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "\u00a0", "&nbsp;")
	attributeEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "\u00a0", "&nbsp;", `"`, "&quot;")
)

// innerHTML is what a browser's property of that name gives. [html.Render] is not: it escapes
// every apostrophe, and the text of a script unless it starts from the script's own tag.
func innerHTML(n *html.Node) string {
	var b strings.Builder
	writeChildren(&b, n)
	return b.String()
}

func writeChildren(b *strings.Builder, parent *html.Node) {
	for n := range parent.ChildNodes() {
		switch {
		case n.Type == html.ElementNode:
			writeElement(b, n)
		case n.Type == html.CommentNode:
			b.WriteString("<!--" + n.Data + "-->")
		case n.Type == html.TextNode && holdsRawText(parent):
			b.WriteString(n.Data)
		case n.Type == html.TextNode:
			b.WriteString(textEscaper.Replace(n.Data))
		}
	}
}

func writeElement(b *strings.Builder, n *html.Node) {
	b.WriteString("<" + n.Data)
	for _, a := range n.Attr {
		if b.WriteByte(' '); a.Namespace != "" {
			b.WriteString(a.Namespace + ":")
		}
		b.WriteString(a.Key + `="` + attributeEscaper.Replace(a.Val) + `"`)
	}
	if b.WriteByte('>'); n.FirstChild != nil || !isVoid(n) {
		writeChildren(b, n)
		b.WriteString("</" + n.Data + ">")
	}
}

func holdsRawText(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Script, atom.Style, atom.Xmp, atom.Iframe, atom.Noembed, atom.Noframes, atom.Plaintext:
		return n.Namespace == ""
	}
	return false
}

func isVoid(n *html.Node) bool {
	switch n.Data {
	case "area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "param", "source", "track", "wbr":
		return n.Namespace == ""
	}
	return false
}

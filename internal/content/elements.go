package content

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// Attribute returns an element's attribute, and whether it has it.
func Attribute(n *html.Node, name string) (string, bool) {
	for i := range n.Attr {
		if a := &n.Attr[i]; len(a.Key) == len(name) && strings.EqualFold(a.Key, name) {
			return a.Val, true
		}
	}
	return "", false
}

func attr(n *html.Node, name string) string {
	value, _ := Attribute(n, name)
	return value
}

func hasClass(n *html.Node, names ...string) bool {
	for class := range strings.FieldsSeq(attr(n, "class")) {
		if slices.Contains(names, class) {
			return true
		}
	}
	return false
}

func headingLevel(tag atom.Atom) int {
	return slices.Index([]atom.Atom{atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6}, tag) + 1
}

func isBlock(tag atom.Atom) bool {
	switch tag {
	case atom.Address, atom.Article, atom.Aside, atom.Blockquote, atom.Body, atom.Caption, atom.Center, atom.Dd,
		atom.Details, atom.Dialog, atom.Dir, atom.Div, atom.Dl, atom.Dt, atom.Fieldset, atom.Figcaption, atom.Figure,
		atom.Footer, atom.Form, atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6, atom.Header, atom.Hgroup,
		atom.Hr, atom.Legend, atom.Li, atom.Main, atom.Menu, atom.Nav, atom.Ol, atom.Option, atom.P, atom.Pre, atom.Section,
		atom.Summary, atom.Table, atom.Td, atom.Th, atom.Tr, atom.Ul:
		return true
	}
	return false
}

// roleOf gives elements that are written alike one tag. It is zero for one that adds nothing to its children.
func roleOf(n *html.Node) atom.Atom {
	switch tag := n.DataAtom; {
	case len(n.Attr) > 0 && attr(n, "role") == "main":
		return atom.Main
	case tag == atom.Span && hasClass(n, "mw-geshi", "mw-highlight"): // MediaWiki's inline code
		return atom.Code
	case tag == atom.A && attr(n, "href") == "":
		return 0
	}
	switch tag := n.DataAtom; tag {
	case atom.B, atom.Strong:
		return atom.B
	case atom.I, atom.Em, atom.Var, atom.Cite, atom.Dfn:
		return atom.I
	case atom.Del, atom.S, atom.Strike:
		return atom.Del
	case atom.Code, atom.Kbd, atom.Samp, atom.Tt:
		return atom.Code
	case atom.Pre, atom.Xmp, atom.Listing, atom.Plaintext:
		return atom.Pre
	case atom.Ul, atom.Menu, atom.Dir:
		return atom.Ul
	case atom.A, atom.Article, atom.Blockquote, atom.Br, atom.Caption, atom.Dt, atom.H1, atom.H2, atom.H3, atom.H4,
		atom.H5, atom.H6, atom.Hr, atom.Img, atom.Li, atom.Main, atom.Math, atom.Ol, atom.P, atom.Q, atom.Sub,
		atom.Summary, atom.Sup, atom.Svg, atom.Table, atom.Td, atom.Th, atom.Tr:
		return tag
	}
	if isBlock(n.DataAtom) || len(n.Attr) > 0 && strings.Contains(n.Data, "-") && hintOf(n, atom.Div) != 0 {
		return atom.Div
	}
	return 0
}

// isCode reports whether an element holds program text for the browser, not words.
func isCode(n *html.Node) bool {
	return n.DataAtom == atom.Script || n.DataAtom == atom.Style || n.DataAtom == atom.Template
}

// isSilent reports whether an element says nothing to someone who reads the page on paper.
func isSilent(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Head, atom.Title, atom.Noscript, atom.Noembed, atom.Iframe, atom.Audio, atom.Video, atom.Canvas,
		atom.Select, atom.Datalist, atom.Textarea:
		return true
	case atom.Button: // an accordion's heading is one
		return headingLevel(n.Parent.DataAtom) == 0 && n.Parent.DataAtom != atom.Dt
	case atom.A:
		if isPermalink(n) {
			return true
		}
	}
	return isCode(n) || len(n.Attr) > 0 && (!isBlock(n.DataAtom) && isHidden(n) ||
		hasClass(n, "editsection", "mw-editsection", "linenos", "lineno", "lnt", "line-numbers-rows", "skip-link") ||
		n.DataAtom == atom.Td && hasClass(n, "gutter"))
}

func isPermalink(a *html.Node) bool {
	text := a.FirstChild
	return text != nil && text == a.LastChild && strings.Contains(attr(a, "href"), "#") &&
		slices.Contains([]string{"¶", "#", "§", "🔗", "\u200b"}, strings.TrimSpace(text.Data))
}

func isHidden(n *html.Node) (hidden bool) {
	for _, a := range n.Attr {
		switch a.Key {
		case "hidden":
			hidden = hidden || a.Val != "until-found"
		case "aria-hidden":
			hidden = hidden || a.Val == "true"
		case "style":
			_, display, _ := strings.Cut(a.Val, "display")
			hidden = hidden || strings.HasPrefix(strings.TrimLeft(display, ": "), "none")
		}
	}
	// A tab is a click away, and MathML is often the hidden twin of a picture.
	return hidden && attr(n, "role") != "tabpanel" && (n.FirstChild == nil || n.FirstChild.DataAtom != atom.Math)
}

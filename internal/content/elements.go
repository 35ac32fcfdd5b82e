package content

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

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
	classes := attr(n, "class")
	// A parent is read again for each of its children, so only so much of it is.
	for class := range strings.FieldsSeq(classes[:min(len(classes), shortText)]) {
		if slices.Contains(names, class) {
			return true
		}
	}
	return false
}

func headingLevel(tag atom.Atom) int {
	switch tag {
	case atom.H1:
		return 1
	case atom.H2:
		return 2
	case atom.H3:
		return 3
	case atom.H4:
		return 4
	case atom.H5:
		return 5
	case atom.H6:
		return 6
	}
	return 0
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

// isCode reports whether an element holds program text for the browser, not words.
func isCode(n *html.Node) bool {
	return n.DataAtom == atom.Script || n.DataAtom == atom.Style || n.DataAtom == atom.Template
}

// An element is what one reading of an element's attributes tells.
type element struct {
	*html.Node
	role     atom.Atom // the same for elements that are written alike; zero for one that adds nothing to its children
	silent   bool      // it says nothing to someone who reads the page on paper
	traits   traits
	controls string // the ids of what it opens
}

// traits say whether an element is in view, and what may bring it there.
type traits uint8

const (
	hidden traits = 1 << iota
	// unspoken is in view, but hidden from screen readers: a decoration, or the page behind a dialog.
	unspoken
	// toggle opens something, as an accordion's button does.
	toggle
	tab
	panel
	// dialog opens over the page, as terms of service or a size chart do.
	dialog
)

func (e *element) read(n *html.Node) {
	*e = element{Node: n, role: roleOf(n.DataAtom)}
	linked := false
	for i := range n.Attr {
		switch a := &n.Attr[i]; a.Key {
		case "class":
			e.readClasses(a.Val)
		case "href":
			linked = a.Val != ""
			e.silent = e.silent || isPermalink(n, a.Val)
		case "role":
			e.readRole(a.Val)
		case "style":
			if styleIs(a.Val, "display", "none") {
				e.traits |= hidden
			}
			e.silent = e.silent || styleIs(a.Val, "user-select", "none") && isNumbering(n)
		case "hidden":
			if a.Val != "until-found" {
				e.traits |= hidden
			}
		case "aria-hidden":
			if a.Val == "true" {
				e.traits |= unspoken
			}
		case "aria-modal", "popover":
			if a.Val != "false" {
				e.traits |= dialog
			}
		case "aria-expanded":
			e.traits |= toggle
		case "aria-controls", "data-target", "data-bs-target":
			e.traits, e.controls = e.traits|toggle, strings.TrimPrefix(a.Val, "#")
		case "data-toggle", "data-bs-toggle":
			if a.Val == "tab" || a.Val == "pill" {
				e.traits |= tab
			}
		}
	}
	e.readTag(linked)
}

func (e *element) readTag(linked bool) {
	switch e.DataAtom {
	case atom.Head, atom.Title, atom.Noembed, atom.Iframe, atom.Audio, atom.Video, atom.Canvas,
		atom.Select, atom.Datalist, atom.Textarea, atom.Style, atom.Template, atom.Rp:
		e.silent = true
	case atom.Script:
		e.role, e.silent = atom.Math, !strings.HasPrefix(attr(e.Node, "type"), "math/")
	case atom.Noscript: // where scripts have run, it holds its markup as one text
		text := e.FirstChild
		e.silent = text == nil || text == e.LastChild && text.Type == html.TextNode && strings.Contains(text.Data, "<")
		e.traits |= hidden
	case atom.Input:
		e.silent = e.silent || !strings.EqualFold(attr(e.Node, "type"), "checkbox")
	case atom.Button:
		e.silent = e.silent || e.traits&(toggle|tab) == 0 && !isLabelButton(e.Node) && !isInSentence(e.Node)
	case atom.Div:
		if label := previousElement(e.Node); label != nil && isRadioTab(label) {
			e.traits |= panel
		}
	case atom.Dialog:
		e.traits |= dialog
	case atom.Label:
		if hasClass(e.Parent, "tabbed-labels", "tabs") || isRadioTab(e.Node) { // tabs made of radio buttons
			e.traits |= tab
		}
	case atom.A:
		if !linked && e.role == atom.A {
			e.role = 0
		}
	}
	if e.traits&(hidden|unspoken) != 0 && e.FirstChild != nil && e.FirstChild.DataAtom == atom.Math {
		e.traits = 0 // the hidden twin of a picture
	}
}

func (e *element) reveal() {
	e.traits = 0
	switch e.DataAtom {
	case atom.Button, atom.Select, atom.Textarea, atom.Video, atom.Audio, atom.Canvas, atom.A:
		e.silent = false
	}
}

func (e *element) readRole(role string) {
	switch role {
	case "main":
		e.role = atom.Main
	case "tab":
		e.traits |= tab
	case "tabpanel":
		e.traits |= panel
	case "dialog", "alertdialog":
		e.traits |= dialog
	}
}

func (e *element) readClasses(classes string) {
	for classes != "" {
		var class string
		switch class, classes, _ = strings.Cut(classes, " "); class {
		case "editsection", "mw-editsection", "skip-link", "mw-jump-link", "line-numbers-rows", "copybtn", "copy-button",
			"copy-code-button", "MathJax_Preview", "MathJax_Display", "MathJax_CHTML", "MathJax_SVG", "katex-html",
			"material-icons", "material-symbols-outlined":
			e.silent = true
		case "MathJax": // version 2 keeps its source in a script, and version 3 keeps MathML in its container
			e.silent = e.silent || e.Data != "mjx-container"
		case "d-none": // Bootstrap's, unless another class shows it on some screens
			e.silent = e.silent || e.DataAtom == atom.Span && !strings.Contains(classes, "d-")
		case "lang": // the badge on a block of code
			e.silent = e.silent || e.NextSibling != nil && e.NextSibling.DataAtom == atom.Pre
		case "mw-geshi", "mw-highlight": // MediaWiki's inline code
			if e.DataAtom == atom.Span {
				e.role = atom.Code
			}
		case "syntaxhighlighter", "js-file-line-container", "cm-content", "CodeMirror-code", "crayon-pre":
			e.role = atom.Pre
		case "math", "arithmatex":
			if text := e.FirstChild; text != nil && text == e.LastChild && isTeX(text.Data) {
				e.role = atom.Math
			}
		case "tab-pane", "tabbed-block":
			e.traits |= panel
		case "accordion", "accordion-button", "collapsible":
			e.traits |= toggle
		case "ln", "lnt", "linenos", "lineno", "linenodiv", "gutter", "gl", "blob-num", "hljs-ln-numbers", "select-none":
			e.silent = e.silent || isNumbering(e.Node)
		default:
			if strings.HasPrefix(class, "language-") && hasClass(e.Parent, "blocks") { // VitePress's group of listings
				e.traits |= panel
			}
			e.silent = e.silent || namesLineNumbers(class) && e.role != atom.Pre && e.role != atom.Code && isNumbering(e.Node)
		}
	}
}

func roleOf(tag atom.Atom) atom.Atom {
	switch tag {
	case atom.Span:
		return 0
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
		atom.H5, atom.H6, atom.Hr, atom.Img, atom.Input, atom.Li, atom.Main, atom.Math, atom.Ol, atom.P, atom.Q, atom.Sub,
		atom.Summary, atom.Sup, atom.Svg, atom.Table, atom.Td, atom.Th, atom.Tr:
		return tag
	}
	if isBlock(tag) {
		return atom.Div
	}
	return 0
}

func styleIs(style, property, value string) bool {
	_, rest, _ := strings.Cut(style, property)
	return strings.HasPrefix(strings.TrimLeft(rest, ": "), value)
}

// isLabelButton reports whether a button is a heading's text, holds a heading, or asks a question.
func isLabelButton(button *html.Node) bool {
	if headingLevel(button.Parent.DataAtom) > 0 || button.Parent.DataAtom == atom.Dt {
		first := button.Parent.FirstChild // a button after the heading's own words does something else
		return first.Type != html.TextNode || visibleBytes(first.Data) <= 3
	}
	for c := range button.ChildNodes() {
		if headingLevel(c.DataAtom) > 0 || c.Type == html.TextNode && strings.HasSuffix(strings.TrimSpace(c.Data), "?") {
			return true
		}
	}
	return false
}

// isRadioTab reports whether an element is the label between a radio button and the panel that it shows.
func isRadioTab(n *html.Node) bool {
	if n.DataAtom != atom.Label {
		return false
	}
	button, next := previousElement(n), n.NextSibling
	if next != nil && next.Type == html.TextNode {
		next = next.NextSibling
	}
	return button != nil && attr(button, "type") == "radio" && next != nil && next.DataAtom == atom.Div
}

// isInSentence reports whether a button is some words of a running text, such as a term that opens its definition.
// Text that merely follows one, as a command follows its Copy button, does not count.
func isInSentence(button *html.Node) bool {
	next := button.NextSibling
	if next != nil && next.DataAtom == atom.Span {
		next = next.FirstChild
	}
	if next == nil || next.Type != html.TextNode {
		return false
	}
	first, _ := utf8.DecodeRuneInString(strings.TrimSpace(next.Data))
	before := button.PrevSibling
	return strings.ContainsRune(".,:;)", first) && (len(next.Data) == 1 || next.Data[1] == ' ') ||
		unicode.IsLower(first) && before != nil && before.Type == html.TextNode && visibleBytes(before.Data) > 0
}

func isPermalink(a *html.Node, href string) bool {
	text := a.FirstChild
	if text == nil || text != a.LastChild || !strings.Contains(href, "#") {
		return false
	}
	switch strings.TrimSpace(text.Data) {
	case "¶", "#", "§", "🔗", "\u200b", "\uf0c1":
		return true
	}
	return false
}

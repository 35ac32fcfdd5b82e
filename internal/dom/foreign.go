package dom

import (
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/crawl/crawl/internal/scan"
)

// followsHTMLRules reports whether the current token goes to the insertion mode, though the current node is foreign.
func (b *builder) followsHTMLRules() bool {
	switch t, top := &b.token, b.open.top(); t.kind {
	case text:
		return top.is(holdsHTML | holdsMathText)
	case startTag:
		return top.is(holdsHTML) || top.is(holdsMathText) && t.atom != atom.Mglyph && t.atom != atom.Malignmark ||
			t.atom == atom.Svg && top.node.Namespace == "math" && top.node.DataAtom == atom.AnnotationXml
	default:
		return t.kind == endOfInput
	}
}

func (b *builder) inForeignContent() {
	switch t := &b.token; {
	case t.kind == text:
		b.framesetOK = b.framesetOK && strings.Trim(t.data, scan.WhiteSpace+"\x00") == ""
		b.insertText(strings.ReplaceAll(t.data, "\x00", replacement))
	case t.kind == comment:
		b.insertComment()
	case t.breaksOut():
		for top := b.open.top(); top.is(foreign) && !top.is(holdsHTML|holdsMathText); top = b.open.top() {
			b.open.pop()
		}
		b.process()
	case t.kind == startTag:
		b.openForeign(b.open.top().node.Namespace)
	case t.kind == endTag:
		b.closeForeign()
	}
}

// breaksOut reports whether the token ends the SVG or MathML around it.
func (t *token) breaksOut() bool {
	if t.starts(atom.Font) {
		for _, name := range [...]string{"color", "face", "size"} {
			if _, ok := t.attribute(name); ok {
				return true
			}
		}
	}
	return t.kind == startTag && scan.BreaksOut(t.atom) || t.ends(atom.Br) || t.ends(atom.P)
}

func (b *builder) openForeign(namespace string) {
	t := &b.token
	traits := foreign | t.foreignTraits(namespace)
	if name, ok := svgElements[t.name]; ok && namespace == "svg" {
		t.name, t.atom = name, atom.Lookup([]byte(name))
	}
	for i := range t.attributes {
		adjustAttribute(&t.attributes[i], namespace)
	}
	n := b.openElement()
	n.Namespace = namespace
	if b.open.pop(); !t.selfClosing {
		b.open.push(element{node: n, traits: traits})
	}
}

func (t *token) foreignTraits(namespace string) traits {
	const boundary = special | endsScope
	switch t.atom {
	case atom.Foreignobject, atom.Desc, atom.Title:
		if namespace == "svg" {
			return boundary | holdsHTML
		}
	case atom.Mi, atom.Mo, atom.Mn, atom.Ms, atom.Mtext:
		if namespace == "math" {
			return boundary | holdsMathText
		}
	case atom.AnnotationXml:
		if namespace == "math" {
			encoding, _ := t.attribute("encoding")
			if encoding = lowerASCII(encoding); encoding == "text/html" || encoding == "application/xhtml+xml" {
				return boundary | holdsHTML
			}
			return boundary
		}
	}
	return 0
}

func (b *builder) closeForeign() {
	name := b.token.name
	adjusted := svgElements[name]
	i := b.open.search(wholeStack, func(e element) bool { return !e.is(foreign) || e.node.Data == name || e.node.Data == adjusted })
	if b.open.elements[i].is(foreign) {
		b.open.closeFrom(i)
	} else {
		b.process()
	}
}

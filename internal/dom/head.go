package dom

import (
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// The modes before the body, and those of templates.

func (b *builder) initial() {
	switch t := &b.token; {
	case t.kind == text && b.dropLeadingSpace():
	case t.kind == comment:
		b.appendComment(b.document)
	case t.kind == doctype:
		d := parseDoctype(t.data)
		n := b.newNode(html.DoctypeNode, d.name)
		n.Attr = b.copyAttributes(d.identifiers)
		b.document.AppendChild(n)
		b.mode, b.quirks = beforeHTML, d.isQuirky()
	default:
		b.quirks = true
		b.reprocessIn(beforeHTML)
	}
}

// isIgnoredEarly reports whether the token means nothing before the body.
func (t *token) isIgnoredEarly() bool {
	return t.kind == doctype || t.kind == endTag && t.atom != atom.Head && t.atom != atom.Body && t.atom != atom.Html && t.atom != atom.Br
}

func (b *builder) beforeHTML() {
	switch t := &b.token; {
	case t.isIgnoredEarly(), t.kind == text && b.dropLeadingSpace():
	case t.kind == comment:
		b.appendComment(b.document)
	case t.starts(atom.Html):
		b.openElement()
		b.mode = beforeHead
	default:
		b.openImplied(atom.Html)
		b.reprocessIn(beforeHead)
	}
}

func (b *builder) beforeHead() {
	switch t := &b.token; {
	case t.isIgnoredEarly(), t.kind == text && b.dropLeadingSpace():
	case t.kind == comment, t.starts(atom.Html):
		b.inBody()
	case t.starts(atom.Head):
		b.head, b.mode = b.openElement(), inHead
	default:
		b.head = b.openImplied(atom.Head)
		b.reprocessIn(inHead)
	}
}

func (t *token) startsAny(of traits) bool { return t.kind == startTag && t.traits&of != 0 }
func (t *token) endsAny(of traits) bool   { return t.kind == endTag && t.traits&of != 0 }

func (b *builder) inHead() {
	switch t := &b.token; {
	case t.kind == comment, t.starts(atom.Html), t.startsAny(metadata), t.ends(atom.Template):
		b.inBody()
	case t.isIgnoredEarly(), t.starts(atom.Head), t.kind == text && b.insertLeadingSpace():
	case t.starts(atom.Noscript) && b.scripting:
		b.insertRawText()
	case t.starts(atom.Noscript):
		b.openElement()
		b.mode = inHeadNoscript
	case t.ends(atom.Head):
		b.open.pop()
		b.mode = afterHead
	default:
		b.open.pop()
		b.reprocessIn(afterHead)
	}
}

// openMetadata handles the start tags that follow the rules of the head in every mode.
func (b *builder) openMetadata() {
	switch b.token.atom {
	case atom.Title, atom.Noframes, atom.Style, atom.Script:
		b.insertRawText()
	case atom.Template:
		b.openElement()
		b.active.addMarker()
		b.framesetOK, b.mode, b.templateModes = false, inTemplate, append(b.templateModes, inTemplate)
	default:
		b.insertVoid()
	}
}

func (b *builder) inHeadNoscript() {
	switch t := &b.token; {
	case t.ends(atom.Noscript):
		b.open.pop()
		b.mode = inHead
	case t.kind == doctype, t.kind == endTag && t.atom != atom.Br, t.starts(atom.Head), t.starts(atom.Noscript):
	case t.kind == text && isBlank(t.data):
		b.insertText(t.data)
	case t.kind == comment, t.starts(atom.Html), t.starts(atom.Basefont), t.starts(atom.Bgsound), t.starts(atom.Link),
		t.starts(atom.Meta), t.starts(atom.Noframes), t.starts(atom.Style):
		b.inBody()
	default:
		b.open.pop()
		b.reprocessIn(inHead)
	}
}

func (b *builder) afterHead() {
	switch t := &b.token; {
	case t.isIgnoredEarly(), t.starts(atom.Head), t.ends(atom.Head), t.kind == text && b.insertLeadingSpace():
	case t.kind == comment, t.starts(atom.Html):
		b.inBody()
	case t.starts(atom.Body):
		b.openElement()
		b.framesetOK, b.mode = false, inBody
	case t.starts(atom.Frameset):
		b.openElement()
		b.mode = inFrameset
	case t.startsAny(metadata):
		at := len(b.open.elements)
		b.open.push(element{b.head, atom.Head, special})
		b.openMetadata()
		b.open.remove(at)
	default:
		b.openImplied(atom.Body)
		b.framesetOK = true
		b.reprocessIn(inBody)
	}
}

func (b *builder) inTemplate() {
	switch t := &b.token; {
	case t.kind == endTag && t.atom != atom.Template:
	case t.kind != startTag, t.startsAny(metadata):
		b.inBody()
	default:
		content := inBody
		switch t.atom {
		case atom.Caption, atom.Colgroup, atom.Tbody, atom.Tfoot, atom.Thead:
			content = inTable
		case atom.Col:
			content = inColumnGroup
		case atom.Tr:
			content = inTableBody
		case atom.Td, atom.Th:
			content = inRow
		}
		b.templateModes[len(b.templateModes)-1] = content
		b.reprocessIn(content)
	}
}

func (b *builder) withinTemplate() bool { return len(b.templateModes) > 0 }

func (b *builder) closeTemplate() {
	if b.withinTemplate() {
		b.open.close(atom.Template, wholeStack)
		b.active.clearToMarker()
		b.templateModes = b.templateModes[:len(b.templateModes)-1]
		b.resetMode()
	}
}

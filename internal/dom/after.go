package dom

import "golang.org/x/net/html/atom"

// The modes after the body, and those of framesets.

func (b *builder) afterBody() {
	switch t := &b.token; {
	case t.kind == endOfInput, t.kind == doctype && b.mode == afterAfterBody:
	case t.kind == comment && b.mode == afterBody:
		b.appendComment(b.open.elements[0].node)
	case t.kind == comment:
		b.appendComment(b.document)
	case t.kind == text && isBlank(t.data), t.starts(atom.Html):
		b.inBody()
	default:
		b.reprocessIn(inBody)
	}
}

func (b *builder) inOrAfterFrameset() {
	switch t := &b.token; {
	case t.kind == comment && b.mode == afterAfterFrameset:
		b.appendComment(b.document)
	case t.kind == text && b.mode == afterAfterFrameset:
		t.data = onlySpace(t.data)
		b.inBody()
	case t.kind == text:
		b.insertText(onlySpace(t.data))
	case t.kind == comment, t.starts(atom.Html), t.starts(atom.Noframes):
		b.inBody()
	case t.startsRawText():
		b.ignoreRawTextTag()
	case t.ends(atom.Html) && b.mode == afterFrameset:
		b.mode = afterAfterFrameset
	case b.mode != inFrameset:
	case t.starts(atom.Frameset):
		b.openElement()
	case t.starts(atom.Frame):
		b.insertVoid()
	case t.ends(atom.Frameset):
		if b.open.pop(); b.open.top().atom != atom.Frameset {
			b.mode = afterFrameset
		}
	}
}

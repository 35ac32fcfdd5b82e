package dom

import (
	"strings"

	"golang.org/x/net/html/atom"
)

func (b *builder) inTable() {
	t := &b.token
	if t.kind == text {
		t.data = strings.ReplaceAll(t.data, "\x00", "")
	}
	switch {
	case t.kind == text && b.open.top().is(fostering) && isBlank(t.data):
		b.insertText(t.data)
	case t.startsAny(tablePart):
		b.openTablePart()
	case t.starts(atom.Table):
		if b.closeTable() {
			b.process()
		}
	case t.ends(atom.Table):
		b.closeTable()
	case t.isIgnoredInTable():
	case t.kind == comment, t.kind == endOfInput, t.starts(atom.Style), t.starts(atom.Script), t.starts(atom.Template), t.ends(atom.Template):
		b.inBody()
	case t.starts(atom.Input) && t.isHiddenInput():
		b.insertVoid()
	case t.starts(atom.Form):
		if b.form == nil && !b.withinTemplate() {
			b.form = b.openElement()
			b.open.pop()
		}
	default:
		b.fosterParenting = true
		b.inBody()
		b.fosterParenting = false
	}
}

// isIgnoredInTable is for an end tag that the current mode has found nothing to close with.
func (t *token) isIgnoredInTable() bool {
	return t.endsAny(tablePart) || t.ends(atom.Body) || t.ends(atom.Html)
}

// clearTo pops whatever was fostered, back to the table or to the part of it that has these traits.
func (b *builder) clearTo(part traits) {
	b.open.closeFrom(b.open.findAny(part|endsTableScope, wholeStack) + 1)
}

func (b *builder) openTablePart() {
	b.clearTo(endsTableScope)
	switch b.token.atom {
	case atom.Caption:
		b.active.addMarker()
		b.openElement()
		b.mode = inCaption
	case atom.Colgroup:
		b.openElement()
		b.mode = inColumnGroup
	case atom.Col:
		b.openImplied(atom.Colgroup)
		b.reprocessIn(inColumnGroup)
	case atom.Tbody, atom.Tfoot, atom.Thead:
		b.openElement()
		b.mode = inTableBody
	default:
		b.openImplied(atom.Tbody)
		b.reprocessIn(inTableBody)
	}
}

func (b *builder) closeTable() bool {
	closed := b.open.close(atom.Table, endsTableScope)
	if closed {
		b.resetMode()
	}
	return closed
}

func (b *builder) inCaption() {
	switch t := &b.token; {
	case t.ends(atom.Caption), t.ends(atom.Table), t.startsAny(tablePart):
		if b.open.close(atom.Caption, endsTableScope) {
			b.active.clearToMarker()
			if b.mode = inTable; !t.ends(atom.Caption) {
				b.process()
			}
		}
	case !t.isIgnoredInTable():
		b.inBody()
	}
}

func (b *builder) inColumnGroup() {
	switch t := &b.token; {
	case t.kind == doctype, t.ends(atom.Col), t.kind == text && b.insertLeadingSpace():
	case t.kind == comment, t.kind == endOfInput, t.starts(atom.Html), t.starts(atom.Template), t.ends(atom.Template):
		b.inBody()
	case t.starts(atom.Col):
		b.insertVoid()
	case b.open.top().atom == atom.Colgroup:
		b.open.pop()
		if b.mode = inTable; !t.ends(atom.Colgroup) {
			b.process()
		}
	case t.startsRawText():
		b.ignoreRawTextTag()
	}
}

func (b *builder) inTableBody() {
	switch t := &b.token; {
	case t.starts(atom.Tr):
		b.clearTo(tableSection)
		b.openElement()
		b.mode = inRow
	case t.startsAny(cell):
		b.clearTo(tableSection)
		b.openImplied(atom.Tr)
		b.reprocessIn(inRow)
	case t.endsAny(tableSection):
		if b.open.close(t.atom, endsTableScope) {
			b.mode = inTable
		}
	case t.startsAny(tablePart), t.ends(atom.Table):
		if i := b.open.findAny(tableSection, endsTableScope); i >= 0 {
			b.open.closeFrom(i)
			b.reprocessIn(inTable)
		}
	default:
		b.inTable()
	}
}

func (b *builder) inRow() {
	switch t := &b.token; {
	case t.startsAny(cell):
		b.clearTo(fostering)
		b.openElement()
		b.active.addMarker()
		b.mode = inCell
	case t.ends(atom.Tr):
		if b.open.close(atom.Tr, endsTableScope) {
			b.mode = inTableBody
		}
	case t.startsAny(tablePart), t.ends(atom.Table), t.endsAny(tableSection) && b.open.find(t.atom, endsTableScope) >= 0:
		if b.open.close(atom.Tr, endsTableScope) {
			b.reprocessIn(inTableBody)
		}
	default:
		b.inTable()
	}
}

func (b *builder) inCell() {
	switch t := &b.token; {
	case t.endsAny(cell):
		if b.open.close(t.atom, endsTableScope) {
			b.active.clearToMarker()
			b.mode = inRow
		}
	case t.startsAny(tablePart), t.endsAny(fostering) && b.open.find(t.atom, endsTableScope) >= 0:
		if i := b.open.findAny(cell, endsTableScope); i >= 0 {
			b.open.closeFrom(i)
			b.active.clearToMarker()
			b.reprocessIn(inRow)
		}
	case !t.isIgnoredInTable() && !t.ends(atom.Table):
		b.inBody()
	}
}

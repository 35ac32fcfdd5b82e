package scan

import (
	"golang.org/x/net/html/atom"
)

// treeModel estimates the work of the HTML parser's two lists, the open elements and the active
// formatting elements, without building a tree. It knows the common ways that tags close each
// other, not every insertion mode.
type treeModel struct {
	open          []openElement // other than formatting elements
	formatting    []formattingElement
	paragraphs    int  // how many of open are p elements
	inForm        bool // where another form tag is ignored
	copies, steps int64
}

type openElement struct {
	element atom.Atom
	name    span
}

// maxOpen is the depth at which the parser gives up by itself.
const maxOpen = 512

func (m *treeModel) start(z *tokenizer) {
	if z.tag.namespace != inHTML {
		m.startForeign(z)
		return
	}
	for m.top() == otherForeign {
		m.closeFrom(len(m.open)-1, false)
	}
	element := z.element
	switch {
	case isFormatting(element):
		m.startFormatting(z)
		return
	case element == atom.Head, element == atom.Frameset, element == atom.Form && m.inForm:
		return
	case element == atom.Select && m.closeNearest(atom.Select, atom.Select, endsScope):
		return
	case isTablePart(element) || element == atom.Col:
		if !m.makeRoomInTable(element) {
			return
		}
	case isBlock(element):
		m.makeRoomForBlock(element)
	default:
		if m.makeRoomInline(element); !isAside(element) {
			m.reopenFormatting()
		}
	}
	m.inForm = m.inForm || element == atom.Form
	if !isVoid(element) {
		m.push(element, z.tag.name)
		if confinesFormatting(element) {
			m.formatting = append(m.formatting, formattingElement{})
		}
	}
}

func (m *treeModel) startForeign(z *tokenizer) {
	m.reopenFormatting()
	switch {
	case z.tag.selfClosing:
	case z.holdsHTML():
		m.push(htmlHolder, z.tag.name)
	default:
		m.push(otherForeign, z.tag.name)
	}
}

func (m *treeModel) top() atom.Atom {
	if len(m.open) == 0 {
		return 0
	}
	return m.open[len(m.open)-1].element
}

func (m *treeModel) end(z *tokenizer) {
	element, name := z.element, z.tag.name.of(z.b)
	for i := len(m.open) - 1; i >= 0 && m.open[i].element >= otherForeign; i-- {
		if m.steps++; equalFold(name, m.open[i].name.of(z.b)) {
			m.closeFrom(i, false)
			return
		}
	}
	if isFormatting(element) {
		m.endFormatting(element)
		return
	}
	if element == atom.Form {
		m.inForm = false
	}
	if element == atom.Br {
		m.reopenFormatting()
	}
	for i := len(m.open) - 1; i >= 0; i-- {
		m.steps++
		open := m.open[i].element
		if open == element && (element != 0 || equalFold(name, m.open[i].name.of(z.b))) || isHeading(element) && isHeading(open) {
			m.closeFrom(i, confinesFormatting(element))
			return
		}
		if shields(open, element) {
			return
		}
	}
}

// shields reports whether an open element keeps an end tag from closing anything outside it.
func shields(open, end atom.Atom) bool {
	switch {
	case end == atom.Template:
		return false
	case end == atom.Table || isTablePart(end):
		return open == atom.Table || open == atom.Template
	case isBlock(end) || endsScope(end) || end == atom.Button:
		return endsScope(open)
	}
	return endsScope(open) || isBlock(open)
}

func (m *treeModel) push(element atom.Atom, name span) {
	if len(m.open) < maxOpen {
		m.open = append(m.open, openElement{element, name})
		if element == atom.P {
			m.paragraphs++
		}
	}
}

// closeFrom closes open[i] and everything inside it.
func (m *treeModel) closeFrom(i int, dropsMarker bool) {
	for _, e := range m.open[i:] {
		dropsMarker = dropsMarker || confinesFormatting(e.element) && isTablePart(e.element)
		if e.element == atom.P {
			m.paragraphs--
		}
	}
	m.open = m.open[:i]
	if dropsMarker {
		m.formatting = m.formatting[:max(len(m.formatting)-len(m.visible())-1, 0)]
	}
	m.closeFormatting(i + 1)
}

// closeNearest closes the innermost element that is one of two kinds, unless stop hides it.
func (m *treeModel) closeNearest(one, other atom.Atom, stop func(atom.Atom) bool) (found bool) {
	for i := len(m.open) - 1; i >= 0; i-- {
		m.steps++
		if e := m.open[i].element; e == one || e == other {
			m.closeFrom(i, false)
			return true
		} else if stop(e) {
			break
		}
	}
	return false
}

func (m *treeModel) makeRoomForBlock(element atom.Atom) {
	holdsItems := func(e atom.Atom) bool {
		return endsScope(e) || isBlock(e) && e != atom.Div && e != atom.P && e != atom.Address
	}
	switch {
	case element == atom.Li:
		m.closeNearest(atom.Li, atom.Li, holdsItems)
	case element == atom.Dd || element == atom.Dt:
		m.closeNearest(atom.Dd, atom.Dt, holdsItems)
	case element == atom.Table:
		m.closeNearest(atom.Table, atom.Table, confinesFormatting)
		return // in quirks mode, a paragraph stays open around it
	case isHeading(element) && isHeading(m.top()):
		m.closeFrom(len(m.open)-1, false)
	}
	if m.paragraphs > 0 {
		m.closeNearest(atom.P, atom.P, endsScope)
	} else {
		m.steps += int64(len(m.open)) // the parser looks all the same
	}
}

func (m *treeModel) makeRoomInline(element atom.Atom) {
	always := func(atom.Atom) bool { return true }
	switch element {
	case atom.Button:
		m.closeNearest(atom.Button, atom.Button, endsScope)
	case atom.Input:
		m.closeNearest(atom.Select, atom.Select, endsScope)
	case atom.Option, atom.Optgroup:
		m.closeNearest(atom.Option, atom.Option, always)
		m.closeNearest(element, element, always)
	case atom.Rt, atom.Rp:
		if n := len(m.open); n >= 2 && m.open[n-2].element == atom.Ruby {
			m.closeNearest(atom.Rt, atom.Rp, always)
		}
	}
}

// makeRoomInTable closes all inside the table part's parent, opening one that is only implied.
// It reports whether there is a table.
func (m *treeModel) makeRoomInTable(element atom.Atom) bool {
	isCell := element == atom.Td || element == atom.Th
	for i := len(m.open) - 1; i >= 0; i-- {
		m.steps++
		e := m.open[i].element
		isSection := e == atom.Tbody || e == atom.Thead || e == atom.Tfoot
		if e == atom.Table || e == atom.Template || isCell && e == atom.Tr || isSection && (isCell || element == atom.Tr) {
			m.closeFrom(i+1, false)
			m.closeFormatting(i + 1)
			if e == atom.Table && (isCell || element == atom.Tr) {
				m.push(atom.Tbody, span{})
			}
			if isCell && e != atom.Tr {
				m.push(atom.Tr, span{})
			}
			return true
		}
	}
	return false
}

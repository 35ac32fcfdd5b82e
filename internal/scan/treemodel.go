package scan

import (
	"slices"

	"golang.org/x/net/html/atom"
)

// treeModel estimates the work of the HTML parser's two lists, the open elements and the active
// formatting elements, without building a tree. It knows the common ways that tags close each
// other, not every insertion mode.
type treeModel struct {
	open          []openElement // other than formatting elements
	formatting    []formattingElement
	paragraphs    int // how many of open are p elements
	copies, steps int64
}

type openElement struct {
	element atom.Atom
	name    span
}

// formattingElement is an unclosed formatting element or, with no element, the marker that a
// cell leaves to hide those before it.
type formattingElement struct {
	element    atom.Atom
	attributes []byte
	weight     int64 // in copies
	depth      int   // the length of open when it was opened, or closed
}

const (
	closed = -1
	// maxOpen is the depth at which the parser gives up by itself.
	maxOpen = 512
	// maxIdentical is how many equal formatting elements the parser remembers.
	maxIdentical = 3
	// maxAdopted is how many blocks a formatting end tag can reach out of.
	maxAdopted = 8
)

func (m *treeModel) start(z *tokenizer) {
	element := z.element
	switch {
	case z.tag.namespace != inHTML:
		m.reopenFormatting()
		if !z.tag.selfClosing {
			m.push(z)
		}
		return
	case isFormatting(element):
		m.startFormatting(z)
		return
	case element == atom.Head:
		return
	case isTablePart(element) || element == atom.Col:
		if !m.makeRoomInTable(element) {
			return
		}
	case isBlock(element):
		m.makeRoomForBlock(element)
	default:
		m.makeRoomInline(element)
		m.reopenFormatting()
	}
	if !isVoid(element) {
		m.push(z)
		if confinesFormatting(element) {
			m.formatting = append(m.formatting, formattingElement{})
		}
	}
}

func (m *treeModel) end(z *tokenizer) {
	element, name := z.element, z.tag.name.of(z.b)
	if isFormatting(element) && (len(m.open) == 0 || m.open[len(m.open)-1].element != element) {
		m.endFormatting(element)
		return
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
	case end == atom.Template || end == atom.Svg || end == atom.Math:
		return false
	case end == atom.Table || isTablePart(end):
		return open == atom.Table || open == atom.Template
	case isBlock(end) || endsScope(end) || end == atom.Button:
		return endsScope(open)
	}
	return endsScope(open) || isBlock(open)
}

func (m *treeModel) push(z *tokenizer) {
	if len(m.open) < maxOpen {
		m.open = append(m.open, openElement{z.element, z.tag.name})
		if z.element == atom.P {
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
	for j := len(m.formatting) - 1; j >= 0 && m.formatting[j].depth > i; j-- {
		m.formatting[j].depth = closed
	}
}

// closeNearest closes the innermost element that is one of two kinds, unless stop hides it.
func (m *treeModel) closeNearest(one, other atom.Atom, stop func(atom.Atom) bool) {
	for i := len(m.open) - 1; i >= 0; i-- {
		m.steps++
		if e := m.open[i].element; e == one || e == other {
			m.closeFrom(i, false)
			return
		} else if stop(e) {
			return
		}
	}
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
	case isHeading(element) && len(m.open) > 0 && isHeading(m.open[len(m.open)-1].element):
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
	case atom.Select, atom.Input:
		m.closeNearest(atom.Select, atom.Select, endsScope)
	case atom.Option, atom.Optgroup:
		m.closeNearest(atom.Option, atom.Option, always)
		m.closeNearest(element, element, always)
	case atom.Rt, atom.Rp:
		m.closeNearest(atom.Rt, atom.Rp, always)
	}
}

// makeRoomInTable closes all inside the table part's parent, and reports whether there is one.
func (m *treeModel) makeRoomInTable(element atom.Atom) bool {
	isCell := element == atom.Td || element == atom.Th
	for i := len(m.open) - 1; i >= 0; i-- {
		m.steps++
		e := m.open[i].element
		isSection := e == atom.Tbody || e == atom.Thead || e == atom.Tfoot
		if e == atom.Table || e == atom.Template || isCell && e == atom.Tr || isSection && (isCell || element == atom.Tr) {
			m.closeFrom(i+1, false)
			return true
		}
	}
	return false
}

// visible returns the formatting elements after the last marker.
func (m *treeModel) visible() []formattingElement {
	i := len(m.formatting)
	for i > 0 && m.formatting[i-1].element != 0 {
		i--
	}
	m.steps += int64(len(m.formatting) - i)
	return m.formatting[i:]
}

func (m *treeModel) reopenFormatting() {
	for i := len(m.formatting) - 1; i >= 0 && m.formatting[i].depth == closed; i-- {
		m.formatting[i].depth = len(m.open)
		m.copies += m.formatting[i].weight
	}
}

func (m *treeModel) startFormatting(z *tokenizer) {
	if z.element == atom.A || z.element == atom.Nobr {
		m.endFormatting(z.element)
	}
	m.reopenFormatting()
	attributes := z.b[z.tag.name.end:z.pos]
	// Copies share a long value, but whoever reads the tree pays for it each time.
	weight := int64(1 + z.tag.attributes + len(attributes)/128)
	identical := 0
	for i := len(m.formatting) - 1; i >= 0 && m.formatting[i].element != 0; i-- {
		m.steps += min(weight, m.formatting[i].weight)
		if f := &m.formatting[i]; f.element == z.element && string(f.attributes) == string(attributes) {
			if identical++; identical == maxIdentical {
				m.formatting = slices.Delete(m.formatting, i, i+1)
				break
			}
		}
	}
	m.formatting = append(m.formatting, formattingElement{z.element, attributes, weight, len(m.open)})
}

func (m *treeModel) endFormatting(element atom.Atom) {
	m.steps += int64(len(m.formatting))
	i := len(m.formatting) - 1
	for i >= 0 && m.formatting[i].element != element && m.formatting[i].element != 0 {
		i--
	}
	if i < 0 || m.formatting[i].element != element {
		return
	}
	if f := m.formatting[i]; f.depth != closed {
		inside, blocks := m.open[min(f.depth, len(m.open)):], 0
		m.steps += int64(len(inside))
		for _, e := range inside {
			if endsScope(e.element) {
				return
			}
			if isBlock(e.element) {
				blocks++
			}
		}
		// It is copied into each block that it was left open around.
		m.copies += f.weight * int64(min(blocks, maxAdopted))
		if blocks >= maxAdopted {
			return
		}
		if blocks == 0 {
			m.closeFrom(len(m.open)-len(inside), false)
		}
		for j := i + 1; j < len(m.formatting); j++ {
			m.formatting[j].depth = closed
		}
	}
	m.formatting = slices.Delete(m.formatting, i, i+1)
}

package scan

import (
	"slices"

	"golang.org/x/net/html/atom"
)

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
	// maxIdentical is how many equal formatting elements the parser remembers.
	maxIdentical = 3
	// maxAdopted is how many blocks a formatting end tag can reach out of.
	maxAdopted = 8
)

// visible returns the formatting elements after the last marker.
func (m *treeModel) visible() []formattingElement {
	i := len(m.formatting)
	for i > 0 && m.formatting[i-1].element != 0 {
		i--
	}
	m.steps += int64(len(m.formatting) - i)
	return m.formatting[i:]
}

// closeFormatting closes the formatting elements at depth and deeper.
func (m *treeModel) closeFormatting(depth int) {
	for i := len(m.formatting) - 1; i >= 0 && (m.formatting[i].depth >= depth || m.formatting[i].depth == closed); i-- {
		m.steps++
		m.formatting[i].depth = closed
	}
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
	if z.element == atom.A {
		// A link ends the one before it, even one that an end tag could not reach.
		if i := m.findFormatting(atom.A); i >= 0 {
			m.formatting = slices.Delete(m.formatting, i, i+1)
		}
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

// findFormatting returns the index of the last such element after the last marker, or -1.
func (m *treeModel) findFormatting(element atom.Atom) int {
	for i := len(m.formatting) - 1; i >= 0 && m.formatting[i].element != 0; i-- {
		if m.formatting[i].element == element {
			return i
		}
	}
	return -1
}

func (m *treeModel) endFormatting(element atom.Atom) {
	m.steps += int64(len(m.formatting))
	i := m.findFormatting(element)
	if i < 0 {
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

package content

import (
	"slices"
	"strconv"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

const (
	// slotsPerCell bounds how much larger than its markup a table's grid may be.
	slotsPerCell = 32
	// longCell is the most text that a cell of several blocks holds in a table of data with no header.
	longCell = 600
)

// A cell is placed in a column of its row.
type cell struct {
	*node
	column int
	until  int // the first row that it does not reach into
}

type row struct {
	number int
	cells  []cell
}

// A carry is the text of a cell that spans rows. It is repeated in each, so that a row can be read alone.
type carry struct {
	start, end int // in the table's text
	until      int
}

// A grid is a table's cells that show something, in the columns where a browser puts them.
type grid struct {
	rows    []row
	columns []int // those in use, in order
	cells   int
}

func (w *writer) table(n *node) {
	g, fits := layOut(n, true)
	if !fits {
		g, fits = layOut(n, false)
	}
	if !fits || g.isLayout(n) {
		w.children(n)
		return
	}
	for c := range n.children() {
		if c.tag == atom.Caption {
			w.node(c)
		}
	}
	rows, above, b := g.rows, make([]carry, len(g.columns)), w.line[:0]
	if !w.plain {
		var header row // Markdown requires one, though it may be empty
		if isHeader(rows[0]) {
			header, rows = rows[0], rows[1:]
		}
		b = append(w.appendRow(b, header, g.columns, above), '|')
		for range g.columns {
			b = append(b, " --- |"...)
		}
		b = append(b, '\n')
	}
	for _, row := range rows {
		if b = w.appendRow(b, row, g.columns, above); w.full() {
			return
		}
	}
	w.line, w.pending = b, 0
	w.block(b[:len(b)-1])
}

func (w *writer) appendRow(b []byte, r row, columns []int, above []carry) []byte {
	cells := r.cells
	for i, column := range columns {
		if !w.plain {
			b = append(b, "| "...)
		} else if i > 0 {
			b = append(b, '\t')
		}
		if len(cells) > 0 && cells[0].column == column {
			start := len(b)
			w.inCell = true
			w.children(cells[0].node)
			b = w.appendInline(b)
			if w.inCell = false; cells[0].chars < shortText {
				above[i] = carry{start, len(b), cells[0].until}
			}
			cells = cells[1:]
		} else if r.number < above[i].until && !w.full() {
			b = append(b, b[above[i].start:above[i].end]...)
		}
		b, w.pending = grow(b, shortText), len(b)
		if !w.plain {
			b = append(b, ' ')
		}
	}
	if !w.plain {
		b = append(b, '|')
	}
	return append(b, '\n')
}

func isHeader(r row) bool {
	return r.cells[0].src.Parent.Parent.DataAtom == atom.Thead || !slices.ContainsFunc(r.cells, func(c cell) bool { return c.tag != atom.Th })
}

// isLayout reports whether a table only positions things, or holds what a row of Markdown would ruin.
func (g *grid) isLayout(table *node) bool {
	switch {
	case len(g.rows) == 0 || attr(table.src, "role") == "presentation":
		return true
	case len(g.columns) == 1:
		return !isHeader(g.rows[0]) || len(g.rows) == 1 || table.holds&holdsPre != 0
	case isHeader(g.rows[0]):
		return table.holds&holdsPre != 0 && slices.ContainsFunc(g.rows, func(r row) bool { return slices.ContainsFunc(r.cells, cell.hasIndentedCode) })
	}
	for _, row := range g.rows {
		for _, c := range row.cells {
			isPane := c.holds&holdsBlock != 0 && (c.chars > longCell || len(g.rows) == 1 && c.linked > 0)
			if isPane || c.holds&(holdsPre|holdsTable) != 0 || c.holdsSection() {
				return true
			}
		}
	}
	return false
}

// hasIndentedCode reports whether a cell holds code whose meaning may lie in its spacing, which a row cannot keep.
func (c cell) hasIndentedCode() bool {
	if c.holds&(holdsPre|holdsTable) != holdsPre { // an inner table is judged by itself
		return false
	}
	for pre := range c.src.Descendants() {
		if pre.DataAtom == atom.Pre && isIndented(pre) {
			return true
		}
	}
	return false
}

func isIndented(pre *html.Node) bool {
	var last byte
	for n := range pre.Descendants() {
		if n.DataAtom == atom.Pre { // which has its own turn
			break
		}
		for i := 0; n.Type == html.TextNode && i < len(n.Data); i++ {
			if last == '\n' && (n.Data[i] == ' ' || n.Data[i] == '\t') {
				return true
			}
			last = n.Data[i]
		}
	}
	return false
}

// layOut reports false if the grid would be out of all proportion to the table.
func layOut(table *node, spans bool) (g grid, fits bool) {
	var freeFrom []int // for each column, the first row that no cell above reaches into
	var used []bool
	rows, count := 0, 0
	for tr := range table.children() {
		rows++
		for range tr.children() {
			count++
		}
	}
	cells := make([]cell, 0, count)
	g.rows = make([]row, 0, rows)
	slots, number := 0, 0
	for tr := range table.children() {
		start := len(cells)
		column := 0
		for c := range tr.children() {
			if tr.tag != atom.Tr || c.tag != atom.Td && c.tag != atom.Th {
				continue
			}
			from := column
			for column < len(freeFrom) && freeFrom[column] > number {
				column++
			}
			wide, tall := 1, 1
			if spans {
				wide, tall = span(c, "colspan"), span(c, "rowspan")
			}
			g.cells++
			if slots += column - from + wide; slots > (g.cells+slotsPerCell)*slotsPerCell {
				return g, false
			}
			for len(freeFrom) < column+wide {
				freeFrom, used = append(freeFrom, 0), append(used, false)
			}
			for i := range wide {
				freeFrom[column+i] = max(freeFrom[column+i], number+tall)
			}
			if c.chars > 0 || c.holds&holdsImage != 0 {
				cells, used[column] = append(cells, cell{c, column, number + tall}), true
			}
			column += wide
		}
		if len(cells) > start {
			g.rows = append(g.rows, row{number, cells[start:]})
		}
		if tr.tag == atom.Tr {
			number++
		}
	}
	for column, inUse := range used {
		if inUse {
			g.columns = append(g.columns, column)
		}
	}
	return g, len(g.rows)*len(g.columns) <= g.cells*slotsPerCell
}

func span(c *node, name string) int {
	const largest = 65534 // as in HTML
	value, ok := Attribute(c.src, name)
	if !ok {
		return 1
	}
	n, _ := strconv.Atoi(value) // zero if it is no number
	return min(max(n, 1), largest)
}

// Package seeds reads lists of seeds as people type them and as spreadsheets
// save them.
//
// A plain list has one seed a line, so a comma is part of a URL. A file is a
// table if it is named .csv or .tsv, or if it starts with a header of several
// columns, one of them named for URLs. A table's delimiter and URL column are
// chosen from its first lines.
package seeds

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
)

// Read calls each with every seed in r, as written but without quotes, and
// bad for each line that should hold a seed and does not. Those errors start
// with "name:LINE". Read itself fails only if r cannot be read as a list.
func Read(r io.Reader, name string, each func(url string), bad func(error)) error {
	list := list{lines: newLines(r), name: name, each: each, bad: bad}
	var err error
	if ext := strings.ToLower(filepath.Ext(name)); ext == ".csv" || ext == ".tsv" {
		err = list.readTable()
	} else {
		err = list.readPlain()
	}
	list.endPreamble()
	if err = errors.Join(list.lines.err, err); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

type list struct {
	lines *lines
	name  string
	each  func(string)
	bad   func(error)

	// Lines above the first seed are titles if a header follows them, so their errors wait.
	pastPreamble bool
	waiting      []error
}

// readPlain looks no further ahead than it must, as a pipe may be slow.
func (l *list) readPlain() error {
	for line, ok := l.lines.peek(0); ok; line, ok = l.lines.peek(0) {
		if !l.pastPreamble && isTableHeader(line) {
			l.waiting = nil
			return l.readTable()
		}
		l.take(l.lines.number, plainCell(line))
		l.lines.skip(1)
	}
	return nil
}

func (l *list) readTable() error {
	layout, err := chooseLayout(l.lines)
	if err != nil {
		return err
	}
	rows := splitter{lines: l.lines, delimiter: layout.delimiter}
	for cells, height := rows.at(0); height > 0; cells, height = rows.at(0) {
		number := l.lines.number
		l.lines.skip(height)
		if isComment(cells[0]) || isBlank(cells...) {
			continue
		}
		cell := ""
		if layout.column < len(cells) {
			cell = cells[layout.column]
		}
		switch {
		case number < layout.firstLine && !strings.Contains(cell, "://"):
		case isBlank(cell):
			l.endPreamble()
			l.report(number, fmt.Errorf("the row has no URL in column %d", layout.column+1))
		default:
			l.endPreamble()
			l.take(number, cell)
		}
	}
	return nil
}

// take passes on a cell that should hold a seed.
func (l *list) take(number int, cell string) {
	if isComment(cell) || isBlank(cell) {
		return
	}
	switch err := check(cell); {
	case err == nil:
		l.endPreamble()
		l.each(cell)
	case headerRank(cell) >= rankSynonym || !l.pastPreamble && headerRank(cell) > 0:
		l.waiting = nil
	default:
		if strings.Contains(cell, "://") || len(l.waiting) == maxTitles {
			l.endPreamble()
		}
		l.report(number, err)
	}
}

// maxTitles is how many lines may stand above the header of a plain list.
const maxTitles = 10

func (l *list) report(number int, err error) {
	err = fmt.Errorf("%s:%d: %w", l.name, number, err)
	if l.pastPreamble {
		l.bad(err)
	} else {
		l.waiting = append(l.waiting, err)
	}
}

func (l *list) endPreamble() {
	for _, err := range l.waiting {
		l.bad(err)
	}
	l.pastPreamble, l.waiting = true, nil
}

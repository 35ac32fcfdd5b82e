package seeds

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/crawl/crawl/internal/urls"
)

// A Move is a row of a table of redirects. Its URLs are absolute, unless Err says what is wrong with the row.
type Move struct {
	Line     int
	Old, New string
	Err      error
}

// The words by which a header names the two columns.
var (
	oldWords = []string{"old", "from", "source", "original", "origin", "legacy", "before", "previous", "current"}
	newWords = []string{"new", "to", "target", "destination", "dest", "final", "expected", "after"}
)

var errNoMoves = errors.New("no row near the top holds two URLs or paths, an old one and a new one")

// ReadMoves reads a table of old and new URLs, which may be saved in any way that a
// table of seeds may. Paths are resolved against base. If that is empty, they are an error.
func ReadMoves(r io.Reader, base string) (moves []Move, err error) {
	lines := newLines(r)
	table, err := chooseMoveLayout(lines)
	if err == nil {
		moves, err = table.read(lines, base)
	}
	if err == nil && len(moves) == 0 {
		err = errNoMoves
	}
	return moves, cmp.Or(lines.err, err)
}

// A moveLayout says where a table's old and new URLs are.
type moveLayout struct {
	delimiter string
	old, new  int
	firstLine int

	header  []string
	weights []int // for each column, how much it looks like URLs
	rows    int   // those with two URLs
}

func chooseMoveLayout(lines *lines) (best moveLayout, err error) {
	for delimiter := range strings.SplitSeq(delimiters+" ", "") {
		if l := surveyMoves(lines, delimiter); l.rows > best.rows {
			best = l
		}
	}
	if best.rows == 0 {
		return best, errNoMoves
	}
	return best, best.chooseColumns()
}

// cellsAt takes any run of spaces as one delimiter.
func cellsAt(rows *splitter, i int) (cells []string, height int) {
	if cells, height = rows.at(i); rows.delimiter == " " && !isBlank(cells...) {
		cells = slices.DeleteFunc(cells, func(cell string) bool { return cell == "" })
	}
	return cells, height
}

func surveyMoves(lines *lines, delimiter string) moveLayout {
	l, rows := moveLayout{delimiter: delimiter}, splitter{lines: lines, delimiter: delimiter}
	for i, size := 0, 0; l.rows < sampleRows && i < sampleLines && size < sampleBytes; {
		cells, height := cellsAt(&rows, i)
		if height == 0 {
			break
		}
		if !isBlank(cells...) && (!isComment(cells[0]) || cells[0] == "#") {
			l.add(lines.number+i, cells)
		}
		size, i = size+len(lines.queue[i]), i+height
	}
	return l
}

func (l *moveLayout) add(number int, cells []string) {
	found := 0
	for column, cell := range cells {
		if column == len(l.weights) {
			l.weights = append(l.weights, 0)
		}
		if weight := moveWeight(cell); weight > 0 {
			l.weights[column] += weight
			found++
		}
	}
	switch {
	case found >= 2:
		if l.rows++; l.firstLine == 0 {
			l.firstLine = number
		}
	case l.rows == 0 && found == 0 && len(cells) > 1 && (columnNamed(cells, oldWords) >= 0 || columnNamed(l.header, oldWords) < 0):
		l.header, l.firstLine = slices.Clone(cells), number+1
		clear(l.weights)
	}
}

func moveWeight(cell string) int {
	if strings.HasPrefix(cell, "/") {
		return 3
	}
	return seedWeight(cell)
}

func columnNamed(header, names []string) int {
	return slices.IndexFunc(header, func(cell string) bool { return isNamed(cell, names) })
}

func isNamed(cell string, names []string) bool {
	words := strings.FieldsFunc(strings.ToLower(cell), func(c rune) bool { return !unicode.IsLetter(c) })
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(names, strings.TrimSuffix(word, "url")) })
}

// chooseColumns goes by the header, and otherwise takes the old URL to come first.
func (l *moveLayout) chooseColumns() error {
	var columns, olds, news []int
	most := slices.Max(l.weights)
	for column, weight := range l.weights {
		if 4*weight <= most {
			continue
		}
		columns = append(columns, column)
		if column >= len(l.header) || l.delimiter == " " && len(l.header) != len(l.weights) {
			continue
		}
		if isNamed(l.header[column], oldWords) {
			olds = append(olds, column)
		} else if isNamed(l.header[column], newWords) {
			news = append(news, column)
		}
	}
	switch {
	case len(olds) == 1 && len(news) == 1:
		l.old, l.new = olds[0], news[0]
	case len(columns) != 2:
		return errors.New(`it is not clear which columns hold the URLs: head them "old" and "new"`)
	case slices.Equal(olds, columns[1:]), slices.Equal(news, columns[:1]):
		l.old, l.new = columns[1], columns[0]
	default:
		l.old, l.new = columns[0], columns[1]
	}
	return nil
}

func (l *moveLayout) read(lines *lines, base string) (moves []Move, err error) {
	rows := splitter{lines: lines, delimiter: l.delimiter}
	for cells, height := cellsAt(&rows, 0); height > 0; cells, height = cellsAt(&rows, 0) {
		move := Move{Line: lines.number}
		lines.skip(height)
		if isComment(cells[0]) || isBlank(cells...) {
			continue
		}
		cells = append(cells, make([]string, max(0, max(l.old, l.new)+1-len(cells)))...)
		move.Old, move.New = cells[l.old], cells[l.new]
		isTitle := move.Line < l.firstLine && !strings.HasPrefix(move.Old, "/") && !strings.HasPrefix(move.Old, "http")
		if isTitle || l.old < len(l.header) && move.Old == l.header[l.old] {
			continue
		}
		if base == "" && strings.HasPrefix(move.Old, "/") {
			return nil, fmt.Errorf("line %d: %.100q is a path, so give the site's address as a seed", move.Line, move.Old)
		}
		moves = append(moves, move.resolved(base))
	}
	return moves, nil
}

// resolved makes both URLs absolute. A new path is on the seed's host, or else on the old URL's.
func (m Move) resolved(base string) Move {
	old, err := absolute(m.Old, "old", base)
	if m.Err = err; err != nil {
		return m
	}
	if m.Old = old; base == "" {
		base, _, _ = strings.Cut(old, "#")
	}
	m.New, m.Err = absolute(m.New, "new", base)
	return m
}

func absolute(cell, which, base string) (string, error) {
	url, fragment, hasFragment := strings.Cut(cell, "#")
	if url == "" {
		return "", fmt.Errorf("the row has no %s URL", which)
	}
	if strings.HasPrefix(url, "/") {
		var resolver urls.Resolver
		resolver.Reset(base, nil)
		ref, err := resolver.Resolve([]byte(url))
		if err != nil {
			return "", err
		}
		url = string(ref.URL)
	}
	if err := check(url); err != nil {
		return "", err
	}
	url, _, err := urls.ParseSeed(url)
	if hasFragment {
		url += "#" + fragment
	}
	return url, err
}

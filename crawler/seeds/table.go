package seeds

import (
	"bufio"
	"encoding/csv"
	"errors"
	"strings"
)

// maxRowLines bounds the search for the end of a quoted cell.
const maxRowLines = 1000

// splitter reads rows. It gives encoding/csv one row at a time, so that a
// stray quote costs its own line and not the rest of the file.
type splitter struct {
	lines     *lines
	delimiter string // "" if a line is one cell
	cells     []string
	buffer    bufio.Reader
}

// at returns the row that starts i lines ahead, valid until the next call,
// and how many lines it takes, which is 0 at the end of the file.
func (s *splitter) at(i int) (cells []string, height int) {
	line, ok := s.lines.peek(i)
	if !ok {
		return nil, 0
	}
	if s.delimiter == "" {
		return append(s.cells[:0], plainCell(line)), 1
	}
	cells, height = s.split(i, line)
	for c := range cells {
		cells[c] = clean(cells[c])
	}
	return cells, height
}

func (s *splitter) split(i int, line string) (cells []string, height int) {
	if strings.Contains(line, `"`) && !isComment(line) {
		text, height := s.untilQuotesPair(i, line)
		cells, err := s.parse(text, false)
		if err == nil {
			return cells, height
		}
		if errors.Is(err, csv.ErrBareQuote) {
			if cells, err = s.parse(line, true); err == nil {
				return cells, 1
			}
		}
	}
	s.cells = s.cells[:0]
	for cell := range strings.SplitSeq(line, s.delimiter) {
		s.cells = append(s.cells, cell)
	}
	return s.cells, 1
}

// untilQuotesPair joins line, which is i lines ahead, to those that an open quote runs through.
func (s *splitter) untilQuotesPair(i int, line string) (text string, height int) {
	if strings.Count(line, `"`)%2 == 0 {
		return line, 1
	}
	for n, size := 1, 0; n < maxRowLines && size < maxLine; n++ {
		next, ok := s.lines.peek(i + n)
		if !ok {
			break
		}
		if size += len(next); strings.Count(next, `"`)%2 == 1 {
			return strings.Join(s.lines.queue[i:i+n+1], "\n"), n + 1
		}
	}
	return line, 1
}

func (s *splitter) parse(text string, lazyQuotes bool) ([]string, error) {
	s.buffer.Reset(strings.NewReader(text))
	reader := csv.NewReader(&s.buffer)
	reader.Comma, reader.LazyQuotes, reader.TrimLeadingSpace = rune(s.delimiter[0]), lazyQuotes, s.delimiter != "\t"
	return reader.Read()
}

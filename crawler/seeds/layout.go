package seeds

import (
	"errors"
	"slices"
	"strings"
)

const (
	// delimiters are in order of preference: the earlier are rarer within a cell.
	delimiters = "\t;,|"
	// sampleRows is how many rows, blank ones and comments aside, decide a table's layout.
	sampleRows = 200
	// sampleLines and sampleBytes bound the search for those rows.
	sampleLines, sampleBytes = 100_000, 8 << 20
)

var errNoColumn = errors.New(`no column holds URLs or host names near the top of the table: head the right one "URL"`)

// layout says where a table's seeds are.
type layout struct {
	delimiter string // "" for a single column
	column    int
	firstLine int // what is above it is a title or the header
}

// survey is what the first rows look like when split by one delimiter.
type survey struct {
	layout
	header     []string
	headerRank int
	weights    []int // for each column, the sum of its cells' seed weights
	rows       int
	seedRows   int
	splitRows  int // seed rows that have several cells
}

// chooseLayout looks ahead in lines without using any up.
func chooseLayout(lines *lines) (layout, error) {
	best := takeSurvey(lines, "")
	bestScore := 0
	for delimiter := range strings.SplitSeq(delimiters, "") {
		s := takeSurvey(lines, delimiter)
		// A header tells how many columns there are. With none, most rows must agree.
		if len(s.header) < 2 && (s.header != nil || 2*s.splitRows <= s.seedRows) {
			continue
		}
		if score := s.headerRank*(sampleRows+1) + s.splitRows; score > bestScore {
			best, bestScore = s, score
		}
	}
	if best.rows > 0 && best.seedRows == 0 && best.header == nil && best.delimiter == "" {
		return layout{}, errNoColumn
	}
	best.column = best.bestColumn()
	return best.layout, nil
}

func takeSurvey(lines *lines, delimiter string) survey {
	s := survey{delimiter: delimiter}
	rows := splitter{lines: lines, delimiter: delimiter}
	for i, size := 0, 0; s.rows < sampleRows && i < sampleLines && size < sampleBytes; {
		cells, height := rows.at(i)
		if height == 0 {
			break
		}
		// "#" alone heads a column of row numbers.
		if !isBlank(cells...) && (!isComment(cells[0]) || cells[0] == "#" && len(cells) > 1) {
			s.add(lines.number+i, cells)
		}
		for ; height > 0; height, i = height-1, i+1 {
			size += len(lines.queue[i])
		}
	}
	return s
}

func (s *survey) add(number int, cells []string) {
	const maxColumns = 16384 // as in a spreadsheet
	cells = cells[:min(len(cells), maxColumns)]
	s.rows++
	rank := rowRank(cells)
	// A plain "URL" is believed even below a title that names a site.
	if rank == rankURL && s.headerRank < rankURL && s.seedRows <= 1 ||
		rank > 0 && s.seedRows == 0 && (rank >= s.headerRank || len(cells) > len(s.header)) {
		*s = survey{layout: s.layout, header: slices.Clone(cells), headerRank: rank, rows: s.rows}
		s.firstLine = number + 1
		return
	}
	hasSeed := false
	for column, cell := range cells {
		if column == len(s.weights) {
			s.weights = append(s.weights, 0)
		}
		weight := seedWeight(cell)
		s.weights[column] += weight
		hasSeed = hasSeed || weight > 0
	}
	switch {
	case hasSeed:
		if s.firstLine == 0 {
			s.firstLine = number
		}
		if s.seedRows++; len(cells) > 1 {
			s.splitRows++
		}
	case s.seedRows == 0 && len(cells) > 1 && len(s.header) == 1 && s.headerRank < rankURL:
		// That was a title that mentions links, and this is a header in words that we do not know.
		s.header, s.headerRank, s.firstLine = nil, 0, 0
	}
}

// rowRank returns the best header rank among cells, or 0 if they look like data.
func rowRank(cells []string) int {
	rank, hasHost := 0, false
	for _, cell := range cells {
		if strings.Contains(cell, "://") {
			return 0
		}
		rank, hasHost = max(rank, headerRank(cell)), hasHost || seedWeight(cell) > 0
	}
	// Beside "URL", a dotted name such as "user.name" is a column and not a host.
	if hasHost && rank < rankURL {
		return 0
	}
	return rank
}

// bestColumn trusts a column headed "URL". Another name only adds to what the
// cells suggest, as "Address" may be a street and "Site" a title.
func (s *survey) bestColumn() int {
	best, bestScore := 0, 0
	for column, weight := range s.weights {
		rank := 0
		if column < len(s.header) {
			rank = headerRank(s.header[column])
		}
		if rank == rankURL && (weight > 0 || s.seedRows == 0) {
			return column
		}
		if score := weight * (1 + rank); score > bestScore {
			best, bestScore = column, score
		}
	}
	return best
}

// isTableHeader reports whether a line of a plain list heads several columns.
func isTableHeader(line string) bool {
	if isComment(trim(line)) {
		return false
	}
	for delimiter := range strings.SplitSeq(delimiters, "") {
		cells := strings.Split(line, delimiter)
		for c := range cells {
			cells[c] = clean(cells[c])
		}
		if len(cells) > 1 && rowRank(cells) > 0 {
			return true
		}
	}
	return false
}

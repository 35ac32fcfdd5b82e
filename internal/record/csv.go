package record

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
	"unicode/utf16"

	"github.com/crawl/crawl/internal/sheet"
)

// cellLimit is the most UTF-16 units in one of Excel's cells, less one for the apostrophe that
// may go before them. Excel reads what is over the limit as further rows.
const cellLimit = 32766

type column struct {
	name     string
	optional bool
	cell     func(*Record) string
}

func allColumns() []column {
	return []column{
		{"url", false, func(r *Record) string { return r.URL }},
		{"change", true, func(r *Record) string { return r.Change }},
		{"status", false, func(r *Record) string { return unlessZero(float64(r.Status)) }},
		{"content_type", false, func(r *Record) string { return r.ContentType }},
		{"bytes", false, func(r *Record) string { return unlessZero(float64(r.Bytes)) }},
		{"depth", false, func(r *Record) string { return strconv.Itoa(r.Depth) }},
		{"referrer", false, func(r *Record) string { return r.Referrer }},
		{"title", false, func(r *Record) string { return r.Title }},
		{"location", false, func(r *Record) string { return r.Location }},
		{"etag", false, func(r *Record) string { return r.ETag }},
		{"last_modified", false, func(r *Record) string { return r.LastModified }},
		{"hash", false, func(r *Record) string { return r.Hash }},
		{"fetched_at", false, (*Record).fetchedAt},
		{"elapsed_ms", false, func(r *Record) string { return unlessZero(r.ElapsedMS) }},
		{"error", false, func(r *Record) string { return r.Error }},
		{"error_kind", false, func(r *Record) string { return r.ErrorKind }},
		{"markdown_file", true, func(r *Record) string { return r.MarkdownFile }},
		{"links", true, func(r *Record) string { return strings.Join(r.Links, "\n") }},
		{"headers", true, (*Record).headerLines},
		{"body", true, func(r *Record) string { return r.Body }},
		{"text", true, func(r *Record) string { return r.Text }},
		{"markdown", true, func(r *Record) string { return r.Markdown }},
	}
}

// A Table lays records out as CSV: the URL, the selected values, and then the other fields.
type Table struct {
	selected []string
	columns  []column
	cut      atomic.Int64
}

// NewTable returns a table with the named optional fields, and a column for each selected name.
func NewTable(optional, selected []string) (*Table, error) {
	t := &Table{selected: selected}
	t.columns = slices.DeleteFunc(allColumns(), func(c column) bool { return c.optional && !slices.Contains(optional, c.name) })
	taken := map[string]bool{}
	for _, c := range t.columns {
		taken[c.name] = true
	}
	for _, name := range selected {
		lower := strings.ToLower(name) // spreadsheets and databases ignore the case of a column's name
		if taken[lower] {
			return nil, fmt.Errorf("the CSV already has a column %q: choose another name, such as page_%s", lower, lower)
		}
		taken[lower] = true
	}
	return t, nil
}

// AppendHeader appends the row of names.
func (t *Table) AppendHeader(b []byte) []byte {
	var names []string
	for _, c := range t.columns {
		names = append(names, c.name)
	}
	return sheet.AppendRow(b, slices.Insert(names, 1, t.selected...)...)
}

// AppendRow appends a record. A list has a line for each item.
func (t *Table) AppendRow(r *Record, b []byte) []byte {
	cells := append(make([]string, 0, len(t.columns)+len(t.selected)), r.URL)
	var data map[string]lines
	if len(r.Data) > 0 {
		_ = json.Unmarshal(r.Data, &data) // it is valid JSON, and lines takes any value
	}
	for _, name := range t.selected {
		cells = append(cells, string(data[name]))
	}
	for _, c := range t.columns[1:] {
		cells = append(cells, c.cell(r))
	}
	for i, cell := range cells {
		cells[i] = t.fit(cell)
	}
	return sheet.AppendRow(b, cells...)
}

// Cut counts the cells that were too long for a spreadsheet.
func (t *Table) Cut() int64 { return t.cut.Load() }

func (t *Table) fit(cell string) string {
	if len(cell) <= cellLimit {
		return cell
	}
	units, end := 0, 0
	for i, c := range cell {
		if units < cellLimit {
			end = i
		}
		if units += utf16.RuneLen(c); units > cellLimit {
			t.cut.Add(1)
			return cell[:end] + "…"
		}
	}
	return cell
}

// lines is a selected value as one cell.
type lines string

func (l *lines) UnmarshalJSON(data []byte) error {
	var list []string
	switch {
	case json.Unmarshal(data, (*string)(l)) == nil:
	case json.Unmarshal(data, &list) == nil:
		*l = lines(strings.Join(list, "\n"))
	default:
		*l = lines(data)
	}
	return nil
}

func unlessZero(n float64) string {
	if n == 0 {
		return ""
	}
	return strconv.FormatFloat(n, 'f', -1, 64)
}

func (r *Record) fetchedAt() string {
	if r.FetchedAt.IsZero() {
		return ""
	}
	return r.FetchedAt.Format(time.RFC3339Nano)
}

func (r *Record) headerLines() string {
	var all []string
	for _, name := range slices.Sorted(maps.Keys(r.Headers)) {
		for value := range strings.SplitSeq(r.Headers[name], "\n") {
			all = append(all, name+": "+value)
		}
	}
	return strings.Join(all, "\n")
}

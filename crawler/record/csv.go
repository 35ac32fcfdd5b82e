package record

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"unicode/utf16"

	"github.com/crawl/crawl/internal/sheet"
)

// cellLimit is the most UTF-16 units in one of Excel's cells, less one for the apostrophe that
// may go before them. Excel reads what is over the limit as further rows.
const cellLimit = 32766

// A table lays records out as CSV: the URL, the selected values, the other fields, and then the metadata.
type table struct {
	selected []string
	columns  []field
	metadata []field
	cut      atomic.Int64
}

// newTable returns a table with the named optional fields, and a column for each selected name.
func newTable(optional, selected []string) (*table, error) {
	t := &table{selected: selected}
	for _, f := range fields {
		switch {
		case f.csv == "-", f.csv != "" && !slices.Contains(optional, f.name):
		case f.name == "metadata":
			t.metadata = metadataFields
		case f.csv == "early":
			t.columns = slices.Insert(t.columns, 1, f)
		default:
			t.columns = append(t.columns, f)
		}
	}
	taken := map[string]bool{}
	for _, c := range slices.Concat(t.columns, t.metadata) {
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

// appendHeader appends the row of names.
func (t *table) appendHeader(b []byte) []byte {
	var names []string
	for _, c := range slices.Concat(t.columns, t.metadata) {
		names = append(names, c.name)
	}
	return sheet.AppendRow(b, slices.Insert(names, 1, t.selected...)...)
}

// appendRow appends a record. A list has a line for each item.
func (t *table) appendRow(r *Record, b []byte) []byte {
	cells := append(make([]string, 0, len(t.columns)+len(t.selected)), r.URL)
	var data map[string]lines
	if len(r.Data) > 0 {
		_ = json.Unmarshal(r.Data, &data) // it is valid JSON, and lines takes any value
	}
	for _, name := range t.selected {
		cells = append(cells, string(data[name]))
	}
	for _, c := range t.columns[1:] {
		cells = append(cells, c.cell(reflect.ValueOf(r)))
	}
	for _, c := range t.metadata {
		cells = append(cells, c.cell(reflect.ValueOf(r.Metadata)))
	}
	for i, cell := range cells {
		cells[i] = t.fit(cell)
	}
	return sheet.AppendRow(b, cells...)
}

func (t *table) fit(cell string) string {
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

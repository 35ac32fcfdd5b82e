// Package sheet writes CSV that opens correctly, and harmlessly, in a spreadsheet.
package sheet

import (
	"bytes"
	"encoding/csv"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// BOM starts a file so that Excel reads it as UTF-8.
const BOM = "\ufeff"

// AppendRow appends one row. A cell that a spreadsheet would run as a formula
// gets a leading apostrophe, which shows it as text; a plain number is left alone.
func AppendRow(b []byte, cells ...string) []byte {
	safe := make([]string, len(cells))
	for i, cell := range cells {
		safe[i] = inert(cell)
	}
	buf := bytes.NewBuffer(b)
	w := csv.NewWriter(buf)
	_ = w.Write(safe) // a buffer cannot fail
	w.Flush()
	return buf.Bytes()
}

func inert(cell string) string {
	cell = strings.Map(func(c rune) rune {
		if unicode.IsControl(c) && c != '\n' && c != '\t' && c != '\r' {
			return unicode.ReplacementChar
		}
		return c
	}, cell)
	if first, _ := utf8.DecodeRuneInString(strings.TrimSpace(cell)); !strings.ContainsRune("=+-@＝＋－＠", first) {
		return cell
	}
	if _, err := strconv.ParseFloat(cell, 64); err == nil && strings.Trim(cell, "+-.0123456789") == "" {
		return cell
	}
	return "'" + cell
}

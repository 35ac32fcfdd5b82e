package ci

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"iter"

	"github.com/crawl/crawl/internal/sheet"
)

// Findings are one run's findings, as each format needs them. Line is one in JSON.
type Findings[Line any] struct {
	Text  func(io.Writer)
	Lines iter.Seq[Line]
	// Columns name the cells of Rows. BOM starts them with the mark that spreadsheets need.
	Columns []string
	Rows    iter.Seq[[]string]
	BOM     bool
	Suite   Suite
	Cases   Cases
}

// Formats returns the names that [Findings.Write] knows.
func Formats() []string { return []string{"text", "jsonl", "csv", "junit", "github"} }

// Write writes every finding.
func (f Findings[Line]) Write(to io.Writer, format string) (err error) {
	w := bufio.NewWriterSize(to, 64<<10) // it keeps the first error for Flush
	switch format {
	case "text":
		f.Text(w)
	case "jsonl":
		err = f.writeJSONL(w)
	case "csv":
		f.writeCSV(w)
	case "junit":
		err = WriteJUnit(w, f.Suite, f.Cases)
	case "github":
		WriteGitHub(w, f.Cases)
	default:
		err = fmt.Errorf("there is no format %q", format)
	}
	if err != nil {
		return err
	}
	return w.Flush()
}

func (f Findings[Line]) writeJSONL(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	var line Line // one for all, since the encoder makes it escape
	for line = range f.Lines {
		if err := encoder.Encode(&line); err != nil {
			return err
		}
	}
	return nil
}

func (f Findings[Line]) writeCSV(w *bufio.Writer) {
	if f.BOM {
		_, _ = w.WriteString(sheet.BOM)
	}
	_, _ = w.Write(sheet.AppendRow(nil, f.Columns...))
	for row := range f.Rows {
		_, _ = w.Write(sheet.AppendRow(w.AvailableBuffer(), row...))
	}
}

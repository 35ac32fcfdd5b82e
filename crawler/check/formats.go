package check

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/internal/display"
	"github.com/crawl/crawl/internal/sheet"
)

// A Format says how findings are written.
type Format struct {
	// Name is text, jsonl, csv, junit or github.
	Name string
	// Terminal shortens the text format's long lists, and Colour colours it.
	Terminal, Colour bool
	// File starts CSV with the mark that spreadsheets need, which in a pipe would spoil the first name.
	File bool
}

// Formats returns the names that a [Format] may have.
func Formats() []string { return []string{"text", "jsonl", "csv", "junit", "github"} }

// Write writes every finding.
func (r *Result) Write(to io.Writer, format Format) (err error) {
	w := bufio.NewWriter(to) // it keeps the first error for Flush
	switch format.Name {
	case "text":
		r.writeText(w, format)
	case "jsonl":
		err = r.writeJSONL(w)
	case "csv":
		if format.File {
			_, _ = w.WriteString(sheet.BOM)
		}
		r.writeCSV(w)
	case "junit":
		err = r.writeJUnit(w)
	case "github":
		r.writeGitHub(w)
	default:
		err = fmt.Errorf("there is no format %q", format.Name)
	}
	if err != nil {
		return err
	}
	return errors.Join(w.Flush(), r.Err)
}

// A Line is a finding in the jsonl format. Fields may be added, never changed.
type Line struct {
	Severity  Severity          `json:"severity"`
	Page      string            `json:"page"`
	File      string            `json:"file,omitempty"`
	Line      int               `json:"line"`
	Text      string            `json:"text"`
	URL       string            `json:"url"`
	FinalURL  string            `json:"final_url,omitempty"`
	Status    int               `json:"status,omitempty"`
	ErrorKind crawler.ErrorKind `json:"error_kind,omitempty"`
	Error     string            `json:"error,omitempty"`
}

func (r *Result) writeJSONL(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	for p, f := range r.All() {
		line := Line{p.Severity, f.URL, f.File, f.Line, display.Plain(f.Text), display.Plain(f.Link), p.Final, p.Status, p.Kind, display.Plain(p.Message)}
		if err := encoder.Encode(line); err != nil {
			return err
		}
	}
	return nil
}

func (r *Result) writeCSV(w *bufio.Writer) {
	row := sheet.AppendRow(nil, "severity", "page", "file", "line", "text", "url", "final_url", "status", "error_kind", "error")
	_, _ = w.Write(row)
	for p, f := range r.All() {
		row = sheet.AppendRow(row[:0], string(p.Severity), f.URL, f.File, blankIfZero(f.Line), f.Text, f.Link,
			p.Final, blankIfZero(p.Status), string(p.Kind), p.Message)
		_, _ = w.Write(row)
	}
}

func blankIfZero(n int) string {
	if n == 0 {
		return ""
	}
	return strconv.Itoa(n)
}

// writeGitHub writes workflow commands. Plain has removed the line breaks that they would otherwise need escaped.
func (r *Result) writeGitHub(w io.Writer) {
	property := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
	titles := map[Severity]string{Error: "Broken link", Warning: "Doubtful link"}
	for p, f := range r.All() {
		var place string
		if f.File != "" {
			place = "file=" + property.Replace(display.Plain(filepath.ToSlash(f.File))) + ","
			if f.Line > 0 {
				place += fmt.Sprint("line=", f.Line, ",")
			}
		}
		fmt.Fprintf(w, "::%s %stitle=%s::%s\n", p.Severity, place, titles[p.Severity], strings.ReplaceAll(describe(p, f), "%", "%25"))
	}
}

// describe gives a whole finding in one line.
func describe(p *Problem, f Finding) string {
	return display.Plain(strings.TrimSpace(fmt.Sprintf("%s: %s, at %s %s", f.Link, p.Reason(), f.Place(), quoted(f.Text))))
}

func quoted(text string) string {
	if text == "" {
		return ""
	}
	return `"` + text + `"`
}

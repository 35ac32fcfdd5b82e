package check

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/internal/ci"
	"github.com/crawl/crawl/internal/display"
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
func Formats() []string { return ci.Formats() }

// Write writes every finding.
func (r *Result) Write(to io.Writer, format Format) error {
	findings := ci.Findings[Line]{Text: func(w io.Writer) { r.writeText(w, format) }, Lines: r.lines, Columns: columns, Rows: r.rows, BOM: format.File,
		Suite: ci.Suite{Name: "crawl check", Failed: r.Errors, Skipped: r.Warnings, Summary: r.Summary()}, Cases: r.cases}
	return errors.Join(findings.Write(to, format.Name), r.Err)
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

func (r *Result) lines(yield func(Line) bool) {
	for p, f := range r.All() {
		if !yield(Line{p.Severity, f.URL, f.File, f.Line, display.Plain(f.Text), display.Plain(f.Link), p.Final, p.Status, p.Kind, display.Plain(p.Message)}) {
			return
		}
	}
}

var columns = []string{"severity", "page", "file", "line", "text", "url", "final_url", "status", "error_kind", "error"}

func (r *Result) rows(yield func([]string) bool) {
	for p, f := range r.All() {
		if !yield([]string{string(p.Severity), f.URL, f.File, ci.BlankIfZero(f.Line), f.Text, f.Link, p.Final, ci.BlankIfZero(p.Status), string(p.Kind), p.Message}) {
			return
		}
	}
}

func (r *Result) cases(yield func(ci.Case) bool) {
	titles := map[Severity]string{Error: "Broken link", Warning: "Doubtful link"}
	for p, f := range r.All() {
		if !yield(ci.Case{Level: string(p.Severity), Failed: p.Severity == Error, Title: titles[p.Severity], Name: f.Link,
			Page: f.URL, File: f.File, Line: f.Line, Reason: p.Reason(), Description: describe(p, f)}) {
			return
		}
	}
}

// describe gives a whole finding in one line.
func describe(p *Problem, f Finding) string {
	return strings.TrimSpace(fmt.Sprintf("%s: %s, at %s %s", f.Link, p.Reason(), f.Place(), quoted(f.Text)))
}

func quoted(text string) string {
	if text == "" {
		return ""
	}
	return `"` + text + `"`
}

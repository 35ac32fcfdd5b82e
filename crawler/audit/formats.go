package audit

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/crawl/crawl/crawler/check"
	"github.com/crawl/crawl/internal/ci"
	"github.com/crawl/crawl/internal/display"
)

const worstPagesShown = 3

// Write writes the findings in one of [check.Formats]. JUnit has a failed case for those of failOn's severity or worse.
func (r *Result) Write(to io.Writer, format check.Format, failOn Severity) error {
	failed := r.AtLeast(failOn)
	findings := ci.Findings[Finding]{Text: func(w io.Writer) { r.writeText(w, format) }, Lines: r.lines, Columns: csvColumns, Rows: r.rows, BOM: format.File,
		Suite: ci.Suite{Name: "crawl audit", Failed: failed, Skipped: r.AtLeast(Notice) - failed, Summary: r.Summary()}, Cases: r.cases(failOn)}
	return errors.Join(findings.Write(to, format.Name), r.Lost())
}

func (r *Result) lines(yield func(Finding) bool) {
	for f := range r.All() {
		if f.Text, f.URL, f.Message = display.Plain(f.Text), display.Plain(f.URL), display.Plain(f.Message); !yield(f) {
			return
		}
	}
}

var csvColumns = []string{"rule", "severity", "page", "file", "line", "text", "url", "message", "final_url", "status", "error_kind"}

func (r *Result) rows(yield func([]string) bool) {
	for f := range r.All() {
		if !yield([]string{f.Rule, string(f.Severity), f.Page, f.File, ci.BlankIfZero(f.Line), f.Text, f.URL, f.Message,
			f.FinalURL, ci.BlankIfZero(f.Status), string(f.ErrorKind)}) {
			return
		}
	}
}

func (r *Result) cases(failOn Severity) ci.Cases {
	return func(yield func(ci.Case) bool) {
		for f := range r.All() {
			if !yield(ci.Case{Level: string(f.Severity), Failed: rank(f.Severity) <= rank(failOn), Title: f.Rule, Name: strings.TrimSpace(f.Rule + " " + f.URL),
				Page: f.Page, File: f.File, Line: f.Line, Reason: f.Message, Description: f.place() + ": " + f.detail()}) {
				return
			}
		}
	}
}

func (f *Finding) place() string {
	return check.Finding{Source: &check.Source{URL: f.Page, File: f.File}, Line: f.Line}.Place()
}

func (f *Finding) detail() string {
	parts := []string{f.Message}
	if f.URL != f.Page && !strings.Contains(f.Message, f.URL) {
		parts = append(parts, f.URL)
	}
	if f.Text != "" {
		parts = append(parts, `"`+f.Text+`"`)
	}
	return strings.Join(parts, " ")
}

// writeText gives a terminal each rule's worst pages, and a file every finding.
func (r *Result) writeText(w io.Writer, format check.Format) {
	paint := ci.Painter(format.Colour)
	for _, rule := range r.Rules {
		if rule.Count == 0 {
			continue
		}
		worst, pages := rule.worstPages()
		fmt.Fprintf(w, "%s %s (%s): %s on %s\n  %s\n", paint.Level(string(rule.Severity)), paint.Bold(cmp.Or(rule.Title, rule.Name)), rule.Name,
			display.Plural(rule.Count, "finding"), display.Plural(pages, "page"), paint.Faint(rule.Fix))
		if format.Terminal {
			writeWorst(w, paint, worst, pages)
		} else {
			for f := range rule.Findings() {
				fmt.Fprintf(w, "    %s  %s\n", display.Plain(f.place()), display.Plain(f.detail()))
			}
		}
		fmt.Fprintln(w)
	}
}

func writeWorst(w io.Writer, paint ci.Painter, worst []pageCount, pages int64) {
	for _, page := range worst {
		detail := page.first.detail()
		if page.count > 1 {
			detail += " and " + display.Count(page.count-1) + " more"
		}
		fmt.Fprintf(w, "    %s  %s\n", display.Plain(page.first.place()), paint.Faint(detail))
	}
	if more := pages - int64(len(worst)); more > 0 {
		fmt.Fprintf(w, "    %s\n", paint.Faint("and "+display.Plural(more, "more page")+"; -o FILE lists them all"))
	}
}

type pageCount struct {
	first Finding
	count int64
}

// worstPages returns the pages with the most findings, and how many pages have any.
func (r *RuleResult) worstPages() (worst []pageCount, pages int64) {
	var current pageCount
	rankCurrent := func() {
		worst = append(worst, current)
		slices.SortStableFunc(worst, func(a, b pageCount) int { return cmp.Compare(b.count, a.count) })
		worst, pages = worst[:min(len(worst), worstPagesShown)], pages+1
	}
	for f := range r.Findings() {
		if current.count > 0 && f.Page != current.first.Page {
			rankCurrent()
			current.count = 0
		}
		if current.count++; current.count == 1 {
			current.first = f
		}
	}
	rankCurrent()
	return worst, pages
}

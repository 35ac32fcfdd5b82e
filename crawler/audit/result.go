package audit

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/crawler/check"
	"github.com/crawl/crawl/internal/display"
	"github.com/crawl/crawl/internal/spool"
)

const (
	// sortedFindings is how many findings of one rule are sorted. More come in the order of the crawl.
	sortedFindings = 100_000
	longestText    = 300
)

// A Result is the outcome of an audit. It is valid until its Auditor is closed.
type Result struct {
	// Rules has every rule that was applied, worst first.
	Rules []*RuleResult
	// Pages counts the HTML pages that were read.
	Pages int64
	// Partial says that a limit or an interruption left pages out.
	Partial bool
	// Links counts the links that were and were not checked. It has no Problems.
	Links *check.Result
	// Err says that findings were lost, because a temporary file failed. Write returns it.
	Err error

	counts   map[Severity]int64
	baseline *check.Baseline
	record   spool.Record // reused
}

// A RuleResult is a rule with its findings.
type RuleResult struct {
	Rule
	Count    int64
	findings spool.Spool
}

func newResult(rules []Rule, baseline *check.Baseline) *Result {
	r := &Result{counts: map[Severity]int64{}, baseline: baseline}
	for _, rule := range rules {
		r.Rules = append(r.Rules, &RuleResult{Rule: rule})
	}
	return r
}

func (r *Result) add(index int, f Finding) {
	rule := r.Rules[index]
	if rank(f.Severity) < rank(rule.Severity) { // a finding may only be milder than its rule
		f.Severity = rule.Severity
	}
	known := check.Known{Rule: rule.Name, Severity: f.Severity, Page: f.Page, URL: f.URL}
	if rule.OncePerPage {
		known.URL = ""
	}
	if r.baseline.Has(known) {
		return
	}
	rule.Count++
	r.counts[f.Severity]++
	r.record = f.appendTo(r.record[:0])
	rule.findings.Add(r.record)
}

// appendTo leaves out the rule, and is undone by readFinding.
func (f *Finding) appendTo(r spool.Record) spool.Record {
	return r.Text(string(f.Severity)).Text(f.Page).Text(f.File).Int(f.Line).Text(shorten(f.Text)).Text(f.URL).Text(f.Message).
		Text(f.FinalURL).Int(f.Status).Text(string(f.ErrorKind))
}

func readFinding(r *spool.Reader) Finding {
	return Finding{Severity: Severity(r.Text()), Page: r.Text(), File: r.Text(), Line: r.Int(), Text: r.Text(), URL: r.Text(), Message: r.Text(),
		FinalURL: r.Text(), Status: r.Int(), ErrorKind: crawler.ErrorKind(r.Text())}
}

func shorten(text string) string {
	if len(text) <= longestText {
		return text
	}
	return strings.ToValidUTF8(text[:longestText], "") + "…"
}

// Findings yields the rule's findings, with those of one page together.
func (r *RuleResult) Findings() iter.Seq[Finding] {
	unsorted := func(yield func(Finding) bool) {
		for record := range r.findings.All() {
			f := readFinding(record)
			if f.Rule = r.Name; !yield(f) {
				return
			}
		}
	}
	if r.Count > sortedFindings {
		return unsorted
	}
	sorted := make([]*Finding, 0, r.Count)
	for f := range unsorted {
		sorted = append(sorted, &f)
	}
	slices.SortFunc(sorted, func(a, b *Finding) int {
		if order := cmp.Or(strings.Compare(a.Page, b.Page), a.Line-b.Line); order != 0 {
			return order
		}
		return strings.Compare(a.URL, b.URL)
	})
	return func(yield func(Finding) bool) {
		for _, f := range sorted {
			if !yield(*f) {
				return
			}
		}
	}
}

// All yields every finding, rule by rule.
func (r *Result) All() iter.Seq[Finding] {
	return func(yield func(Finding) bool) {
		for _, rule := range r.Rules {
			for f := range rule.Findings() {
				if !yield(f) {
					return
				}
			}
		}
	}
}

// AtLeast counts the findings of a severity, or a worse one.
func (r *Result) AtLeast(severity Severity) (n int64) {
	for _, s := range Severities()[:rank(severity)+1] {
		n += r.counts[s]
	}
	return n
}

// Lost returns Err, and any failure to read the findings back so far.
func (r *Result) Lost() error {
	err := r.Err
	for _, rule := range r.Rules {
		err = cmp.Or(err, rule.findings.Err())
	}
	return err
}

// Summary gives the totals, and then the [Result.Notes].
func (r *Result) Summary() string {
	totals := fmt.Sprintf("Audited %s and %s: %s, %s, %s.", display.Plural(r.Pages, "page"), display.Plural(r.Links.Links-r.Links.Unfetched, "link"),
		display.Plural(r.counts[Error], "error"), display.Plural(r.counts[Warning], "warning"), display.Plural(r.counts[Notice], "notice"))
	return strings.Join(append([]string{totals}, r.Notes()...), "\n")
}

// Notes say what was not checked.
func (r *Result) Notes() []string {
	notes := r.Links.Notes()
	if r.Partial {
		notes = append(notes, "Not checked: orphans, depth and gaps in the sitemap, which need the whole site.")
	}
	return notes
}

func (r *Result) close() (err error) {
	for _, rule := range r.Rules {
		err = errors.Join(err, rule.findings.Close())
	}
	return err
}

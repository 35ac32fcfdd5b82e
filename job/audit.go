package job

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/crawl/crawl/crawler/audit"
	"github.com/crawl/crawl/crawler/check"
)

// ErrFindings is the error of an [Audit] that found what it is to fail on. The findings have been written and counted by then.
var ErrFindings = errors.New("the audit has findings")

// Audit is the task of finding what a site's owner should fix.
type Audit struct {
	Output  string        `group:"output" short:"o" placeholder:"FILE" help:"Write findings to a file, not to standard output. FILE.html is a report to read in a browser."`
	Format  string        `group:"output" placeholder:"FORMAT" values:"html,text,jsonl,csv,junit,github" help:"html, text, jsonl, csv, junit or github. By default it follows the ending of -o, and is text on a terminal and jsonl elsewhere."`
	Skip    []string      `group:"output" placeholder:"RULE" help:"Leave a rule out, such as thin_page. Repeatable."`
	FailOn  string        `group:"output" placeholder:"SEVERITY" values:"error,warning,notice" help:"Exit 1 on findings from this severity up: error, the default, warning or notice."`
	Accept  []StatusRange `group:"output" placeholder:"STATUS" help:"Take these statuses as fine, such as 403,500-599. Repeatable."`
	Offline bool          `group:"scope" help:"Skip links that leave the site."`
	Recurring

	// Rules are applied besides the standard ones.
	Rules []audit.Rule `kong:"-"`
}

func (a *Audit) job() findingsJob {
	byEnding := map[string]string{".html": "html", ".htm": "html"}
	maps.Copy(byEnding, checkFormats)
	return findingsJob{a.Recurring, a.Output, a.Format, append([]string{"html"}, check.Formats()...), byEnding, a.Accept, a.Offline}
}

func (a *Audit) allRules() []audit.Rule { return append(audit.Rules(), a.Rules...) }

func (a *Audit) failOn() audit.Severity { return cmp.Or(audit.Severity(a.FailOn), audit.Error) }

func (a *Audit) validate(spec *Spec) error {
	var names []string
	for _, rule := range a.allRules() {
		names = append(names, rule.Name)
	}
	slices.Sort(names)
	for _, name := range a.Skip {
		if !slices.Contains(names, name) {
			return fmt.Errorf("--skip: there is no rule %q. The rules are %s", name, strings.Join(names, ", "))
		}
	}
	if !slices.Contains(audit.Severities(), a.failOn()) {
		return fmt.Errorf("--fail-on must be error, warning or notice, not %q", a.FailOn)
	}
	return a.job().validate("audit", spec)
}

func (a *Audit) run(j *job) error {
	task := a.job()
	links, err := task.options(j, func(r io.Reader) (*check.Baseline, error) { return audit.ReadBaseline(r, a.allRules()) })
	if err != nil {
		return err
	}
	rules := slices.DeleteFunc(a.allRules(), func(r audit.Rule) bool { return slices.Contains(a.Skip, r.Name) })
	auditor, err := audit.New(audit.Options{Rules: rules, Check: links})
	if err != nil {
		return UsageError{err}
	}
	j.onClose(auditor.Close)
	j.use(auditor.Plugin())
	format, page := task.formatFor(j), new(auditReport)
	if format.Name == "html" {
		j.onClose(page.records.Close)
		j.use(page.plugin(auditor))
	}

	var failed bool
	err = task.run(j, auditor.Checker(), links, func() verdict {
		result := auditor.Result()
		summary := result.Summary()
		if failed = result.AtLeast(a.failOn()) > 0; links.Baseline != nil {
			summary += "\n" + links.Baseline.Summary(func(k check.Known) bool { return wasWhole(j) && !slices.Contains(a.Skip, k.Rule) })
		}
		return verdict{summary, func(w io.Writer) error {
			if format.Name == "html" {
				return page.write(w, j, result)
			}
			return result.Write(w, format, a.failOn())
		}}
	})
	if err == nil && failed {
		return ErrFindings
	}
	return err
}

package check

import (
	"cmp"
	"encoding/xml"
	"io"
	"strings"
)

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suite struct {
		junitCounts
		Cases []junitCase `xml:"testcase"`
	} `xml:"testsuite"`
}

type junitCounts struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int64  `xml:"failures,attr"`
	Errors   int64  `xml:"errors,attr"`
	Skipped  int64  `xml:"skipped,attr"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	File    string        `xml:"file,attr,omitempty"`
	Line    int           `xml:"line,attr,omitempty"`
	Failure *junitOutcome `xml:"failure"`
	Skipped *junitOutcome `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitOutcome struct {
	Message string `xml:"message,attr"`
	Detail  string `xml:",chardata"`
}

// writeJUnit makes each error a failed case and each warning a skipped one.
func (r *Result) writeJUnit(w io.Writer) error {
	var cases []junitCase
	for p, f := range r.All() {
		c := junitCase{Class: cmp.Or(f.File, f.URL), Name: f.Link, File: f.File, Line: f.Line}
		if outcome := (&junitOutcome{p.Reason(), describe(p, f)}); p.Severity == Error {
			c.Failure = outcome
		} else {
			c.Skipped = outcome
		}
		cases = append(cases, c)
	}
	if len(cases) == 0 { // CI servers take a report with no case for a failure
		cases = []junitCase{{Class: "crawl check", Name: "links", Output: strings.ReplaceAll(r.Summary(), "\n", " ")}}
	}
	report := junitSuites{junitCounts: junitCounts{Name: "crawl check", Tests: len(cases), Failures: r.Errors, Skipped: r.Warnings}}
	report.Suite.junitCounts, report.Suite.Cases = report.junitCounts, cases

	if _, err := io.WriteString(w, xml.Header); err != nil {
		return err
	}
	encoder := xml.NewEncoder(w)
	encoder.Indent("", "  ")
	if err := encoder.Encode(report); err != nil {
		return err
	}
	_, err := io.WriteString(w, "\n")
	return err
}

package ci

import (
	"cmp"
	"encoding/xml"
	"io"
	"strings"

	"github.com/crawl/crawl/internal/display"
)

// A Suite describes a whole run.
type Suite struct {
	Name            string
	Failed, Skipped int64
	// Summary is the output of the one passing case that a run with no findings has.
	Summary string
}

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suite struct {
		junitCounts
		Cases junitCases `xml:"testcase"`
	} `xml:"testsuite"`
}

type junitCounts struct {
	Name     string `xml:"name,attr"`
	Tests    int64  `xml:"tests,attr"`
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

// junitCases are encoded one at a time, since there may be millions.
type junitCases struct {
	suite Suite
	all   Cases
}

func (cases junitCases) MarshalXML(encoder *xml.Encoder, start xml.StartElement) error {
	if s := cases.suite; s.Failed+s.Skipped == 0 { // CI servers take a report with no case for a failure
		return encoder.EncodeElement(junitCase{Class: s.Name, Name: "links", Output: strings.ReplaceAll(s.Summary, "\n", " ")}, start)
	}
	for c := range cases.all {
		element := junitCase{Class: cmp.Or(c.File, c.Page), Name: c.Name, File: c.File, Line: c.Line}
		if outcome := (&junitOutcome{c.Reason, display.Plain(c.Description)}); c.Failed {
			element.Failure = outcome
		} else {
			element.Skipped = outcome
		}
		if err := encoder.EncodeElement(element, start); err != nil {
			return err
		}
	}
	return nil
}

// WriteJUnit makes each finding a failed case or a skipped one.
func WriteJUnit(w io.Writer, s Suite, cases Cases) error {
	report := junitSuites{Name: s.Name, Tests: max(1, s.Failed+s.Skipped), Failures: s.Failed, Skipped: s.Skipped}
	report.Suite.junitCounts, report.Suite.Cases = report.junitCounts, junitCases{s, cases}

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

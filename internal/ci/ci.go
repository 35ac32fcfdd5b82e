// Package ci writes findings for build servers and their logs, whatever has found them.
package ci

import (
	"fmt"
	"io"
	"iter"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/crawl/crawl/internal/display"
)

// A Case is one finding.
type Case struct {
	// Level is error, warning or notice. Failed says that it fails the build.
	Level  string
	Failed bool
	// Title is its kind, and Name tells it from the others on its page.
	Title, Name string
	Page, File  string
	Line        int
	// Reason says what is wrong, and Description gives the whole finding.
	Reason, Description string
}

// Cases are findings in order.
type Cases = iter.Seq[Case]

// WriteGitHub writes workflow commands. Plain removes the line breaks that they would otherwise need escaped.
func WriteGitHub(w io.Writer, cases Cases) {
	property := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
	for c := range cases {
		var place string
		if c.File != "" {
			place = "file=" + property.Replace(display.Plain(filepath.ToSlash(c.File))) + ","
			if c.Line > 0 {
				place += fmt.Sprint("line=", c.Line, ",")
			}
		}
		fmt.Fprintf(w, "::%s %stitle=%s::%s\n", c.Level, place, property.Replace(c.Title), strings.ReplaceAll(display.Plain(c.Description), "%", "%25"))
	}
}

// BlankIfZero writes a line or a status for a table.
func BlankIfZero(n int) string {
	if n == 0 {
		return ""
	}
	return strconv.Itoa(n)
}

// A Painter makes text safe for a terminal and, if it is true, colours it.
type Painter bool

// Level writes a level as a heading starts.
func (p Painter) Level(level string) string {
	return p.paint(map[string]string{"error": "1;31", "warning": "1;33", "notice": "1;36"}[level], level+":")
}

// Bold is for what a finding is about.
func (p Painter) Bold(text string) string { return p.paint("1", text) }

// Faint is for details.
func (p Painter) Faint(text string) string { return p.paint("2", text) }

func (p Painter) paint(style, text string) string {
	if text = display.Plain(text); !p || text == "" {
		return text
	}
	return "\x1b[" + style + "m" + text + "\x1b[0m"
}

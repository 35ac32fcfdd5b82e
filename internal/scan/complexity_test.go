package scan

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"
	"pgregory.net/rapid"
)

// numbered repeats a unit, with a new number for its '#' each time.
func numbered(unit string, n int) string {
	var b strings.Builder
	for i := range n {
		b.WriteString(strings.ReplaceAll(unit, "#", strconv.Itoa(i)))
	}
	return b.String()
}

func tooComplex(body []byte) error {
	_, err := Complexity(body)
	return err
}

func TestCostlyPagesAreRefused(t *testing.T) {
	reopened := "<p>" + numbered("<b id=#>", 400) + numbered("<p>x", 5000)
	for name, c := range map[string]struct{ body, cause string }{
		"body attributes":          {numbered("<body a#=1>", 4000), "<body>"},
		"html attributes":          {"<html" + numbered(" a#", 2000) + ">" + numbered("<html a>", 2000), "<html>"},
		"one wide tag":             {"<p" + numbered(" a#", 50000) + ">", "50000 attributes"},
		"a wide end tag":           {"</p" + numbered(" a#", 9000) + ">" + numbered("<br a>", 50000), "9000 attributes"},
		"reopened elements":        {reopened, "reopened"},
		"reopened attributes":      {"<p><b" + numbered(" a#", 1000) + ">" + numbered("<p>x", 5000), "reopened"},
		"reopened long value":      {"<p><b title=" + strings.Repeat("x", 100000) + ">" + numbered("<p>x", 5000), "reopened"},
		"end tags out of scope":    {"<div>" + numbered("<b id=#><table></b></table>", 400) + numbered("</div><div>x", 5000), "reopened"},
		"after noscript":           {"<noscript><!--</noscript>" + reopened, "reopened"},
		"after a script's comment": {"<script><!-- < <script></script>" + reopened, "reopened"},
		"a huge tree":              {"<p><b><i></p>" + strings.Repeat("<p>a", 400_000), "million"},
		"a tree of end tags":       {strings.Repeat("</p>", 2*MaxTree), "million"},
		"inside noscript":          {"<noscript>" + reopened, "reopened"},
		"markers left behind":      {"<table>" + numbered("<td><object></td>", 20000) + numbered("<td><b><span><div></b>", 20000), "left open"},
		"searches of a deep stack": {numbered("<span>", 500) + numbered("</x>", 200000), "left open"},
	} {
		t.Run(name, func(t *testing.T) {
			err := tooComplex([]byte(c.body))
			assert.ErrorIs(t, err, ErrTooComplex)
			assert.ErrorContains(t, err, c.cause)
		})
	}
}

func TestOrdinaryLargePagesAreAccepted(t *testing.T) {
	const n = 30000
	for name, body := range map[string]string{
		"a manual":                  string(generatedPage(n / 4)),
		"a table without end tags":  "<table>" + numbered("<tr><td><font color=#>#<td><b><a href=#>x", n),
		"lists without end tags":    numbered("<li><a href=#>item<p>text", n) + numbered("<dt>a<dd>b", n) + numbered("<option>#", n),
		"a font in each paragraph":  numbered("<p><font face=Arial size=2>Paragraph #, of no great length.", n),
		"fonts around everything":   numbered("<font color=#>", 100) + numbered("<p>Paragraph <i>#</i>, of no great length.</p>", n),
		"overlapping formatting":    numbered("<p><b><i>one</b> #</i></p>", n),
		"pages joined together":     numbered("<html lang=en><body class=a# id=b>text</body></html>", n),
		"a drawing":                 "<svg>" + numbered("<a href=#><path d=M0 /></a>", n),
		"text between ignored tags": numbered("text</x>", n), // which the parser joins in linear time
	} {
		assert.NoError(t, tooComplex([]byte(body)), name)
	}
}

// The model is not the parser, so look for pages on which it misses the parser's copying.
func TestAcceptedPagesMakeSmallTrees(t *testing.T) {
	var tags []string
	for name := range strings.FieldsSeq("p div li dd h1 h2 b i a nobr span table tr td caption button select option object form template svg desc ruby rt pre") {
		tags = append(tags, "<"+name+">", "</"+name+">")
	}
	markup := func(t *rapid.T, label string) string {
		return strings.Join(rapid.SliceOfN(rapid.SampledFrom(append(tags, "x", "<hr>", "<input>", "</br>")), 0, 4).Draw(t, label), "")
	}
	wide := "<b" + numbered(" a#", 100) + ">"
	rapid.Check(t, func(t *rapid.T) {
		before, after, unit := markup(t, "before"), markup(t, "after"), markup(t, "unit")
		body := before + wide + after + strings.Repeat(unit, 60)
		root, err := html.Parse(strings.NewReader(body))
		require.NoError(t, err)
		copies := -1
		for n := range root.Descendants() {
			if len(n.Attr) == 100 {
				copies++
			}
		}
		modelled := measure([]byte(body), false).tree.copies / 100
		require.LessOrEqual(t, int64(copies), 4*modelled+20, fmt.Sprint(before, " <b wide> ", after, " | ", unit))
	})
}

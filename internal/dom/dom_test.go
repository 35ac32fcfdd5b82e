package dom

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"
)

// numbered repeats a unit, with a new number for its '#' each time.
func numbered(unit string, n int) string {
	var b strings.Builder
	for i := range n {
		b.WriteString(strings.ReplaceAll(unit, "#", strconv.Itoa(i)))
	}
	return b.String()
}

func rendered(t *testing.T, tree Tree) string {
	var b strings.Builder
	require.NoError(t, html.Render(&b, tree.Root.LastChild.LastChild))
	return strings.TrimSuffix(strings.TrimPrefix(b.String(), "<body>"), "</body>")
}

func mustParse(t *testing.T, page string, o Options) Tree {
	tree, err := Parse([]byte(page), o)
	require.NoError(t, err)
	return tree
}

func TestCostlyPagesAreRefused(t *testing.T) {
	for name, c := range map[string]struct {
		page string
		want error
	}{
		"a huge tree":              {"<p><b><i></p>" + strings.Repeat("<p>a", 400_000), ErrTooLarge},
		"a tree of end tags":       {"x" + strings.Repeat("</p>", 2*MaxSize), ErrTooLarge},
		"reopened elements":        {"<p>" + numbered("<b id=#>", 400) + numbered("<p>x", 5000), ErrTooLarge},
		"reopened attributes":      {"<p><b" + numbered(" a#", 1000) + ">" + numbered("<p>x", 5000), ErrTooLarge},
		"end tags out of scope":    {"<div>" + numbered("<b id=#><table></b></table>", 400) + numbered("</div><div>x", 5000), ErrTooLarge},
		"a reopened long value":    {"<p><b title=" + strings.Repeat("x", 100_000) + ">" + numbered("<p>x", 5000), ErrTooSlow},
		"body attributes":          {numbered("<body a#=1>", 50_000), ErrTooSlow},
		"one wide tag":             {"<p" + numbered(" a#", 50_000) + ">", ErrTooSlow},
		"searches of a deep stack": {strings.Repeat("<span>", 500) + strings.Repeat("</x>", 500_000), ErrTooSlow},
		"a deep tree":              {strings.Repeat("<div>", maxDepth), ErrTooDeep},
		"a deep tree of inlines":   {"x" + strings.Repeat("<span>", maxDepth), ErrTooDeep},
		"deep templates":           {strings.Repeat("<template>", maxDepth), ErrTooDeep},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := Parse([]byte(c.page), Options{})
			assert.ErrorIs(t, err, c.want)
			assert.Equal(t, "<p>next</p>", rendered(t, mustParse(t, "<p>next", Options{})), "nothing of it is left in the builder")
		})
	}
}

func TestOrdinaryLargePagesAgree(t *testing.T) {
	const n = 5000
	for name, page := range map[string]string{
		"a table without end tags":  "<table>" + numbered("<tr><td><font color=#>#<td><b><a href=#>x", n),
		"lists without end tags":    numbered("<li><a href=#>item<p>text", n) + numbered("<dt>a<dd>b", n) + numbered("<option>#", n),
		"a font in each paragraph":  numbered("<p><font face=Arial size=2>Paragraph #, of no great length.", n),
		"fonts around everything":   numbered("<font color=#>", 100) + numbered("<p>Paragraph <i>#</i>, of no great length.</p>", n),
		"overlapping formatting":    numbered("<p><b><i>one</b> #</i></p>", n),
		"pages joined together":     numbered("<html lang=en><body class=a# id=b>text</body></html>", n),
		"a drawing":                 "<svg>" + numbered("<a href=#><path d=M0 /></a>", n),
		"text between ignored tags": "<table>" + numbered("text #</x> </x>", n),
		"tags of every width":       numbered("<p"+numbered(" a#=&lt;", 37)+">", 20) + "<p" + numbered(" a#=#", 1000) + "><p a=b>",
		"text that grows":           numbered("<p title='\x00#'>&nGt;&nGt;#\r\n", n) + strings.Repeat("&nGt;", 10*n) + "<p>&lt;",
		"as deep as may be":         strings.Repeat("<div>", maxDepth-2),
	} {
		agree(t, []byte(page), name)
	}
}

func TestMaxSizeIsExact(t *testing.T) {
	const page, size = "<p a b>text", 8 // with the document, html, head and body
	assert.Equal(t, size, mustParse(t, page, Options{MaxSize: size}).Size)
	_, err := Parse([]byte(page), Options{MaxSize: size - 1})
	assert.ErrorIs(t, err, ErrTooLarge)
}

// These are the departures of html.Parse. The first two lose content.
func TestTheStandardIsFollowedWhereTheLibraryDeparts(t *testing.T) {
	for page, want := range map[string]string{
		"<svg><desc><template>a</template></desc></svg><p>b":                       "<svg><desc><template>a</template></desc></svg><p>b</p>",
		"<table><caption>a<th>b":                                                   "<table><caption>a</caption><tbody><tr><th>b</th></tr></tbody></table>",
		"a<script><!-- < <script></script>b</script>":                              "a<script><!-- < <script></script>b</script>",
		`<!doctype html public "-/W3C/DTD HTML 4.0 Transitional/EN" ""><p><table>`: "<p><table></table></p>",
		"<form><svg><rt></form>a":                                                  "<form><svg><rt>a</rt></svg></form>",
	} {
		assert.True(t, departs([]byte(page)), page)
		assert.Equal(t, want, rendered(t, mustParse(t, page, Options{})))
	}
}

func TestAKeptTreeOutlivesItsPageAndOtherTrees(t *testing.T) {
	const markup = `<x-y a-b="c">d &amp; e<!--f--></x-y>`
	page := []byte(markup)
	kept, err := Parse(page, Options{})
	require.NoError(t, err)
	clear(page)
	kept.Release()
	for range 3 {
		other := mustParse(t, numbered("<i id=#>&lt;</i>", 300), Options{Borrow: true})
		other.Release()
	}
	assert.Equal(t, markup, rendered(t, kept))
}

func TestChangingAnElementsAttributesLeavesOthersAlone(t *testing.T) {
	tree := mustParse(t, "<p><b a=1><i c=2></p>x", Options{Borrow: true})
	defer tree.Release()
	b := tree.Root.LastChild.LastChild.FirstChild.FirstChild
	b.Attr[0].Val = "3"
	b.Attr = append(b.Attr, html.Attribute{Key: "d", Val: "4"})
	assert.Equal(t, `<p><b a="3" d="4"><i c="2"></i></b></p><b a="1"><i c="2">x</i></b>`, rendered(t, tree))
}

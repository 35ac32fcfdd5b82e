package content_test

import (
	"flag"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/PuerkitoBio/goquery"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"

	"github.com/crawl/crawl/internal/content"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func parse(t require.TestingT, page string) *goquery.Document {
	doc, err := goquery.NewDocumentFromReader(strings.NewReader(page))
	require.NoError(t, err)
	return doc
}

func find(doc *goquery.Document) content.Page {
	return content.Page{Document: doc.Nodes[0], Title: doc.Find("head title").Text()}
}

func resolve(link string) string {
	u, err := (&url.URL{Scheme: "https", Host: "tea.example", Path: "/docs/"}).Parse(link)
	if err != nil || u.Scheme != "https" {
		return ""
	}
	return u.String()
}

func markdownOf(t require.TestingT, page string) string {
	markdown, err := find(parse(t, page)).Markdown(resolve)
	require.NoError(t, err)
	return markdown
}

func read(t testing.TB, path string) string {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func TestGoldenPages(t *testing.T) {
	pages, err := filepath.Glob("testdata/*.html")
	require.NoError(t, err)
	require.NotEmpty(t, pages)
	for _, page := range pages {
		t.Run(filepath.Base(page), func(t *testing.T) {
			got, golden := markdownOf(t, read(t, page))+"\n", strings.TrimSuffix(page, "html")+"md"
			if *update {
				require.NoError(t, os.WriteFile(golden, []byte(got), 0o644))
			}
			assert.Equal(t, read(t, golden), got)
		})
	}
}

func TestTextHasNoMarkup(t *testing.T) {
	text, err := find(parse(t, `<nav>Menu</nav><main><h1>A *b*</h1><p><a href=x>One</a><br><b>two</b><img src=i alt=pic>
		<ul><li>x<li>y</ul><blockquote>q</blockquote><pre> a
  b</pre><table><tr><th>k<th>v<tr><td><td>1<br>2</table>`)).Text()
	require.NoError(t, err)
	assert.Equal(t, "A *b*\n\nOne\ntwo\n\n- x\n- y\n\nq\n\n a\n  b\n\nk\tv\n\t1 2", text)
}

func TestTheDocumentIsLeftAsItWas(t *testing.T) {
	doc := parse(t, read(t, "testdata/unnamed.html"))
	before, err := doc.Html()
	require.NoError(t, err)
	_, err = find(doc).Markdown(resolve)
	require.NoError(t, err)
	after, err := doc.Html()
	require.NoError(t, err)
	assert.Equal(t, before, after)
}

// At these sizes, quadratic work would outlast the test's timeout.
func TestHostilePagesCostInProportion(t *testing.T) {
	const n = 20_000
	many := func(s string) string { return strings.Repeat(s, n) }
	deep := func(s string) string { return strings.Repeat(s, 240) }
	for name, page := range map[string]string{
		"brackets":            "<p>" + many("[[[[[[[[[["),
		"ampersands":          "<p>" + many("&amp;&amp;&amp;"),
		"backticks":           "<code>" + many("`` ` ") + "</code><pre>" + many("````") + "</pre>",
		"adjacent emphasis":   many("<b>a</b><i>b</i><code>c</code>"),
		"deep lists":          deep("<ul><li>") + many("<p>line of text"),
		"deep quotes":         deep("<blockquote>a") + "<pre>" + many("a line\n") + "</pre>",
		"deep panes":          deep("<div><div>a, b</div>") + many("<div>word, word</div>"),
		"many panes":          many("<div><div>word, word, word, word, word.</div></div>"),
		"huge spans":          "<table>" + many("<tr><td colspan=99999999999 rowspan=65534>a<td>b"),
		"a staircase":         "<table>" + many("<tr><td rowspan=65534>a"),
		"one wide row":        "<table><tr>" + many("<th>a") + many("<tr><td>b"),
		"a tall empty cell":   "<table><tr><th>a<th>b<tr><td rowspan=65534>a" + many("<b></b>") + "<td>b" + many("<tr><td>c"),
		"a wrapper's class":   `<div class="` + many("ab ") + `">` + many("<pre>a</pre>"),
		"a pane's class":      `<div class="` + many("ab ") + `"><h2>a</h2>b</div>` + many("<div><h2>a</h2>b</div>"),
		"many tabs":           many("<b role=tab>a</b>") + many("<div role=tabpanel hidden>b</div>"),
		"many slots":          "<x-a><template shadowrootmode=open>" + many("<slot></slot>") + "</template>" + many("a "),
		"many hidden answers": `<div class="faq ` + many("ab ") + `">` + many("<p hidden>a"),
		"nested superscript":  deep("<sup>") + "a" + many("<span></span>"),
	} {
		t.Run(name, func(t *testing.T) {
			markdown := markdownOf(t, page)
			assert.NotEmpty(t, markdown)
			assert.Less(t, len(markdown), 8*len(page))
		})
	}
}

func TestALinkRepeatedPastTheLimitIsAnError(t *testing.T) {
	page := `<a href="/` + strings.Repeat("x", 1<<20) + `"><div>` + strings.Repeat("<img src=i><br>", 1000)
	_, err := find(parse(t, page)).Markdown(resolve)
	assert.ErrorIs(t, err, content.ErrTooLarge)
}

// BenchmarkMarkdown reads the pages below $CRAWL_SITES, or else the golden ones.
func BenchmarkMarkdown(b *testing.B) {
	dir, step := os.Getenv("CRAWL_SITES"), 20
	if dir == "" {
		dir, step = "testdata", 1
	}
	var docs []*html.Node
	var seen, size int
	require.NoError(b, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, ".html") {
			if seen++; seen%step == 0 {
				page := read(b, path)
				docs, size = append(docs, parse(b, page).Nodes[0]), size+len(page)
			}
		}
		return err
	}))
	b.SetBytes(int64(size))
	b.ReportAllocs()
	for b.Loop() {
		for _, doc := range docs {
			_, err := content.Page{Document: doc}.Markdown(func(link string) string { return link })
			require.NoError(b, err)
		}
	}
}

func TestCodeInATableKeepsItsIndentation(t *testing.T) {
	table := func(code string) string {
		return markdownOf(t, "<main><table><tr><th>Task<th>Code<tr><td>Loop<td><pre>"+code+"</pre></table></main>")
	}
	assert.Contains(t, table("for x in y:\n<span>    go(x)</span>"), "```\nfor x in y:\n    go(x)\n```")
	assert.Contains(t, table("go(x)"), "| Loop | `go(x)` |")
}

package content_test

import (
	"strings"
	"testing"

	"github.com/PuerkitoBio/goquery"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"
	renderer "github.com/yuin/goldmark/v2/renderer/html"
	"golang.org/x/net/html"
	"pgregory.net/rapid"

	"github.com/crawl/crawl/internal/content"
)

// shown is what an independent reader of Markdown makes of it, with raw HTML let through.
func shown(t *rapid.T, markdown string) *goquery.Document {
	source := []byte(markdown)
	document := parser.New(parser.WithExtensions(extension.NewTableParser(), extension.NewStrikethroughParser())).Parse(source)
	toHTML := renderer.New(renderer.WithExtensions(extension.NewTableHTMLRenderer(), extension.NewStrikethroughHTMLRenderer()), renderer.WithUnsafe())
	var page strings.Builder
	require.NoError(t, toHTML.Render(&page, source, document))
	return parse(t, page.String())
}

func awkwardText(t *rapid.T) string {
	pieces := rapid.SampledFrom([]string{"a", "é", "1", " ", " ", "\n", "*", "_", "`", "```", "~", "[", "]", "(", ")", "!", "<", "<b>",
		">", "&", "amp;", "&lt;", "#", "-", "+", "=", "|", ":", ".", `\`, "\"", "€"})
	return strings.Join(rapid.SliceOfN(pieces, 1, 5).Draw(t, "text"), "")
}

func phrases(t *rapid.T, depth int) (markup string) {
	for range rapid.IntRange(1, 3).Draw(t, "count") {
		switch tag := rapid.SampledFrom([]string{"", "", "b", "i", "s", "code", "a", "br"}).Draw(t, "tag"); {
		case tag == "" || depth == 0:
			markup += html.EscapeString(awkwardText(t))
		case tag == "br":
			markup += "<br>"
		default:
			markup += "<" + tag + ` href="/x">` + phrases(t, depth-1) + "</" + tag + ">"
		}
	}
	return markup
}

func TestTextStaysText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		block := rapid.SampledFrom([]string{"<p>", "<h2>", "<ul><li>", "<blockquote>", "<table><tr><th>k<th>v<tr><td>z<td>"}).Draw(t, "block")
		page := "<main><p>start</p>" + block + phrases(t, 2)
		markdown := markdownOf(t, page)
		assert.Equal(t, content.Text(parse(t, page).Nodes[0]), content.Text(shown(t, markdown).Nodes[0]), "%s\n%s", page, markdown)
	})
}

func TestCodeKeepsItsTextWhereverItIs(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		around := rapid.SliceOfN(rapid.SampledFrom([]string{"<ul><li>", "<ol><li>a", "<blockquote>a", "<div>"}), 0, 4).Draw(t, "around")
		code := "x" + awkwardText(t) + "\n\n  y" + awkwardText(t) + "z\n"
		code = strings.ReplaceAll(code, "\n ", "\n  w") // a reader may trim a line of nothing but spaces
		markdown := markdownOf(t, "<main>"+strings.Join(around, "")+"<pre>"+html.EscapeString(code)+"</pre>")
		assert.Equal(t, code, shown(t, markdown).Find("pre").Text(), markdown)
	})
}

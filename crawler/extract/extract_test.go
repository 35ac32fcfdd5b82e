package extract_test

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/crawler/extract"
	"github.com/crawl/crawl/internal/testweb"
)

func pageOf(t testing.TB, markup string) (page *crawler.Page) {
	c := crawler.Crawler{MaxDepth: crawler.SeedsOnly, Transport: testweb.New(testweb.Site{"*": testweb.HTML(markup)})}
	_, err := c.Run(t.Context(), func(_ context.Context, p *crawler.Page) error {
		page = p
		return nil
	}, "https://a/shop/")
	require.NoError(t, err)
	return page
}

func compile(t testing.TB, each string, fields ...string) *extract.Query {
	q, err := extract.Compile(each, fields...)
	require.NoError(t, err)
	return q
}

const shop = `<base href="/b/"><h1> Tea &nbsp;&amp;
	cake<script>no()</script></h1><script type="application/ld+json">{"a": 1}</script>
	<div class="item md@2" id=one><b>Sen<i>cha</i></b><a href=" p/1#top ">a<br>b</a><a href="mailto:x@y.example">mail</a><a>none</a></div>
	<div class=item id=two><b></b><img srcset="s.png, a,b.png 2x,/c.png 3x"><svg viewBox="0 1"></svg></div>`

func TestFields(t *testing.T) {
	page := pageOf(t, shop)
	for spec, want := range map[string]string{
		"v=h1":                            `"Tea & cake"`,
		" v = b, h1 ":                     `"Tea & cake"`,
		"v=#two b":                        `""`,
		"v=h1@html":                       `" Tea &nbsp;&amp;\n\tcake<script>no()</script>"`,
		"v=#two@html":                     `"<b></b><img srcset=\"s.png, a,b.png 2x,/c.png 3x\"><svg viewBox=\"0 1\"></svg>"`,
		"v=xpath://a/@href":               `"https://a/b/p/1#top"`,
		"v=xpath://a[1]@href":             `"https://a/b/p/1#top"`,
		"v=xpath://div[@id='one']/b@html": `"Sen<i>cha</i>"`,
		"v[]=xpath://b/text()":            `["Sen"]`,
		"v=xpath:count(//a)":              `"3"`,
		"v=xpath://h6":                    `null`,
		"v=h6":                            `null`,
		"v=h1@id":                         `null`,
		"v=a":                             `"a b"`,
		"v=a@HREF":                        `"https://a/b/p/1#top"`,
		"v[]=a@href":                      `["https://a/b/p/1#top","mailto:x@y.example"]`,
		"v[]=b":                           `["Sencha",""]`,
		"v[]=h6":                          `[]`,
		`v=a[href$="@y.example"]`:         `"mail"`,
		`v=.md\@2@id`:                     `"one"`,
		`v=.md\@2 b`:                      `"Sencha"`,
		"v=svg@viewBox":                   `"0 1"`,
		"v=img@srcset":                    `"https://a/b/s.png, https://a/b/a,b.png 2x, https://a/c.png 3x"`,
		`v=script[type$="ld+json"]`:       `"{\"a\": 1}"`,
	} {
		rows, err := compile(t, "", spec).Rows(page)
		require.NoError(t, err, spec)
		got, err := json.Marshal(rows)
		require.NoError(t, err)
		assert.JSONEq(t, `[{"v":`+want+`}]`, string(got), spec)
	}
}

func TestEachMatchIsARow(t *testing.T) {
	rows, err := compile(t, ".item", "id=@id", "name=b", "all=", "links[]=a").Rows(pageOf(t, shop))
	require.NoError(t, err)
	require.Len(t, rows, 2)
	assert.Equal(t, []string{"one", "Sencha", "two", ""}, []string{rows[0].Get("id"), rows[0].Get("name"), rows[1].Get("id"), rows[1].Get("links")})
	assert.Equal(t, "Senchaa bmailnone", rows[0].Get("all"))
	assert.Equal(t, []string{"a b", "mail", "none"}, rows[0].All("links"))
}

func rowsOf(t *testing.T, p *crawler.Page, each string, fields ...string) string {
	rows, err := compile(t, each, fields...).Rows(p)
	require.NoError(t, err)
	text, err := json.Marshal(rows)
	require.NoError(t, err)
	return string(text)
}

func served(contentType, body string) *crawler.Page {
	return &crawler.Page{URL: "https://a/feed/", ContentType: contentType, Body: []byte(body)}
}

func TestXPathNamesRowsAndFields(t *testing.T) {
	assert.JSONEq(t, `[{"id":"one","h":"Tea & cake","n":"3"},{"id":"two","h":"Tea & cake","n":"0"}]`,
		rowsOf(t, pageOf(t, shop), "xpath://div", "id=xpath:@id", "h=xpath://h1[1]", "n=xpath:count(a)"))
	assert.JSONEq(t, `[{"v":"one"},{"v":"two"}]`, rowsOf(t, pageOf(t, shop), "xpath://div/@id", "v="))
}

func TestAScriptKeepsItsSpacing(t *testing.T) {
	want := `"if (a  < b)\n\tc()"`
	assert.JSONEq(t, `[{"a":`+want+`,"b":`+want+`,"c":`+want+`}]`,
		rowsOf(t, pageOf(t, "<script>if (a  < b)\n\tc()</script>"), "", "a=script", "b=script@html", "c=xpath://script/text()"))
}

func TestFeeds(t *testing.T) {
	const feed = "<?xml version='1.0' encoding='ISO-8859-1'?><!-- c --><rss xmlns:dc='x'><channel><title>All</title><item>" +
		"<title>Caf\xe9 &amp; <![CDATA[<tea>]]>&nbsp;&#33;</title><link>http://b/?a&copy=1</link><pubDate>Mon</pubDate><dc:creator>Shed</dc:creator>" +
		"<guid isPermaLink='false'>7</guid><enclosure href='1.mp3'/><description>&lt;p>It's</description></item></channel></rss>"
	for _, contentType := range []string{"application/rss+xml", "text/xml", "text/plain"} {
		for spec, want := range map[string]string{
			"title": "Café & <tea> !", "link": "http://b/?a&copy=1", "pubDate": "Mon", "pubdate": "Mon", "xpath:pubDate": "Mon",
			"dc|creator": "Shed", `dc\:creator`: "Shed", "xpath:dc:creator": "Shed", "[isPermaLink=false]": "7", "guid@isPermaLink": "false",
			"xpath:guid/@isPermaLink": "false", "enclosure@href": "https://a/feed/1.mp3", "> description@html": "<p>It's",
		} {
			rows, err := compile(t, "item", "v="+spec).Rows(served(contentType, feed))
			require.NoError(t, err)
			require.Len(t, rows, 1)
			assert.Equal(t, want, rows[0].Get("v"), spec)
		}
	}
	assert.JSONEq(t, `[{"v":"a b"},{"v":"c"}]`, rowsOf(t, served("text/xml", "<r><i><x>a</x><br>b</i></no><i>c"), "r > i", "v="), "ill-formed")
	assert.JSONEq(t, `[{"v":"u"}]`, rowsOf(t, served("text/html", "<?xml version='1.0'?>\n<rss><link>u</link></rss>"), "", "v=link"))

	_, err := compile(t, "", "v=a").Rows(served("text/xml", strings.Repeat("<a>", 600)))
	require.ErrorIs(t, err, crawler.ErrBadResponse)
	_, err = compile(t, "", "v=a").Rows(served("application/json", "{}"))
	assert.ErrorIs(t, err, crawler.ErrNotHTML)
}

func TestBadFieldsAreNamed(t *testing.T) {
	for _, spec := range []string{"h1", "=h1", "x=", "x=@href", "x=a[", "x=a@", "x=a::text", "x=//h1", "a[href=b]"} {
		_, err := extract.Compile("", spec)
		assert.ErrorContains(t, err, spec)
	}
	_, err := extract.Compile("", "x=a", "x[]=b")
	assert.ErrorContains(t, err, `two fields are named "x"`)
	_, err = extract.Compile("a[", "x=a")
	assert.ErrorContains(t, err, "a[")
}

func TestLimitsFailThePage(t *testing.T) {
	page := pageOf(t, strings.Repeat("<div>", 400)+strings.Repeat("x", 200_000))
	_, err := compile(t, "", "x[]=div").Rows(page)
	assert.ErrorContains(t, err, "64 MiB")
	assert.ErrorIs(t, page.Err, crawler.ErrTooLarge)

	slow := compile(t, "", "x=li:nth-child(odd) b")
	slow.SetMaxTime(-1)
	_, err = slow.Rows(pageOf(t, strings.Repeat("<li>", 100)))
	assert.ErrorContains(t, err, "the selectors took")
}

func TestMarkdownLinksAreAbsoluteAndHarmless(t *testing.T) {
	content, err := extract.ContentOf(pageOf(t, `<base href="/b/"><p><a href="x?a=1&b=%2f">rel</a> <a href=" JavaScript:go()">js</a>
		<a href="mailto:a@b.example">mail</a> <img src="data:image/png;base64,AA" alt=inline>`))
	require.NoError(t, err)
	markdown, err := content.Markdown()
	require.NoError(t, err)
	assert.Equal(t, "[rel](https://a/b/x?a=1&b=%2f) js [mail](mailto:a@b.example) inline", markdown)

	text, again, err := content.TextAndMarkdown()
	require.NoError(t, err)
	assert.Equal(t, "rel js mail", text)
	assert.Equal(t, markdown, again)
}

func TestAFileHasFrontMatter(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new", "folder")
	folder, err := extract.OpenFolder(dir)
	require.NoError(t, err)
	defer folder.Close()
	page := pageOf(t, `<title>a: "b" --- #c</title>`)
	assert.False(t, folder.Has(page.URL))
	name, err := folder.Save(page, "# A")
	require.NoError(t, err)
	assert.True(t, folder.Has(page.URL))
	saved, err := os.ReadFile(filepath.Join(dir, name))
	require.NoError(t, err)
	assert.Equal(t, "---\nurl: \"https://a/shop/\"\ntitle: \"a: \\\"b\\\" --- #c\"\n---\n\n# A\n", string(saved))
}

func BenchmarkRows(b *testing.B) {
	page, q := pageOf(b, strings.Repeat(shop, 100)), compile(b, ".item", "name=b", "link=a@href")
	b.ReportAllocs()
	for b.Loop() {
		_, err := q.Rows(page)
		require.NoError(b, err)
	}
}

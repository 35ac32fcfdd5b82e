package extract_test

import (
	"context"
	"encoding/json"
	"net/http"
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

func metadataOf(t *testing.T, markup string) *extract.Metadata {
	m, err := extract.MetadataOf(served("text/html", markup))
	require.NoError(t, err)
	return m
}

func linkedData(text string) string {
	return `<script type="application/ld+json">` + text + "</script>"
}

const described = `<html lang=en-GB><base href=/b/><meta name=Description content=" On
	tea"><meta name=robots content=noindex><link rel="Canonical" href=tea><link rel=alternate hreflang=de href=/de>
	<meta property=og:image content=1.png><meta property=og:image content=2.png><meta name=og:type content=article>
	<h1>Tea</h1><template><h1>No</h1></template><h1>Green <b>tea</b></h1><link rel=alternate hreflang=it href=/comment>`

func TestMetadataComesFromTagsAndHeaders(t *testing.T) {
	p := served("text/html", described+linkedData(`[{"a": 1}, {"b": 12345678901234567890}]`)+linkedData(`{"bad": 1,}`))
	p.Header = http.Header{"X-Robots-Tag": {"noarchive"}, "Link": {`<fr>; hreflang="fr"; rel=alternate, </other>; rel=canonical`}}
	m, err := extract.MetadataOf(p)
	require.NoError(t, err)
	assert.Equal(t, &extract.Metadata{
		Headline: "Tea", Description: "On tea", Lang: "en-GB", Canonical: "https://a/b/tea", Robots: "noindex, noarchive", NoIndex: true,
		H1: []string{"Tea", "Green tea"}, Hreflang: map[string]string{"de": "https://a/de", "fr": "https://a/feed/fr"},
		OpenGraph: map[string]string{"image": "https://a/b/1.png", "type": "article"},
		JSONLD:    []json.RawMessage{[]byte(`{"a":1}`), []byte(`{"b":12345678901234567890}`)},
	}, m)
	assert.Equal(t, new(extract.Metadata), metadataOf(t, "<p>Tea"))
}

func TestACanonicalLinkCountsUntilTheTextBegins(t *testing.T) {
	assert.Equal(t, "https://a/c", metadataOf(t, "<title>T</title><noscript><img src=p></noscript><link rel=canonical href=/c>").Canonical)
	assert.Empty(t, metadataOf(t, "<p>A comment<link rel=canonical href=/c>").Canonical)
}

func TestJSONLDIsMendedAndSafe(t *testing.T) {
	for script, want := range map[string]string{
		"//<![CDATA[\n{\"a\": \"1\n2\"};\n//]]>":          `{"a":"1\n2"}`,
		"{\"a\": \"\\/\\ud83c\\udf75\t\u009b\"}":          `{"a":"/🍵\t\u009b"}`,
		strings.Repeat("[", 99) + strings.Repeat("]", 99): "",
		`{"a": "`: "",
		" ":       "",
	} {
		got := ""
		for _, value := range metadataOf(t, linkedData(script)).JSONLD {
			got += string(value)
		}
		assert.Equal(t, want, got, script)
	}
}

func TestHeadlines(t *testing.T) {
	for markup, want := range map[string]string{
		"<title>Green tea | The Shed</title><h1>The Shed</h1>":                                      "Green tea",
		"<title>Brew green tea - Shed</title><h1>Subscribe now</h1><h1>How to brew green tea¶</h1>": "How to brew green tea",
		"<title>Shed » Green tea</title><meta property=og:site_name content=Shed>":                  "Green tea",
		"<title>Shed</title>" + linkedData(`{"@type":"NewsArticle","headline":"Tea &amp; cake"}`):   "Tea & cake",
	} {
		m, err := extract.MetadataOf(pageOf(t, markup))
		require.NoError(t, err)
		assert.Equal(t, want, m.Headline, markup)
	}
}

func TestAuthors(t *testing.T) {
	company := linkedData(`{"@type":"Article","author":{"@type":"Organization","name":"Shed Ltd"}}`)
	for markup, want := range map[string]string{
		linkedData(`{"@graph":[{"@type":"Comment","author":"No"},{"@type":["BlogPosting"],"author":[{"@id":"#1"},"Pot"]},{"@id":"#1","name":"Kettle"}]}`): "Kettle, Pot",
		`<meta name=citation_author content="Kettle, Old"><meta name=citation_author content="Pot, Brown">`:                                               "Old Kettle, Brown Pot",
		`<meta property=article:author content=https://b/kettle>`:                                                                                         "",
		company: "Shed Ltd",
		company + `<h1>Tea</h1><p>By <a href=/k>Old Kettle</a> on 3 May 2026`:                 "Old Kettle",
		`<h1>Tea</h1><div class=byline><b>Written by</b><b>Old Kettle</b><b>Editor</b></div>`: "Old Kettle",
		`<h1>Tea</h1><div class=byline><b>May 3</b><b>5 min read</b></div>`:                   "",
		`<h1>Tea</h1><p>By the time it boils, the pot is warm.`:                               "",
		`<h1>Tea</h1><p>` + strings.Repeat("Pour. ", 200) + `<p class=author>A Reader`:        "",
	} {
		assert.Equal(t, want, metadataOf(t, markup).Author, markup)
	}
}

func TestDates(t *testing.T) {
	for written, want := range map[string]string{
		"2026-03-01T09:00:00.000Z": "2026-03-01T09:00:00Z", "2026-03-01 23:30 -0500": "2026-03-01T23:30:00-05:00", "2026/3/1": "2026-03-01",
		"20260301": "2026-03-01", "Sun, 01 Mar 2026 09:00:00 GMT": "2026-03-01", "SEPT. 2nd, 2026": "2026-09-02", "1.3.2026": "2026-03-01",
		"03/01/2026": "", "2026-02-30": "", "0001-01-01T00:00:00Z": "",
	} {
		assert.Equal(t, want, metadataOf(t, `<meta name=date content="`+written+`">`).Published, written)
	}
	assert.Equal(t, "2026-03-01", metadataOf(t, `<h1>Tea</h1><time class=updated datetime=2026-04-01></time><time datetime=2026-03-01></time>`).Published)
}

func TestMetadataInFrontMatter(t *testing.T) {
	dir := t.TempDir()
	folder, err := extract.OpenFolder(dir)
	require.NoError(t, err)
	defer folder.Close()
	name, err := folder.SaveWith(served("text/html", ""), "# A", metadataOf(t, described))
	require.NoError(t, err)
	saved, err := os.ReadFile(filepath.Join(dir, name))
	require.NoError(t, err)
	assert.Equal(t, `---
url: "https://a/feed/"
title: ""
headline: "Tea"
description: "On tea"
lang: "en-GB"
canonical: "https://a/b/tea"
robots: "noindex"
noindex: true
h1:
  - "Tea"
  - "Green tea"
hreflang:
  "de": "https://a/de"
open_graph:
  "image": "https://a/b/1.png"
  "type": "article"
---

# A
`, string(saved))
}

func TestResultsOutliveAReusedBody(t *testing.T) {
	markup := described + "<p class=author id=p>Kettle<a href=mailto:x>x</a><script>s</script>" + linkedData(`{"a":"b"}`)
	q := compile(t, "", "a=p@id", "b=script", "c=xpath:string(//p/@id)", "d=xpath://p/text()", "e=a@href", "f=script@html", "g=xpath://p/@id")
	c := crawler.Crawler{MaxDepth: crawler.SeedsOnly, ReuseBodies: true, Transport: testweb.New(testweb.Site{"*": testweb.HTML(markup)})}
	stats, err := c.Run(t.Context(), func(_ context.Context, p *crawler.Page) error {
		m, err := extract.MetadataOf(p)
		assert.NoError(t, err)
		rows, err := q.Rows(p)
		before, _ := json.Marshal([]any{m, rows})
		clear(p.Body)
		after, _ := json.Marshal([]any{m, rows})
		assert.Equal(t, string(before), string(after))
		return err
	}, "https://a/")
	require.NoError(t, err)
	assert.EqualValues(t, 1, stats.Pages)
}

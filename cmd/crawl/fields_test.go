package main

import (
	"encoding/csv"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/internal/testweb"
)

func TestMetadataHasAColumnForEachField(t *testing.T) {
	origin := testweb.New(testweb.Site{"/": testweb.HTML(`<meta name=description content="=1+1"><meta property=og:type content=x>
		<h1>A</h1><h1>B</h1><a href=/gone></a><script type=application/ld+json>{"a": 1}</script>`)}).Serve(t)
	rows, err := csv.NewReader(strings.NewReader(succeed(t, origin, "--with", "metadata", "--format", "csv").stdout)).ReadAll()
	require.NoError(t, err)
	require.Len(t, rows, 3)
	cells := map[string]string{}
	for i, name := range rows[0] {
		cells[name] = rows[1][i] + rows[2][i]
	}
	assert.Subset(t, cells, map[string]string{"description": "'=1+1", "h1": "A\nB", "open_graph": "type: x", "json_ld": `[{"a":1}]`, "noindex": ""})
}

func TestAnOptionThatCouldReadNoPageSaysSo(t *testing.T) {
	origin := testweb.New(testweb.Site{
		"/":      testweb.Links("/a.pdf", "/api"),
		"/api":   testweb.Reply(200, "{}", "Content-Type", "application/json"),
		"/a.pdf": testweb.Reply(200, "%PDF", "Content-Type", "application/pdf"),
	}).Serve(t)
	args := []string{"--select", "a=a", "--with", "text"}
	told := succeed(t, append(args, origin+"/api", origin+"/a.pdf")...).stderr
	assert.Contains(t, told, "--select found nothing: it reads HTML and XML, and met only application/json, application/pdf.")
	assert.Contains(t, told, "--with text found nothing")
	assert.NotContains(t, succeed(t, append(args, origin)...).stderr, "found nothing")
}

func TestContentAndDropShapeTheTextAndTheRecipe(t *testing.T) {
	s := newSeries(t, map[string]*string{"/": new("<h1>Tea</h1><p>Intro<div id=x><h2>Keep</h2><p class=ad>Buy</div>")})
	assert.Empty(t, s.crawl("--with", "text")["/"][0].Recipe)
	assert.Equal(t, "Keep", s.crawl("--with", "text", "--content", "div:has(> h2)", "--drop", ".ad")["/"][0].Text)
	assert.False(t, s.conditional["/"])
	assert.Equal(t, exitUsage, crawl(t, s.origin, "--drop", ".ad").status)
	assert.Equal(t, exitUsage, crawl(t, s.origin, "--with", "text", "--drop", "a[").status)
}

func TestAFinishedCrawlLeavesNoHalfWrittenMarkdown(t *testing.T) {
	origin, dir := testweb.New(testweb.Site{"/": testweb.HTML("<p>Tea")}).Serve(t), t.TempDir()
	args := []string{origin, "--markdown-dir", dir, "--state", t.TempDir()}
	succeed(t, args...)
	left := filepath.Join(dir, ".crawl-part-1")
	require.NoError(t, os.WriteFile(left, nil, 0o600))
	succeed(t, args...)
	assert.NoFileExists(t, left)
}

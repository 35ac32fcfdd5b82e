package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestReportOfACrawl(t *testing.T) {
	t.Chdir(folderOf(t, map[string]string{"site/index.html": "<title>The home page</title><a href=gone></a>"}))
	succeed(t, "./site", "--with", "links,headers", "-o", "site.jsonl")
	assert.Contains(t, succeed(t, "report", "site.jsonl", "-o", "report.html").stderr, "Wrote report.html: 2 URLs")
	assert.Contains(t, contentsOf(t, "report.html"), "The home page")
	assert.Contains(t, contentsOf(t, "report.html"), `"folder":"site"`)

	piped := crawlWithInput(t, contentsOf(t, "site.jsonl")+`{"url":"ht`, "report", "-")
	assert.Zero(t, piped.status)
	assert.Equal(t, contentsOf(t, "report.html"), piped.stdout)
	assert.Contains(t, piped.stderr, "standard input:3: the last record is cut off")
}

func TestAReportThatFailsDestroysNothing(t *testing.T) {
	files := map[string]string{"good": `{"url":"http://a/"}`, "bad": "\nurl,status\n", "empty": "", "old.html": "old"}
	t.Chdir(folderOf(t, files))
	for want, c := range map[string]struct {
		records, output string
		status          int
	}{
		"named twice":                  {"good", "./good", exitUsage},
		"open missing":                 {"missing", "old.html", exitUsage},
		"bad:2: this is not a record":  {"bad", "old.html", exitFailed},
		"no record was found in empty": {"empty", "old.html", exitFailed},
	} {
		r := crawl(t, "report", c.records, "-o", c.output)
		assert.Equal(t, c.status, r.status, want)
		assert.Contains(t, r.stderr, want)
	}
	for name, contents := range files {
		assert.Equal(t, contents, contentsOf(t, name))
	}
}

package main

import (
	"encoding/csv"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/crawler/record"
	"github.com/crawl/crawl/internal/testweb"
)

func teaShop() testweb.Site {
	return testweb.Site{
		"/": testweb.Links("/list", "/notes.txt", "/missing"),
		"/list": testweb.HTML(`<title>=1+1</title><nav>Menu</nav><main><h1>Tea &amp; cake</h1>
			<div class=item><b>Sénchá</b><i>a</i><i>b</i></div><div class=item><b>=cmd()</b></div></main>`),
		"/notes.txt": testweb.Text("plain notes"),
	}
}

func TestSelectFillsDataOnHTMLPages(t *testing.T) {
	origin := testweb.New(teaShop()).Serve(t)
	records := recordsByURL(t, succeed(t, origin, "--select", "head=h1, h2", "--select", "names[]=b").stdout)
	assert.JSONEq(t, `{"head":"Tea & cake","names":["Sénchá","=cmd()"]}`, string(records[origin+"/list"].Data))
	assert.JSONEq(t, `{"head":null,"names":[]}`, string(records[origin+"/"].Data))
	assert.Nil(t, records[origin+"/notes.txt"].Data)
	assert.Nil(t, records[origin+"/missing"].Data)
}

func TestEachWritesMatchesAndFailures(t *testing.T) {
	site := teaShop()
	site["/notes.txt"] = testweb.HTML(strings.Repeat("<div class=item>", 600))
	origin := testweb.New(site).Serve(t)
	var got []string
	for _, r := range jsonLines[record.Record](t, succeed(t, origin, "--each", ".item", "--select", "n=b", "--with", "text").stdout) {
		heading, _, _ := strings.Cut(r.Text, "\n")
		got = append(got, strings.TrimPrefix(r.URL, origin)+" "+string(r.Data)+r.ErrorKind+heading)
	}
	assert.ElementsMatch(t, []string{`/list {"n":"Sénchá"}Tea & cake`, `/list {"n":"=cmd()"}`, "/notes.txt bad_response", "/missing "}, got)
}

func TestEmitPassesThroughOtherPages(t *testing.T) {
	origin := testweb.New(teaShop()).Serve(t)
	assert.Equal(t, origin+"/list\n", succeed(t, origin, "--emit", "/list$", "--format", "urls").stdout)
}

func TestCSVOpensInASpreadsheet(t *testing.T) {
	origin, out := testweb.New(teaShop()).Serve(t), filepath.Join(t.TempDir(), "out.CSV")
	args := []string{origin + "/list", "--each", ".item", "--select", "name=b", "--select", "tags[]=i"}
	succeed(t, append(args, "-o", out)...)
	text, hasBOM := strings.CutPrefix(contentsOf(t, out), "\ufeff")
	assert.True(t, hasBOM)
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	require.NoError(t, err)
	require.Len(t, rows, 3)
	assert.Equal(t, []string{"url", "name", "tags", "status"}, rows[0][:4])
	assert.Equal(t, []string{"Sénchá", "a\nb", "200"}, rows[1][1:4])
	assert.Equal(t, []string{"'=cmd()", "", "200"}, rows[2][1:4])
	assert.Contains(t, rows[2], "'=1+1")
	assert.True(t, strings.HasPrefix(succeed(t, append(args, "--format", "csv")...).stdout, "url,"))
}

func TestACellTooLongForASpreadsheetIsCutAndReported(t *testing.T) {
	origin := testweb.New(testweb.Site{"/": testweb.HTML("<p>" + strings.Repeat("😀", 20_000))}).Serve(t)
	r := succeed(t, origin, "-q", "--format", "csv", "--select", "p=p")
	assert.Equal(t, 16_382, strings.Count(r.stdout, "😀"))
	assert.Contains(t, r.stderr, "cut 1 cell")
}

func TestBodyTextAndMarkdown(t *testing.T) {
	origin, dir := testweb.New(teaShop()).Serve(t), t.TempDir()
	records := recordsByURL(t, succeed(t, origin, "--with", "body,text,markdown", "--markdown-dir", dir).stdout)
	list, notes, missing := records[origin+"/list"], records[origin+"/notes.txt"], records[origin+"/missing"]
	assert.Contains(t, list.Body, "<nav>Menu</nav>")
	assert.Equal(t, "Tea & cake\n\nSéncháab\n\n=cmd()", list.Text)
	assert.True(t, strings.HasPrefix(list.Markdown, "# Tea & cake\n\n**Sénchá**"), list.Markdown)
	assert.Equal(t, "---\nurl: \""+list.URL+"\"\ntitle: \"=1+1\"\n---\n\n"+list.Markdown+"\n", contentsOf(t, filepath.Join(dir, list.MarkdownFile)))
	assert.Equal(t, []string{"plain notes", "plain notes", ""}, []string{notes.Body, notes.Text, notes.MarkdownFile})
	assert.Empty(t, missing.Text+missing.Markdown+missing.MarkdownFile)
}

func TestBadExtractionFlagsFailBeforeAnyRequest(t *testing.T) {
	web := testweb.New(teaShop())
	origin, old := web.Serve(t), filepath.Join(folderOf(t, map[string]string{"old.jsonl": "url,status\n"}), "old.jsonl")
	for cause, args := range map[string][]string{
		`"a["`:             {"--select", "x=a["},
		`"b["`:             {"--each", "b[", "--select", "x=a"},
		"needs a --select": {"--each", "b"},
		"two fields":       {"--select", "x=a", "--select", "x=b"},
		`column "title"`:   {"--select", "Title=h1", "--format", "csv"},
		`column "x"`:       {"--select", "x=h1", "--select", "X=h2", "--format", "csv"},
		"does not show":    {"--select", "x=h1", "--format", "urls"},
		"--emit":           {"--emit", "("},
		"with --since":     {"--refetch"},
		"old.jsonl:1":      {"--since", old},
		"named twice":      {"--since", old, "-o", old},
		"absent.jsonl":     {"--since", "absent.jsonl"},
	} {
		r := crawl(t, append(args, origin)...)
		assert.Equal(t, exitUsage, r.status, cause)
		assert.Contains(t, r.stderr, cause)
	}
	assert.Empty(t, web.Requests())
	assert.Equal(t, "url,status\n", contentsOf(t, old))
}

func TestAResumedCrawlKeepsItsExtraction(t *testing.T) {
	origin, dir := testweb.New(teaShop()).Serve(t), t.TempDir()
	out := filepath.Join(dir, "out.csv")
	args := []string{origin, "--state", filepath.Join(dir, "state"), "-o", out, "--select", "h=h1"}
	succeed(t, append(args, "--max-pages", "2")...)
	for _, change := range [][]string{{"--select", "b=b"}, {"--each", "p"}, {"--emit", "x"}, {"--with", "text"}, {"--markdown-dir", dir}} {
		assert.Equal(t, exitUsage, crawl(t, append(args, change...)...).status, change)
	}
	succeed(t, args...)
	assert.Equal(t, 5, strings.Count(contentsOf(t, out), "\n"), "one header and four rows")
}

package main

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/crawler/check"
	"github.com/crawl/crawl/internal/testweb"
)

// findingsIn gives each finding as "severity file:line url".
func findingsIn(t *testing.T, r result) (findings []string) {
	for _, f := range jsonLines[check.Line](t, r.stdout) {
		findings = append(findings, fmt.Sprintf("%s %s:%d %s", f.Severity, filepath.ToSlash(f.File), f.Line, f.URL))
	}
	return findings
}

func TestCheckExitsOneOnlyForErrors(t *testing.T) {
	outside := testweb.New(testweb.Site{"/wall": testweb.Reply(403, ""), "/down": testweb.Reply(500, "")})
	b := outside.Serve(t)
	a := testweb.New(testweb.Site{"/": testweb.Links(b+"/wall", b+"/down")}).Serve(t)

	r := succeed(t, "check", a, "--offline")
	assert.Empty(t, r.stdout)
	assert.Contains(t, r.stderr, "Not checked: 2 links to 2 URLs")
	assert.Empty(t, outside.Requests())

	r = crawl(t, "check", a)
	assert.Equal(t, exitFailed, r.status)
	assert.Equal(t, []string{"error :2 " + b + "/down", "warning :1 " + b + "/wall"}, findingsIn(t, r))
	assert.Len(t, findingsIn(t, succeed(t, "check", a, "--accept", "500-599")), 1)
	assert.Empty(t, succeed(t, "check", a, "--accept", "403, 500").stdout)
}

func TestCheckTakesEveryFileOfAFolder(t *testing.T) {
	t.Chdir(folderOf(t, map[string]string{
		"public/index.html":      `<a href="docs/index.html"></a><a href="docs?x"></a><link rel=stylesheet href="s.css?v=1">`,
		"public/docs/index.html": "\n<a href=#no>x</a>",
		"public/a, é.html":       "<meta name=robots content=nofollow>\n\n<a href=gone>y</a>",
		"public/s.css":           "a{background:url(no.png)}",
		"public/drafts/x.html":   "<a href=gone></a>",
	}))
	r := crawl(t, "check", "public", "--offline", "--exclude", "/drafts/")
	assert.Equal(t, []string{
		"error public/docs/index.html:2 http://site.invalid/docs/#no",
		"error public/a, é.html:3 http://site.invalid/gone",
		"error public/s.css:1 http://site.invalid/no.png",
	}, findingsIn(t, r))
	assert.Contains(t, crawl(t, "check", "public", "--format", "github").stdout, "::error file=public/a%2C é.html,line=3,title=")
	assert.Contains(t, crawl(t, "check", "public", "--format", "text").stdout, filepath.FromSlash(`public/docs/index.html:2  "x"`))
}

func TestCheckCoversAFolderWithNoPageAtItsTop(t *testing.T) {
	t.Chdir(folderOf(t, map[string]string{"en/a.html": "<img src=../img/no.png>"}))
	assert.Equal(t, []string{"error en/a.html:1 http://site.invalid/img/no.png"}, findingsIn(t, crawl(t, "check", ".", "--offline")))
}

func TestCheckOfLinksThatLeaveAFoldersBase(t *testing.T) {
	t.Chdir(folderOf(t, map[string]string{"index.html": "<a href=/up></a><a href=/gone></a><img src=/docs/i.png><a href=/docs></a>", "i.png": ""}))
	assert.Equal(t, []string{"warning index.html:1 http://x.invalid/gone", "warning index.html:1 http://x.invalid/up"},
		findingsIn(t, succeed(t, "check", ".", "--base-url", "http://x.invalid/docs/")))

	host := testweb.New(testweb.Site{"/up": testweb.Links()}).Serve(t)
	assert.Equal(t, []string{"error index.html:1 " + host + "/gone"}, findingsIn(t, crawl(t, "check", ".", "--base-url", host+"/docs/")))
}

func TestCheckChoosesItsFormatByTheOutputsEnding(t *testing.T) {
	dir, outputs := folderOf(t, map[string]string{"index.html": "<a href=gone></a>"}), t.TempDir()
	for name, start := range map[string]string{"f.jsonl": `{"severity"`, "f.CSV": "\ufeffseverity,", "f.xml": "<?xml", "f.txt": "error: "} {
		path := filepath.Join(outputs, name)
		assert.Equal(t, exitFailed, crawl(t, "check", dir, "-o", path).status)
		assert.True(t, strings.HasPrefix(contentsOf(t, path), start), name)
	}
	succeed(t, "check", dir, "--accept", "404", "-o", filepath.Join(outputs, "f.txt"))
	assert.Empty(t, contentsOf(t, filepath.Join(outputs, "f.txt")), "old findings must not outlive a clean run")
}

func TestCheckDestroysNoInput(t *testing.T) {
	files := map[string]string{"index.html": "<img src=i.png><a href=gone></a>", "i.png": "image", "seeds": "http://127.0.0.1:1/"}
	t.Chdir(folderOf(t, files))
	for name, seed := range map[string]string{"index.html": ".", "i.png": ".", "seeds": "--input=seeds"} {
		assert.Equal(t, exitUsage, crawl(t, "check", seed, "-o", name).status, name)
		assert.Equal(t, files[name], contentsOf(t, name))
	}
}

func TestCheckOfADeadSeedFailsAndKeepsOldFindings(t *testing.T) {
	seed := testweb.New(testweb.Site{"/robots.txt": testweb.Text("User-agent: *\nDisallow: /")}).Serve(t) + "/"
	r := crawl(t, "check", seed)
	assert.Equal(t, exitFailed, r.status)
	assert.Equal(t, []string{"error :0 " + seed}, findingsIn(t, r))

	old := filepath.Join(folderOf(t, map[string]string{"old": "findings"}), "old")
	assert.Equal(t, exitFailed, crawl(t, "check", seed, "-o", old).status)
	assert.Equal(t, "findings", contentsOf(t, old))
}

func TestAnInterruptedCheckGivesWhatItHas(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	a := testweb.New(testweb.Site{"/": testweb.Links("/gone", "/slow"), "/slow": func(_ http.ResponseWriter, r *http.Request) {
		interrupt()
		<-r.Context().Done()
	}}).Serve(t)
	var stdout, stderr bytes.Buffer
	assert.Equal(t, exitInterrupted, run(ctx, []string{"check", a}, nil, &stdout, &stderr))
	assert.Contains(t, stdout.String(), a+"/gone")
	assert.Contains(t, stderr.String(), "Not checked: 1 link to 1 URL")
	assert.Contains(t, stderr.String(), "Ended early, with 1 URL still queued.")
}

func TestCheckRefuses(t *testing.T) {
	dir, state := folderOf(t, map[string]string{"index.html": ""}), filepath.Join(t.TempDir(), "state")
	for want, args := range map[string][]string{
		"cannot use --state": {dir, "--state", state},
		"not a status":       {dir, "--accept", "4xx"},
		"holds no HTML file": {t.TempDir()},
		"leave none":         {dir, "--exclude", "."},
	} {
		r := crawl(t, append([]string{"check"}, args...)...)
		assert.Equal(t, exitUsage, r.status, want)
		assert.Contains(t, r.stderr, want)
	}
	_, err := os.Stat(state)
	require.ErrorIs(t, err, os.ErrNotExist)
}

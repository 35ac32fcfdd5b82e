package main

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/crawl/crawl/internal/testweb"
)

// withSettings writes job.toml beside a small site, and moves to another folder.
func withSettings(t *testing.T, settings string) (file, dir string) {
	dir = folderOf(t, map[string]string{"job.toml": settings,
		"public/index.html": `<title>Home</title><h1>Tea</h1><a href=a.html>a</a><a href=gone.html>gone</a>`,
		"public/a.html":     `<title>A</title><a href=b.html>b</a>`, "public/b.html": "<title>B</title>"})
	t.Chdir(t.TempDir())
	return filepath.Join(dir, "job.toml"), dir
}

func TestSettingsAreReadAsEditorsSaveThem(t *testing.T) {
	const settings = "# wöchentlich\nseeds = [\n  'public', # built\n]\nmax-pages = 1_000\nmax-body = '1MiB'\ndelay = 0\nexclude = 'gone'\nformat = \"urls\"\nsitemaps = false\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(settings)
	require.NoError(t, err)
	for _, text := range []string{settings, "\ufeff" + strings.ReplaceAll(settings, "\n", "\r\n"), utf16} {
		file, dir := withSettings(t, text)
		want := succeed(t, filepath.Join(dir, "public"), "--exclude", "gone", "--format", "urls").stdout
		assert.Equal(t, want, succeed(t, "--config", file).stdout)
		assert.Equal(t, 3, strings.Count(want, "\n"))
	}
}

func TestFlagsWinOverSettings(t *testing.T) {
	file, _ := withSettings(t, "seeds = ['public']\ndepth = 0\nexclude = ['a.html']\nformat = 'urls'\nquiet = true\nrender = true\n")
	r := succeed(t, "--config", file, "--depth", "1", "--exclude", "gone", "-v", "--render=false")
	assert.Regexp(t, `^\S+/\n\S+/a.html\n$`, r.stdout)
	assert.Contains(t, r.stderr, "Crawled")

	site := testweb.New(testweb.Site{"/": testweb.Links()}).Serve(t)
	assert.Equal(t, result{0, site + "/\n", ""}, succeed(t, site, "--config", file, "--render=false"))
}

func TestOneFileServesEveryCommand(t *testing.T) {
	file, dir := withSettings(t, `seeds = ["./public"]
output = "site.jsonl"
state = "state"
markdown-dir = "pages"
offline = true
[check]
output = "links.csv"
[audit]
output = "audit.csv"
accept = [404, "500-599"]
[mirror]
dir = "copy"
state = "copying"
[report]
records = ["site.jsonl"]
output = "report.html"
`)
	assert.Contains(t, succeed(t, "--config", file).stderr, "list has no use for offline")
	assert.Equal(t, exitFailed, crawl(t, "check", "--config", file).status)
	for _, command := range []string{"audit", "mirror", "report", "mcp"} {
		succeed(t, command, "--config", file)
	}
	assert.Regexp(t, `\s4\s+0\s`, succeed(t, "status", "--config", file).stdout)
	assert.Len(t, recordsByURL(t, contentsOf(t, filepath.Join(dir, "site.jsonl"))), 4)
	assert.Contains(t, contentsOf(t, filepath.Join(dir, "links.csv")), "gone.html")
	for _, name := range []string{"audit.csv", "report.html", "copy", "copying", "pages", "state"} {
		found, _ := filepath.Glob(filepath.Join(dir, name))
		assert.NotEmpty(t, found, name)
	}
	strays, _ := filepath.Glob("*")
	assert.Empty(t, strays, "paths are relative to the file")

	t.Chdir(dir)
	assert.Contains(t, succeed(t, "--config", "job.toml").stderr, "This crawl is finished")
}

func TestAHostsTableIsForThatHostAlone(t *testing.T) {
	var mu sync.Mutex
	sent := map[string]string{}
	site := testweb.Site{"/": func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		sent["http://"+r.Host] = r.Header.Get("X-Key") + " " + r.Header.Get("X-Team")
		testweb.Links()(w, r)
	}}
	a, b := testweb.New(site).Serve(t), testweb.New(site).Serve(t)
	const settings = "seeds = [%q, %q]\nmax-time = '20s'\ndelay = '1h'\n[host.%[1]q]\ndelay = %[3]q\nheader = ['X-Key: a', 'X-Team: a']\n[host.%[2]q]\ndelay = 0\n"
	file, _ := withSettings(t, fmt.Sprintf(settings, a, b, "1ms"))
	succeed(t, "--config", file)
	assert.Equal(t, map[string]string{a: "a a", b: " "}, sent)

	file, _ = withSettings(t, fmt.Sprintf(settings, a, b, "1h"))
	succeed(t, "--config", file, "--delay", "0", "-H", "x-team: all")
	assert.Equal(t, map[string]string{a: "a all", b: " all"}, sent, "flags win")
}

func TestSettingsAreNeverReadUnasked(t *testing.T) {
	t.Chdir(folderOf(t, map[string]string{"job.toml": "?", "crawl.toml": "?", ".crawl.toml": "?", "index.html": "<title>T</title>"}))
	succeed(t, ".")
}

func TestASlipInTheSettingsIsNamedWithItsLine(t *testing.T) {
	for _, c := range []struct{ command, lines, says string }{
		{"list", "deepth = 2", `:2: unknown key "deepth"`},
		{"list", "max_pages = 2", `:2: unknown key "max_pages": did you mean max-pages?`},
		{"list", "config = 'other.toml'", `:2: unknown key "config"`},
		{"list", "[limits]\ndepth = 2", `:2: unknown key "limits"`},
		{"list", "[check]\nselect = 'a=b'", `:3: unknown key "select" in [check]`},
		{"list", "depth = '2'", ":2: depth takes a whole number"},
		{"list", "depth = [2]", ":2: depth takes a whole number"},
		{"list", "sitemaps = 'yes'", ":2: sitemaps takes true or false"},
		{"list", "delay = 1.5", ":2: delay takes a time in quotes"},
		{"list", "select.name = 'h2'", ":2: select takes text in quotes, or a list"},
		{"list", "exclude = [\n'a',\ntrue]", ":4: exclude takes text"},
		{"list", "exclude = [\n'a',\n'(']", ":4: exclude: error parsing regexp"},
		{"list", `exclude = ["\.pdf"]`, "single quotes"},
		{"list", "delay = 5", ":2: delay: "},
		{"list", "depth =\u00a02", ":2: not valid TOML: U+00A0"},
		{"list", "delay = “1s”", ":2: not valid TOML: U+201C"},
		{"list", "delay = 5s", ":2: not valid TOML"},
		{"list", "depth = 1\ndepth = 2", ":3: not valid TOML"},
		{"list", "scope = 'site'", ":2: scope: "},
		{"list", "quiet = true\nverbose = true", ":3: quiet and verbose cannot be used together"},
		{"list", "depth = 1\nworkers = 0", ":3: --workers must be at least 1"},
		{"list", "format = 'yaml'", ":2: --format must be one of"},
		{"list", "with = [\n'text',\n'colour']", ":4: "},
		{"list", "select = [\n'a=h1',\n'b=h2[']", ":4: "},
		{"list", "each = 'li['\nselect = 'a=b'", ":2: "},
		{"list", "output = 'a.pdf'", ":2: -o "},
		{"list", "cookies = 'absent.txt'", ":2: --cookies"},
		{"list", "header = ['s3cret']", ":2: the 1st -H"},
		{"list", "proxy = 'ftp://me:s3cret@a.test'", ":2: --proxy"},
		{"list", "[list]\nseeds = ['./absent']", ":3: there is no folder"},
		{"list", "[list]\nseeds = [\n'ftp://a.test/']", ":4: bad seed"},
		{"list", "[host.'a.test']\ndelay = '1s'\ndepth = 1", `:4: unknown key "depth" for a host, which takes delay, header, per-host`},
		{"list", "[host.a.test]\ndelay = '1s'", ":2: a host's name goes in quotes"},
		{"list", "host = 'a.test'", ":2: a host's settings go in a table"},
		{"list", "[host.'a.test']\ndelay = '1s'\nper-host = 0", ":4: for a.test, --per-host must be at least 1"},
		{"list", "[host.'a.test']\nheader = 's3cret'", ":3: for a.test, the 1st -H"},
		{"list", "[host.'a.test']\ndelay = true", ":3: delay takes a time"},
		{"list", "[host.'*.test']\ndelay = '1s'", ":2: rules for"},
		{"list", "[host.'a.test']\ndelay = 0\n[host.'www.a.test']\ndelay = 0", ":4: a.test and www.a.test are one host"},
		{"audit", "skip = ['thin']", ":2: --skip"},
		{"check", "accept = [42]", ":2: accept: "},
		{"mcp", "per-host = 0", ":2: --per-host"},
	} {
		file, _ := withSettings(t, "seeds = ['public']\n"+c.lines)
		r := crawl(t, c.command, "--config", file)
		assert.Equal(t, exitUsage, r.status, c.lines)
		assert.Contains(t, r.stderr, "crawl: "+file+":", c.lines)
		assert.Contains(t, r.stderr, c.says, c.lines)
		assert.NotContains(t, r.stderr, "s3cret")
	}
}

func TestAFlagsSlipIsNotBlamedOnTheSettings(t *testing.T) {
	file, dir := withSettings(t, "seeds = ['public']\nworkers = 2\n")
	assert.Contains(t, crawl(t, "--config", file, "--workers", "0").stderr, "crawl: --workers must")
	assert.Contains(t, crawl(t, "--config", file, "--config", file).stderr, "one file")
	for _, name := range []string{"absent.toml", dir} {
		r := crawl(t, "--config", name)
		assert.Equal(t, exitUsage, r.status)
		assert.Contains(t, r.stderr, name)
	}
}

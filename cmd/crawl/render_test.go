package main

import (
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/crawler/render"
	"github.com/crawl/crawl/internal/rendertest"
	"github.com/crawl/crawl/internal/testweb"
)

func TestRenderFollowsWhatScriptsBuild(t *testing.T) {
	rendertest.NeedBrowser(t)
	site := folderOf(t, map[string]string{
		"index.html": `<body><script>fetch("menu.txt").then((r) => r.text()).then((menu) => { document.body.innerHTML = menu })</script>`,
		"menu.txt":   `<a href="about.html">About</a>`,
		"about.html": `<script>document.title = "About " + "us"</script>`,
	})
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	records := recordsByURL(t, succeed(t, site, "--render").stdout)
	assert.Len(t, records, 2)
	assert.Equal(t, "About us", records["http://site.invalid/about.html"].Title)
	assert.Empty(t, filesIn(t, temp))
}

func TestRenderTimeoutEndsAnEndlessScript(t *testing.T) {
	rendertest.NeedBrowser(t)
	site := folderOf(t, map[string]string{"index.html": `<a href="plain.html"></a><script>for (;;);</script>`, "plain.html": "plain"})
	out := succeed(t, site, "--render", "--render-timeout", "300ms").stdout
	assert.Len(t, recordsByURL(t, out), 2)
	assert.Equal(t, 1, strings.Count(out, `"error_kind":"timeout"`), out)
}

func TestRenderReportsABadSetUpBeforeAnyRequest(t *testing.T) {
	web := testweb.New(nil)
	origin := web.Serve(t)
	t.Setenv("PATH", t.TempDir())
	fails := func(status int, message string, args ...string) {
		r := crawl(t, append(args, origin)...)
		assert.Equal(t, status, r.status, args)
		assert.Contains(t, r.stderr, message)
	}
	fails(exitUsage, "need --render", "--browser", "chromium")
	fails(exitUsage, "need --render", "--render-timeout", "1s")
	fails(exitUsage, "above zero", "--render", "--render-timeout", "0s")
	fails(exitFailed, `found at "no-such-browser": install Chromium`, "--render", "--browser", "no-such-browser")
	if runtime.GOOS == "linux" {
		fails(exitFailed, "apt install chromium", "--render")
		broken := filepath.Join(t.TempDir(), "broken")
		require.NoError(t, os.WriteFile(broken, []byte("#!/bin/sh\necho libnss3.so is missing >&2\n"), 0o755))
		fails(exitFailed, "libnss3.so is missing", "--render", "--browser", broken)
	}
	assert.Empty(t, web.Requests())
}

func TestHelpGivesTheRenderDeadline(t *testing.T) {
	assert.Contains(t, strings.Join(strings.Fields(succeed(t, "--help").stdout), " "), "host. Default: "+render.DefaultTimeout.String())
}

func TestNoBrowserOutlivesAKill(t *testing.T) {
	rendertest.NeedBrowser(t)
	if runtime.GOOS != "linux" {
		t.Skip("processes are found through /proc")
	}
	spinning := make(chan struct{})
	origin := testweb.New(testweb.Site{
		"/":        testweb.HTML(`<script>const x = new XMLHttpRequest(); x.open("GET", "/started", false); x.send(); for (;;);</script>`),
		"/started": func(http.ResponseWriter, *http.Request) { close(spinning) },
	}).Serve(t)
	temp := t.TempDir()
	cmd := process(t, origin, "--render")
	cmd.Env = append(cmd.Env, "TMPDIR="+temp)
	require.NoError(t, cmd.Start())
	select {
	case <-spinning:
	case <-time.After(time.Minute):
		t.Fatal("the page's script never ran")
	}
	require.NotEmpty(t, processesNaming(temp))
	require.NotEmpty(t, filesIn(t, temp))

	require.NoError(t, cmd.Process.Kill())
	require.Error(t, cmd.Wait())
	assert.EventuallyWithT(t, func(c *assert.CollectT) {
		assert.Empty(c, processesNaming(temp))
		assert.Empty(c, filesIn(c, temp))
	}, 20*time.Second, 20*time.Millisecond)
}

func filesIn(t require.TestingT, dir string) []os.DirEntry {
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	return entries
}

// processesNaming finds the browser's processes, each of which has the profile in its command line.
func processesNaming(dir string) (commands []string) {
	files, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, file := range files {
		if command, _ := os.ReadFile(file); strings.Contains(string(command), dir) {
			commands = append(commands, string(command))
		}
	}
	return commands
}

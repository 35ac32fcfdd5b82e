package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/frontier/diskfrontier"
	. "github.com/crawl/crawl/internal/testweb"
)

func TestTheLifeOfAStoredCrawl(t *testing.T) {
	web := New(Site{"*": Tree(50)})
	origin := web.Serve(t)
	t.Chdir(t.TempDir())
	with := func(args ...string) []string { return append(args, "--state", "state", "-o", "out.jsonl", origin) }

	assert.Contains(t, succeed(t, with("--max-pages=10")...).stderr, "higher limit")
	assert.Regexp(t, `10 +\d+ +0 +in all, on 1 host\n +10 +\d+ +0 +127.0.0.1:`, succeed(t, "status", "--state", "state").stdout)
	partial := contentsOf(t, "out.jsonl")
	assert.Len(t, recordsByURL(t, partial), 10)

	for flag, name := range map[string]string{"--depth=1": "depth", "--scope=any": "scope", "--format=urls": "format"} {
		r := crawl(t, with(flag)...)
		assert.Equal(t, exitUsage, r.status)
		assert.Contains(t, r.stderr, `setting "`+name)
	}
	other, err := diskfrontier.Open("state")
	require.NoError(t, err)
	assert.Contains(t, crawl(t, with()...).stderr, "another crawl is using it")
	require.NoError(t, other.Close())
	require.NoError(t, os.WriteFile("out.jsonl", []byte(partial+"my notes\n"), 0o600))
	assert.Contains(t, crawl(t, with()...).stderr, "out.jsonl is not the output")
	assert.Equal(t, partial+"my notes\n", contentsOf(t, "out.jsonl"))
	require.NoError(t, os.WriteFile("out.jsonl", []byte(partial), 0o600))

	succeed(t, with()...)
	assert.Contains(t, succeed(t, with()...).stderr, "is finished, with 50 URLs. To start afresh")
	assert.Len(t, recordsByURL(t, contentsOf(t, "out.jsonl")), 50)
	assert.Len(t, web.Requests(), 51, "nothing twice, robots.txt included")
}

// The stored crawl was made by the first release, and is never made again.
func TestAVersion1StateResumesWhole(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS("../../testdata/state-v1")))
	path := filepath.Join(dir, "out.jsonl")
	before := contentsOf(t, path)
	assert.Contains(t, succeed(t, "--state", filepath.Join(dir, "state"), "-o", path, sampleSite).stderr, "Crawled 7 URLs")
	after := contentsOf(t, path)
	assert.Equal(t, before, after[:len(before)])
	assert.Len(t, recordsByURL(t, after), 11)
}

package main

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/internal/testweb"
)

// openWACZ checks the hashes and every line of the index, and returns the indexed URLs and the list of pages.
func openWACZ(t *testing.T, path string) (indexed []string, pages string) {
	wacz, err := zip.OpenReader(path)
	require.NoError(t, err)
	defer wacz.Close()
	read := func(name string) []byte {
		content, err := fs.ReadFile(wacz, name)
		require.NoError(t, err)
		return content
	}
	var described struct{ Resources []struct{ Path, Hash string } }
	require.NoError(t, json.Unmarshal(read("datapackage.json"), &described))
	require.Len(t, described.Resources, 3)
	for _, r := range described.Resources {
		assert.Equal(t, fmt.Sprintf("sha256:%x", sha256.Sum256(read(r.Path))), r.Hash)
	}
	lines, archive := slices.Collect(strings.Lines(string(read("indexes/index.cdx")))), read("archive/data.warc.gz")
	assert.True(t, slices.IsSorted(lines))
	for _, line := range lines {
		var at struct {
			URL    string
			Offset int `json:",string"`
			Length int `json:",string"`
		}
		require.NoError(t, json.Unmarshal([]byte(strings.SplitN(line, " ", 3)[2]), &at))
		member, err := gzip.NewReader(bytes.NewReader(archive[at.Offset:][:at.Length]))
		require.NoError(t, err)
		record, err := io.ReadAll(member)
		require.NoError(t, err)
		assert.Regexp(t, `^WARC/1.1\r\nWARC-Type: response\r\n`, string(record))
		assert.Contains(t, string(record), "WARC-Target-URI: "+at.URL+"\r\n")
		indexed = append(indexed, at.URL)
	}
	return indexed, string(read("pages/pages.jsonl"))
}

func TestAWACZHasWhatItsPagesNeed(t *testing.T) {
	script := func(code string) http.HandlerFunc { return testweb.Reply(200, code, "Content-Type", "text/javascript") }
	cdn := testweb.New(testweb.Site{"/m.js": script(`import "./n.js"`), "/n.js": script("")}).Serve(t)
	origin := testweb.New(testweb.Site{"/": testweb.HTML("<title>Tea &amp; cake</title><script type=module src=" + cdn + "/m.js></script>")}).Serve(t)
	dir := t.TempDir()
	path := filepath.Join(dir, "site.wacz")
	succeed(t, "--warc", path, origin)
	indexed, pages := openWACZ(t, path)
	assert.Subset(t, indexed, []string{origin + "/", cdn + "/m.js", cdn + "/n.js"})
	assert.Regexp(t, `^\{"format".*\n\{"id":"\w+","url":"`+origin+`/","ts":"[^"]+Z","title":"Tea \\u0026 cake"\}\n$`, pages)

	before := contentsOf(t, path)
	dropping := testweb.New(testweb.Site{"*": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }}).Serve(t)
	assert.Equal(t, exitFailed, crawl(t, "--warc", path, "--retries", "0", "--host-timeout", "1ms", dropping).status)
	assert.Equal(t, before, contentsOf(t, path), "a run that fetched nothing destroys nothing")
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Len(t, left, 1)
}

func TestAKilledWACZResumes(t *testing.T) {
	const pages = 200
	var requests atomic.Int64
	victim := make(chan *os.Process, 1)
	origin := testweb.New(testweb.Site{"*": func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1) == 150 {
			assert.NoError(t, (<-victim).Kill())
		}
		testweb.Tree(pages)(w, r)
	}}).Serve(t)
	path := filepath.Join(t.TempDir(), "site.wacz")
	args := []string{"--warc", path, "--state", filepath.Join(t.TempDir(), "state"), origin}
	succeed(t, append(args, "--max-pages", "50")...)
	cmd := process(t, args...)
	require.NoError(t, cmd.Start())
	victim <- cmd.Process
	require.Error(t, cmd.Wait())
	indexed, _ := openWACZ(t, path)
	assert.Len(t, indexed, 50+1, "the earlier file is still whole")

	succeed(t, args...)
	indexed, listed := openWACZ(t, path)
	assert.Len(t, indexed, pages+1)
	assert.Equal(t, pages+1, strings.Count(listed, "\n"))
}

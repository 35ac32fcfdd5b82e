package main

import (
	"compress/gzip"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/internal/testweb"
)

func TestAKilledMirrorAndItsArchiveResume(t *testing.T) {
	const pages = 200
	var requests atomic.Int64
	victims := make(chan *os.Process, 1)
	origin := testweb.New(testweb.Site{"*": func(w http.ResponseWriter, r *http.Request) {
		if n := requests.Add(1); n == 60 || n == 150 {
			assert.NoError(t, (<-victims).Kill())
		}
		testweb.Tree(pages)(w, r)
	}}).Serve(t)
	dir, whole, archive := t.TempDir(), t.TempDir(), filepath.Join(t.TempDir(), "site.warc.gz")
	args := []string{"mirror", "--dir", dir, "--warc", archive, "--state", filepath.Join(t.TempDir(), "state"), origin}
	for range 2 {
		cmd := process(t, args...)
		require.NoError(t, cmd.Start())
		victims <- cmd.Process
		require.Error(t, cmd.Wait())
	}
	succeed(t, args...)
	succeed(t, "mirror", "--dir", whole, origin)
	assert.Equal(t, copyIn(t, whole), copyIn(t, dir))

	unzipped, err := gzip.NewReader(strings.NewReader(contentsOf(t, archive)))
	require.NoError(t, err)
	records, err := io.ReadAll(unzipped)
	require.NoError(t, err)
	targets := regexp.MustCompile(`WARC-Target-URI: \S+`).FindAllString(string(records), -1)
	assert.Len(t, targets, 2*(pages+1))
	slices.Sort(targets)
	assert.Len(t, slices.Compact(targets), pages+1)
	assert.Equal(t, 1, strings.Count(string(records), "WARC-Type: warcinfo"))

	assert.Equal(t, exitUsage, crawl(t, slices.Delete(args, 3, 5)...).status, "going on without --warc would leave a hole")
}

func TestAWARCLeavesTheRecordsAsTheyAre(t *testing.T) {
	origin := testweb.New(testweb.Site{"/": testweb.Text("words")}).Serve(t)
	archive := filepath.Join(t.TempDir(), "site.warc")
	with, without := recordsByURL(t, succeed(t, "--warc", archive, origin).stdout), recordsByURL(t, succeed(t, origin).stdout)
	assert.NotEmpty(t, with[origin+"/"].Hash)
	assert.Equal(t, without[origin+"/"].Hash, with[origin+"/"].Hash)
	assert.Contains(t, contentsOf(t, archive), "\r\n\r\nwords\r\n\r\n", "a name without .gz is not compressed")
}

func TestMirrorAndWARCRefuseBadFlags(t *testing.T) {
	t.Chdir(t.TempDir())
	site := folderOf(t, map[string]string{"index.html": "page"})
	for args, want := range map[string]string{
		"--warc a.warc.zst": "no .zst format", "--warc=-": "needs a file", "--warc a -o a": "named twice",
		"--max-file 0": "above zero", "mirror": "--dir", "mirror --dir d --state redis://db.invalid": "cannot be shared",
	} {
		r := crawl(t, append(strings.Fields(args), site)...)
		assert.Equal(t, exitUsage, r.status, args)
		assert.Contains(t, r.stderr, want, args)
	}
}

package main

import (
	"bytes"
	"encoding/json"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/pprof"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/crawler/record"
)

// asCommand makes the test binary behave as crawl, for tests that need a real process.
const asCommand = "CRAWL_TEST_AS_COMMAND"

// profileTo names a folder in which that command leaves a CPU profile, for default.pgo.
const profileTo = "CRAWL_TEST_PROFILE_TO"

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) == "" {
		os.Exit(m.Run())
	}
	if dir := os.Getenv(profileTo); dir != "" {
		file, err := os.CreateTemp(dir, "*.prof")
		if err != nil || pprof.StartCPUProfile(file) != nil {
			log.Fatal("cannot profile to ", dir)
		}
	}
	status := runProcess()
	pprof.StopCPUProfile()
	os.Exit(status)
}

// process returns the command as a process that has not been started. It is killed when the test ends.
func process(t *testing.T, args ...string) *exec.Cmd {
	self, err := os.Executable()
	require.NoError(t, err)
	cmd := exec.CommandContext(t.Context(), self, args...)
	cmd.Env = append(os.Environ(), asCommand+"=1")
	return cmd
}

type result struct {
	status         int
	stdout, stderr string
}

// crawl runs the command in this process.
func crawl(t *testing.T, args ...string) result { return crawlWithInput(t, "", args...) }

func crawlWithInput(t *testing.T, stdin string, args ...string) result {
	var stdout, stderr bytes.Buffer
	status := run(t.Context(), args, strings.NewReader(stdin), &stdout, &stderr)
	return result{status, stdout.String(), stderr.String()}
}

// succeed runs the command and requires that it exits 0.
func succeed(t *testing.T, args ...string) result {
	t.Helper()
	r := crawl(t, args...)
	require.Zero(t, r.status, r.stderr)
	return r
}

func jsonLines[T any](t *testing.T, text string) (values []T) {
	t.Helper()
	for line := range strings.Lines(text) {
		var value T
		require.NoError(t, json.Unmarshal([]byte(line), &value), line)
		values = append(values, value)
	}
	return values
}

// recordsByURL requires that no URL has two records.
func recordsByURL(t *testing.T, text string) map[string]record.Record {
	t.Helper()
	records := map[string]record.Record{}
	for _, r := range jsonLines[record.Record](t, text) {
		_, twice := records[r.URL]
		require.False(t, twice, "%s has two records", r.URL)
		records[r.URL] = r
	}
	return records
}

// folderOf writes files, given by slash-separated name, into a new folder.
func folderOf(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, contents := range files {
		path := filepath.Join(dir, filepath.FromSlash(name))
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(t, os.WriteFile(path, []byte(contents), 0o644))
	}
	return dir
}

func contentsOf(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

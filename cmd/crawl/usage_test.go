package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/crawl/crawl/internal/testweb"
)

func TestCommonSlipsAreExplained(t *testing.T) {
	const site = "../../testdata/site"
	plain := strings.TrimPrefix(testweb.New(testweb.Site{}).Serve(t), "http://")
	packed := filepath.Join(t.TempDir(), "out.jsonl.gz")
	for _, c := range []struct {
		args   []string
		status int
		says   string
	}{
		{[]string{"chek", site}, exitUsage, `"chek" is not a command`},
		{[]string{"-q", "check", site}, exitUsage, "flags go after the command's name"},
		{[]string{"mirror", site}, exitUsage, `Run "crawl mirror --help"`},
		{[]string{"--depth", "x", site}, exitUsage, `Run "crawl --help"`},
		{[]string{site, "-o", packed}, exitUsage, "there is no .gz format"},
		{[]string{"check", site, "-o", packed}, exitUsage, "there is no .gz format"},
		{[]string{plain}, exitFailed, "write http://" + plain},
		{[]string{site, "--each", ".absent", "--select", "name=h2"}, 0, "--each matched nothing"},
		{[]string{site, "--select", "t=title", "--select", "price=.absent"}, 0, "--select price matched nothing"},
	} {
		r := crawl(t, c.args...)
		assert.Equal(t, c.status, r.status, c.args)
		assert.Contains(t, r.stderr, c.says, c.args)
		assert.NotContains(t, r.stderr, "--select t ")
	}
	assert.NoFileExists(t, packed)
}

func TestHelpIsACommandAndShowsOnlyWhatApplies(t *testing.T) {
	assert.Equal(t, succeed(t, "--help").stdout, succeed(t, "help").stdout)
	check := succeed(t, "help", "check").stdout
	assert.Equal(t, succeed(t, "check", "--help").stdout, check)
	assert.NotContains(t, check, "--name")
	assert.NotContains(t, succeed(t, "help", "status").stdout, "--lease")
	assert.Contains(t, succeed(t, "help", "mirror").stdout, "--state")
}

func TestFindingsInAPipeHaveNoByteOrderMark(t *testing.T) {
	r := crawl(t, "check", "../../testdata/site", "--offline", "--format", "csv")
	assert.True(t, strings.HasPrefix(r.stdout, "severity,"), r.stdout)
}

package main

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/internal/testweb"
)

func TestCheckLooksPastNoFollowAndOthersNameTheFlag(t *testing.T) {
	origin := testweb.New(testweb.Site{"/": testweb.HTML(`<meta name="robots" content="none"><a href="/gone">x</a>`)}).Serve(t)
	assert.Equal(t, exitFailed, crawl(t, "check", origin).status)
	assert.Contains(t, succeed(t, origin).stderr, "--ignore-nofollow")
	assert.Len(t, recordsByURL(t, succeed(t, origin, "--ignore-nofollow").stdout), 2)
}

func TestCheckFailsIfTimeRanOut(t *testing.T) {
	origin := testweb.New(testweb.Site{"/robots.txt": testweb.Text("User-agent: *\nCrawl-delay: 200")}).Serve(t)
	quick := testweb.New(testweb.Site{"/": testweb.Links(origin)}).Serve(t)
	r := crawl(t, "check", "--max-time", "1s", quick)
	assert.Equal(t, exitFailed, r.status)
	assert.Contains(t, r.stderr, "--max-time ran out with 1 URL unchecked")
}

func TestAFileSaysWhetherItsCrawlFinished(t *testing.T) {
	origin, dir := testweb.New(testweb.Site{"*": testweb.Tree(30)}).Serve(t), t.TempDir()
	out, state := filepath.Join(dir, "out.jsonl"), filepath.Join(dir, "state")
	partial := func(records string) bool {
		r := crawlWithInput(t, records, "report", "-")
		require.Zero(t, r.status, r.stderr)
		assert.Equal(t, strings.Contains(r.stderr, "partial"), strings.Contains(r.stdout, `"partial":true`))
		return strings.Contains(r.stderr, "partial")
	}
	succeed(t, origin, "--state", state, "-o", out, "--max-pages", "9")
	assert.True(t, partial(contentsOf(t, out)))
	succeed(t, origin, "--state", state, "-o", out)
	whole := contentsOf(t, out)
	assert.False(t, partial(whole))
	assert.Len(t, recordsByURL(t, whole), 30)

	succeed(t, origin, "--state", state, "-o", out)
	assert.Equal(t, whole, contentsOf(t, out), "a finished crawl stays as it is")
	succeed(t, origin, origin+"/99", "--state", state, "-o", out)
	assert.Equal(t, 1, strings.Count(contentsOf(t, out), `"finished"`))
	assert.False(t, partial(contentsOf(t, out)))

	_, rest, _ := strings.Cut(whole, "\n")
	assert.True(t, partial(rest), "a record is missing")
	assert.True(t, partial(succeed(t, origin, "--depth", "1", "-o", out).stdout+contentsOf(t, out)))
}

func TestSinceFindsWhatAnEarlierCrawlDidNotReach(t *testing.T) {
	root, middle, leaf := `<a href="/1">x</a>`, `<a href="/2">x</a>`, "leaf"
	origin := testweb.New(testweb.Site{"/": withETag(&root), "/1": withETag(&middle), "/2": withETag(&leaf)}).Serve(t)
	for _, limit := range []string{"--max-pages=2", "--depth=1", "--depth=0"} {
		old := filepath.Join(t.TempDir(), "old.jsonl")
		succeed(t, origin, limit, "-o", old)
		assert.Equal(t, "new", recordsByURL(t, succeed(t, origin, "--since", old).stdout)[origin+"/2"].Change, limit)
	}
}

func TestAChallengeReplacesNothing(t *testing.T) {
	wall := testweb.Reply(202, "<title></title>", "Content-Type", "text/html", "X-Amzn-Waf-Action", "challenge")
	origin := testweb.New(testweb.Site{"/": testweb.InTurn(testweb.HTML("<main>Kettle</main>"), wall)}).Serve(t)
	dir := t.TempDir()
	old := filepath.Join(dir, "old.jsonl")
	succeed(t, origin, "--markdown-dir", dir, "-o", old)
	r := crawl(t, origin, "--markdown-dir", dir, "--since", old)
	assert.Equal(t, exitFailed, r.status)
	before, now := recordsByURL(t, contentsOf(t, old))[origin+"/"], recordsByURL(t, r.stdout)[origin+"/"]
	assert.Equal(t, []string{"blocked", "", before.Hash}, []string{now.ErrorKind, now.Change, now.Hash})
	assert.Contains(t, contentsOf(t, filepath.Join(dir, before.MarkdownFile)), "Kettle")
}

func TestCookiesThatCannotApplyAreRefused(t *testing.T) {
	origin := testweb.New(testweb.Site{"/": testweb.Links()}).Serve(t)
	for cookies, says := range map[string]string{
		"127.0.0.1\tFALSE\t/\tFALSE\t1000000000\tsid\tabc": "expired",
		".example.com\tTRUE\t/\tFALSE\t0\tsid\tabc":        "another host, such as example.com",
		"# Netscape HTTP Cookie File":                      "no cookies",
		"127.0.0.1\tFALSE\t/members\tTRUE\t0\tsid\tabc":    "Crawled 1 URL",
	} {
		r := crawl(t, origin, "--cookies", filepath.Join(folderOf(t, map[string]string{"c": cookies}), "c"))
		assert.Contains(t, r.stderr, says)
		assert.Equal(t, !strings.HasPrefix(says, "Crawled"), r.status == exitUsage, says)
	}
}

func TestAnOutputHoldsWhatItsEndingSays(t *testing.T) {
	const site = "../../testdata/site"
	for name, args := range map[string][]string{
		"index.html": {site, "-o"}, "a.xml": {site, "-o"}, "a.urls": {"check", site, "-o"}, "a.csv": {"report", "-", "-o"}, "a.md": {site, "--warc"},
	} {
		path := filepath.Join(folderOf(t, map[string]string{name: "mine"}), name)
		assert.Equal(t, exitUsage, crawl(t, append(args, path)...).status, name)
		assert.Equal(t, "mine", contentsOf(t, path))
	}
}

func TestANameForAnOpenDescriptorAddsToItsFile(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the names are Linux's")
	}
	for _, name := range []string{"/dev/stdout", "/dev/fd/1"} {
		path := filepath.Join(folderOf(t, map[string]string{"log": "earlier\n"}), "log")
		log, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
		require.NoError(t, err)
		cmd := process(t, "../../testdata/site", "-o", name)
		cmd.Stdout = log
		require.NoError(t, cmd.Run())
		require.NoError(t, log.Close())
		assert.True(t, strings.HasPrefix(contentsOf(t, path), "earlier\n{"), name)
	}
}

func TestAnArchiveReplaysAlone(t *testing.T) {
	body := "the page itself"
	web := testweb.New(testweb.Site{"/": testweb.InTurn(withETag(&body), testweb.Reply(503, "try later"), withETag(&body))})
	origin, dir := web.Serve(t), t.TempDir()
	old, archive := filepath.Join(dir, "old.jsonl"), filepath.Join(dir, "a.warc")
	succeed(t, origin, "-o", old)
	succeed(t, origin, "--since", old, "--warc", archive)
	assert.Contains(t, contentsOf(t, archive), body)
	assert.NotContains(t, contentsOf(t, archive), "try later")
	assert.Equal(t, "gzip, br", web.Hits(origin + "/")[1].Header.Get("Accept-Encoding"))
}

func TestASiteThatIsDownFailsTheRunAndReplacesNothing(t *testing.T) {
	origin := testweb.New(testweb.Site{"/": testweb.Reply(503, "back soon")}).Serve(t)
	dir := folderOf(t, map[string]string{"old.jsonl": "yesterday's records\n"})
	for name, want := range map[string]string{"old.jsonl": "yesterday's records\n", "new.jsonl": `"status":503`} {
		r := crawl(t, origin, "--retries", "0", "-o", filepath.Join(dir, name))
		assert.Equal(t, exitFailed, r.status)
		assert.Contains(t, r.stderr, "only answered 503 Service Unavailable")
		assert.Contains(t, contentsOf(t, filepath.Join(dir, name)), want)
	}
}

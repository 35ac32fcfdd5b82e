//go:build unix

package main

import (
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/crawler/record"
	"github.com/crawl/crawl/internal/redistest"
	"github.com/crawl/crawl/internal/testweb"
)

const sharedHosts, sharedPages = 3, 200

// A fleet is worker processes on one server, and the web that they crawl.
type fleet struct {
	t       *testing.T
	server  *redistest.Server
	web     *testweb.Web
	seeds   []string
	dir     string
	outputs map[string]bool
}

func newFleet(t *testing.T, hosts int, site testweb.Site) *fleet {
	t.Parallel()
	f := &fleet{t: t, server: redistest.Start(t), web: testweb.New(site), dir: t.TempDir(), outputs: map[string]bool{}}
	for range hosts {
		f.seeds = append(f.seeds, f.web.Serve(t))
	}
	return f
}

// newTreeFleet's pages are slow enough for a test to act in mid-crawl.
func newTreeFleet(t *testing.T) *fleet {
	return newFleet(t, sharedHosts, testweb.Site{"*": testweb.After(3*time.Millisecond, testweb.Tree(sharedPages))})
}

func (f *fleet) start(output string, args ...string) *exec.Cmd {
	path := filepath.Join(f.dir, output)
	f.outputs[path] = true
	worker := process(f.t, append(append([]string{"--state", f.server.URL, "-o", path}, args...), f.seeds...)...)
	worker.Stderr = new(strings.Builder)
	require.NoError(f.t, worker.Start())
	return worker
}

func (f *fleet) startThree(args ...string) []*exec.Cmd {
	return []*exec.Cmd{f.start("a", args...), f.start("b", args...), f.start("c", args...)}
}

func (f *fleet) wait(workers ...*exec.Cmd) {
	for _, worker := range workers {
		require.NoError(f.t, worker.Wait(), worker.Stderr)
	}
}

func (f *fleet) waitForRequests(n int) {
	require.Eventually(f.t, func() bool { return len(f.web.Requests()) >= n }, time.Minute, 5*time.Millisecond)
}

// recorded returns how many records there are, and how many URLs.
func (f *fleet) recorded() (records, urls int) {
	seen := map[string]bool{}
	for path := range f.outputs {
		for _, r := range jsonLines[record.Record](f.t, contentsOf(f.t, path)) {
			seen[r.URL] = true
			records++
		}
	}
	return records, len(seen)
}

func TestSharedWorkersFetchEachPageOnce(t *testing.T) {
	f := newTreeFleet(t)
	f.wait(f.startThree("--workers", "1")...)
	f.wait(f.start("a"), f.start("late"))
	records, urls := f.recorded()
	assert.Equal(t, sharedHosts*sharedPages, urls)
	assert.Equal(t, urls, records)
	assert.Len(t, f.web.Requests(), urls+sharedHosts, "robots.txt is read once for a host")
	assert.Equal(t, 1, f.web.MostOpen())
	assert.Regexp(t, `600 +0 +0 +in all, on 3 hosts`, succeed(t, "status", "--state", f.server.URL).stdout)
}

func TestSharedDelayHoldsAsAHostChangesHands(t *testing.T) {
	const delay = 1100 * time.Millisecond // long enough that a worker gives the host up
	f := newFleet(t, 1, testweb.Site{"/": testweb.Links("/1"), "/robots.txt": testweb.Text("User-agent: *\nCrawl-delay: 1.1\n")})
	f.wait(f.startThree()...)
	requests := f.web.Requests()
	require.Len(t, requests, 3)
	for i, r := range requests[1:] {
		assert.GreaterOrEqual(t, r.Start.Sub(requests[i].Start), delay)
	}
}

func TestSharedLimitAndWidenedScope(t *testing.T) {
	var target atomic.Pointer[string]
	f := newFleet(t, 2, testweb.Site{
		"/moved": func(w http.ResponseWriter, r *http.Request) { testweb.Redirect(*target.Load()+"/")(w, r) },
		"*":      testweb.Tree(100),
	})
	target.Store(&f.seeds[1])
	f.seeds = []string{f.seeds[0] + "/moved"}
	for _, limit := range []int{2, 37, 101} {
		f.wait(f.startThree("--max-pages", fmt.Sprint(limit))...)
		records, _ := f.recorded()
		assert.Equal(t, limit, records)
		assert.Len(t, f.web.Pages(), limit)
	}
}

func TestSharedCrawlSurvivesFrozenAndKilledWorkers(t *testing.T) {
	f := newTreeFleet(t)
	frozen := f.start("a", "--lease", "1s")
	f.waitForRequests(100)
	require.NoError(t, frozen.Process.Signal(syscall.SIGSTOP))
	killed := f.start("b", "--lease", "1s")
	f.waitForRequests(len(f.web.Requests()) + 100)
	require.NoError(t, killed.Process.Kill())
	_ = killed.Wait()
	f.wait(f.start("b"))

	before := len(f.web.Requests())
	require.NoError(t, frozen.Process.Signal(syscall.SIGCONT))
	f.wait(frozen)
	assert.LessOrEqual(t, len(f.web.Requests()), before+sharedHosts)
	records, urls := f.recorded()
	assert.Equal(t, sharedHosts*sharedPages, urls)
	assert.Less(t, records, urls+150)
}

func TestSharedCrawlSurvivesAServerThatLosesWrites(t *testing.T) {
	f := newTreeFleet(t)
	f.wait(f.start("a", "--max-pages", "2"))
	rollBack := f.server.Checkpoint()
	workers := f.startThree("--lease", "1s")
	f.waitForRequests(200)
	rollBack()
	f.wait(workers...)
	_, urls := f.recorded()
	assert.Equal(t, sharedHosts*sharedPages, urls)
	assert.Regexp(t, `600 +0 +0 +in all`, succeed(t, "status", "--state", f.server.URL).stdout)
}

func TestSharedWorkerThatIsInterruptedFreesItsHostsAtOnce(t *testing.T) {
	f := newTreeFleet(t)
	interrupted := f.start("a", "--lease", "1h")
	f.waitForRequests(50)
	require.NoError(t, interrupted.Process.Signal(syscall.SIGINT))
	_ = interrupted.Wait()
	f.wait(f.start("a"))
	records, urls := f.recorded()
	assert.Equal(t, sharedHosts*sharedPages, urls)
	assert.Equal(t, urls, records)
}

func TestSharedFlags(t *testing.T) {
	server := redistest.Start(t, "--requirepass", "hunter2")
	origin := testweb.New(testweb.Site{"/": testweb.Links()}).Serve(t)
	t.Setenv("REDISCLI_AUTH", "hunter2")
	for _, name := range []string{"one", "two"} {
		assert.Len(t, recordsByURL(t, succeed(t, origin, "--state", server.URL, "--name", name).stdout), 1)
	}
	assert.Contains(t, succeed(t, origin, "--state", server.URL, "--name", "one").stderr, "This crawl is finished")

	for _, c := range []struct {
		args   []string
		status int
		says   string
	}{
		{[]string{origin, "--state", server.URL, "--name", "one", "--depth", "1"}, exitUsage, "depth"},
		{[]string{origin, "--state", server.URL, "--name", "a}b"}, exitUsage, "name must be"},
		{[]string{origin, "--state", server.URL, "--name", ""}, exitUsage, "name must be"},
		{[]string{origin, "--state", server.URL, "--lease", "0s"}, exitUsage, "--lease must be"},
		{[]string{origin, "--state", "redis://:hunter/3@" + server.Address}, exitUsage, "must look like"},
		{[]string{origin, "--state", "redis://:hunter3@" + server.Address}, exitFailed, "refused the user name or password"},
		{[]string{"status", "--state", "redis://:hunter2@" + server.Address, "--name", "three"}, exitFailed, `no crawl named "three"`},
	} {
		r := crawl(t, c.args...)
		assert.Equal(t, c.status, r.status, c.args)
		assert.Contains(t, r.stderr, c.says)
		assert.NotContains(t, r.stderr, "hunter")
	}
}

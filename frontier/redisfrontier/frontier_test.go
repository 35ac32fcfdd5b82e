package redisfrontier

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/frontier"
	"github.com/crawl/crawl/frontier/frontiertest"
	"github.com/crawl/crawl/frontier/internal/drive"
	"github.com/crawl/crawl/internal/redistest"
	"github.com/crawl/crawl/journal"
)

func TestSuite(t *testing.T) {
	t.Parallel()
	server, crawls := redistest.Start(t), 0
	frontiertest.Run(t, frontiertest.Backend{RealClock: true, New: func(t *testing.T) frontier.Frontier {
		crawls++
		return open(t, server.URL, Options{Name: fmt.Sprint(crawls)})
	}})
}

func TestWorkersShareHostsStateAndNotes(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	a, b := joinPlain(t, server.URL), joinPlain(t, server.URL)
	a.Seed(pages("a", 2)...)
	b.Seed(pages("a", 2)...)
	l := a.Lease()
	b.Blocks()

	c := done(a.Take(l), entry("b", "/", 0))
	c.State, c.Notes = []byte("rules"), []string{"scope b"}
	a.Apply(l, c)
	other := b.Lease()
	assert.Equal(t, "b", other.Host().Name)
	assert.Equal(t, []string{"scope b"}, notesOf(b), "a note comes with its entry")
	a.Give(l)
	assert.Equal(t, frontier.HostInfo{Name: "a", State: []byte("rules"), Done: 1}, b.Lease().Host())
}

func TestHostsLeasedAheadGoBack(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	a, b := joinPlain(t, server.URL), joinPlain(t, server.URL)
	for i := range 100 {
		a.Seed(entry(fmt.Sprint("h", i), "/", 0))
	}
	for range 50 {
		a.Lease()
	}
	for range 50 {
		assert.False(t, b.Lease().Host().Interrupted)
	}
	b.Blocks()
}

func TestTheLimitIsExactAcrossWorkers(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	for _, limit := range []int64{1, 7, 150} {
		var finished atomic.Int64
		var workers sync.WaitGroup
		for n := range 3 {
			d := join(t, server.URL, Options{Name: fmt.Sprint(limit)}, frontier.Options{Limit: limit})
			d.Seed(append(pages(fmt.Sprint("a", n), 100), pages(fmt.Sprint("b", n), 100)...)...)
			for range 2 {
				workers.Go(func() { finished.Add(int64(len(d.Drain()))) })
			}
		}
		workers.Wait()
		assert.Equal(t, limit, finished.Load())
	}
}

func TestALongQueueKeepsItsOrderAndManyNotesArrive(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	a := joinPlain(t, server.URL)
	entries := pages("a", 2*batchSize+500)
	var urls []string
	for _, e := range entries {
		urls = append(urls, e.URL)
	}
	require.NoError(t, a.Add(t.Context(), entries[:1], urls))
	l := a.Lease()
	a.Apply(l, done(a.Take(l), entries...))
	a.Give(l)
	require.NoError(t, a.Finish())

	b := joinPlain(t, server.URL)
	require.NoError(t, b.Add(t.Context(), nil, urls[:3]))
	assert.Equal(t, urls, notesOf(b))
	assert.Equal(t, urls[1:], b.Drain())
}

func TestOnlyAStartWakesAParkedHost(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	a, b := joinPlain(t, server.URL), joinPlain(t, server.URL)
	a.Seed(entry("a", "/", 0))
	require.NoError(t, a.Lease().Release(true))
	assert.Empty(t, b.Drain())
	joinPlain(t, server.URL)
	assert.Equal(t, []string{"http://a/"}, b.Drain())
}

func TestAnotherWorkersHostIsNotPromotedUnderIt(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	a, b := joinPlain(t, server.URL), joinPlain(t, server.URL)
	a.Seed(entry("a", "/", 2))
	l := a.Lease()
	e := a.Take(l)
	shorter := entry("a", "/", 1)
	shorter.IfSeen = frontier.Promote
	b.Seed(shorter)
	a.Apply(l, done(e))
	a.Give(l)
	assert.Empty(t, b.Drain())
	assert.Equal(t, frontier.Stats{Done: 1}, b.Counts())
}

func TestRecordsAreAddedToTheOutputBeforeTheirCommit(t *testing.T) {
	t.Parallel()
	server, path := redistest.Start(t), filepath.Join(t.TempDir(), "out")
	require.NoError(t, os.WriteFile(path, []byte("{\"n\":1}\n{\"torn"), 0o644))
	out := journal.New("records", path)
	defer out.Close()
	d := join(t, server.URL, Options{}, frontier.Options{Outputs: []*journal.File{out}})
	d.Seed(entry("a", "/", 0))
	l := d.Lease()
	c := done(d.Take(l))
	c.Records = []journal.Record{{File: out, Data: []byte("{\"n\":2}\n")}}
	d.Apply(l, c)
	require.EqualValues(t, 1, d.Counts().Done)
	written, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, "{\"n\":1}\n{\"n\":2}\n", string(written))
}

func TestStatsNeedNoRunAndWriteNothing(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	watcher := &drive.Driver{T: t, Frontier: open(t, server.URL, Options{})}
	_, err := watcher.Stats(t.Context())
	require.ErrorIs(t, err, ErrNoCrawl)
	assert.Empty(t, server.Info("db0"))

	d := joinPlain(t, server.URL)
	d.Seed(pages("a", 3)...)
	require.NoError(t, d.Finish())
	writes := server.Info("rdb_changes_since_last_save")
	assert.Equal(t, frontier.Stats{Queued: 3}, watcher.Counts())
	hosts := map[string]frontier.Stats{}
	require.NoError(t, watcher.Hosts(t.Context(), func(host string, s frontier.Stats) { hosts[host] = s }))
	assert.Equal(t, map[string]frontier.Stats{"a": {Queued: 3}}, hosts)
	assert.Equal(t, writes, server.Info("rdb_changes_since_last_save"))
}

package diskfrontier

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/crawl/crawl/frontier"
	"github.com/crawl/crawl/frontier/frontiertest"
	"github.com/crawl/crawl/frontier/internal/drive"
	"github.com/crawl/crawl/journal"
)

func TestSuite(t *testing.T) {
	frontiertest.Run(t, frontiertest.Backend{RealClock: true, New: func(t *testing.T) frontier.Frontier {
		f, err := Open(t.TempDir())
		require.NoError(t, err)
		t.Cleanup(func() { assert.NoError(t, f.Close()) })
		return f
	}})
}

func started(t *testing.T, disk vfs.FS) (*Frontier, *drive.Driver) {
	f, err := open("state", disk, false)
	require.NoError(t, err)
	require.NoError(t, f.Start(t.Context(), frontier.Options{}))
	return f, &drive.Driver{T: t, Frontier: f}
}

// Long queues pass through the window, the unsynced changes and the database, and across a reopening.
func TestOrderAgreesWithMemory(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		disk := vfs.NewMem()
		f, onDisk := started(t, disk)
		defer func() { require.NoError(rt, f.Close()) }()
		inMemory := &drive.Driver{T: t, Frontier: new(frontier.Memory)}
		require.NoError(rt, inMemory.Start(t.Context(), frontier.Options{}))
		entries := rapid.SliceOfN(rapid.Custom(func(rt *rapid.T) frontier.Entry {
			e := drive.Entry("a", rapid.StringMatching("/[a-z]{2}").Draw(rt, "path"), rapid.IntRange(0, 2).Draw(rt, "depth"))
			e.Priority = rapid.Int16Range(-1, 1).Draw(rt, "priority")
			return e
		}), 20, 200)

		for range 3 {
			seeds := entries.Draw(rt, "seeds")
			onDisk.Seed(seeds...)
			inMemory.Seed(seeds...)
			if inMemory.Counts().Queued == 0 {
				continue
			}
			got, want := onDisk.Lease(), inMemory.Lease()
			for step := range rapid.IntRange(0, int(inMemory.Counts().Queued)).Draw(rt, "steps") {
				gotEntry, wantEntry := onDisk.Take(got), inMemory.Take(want)
				require.Equal(rt, wantEntry.URL, gotEntry.URL)
				c := frontier.Change{Outcome: frontier.Outcome(rapid.IntRange(1, 3).Draw(rt, "outcome"))}
				if step%50 == 1 {
					c.Found = entries.Draw(rt, "found")
				}
				c.Entry = gotEntry
				onDisk.Apply(got, c)
				c.Entry = wantEntry
				inMemory.Apply(want, c)
			}
			onDisk.Give(got)
			inMemory.Give(want)
			if rapid.Bool().Draw(rt, "reopen") {
				require.NoError(rt, f.Close())
				f, onDisk = started(t, disk)
			}
		}
		require.Equal(rt, inMemory.Counts(), onDisk.Counts())
		require.Equal(rt, inMemory.Drain(), onDisk.Drain())
	})
}

func TestAWaitOutlastsACrash(t *testing.T) {
	disk := vfs.NewCrashableMem()
	f, d := started(t, disk)
	d.Seed(drive.Entry("slow", "/", 0), drive.Entry("other", "/", 0))
	d.Apply(d.Lease(), frontier.Change{Wait: time.Hour})
	require.NoError(t, f.Close()) // with the lease still live

	f, d = started(t, disk.CrashClone(vfs.CrashCloneCfg{}))
	l := d.Lease()
	assert.Equal(t, frontier.HostInfo{Name: "other", Interrupted: true}, l.Host())
	d.Give(l)
	l = d.Lease()
	assert.Equal(t, frontier.HostInfo{Name: "other"}, l.Host())
	d.Blocks()
	require.NoError(t, f.Close())
}

func TestASyncedChangeOutlastsAPowerCut(t *testing.T) {
	disk := vfs.NewCrashableMem()
	f, d := started(t, disk)
	d.Seed(drive.Entry("a", "/", 0))
	d.Apply(d.Lease(), frontier.Change{State: []byte("sent"), Sync: true})
	afterCut := disk.CrashClone(vfs.CrashCloneCfg{})
	require.NoError(t, f.Close())

	f, d = started(t, afterCut)
	assert.Equal(t, "sent", string(d.Lease().Host().State))
	require.NoError(t, f.Close())
}

func TestFormat1IsUpgradedOnlyByARunThatStarts(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS("../../testdata/state-v1/state")))
	formatNow := func() string {
		line, err := os.ReadFile(filepath.Join(dir, formatFile))
		require.NoError(t, err)
		return string(line)
	}
	f, err := Open(dir)
	require.NoError(t, err)
	defer func() { require.NoError(t, f.Close()) }()
	settings, _, err := f.store.load[map[string]string](settingsKey)
	require.NoError(t, err)

	require.Error(t, f.Start(t.Context(), frontier.Options{}))
	assert.Equal(t, "crawl state 1\n", formatNow())
	require.NoError(t, f.Start(t.Context(), frontier.Options{Settings: settings}))
	assert.Equal(t, "crawl state 2\n", formatNow())
	d := &drive.Driver{T: t, Frontier: f}
	queued := d.Counts().Queued
	require.Positive(t, queued)
	assert.Len(t, d.Drain(), int(queued))
}

func TestAFolderIsRefusedByCause(t *testing.T) {
	for want, files := range map[string]map[string]string{
		"use a newer crawl":   {"FORMAT": "crawl state 3\n"},
		"not that of a crawl": {"FORMAT": "something else"},
		"holds other files":   {"notes.txt": "mine"},
	} {
		dir := t.TempDir()
		for name, contents := range files {
			require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(contents), 0o600))
		}
		_, err := Open(dir)
		require.ErrorContains(t, err, want)
		left, err := os.ReadDir(dir)
		require.NoError(t, err)
		assert.Len(t, left, len(files))
	}
}

func TestARunningCrawlCanBeInspectedButNotOpened(t *testing.T) {
	dir := t.TempDir()
	_, err := Inspect(dir)
	require.ErrorContains(t, err, "no crawl there")

	f, err := Open(dir)
	require.NoError(t, err)
	require.NoError(t, f.Start(t.Context(), frontier.Options{}))
	require.NoError(t, f.Add(t.Context(), []frontier.Entry{drive.Entry("a", "/", 0)}, nil))
	require.NoError(t, f.Finish())
	_, err = Open(dir)
	require.ErrorIs(t, err, ErrInUse)

	onlooker, err := Inspect(dir)
	require.NoError(t, err)
	assert.Equal(t, frontier.Stats{Queued: 1}, (&drive.Driver{T: t, Frontier: onlooker}).Counts())
	require.NoError(t, onlooker.Close())
	require.NoError(t, f.Close())
}

func TestAnOutputThatOutlivesItsStateGetsAnError(t *testing.T) {
	f, err := open("state", vfs.NewMem(), false)
	require.NoError(t, err)
	out := journal.New("records", filepath.Join(t.TempDir(), "out"))
	require.NoError(t, f.Start(t.Context(), frontier.Options{Outputs: []*journal.File{out}}))
	require.NoError(t, f.Close())
	require.NoError(t, journal.Append(journal.Record{File: out, Data: []byte("late")}))
	require.ErrorIs(t, out.Close(), os.ErrClosed)
}

package diskfrontier

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/internal/testweb"
	"github.com/crawl/crawl/journal"
)

const treePages = 40

// crawlTree crawls a small site into a file, with a line for each URL.
func crawlTree(t *testing.T, disk vfs.FS, path string) error {
	f, err := open("state", disk, false)
	if err != nil {
		return err
	}
	out := journal.New("urls", path)
	c := crawler.Crawler{Frontier: f, Outputs: []*journal.File{out}, Transport: testweb.New(testweb.Site{"*": testweb.Tree(treePages)})}
	_, err = c.Run(t.Context(), func(_ context.Context, p *crawler.Page) error {
		p.Append(out, []byte(p.URL+"\n"))
		return nil
	}, "http://a/", "http://b/")
	require.NoError(t, f.Close())
	return errors.Join(err, out.Close())
}

func requireEachOnce(t *testing.T, path string) {
	var want []string
	for _, host := range []string{"http://a/", "http://b/"} {
		want = append(want, host)
		for n := 1; n < treePages; n++ {
			want = append(want, fmt.Sprint(host, n))
		}
	}
	written, err := os.ReadFile(path)
	require.NoError(t, err)
	require.ElementsMatch(t, want, strings.Fields(string(written)))
}

func isWrite(op errorfs.Op) bool { return op.Kind.ReadOrWrite() == errorfs.OpIsWrite }

// Before every write and sync of the database, from its creation to the last
// commit, the disk is copied as a kill and as a power cut would leave it.
func TestACrashAtEachStepLosesAndRepeatsNothing(t *testing.T) {
	type crash struct {
		disk   vfs.FS
		output []byte
	}
	var mu sync.Mutex
	var crashes []crash
	disk, path, random := vfs.NewCrashableMem(), filepath.Join(t.TempDir(), "out"), rand.New(rand.NewPCG(1, 1))
	require.NoError(t, crawlTree(t, errorfs.Wrap(disk, errorfs.InjectorFunc(func(op errorfs.Op) error {
		mu.Lock()
		defer mu.Unlock()
		for _, kept := range []int{0, 100} {
			if isWrite(op) {
				clone := disk.CrashClone(vfs.CrashCloneCfg{UnsyncedDataPercent: kept, RNG: random})
				output, _ := os.ReadFile(path) // missing at first
				crashes = append(crashes, crash{clone, output})
			}
		}
		return nil
	})), path))
	requireEachOnce(t, path)

	require.Greater(t, len(crashes), 50)
	for _, c := range crashes {
		require.NoError(t, os.WriteFile(path, c.output, 0o600))
		require.NoError(t, crawlTree(t, c.disk, path))
		requireEachOnce(t, path)
	}
}

func TestAFullDiskAtEachStepIsAClearErrorAndResumesWhole(t *testing.T) {
	for room := int64(0); ; room++ {
		disk, path := vfs.NewMem(), filepath.Join(t.TempDir(), "out")
		var writes atomic.Int64
		err := crawlTree(t, errorfs.Wrap(disk, errorfs.InjectorFunc(func(op errorfs.Op) error {
			needsSpace := op.Kind == errorfs.OpCreate || op.Kind == errorfs.OpFileWrite
			if needsSpace && writes.Add(1) > room {
				return syscall.ENOSPC
			}
			return nil
		})), path)
		if err == nil {
			assert.Greater(t, room, int64(10))
			return
		}
		require.ErrorIs(t, err, syscall.ENOSPC)
		require.NoError(t, crawlTree(t, disk, path))
		requireEachOnce(t, path)
	}
}

// The power is cut as the server takes each order.
func TestAPostIsNotSentAgainAfterACrash(t *testing.T) {
	const orders = 5
	order := func(disk vfs.FS, onOrder func()) (*testweb.Web, crawler.Stats) {
		f, err := open("state", disk, false)
		require.NoError(t, err)
		web := testweb.New(testweb.Site{"*": func(http.ResponseWriter, *http.Request) { onOrder() }})
		c := crawler.Crawler{Frontier: f, Transport: web}
		for n := range orders {
			c.Requests = append(c.Requests, crawler.Request{Method: http.MethodPost, URL: fmt.Sprint("http://a/", n)})
		}
		stats, err := c.Run(t.Context(), nil)
		require.NoError(t, errors.Join(err, f.Close()))
		return web, stats
	}
	var crashes []vfs.FS
	disk := vfs.NewCrashableMem()
	first, _ := order(disk, func() { crashes = append(crashes, disk.CrashClone(vfs.CrashCloneCfg{})) })
	require.Len(t, crashes, orders)
	for n, crashed := range crashes {
		web, stats := order(crashed, func() {})
		assert.ElementsMatch(t, first.Pages()[n+1:], web.Pages())
		assert.EqualValues(t, orders, stats.Done)
		assert.Positive(t, stats.Errors[crawler.ErrNotRetried])
	}
}

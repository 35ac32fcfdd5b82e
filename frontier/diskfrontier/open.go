package diskfrontier

import (
	"cmp"
	"errors"
	"io/fs"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"
	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/crawl/crawl/frontier"
)

const (
	databaseDir = "db"

	cacheBytes    = 28 << 20
	memTableBytes = 8 << 20
	openFiles     = 32
	cachedHosts   = 8192
	readAttempts  = 5
)

// ErrInUse means that another process has the folder open.
var ErrInUse = errors.New("another crawl is using it")

// Open opens the crawl in dir, or starts one there if dir is missing or empty.
func Open(dir string) (*Frontier, error) { return open(dir, vfs.Default, false) }

// Inspect opens the crawl in dir for Stats and Hosts alone. It changes nothing,
// and shows a running crawl as of its last commit.
func Inspect(dir string) (f *Frontier, err error) {
	for range readAttempts { // a running crawl may remove a file from under us
		if f, err = open(dir, vfs.Default, true); err == nil {
			break
		}
	}
	return f, err
}

func open(dir string, disk vfs.FS, readOnly bool) (_ *Frontier, err error) {
	f := &Frontier{dir: dir, disk: &failStopFS{FS: disk, noLock: readOnly}, leased: map[string]*host{}}
	defer func() {
		if err != nil {
			err = f.describe(errors.Join(cmp.Or(f.disk.err(), err), f.closeDatabase()))
		}
	}()
	if f.format, err = checkFormat(disk, dir, readOnly); err != nil {
		return nil, err
	}
	if err := f.openDatabase(disk.PathJoin(dir, databaseDir), readOnly); err != nil {
		return nil, err
	}
	if f.totals, _, err = f.store.load[totals](totalsKey); err != nil {
		return nil, err
	}
	f.totals.Generation++
	f.recent.Store(frontier.NewRecent(firstRecentBits))
	f.stats.Done, f.stats.Failed, f.stats.Queued = f.totals.Done, f.totals.Failed, f.totals.Queued
	f.noteCount.Store(f.totals.Notes)
	f.cache, _ = simplelru.NewLRU[string, *host](cachedHosts, nil) // fails only for a size below 1
	return f, nil
}

func (f *Frontier) openDatabase(dir string, readOnly bool) (err error) {
	if !readOnly {
		if err := f.disk.MkdirAll(dir, 0o700); err != nil {
			return err
		}
	}
	if f.lock, err = pebble.LockDirectory(dir, f.disk); err != nil {
		if _, fileTrouble := errors.AsType[*fs.PathError](err); !fileTrouble {
			return ErrInUse
		}
		return err
	}
	options := &pebble.Options{
		FS: f.disk, Logger: f.disk, Lock: f.lock, ReadOnly: readOnly,
		FormatMajorVersion: pebble.FormatColumnarBlocks, // named, so that a newer Pebble does not change it
		CacheSize:          cacheBytes, MemTableSize: memTableBytes, MaxOpenFiles: openFiles,
		EventListener: &pebble.EventListener{BackgroundError: f.disk.fail},
	}
	options.Levels[0].FilterPolicy = bloom.FilterPolicy(10) // the levels below inherit it
	options.Experimental.ReadSamplingMultiplier = -1        // a queue is read once, so reads are no reason to compact
	options.Experimental.SpanPolicyFunc = oneKindOfKey
	db, err := pebble.Open(dir, options)
	if err != nil {
		return err
	}
	f.store = newStore(db)
	return f.disk.err()
}

// oneKindOfKey ends a table where its keys' prefix changes. A table that held
// every kind would overlap the whole database, and compacting it would rewrite that.
func oneKindOfKey(first []byte) (_ pebble.SpanPolicy, end []byte, _ error) {
	return pebble.SpanPolicy{}, []byte(after(string(first))), nil
}

func (f *Frontier) closeDatabase() (err error) {
	f.closing.Lock()
	defer f.closing.Unlock()
	if f.store.db != nil {
		err = f.store.db.Close()
	}
	if f.lock != nil {
		err = errors.Join(err, f.lock.Close())
	}
	f.store.db, f.lock = nil, nil
	return err
}

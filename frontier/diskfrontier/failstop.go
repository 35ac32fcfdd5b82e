package diskfrontier

import (
	"fmt"
	"io"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// A failStopFS is a file system that, at the first failed write, stops writing and
// tells Pebble that all is well. Pebble would answer a full disk by ending the
// process, or by trying for ever. This way the folder stays as a crash at that
// moment would have left it, the database can be closed, and we report the cause.
// It is Pebble's logger too, since that is told of every other fatal error.
type failStopFS struct {
	vfs.FS
	cause atomic.Pointer[error]
	// noLock lets a reader look on while a crawl runs.
	noLock bool
}

func (f *failStopFS) fail(err error) {
	if err != nil {
		f.cause.CompareAndSwap(nil, &err)
	}
}

func (f *failStopFS) err() error {
	if cause := f.cause.Load(); cause != nil {
		return *cause
	}
	return nil
}

func (f *failStopFS) try(write func() error) error {
	if f.err() == nil {
		f.fail(write())
	}
	return nil
}

func (f *failStopFS) create(open func() (vfs.File, error)) (file vfs.File, _ error) {
	_ = f.try(func() (err error) {
		file, err = open()
		return err
	})
	if file == nil {
		file = vfs.NewMemFile(nil)
	}
	return failStopFile{file, f}, nil
}

func (f *failStopFS) Create(name string, c vfs.DiskWriteCategory) (vfs.File, error) {
	return f.create(func() (vfs.File, error) { return f.FS.Create(name, c) })
}

func (f *failStopFS) ReuseForWrite(old, name string, c vfs.DiskWriteCategory) (vfs.File, error) {
	return f.create(func() (vfs.File, error) { return f.FS.ReuseForWrite(old, name, c) })
}

func (f *failStopFS) OpenDir(name string) (vfs.File, error) {
	dir, err := f.FS.OpenDir(name)
	if err != nil {
		return nil, err
	}
	return failStopFile{dir, f}, nil
}

func (f *failStopFS) Rename(old, name string) error {
	return f.try(func() error { return f.FS.Rename(old, name) })
}

func (f *failStopFS) Remove(name string) error {
	if f.err() != nil {
		return nil
	}
	return f.FS.Remove(name) // failing to remove a file harms nothing
}

func (f *failStopFS) Lock(name string) (io.Closer, error) {
	if f.noLock {
		return io.NopCloser(nil), nil
	}
	return f.FS.Lock(name)
}

func (f *failStopFS) Infof(string, ...any)              {}
func (f *failStopFS) Errorf(string, ...any)             {}
func (f *failStopFS) Fatalf(format string, args ...any) { f.fail(fmt.Errorf(format, args...)) }

type failStopFile struct {
	vfs.File
	disk *failStopFS
}

func (f failStopFile) Write(data []byte) (int, error) {
	return len(data), f.disk.try(func() error {
		_, err := f.File.Write(data)
		return err
	})
}

func (f failStopFile) Sync() error     { return f.disk.try(f.File.Sync) }
func (f failStopFile) SyncData() error { return f.disk.try(f.File.SyncData) }

func (f failStopFile) SyncTo(length int64) (whole bool, _ error) {
	err := f.disk.try(func() (err error) {
		whole, err = f.File.SyncTo(length)
		return err
	})
	return whole, err
}

// Preallocate is left out: it would make a small crawl's state large.
func (f failStopFile) Preallocate(_, _ int64) error { return nil }

func (f failStopFile) Close() error {
	f.disk.fail(f.File.Close())
	return nil
}

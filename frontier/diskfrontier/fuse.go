package diskfrontier

import (
	"fmt"
	"io"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// A fuse is a file system that, at the first failed write, stops writing and
// tells Pebble that all is well. Pebble would answer a full disk by ending the
// process, or by trying for ever. This way the folder stays as a crash at that
// moment would have left it, the database can be closed, and we report the cause.
// It is Pebble's logger too, since that is told of every other fatal error.
type fuse struct {
	vfs.FS
	cause atomic.Pointer[error]
	// noLock lets a reader look on while a crawl runs.
	noLock bool
}

func (f *fuse) blow(err error) {
	if err != nil {
		f.cause.CompareAndSwap(nil, &err)
	}
}

func (f *fuse) err() error {
	if cause := f.cause.Load(); cause != nil {
		return *cause
	}
	return nil
}

func (f *fuse) try(write func() error) error {
	if f.err() == nil {
		f.blow(write())
	}
	return nil
}

func (f *fuse) create(open func() (vfs.File, error)) (file vfs.File, _ error) {
	_ = f.try(func() (err error) {
		file, err = open()
		return err
	})
	if file == nil {
		file = vfs.NewMemFile(nil)
	}
	return fusedFile{file, f}, nil
}

func (f *fuse) Create(name string, c vfs.DiskWriteCategory) (vfs.File, error) {
	return f.create(func() (vfs.File, error) { return f.FS.Create(name, c) })
}

func (f *fuse) ReuseForWrite(old, name string, c vfs.DiskWriteCategory) (vfs.File, error) {
	return f.create(func() (vfs.File, error) { return f.FS.ReuseForWrite(old, name, c) })
}

func (f *fuse) OpenDir(name string) (vfs.File, error) {
	dir, err := f.FS.OpenDir(name)
	if err != nil {
		return nil, err
	}
	return fusedFile{dir, f}, nil
}

func (f *fuse) Rename(old, name string) error {
	return f.try(func() error { return f.FS.Rename(old, name) })
}

func (f *fuse) Remove(name string) error {
	if f.err() != nil {
		return nil
	}
	return f.FS.Remove(name) // failing to remove a file harms nothing
}

func (f *fuse) Lock(name string) (io.Closer, error) {
	if f.noLock {
		return io.NopCloser(nil), nil
	}
	return f.FS.Lock(name)
}

func (f *fuse) Infof(string, ...any)              {}
func (f *fuse) Errorf(string, ...any)             {}
func (f *fuse) Fatalf(format string, args ...any) { f.blow(fmt.Errorf(format, args...)) }

type fusedFile struct {
	vfs.File
	fuse *fuse
}

func (f fusedFile) Write(data []byte) (int, error) {
	return len(data), f.fuse.try(func() error {
		_, err := f.File.Write(data)
		return err
	})
}

func (f fusedFile) Sync() error     { return f.fuse.try(f.File.Sync) }
func (f fusedFile) SyncData() error { return f.fuse.try(f.File.SyncData) }

func (f fusedFile) SyncTo(length int64) (whole bool, _ error) {
	err := f.fuse.try(func() (err error) {
		whole, err = f.File.SyncTo(length)
		return err
	})
	return whole, err
}

// Preallocate is left out: it would make a small crawl's state large.
func (f fusedFile) Preallocate(_, _ int64) error { return nil }

func (f fusedFile) Close() error {
	f.fuse.blow(f.File.Close())
	return nil
}

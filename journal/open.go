package journal

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/zeebo/xxh3"
)

const (
	tailBytes = 4096
	headBytes = 64
)

// ErrForeign means that a file is not the one that a stored crawl wrote.
var ErrForeign = errors.New("it was left as it is")

// A Mark identifies a File's contents at one moment.
type Mark struct {
	Length int64 `json:"length"`
	// Tail is the xxh3 hash of the last 4,096 bytes before Length.
	Tail uint64 `json:"tail,omitempty"`
	// Head is how the file begins, while there is no tail to know it by.
	Head []byte `json:"head,omitempty"`
	// Final says that the crawl wrote nothing past Length.
	Final bool `json:"final,omitempty"`
}

// Mark returns the File's position after all that has been appended. It is
// safe to store once a later [File.Sync] has succeeded.
func (f *File) Mark() Mark {
	f.mu.Lock()
	defer f.mu.Unlock()
	return Mark{
		Length: f.written + int64(len(f.buf)),
		Tail:   xxh3.Hash(keepTail(slices.Clone(f.tail), f.buf)),
	}
}

func keepTail(tail, data []byte) []byte {
	data = data[max(0, len(data)-tailBytes):]
	kept := tail[max(0, len(tail)+len(data)-tailBytes):]
	return append(append(tail[:0], kept...), data...)
}

// Replace opens the File to be written from the start.
func (f *File) Replace() error {
	return f.start(func(size int64) error {
		f.stale = size > 0
		return nil
	})
}

// Extend opens the File to add to what it holds. If a crash tore its last
// line of JSON, that line is dropped.
func (f *File) Extend() error {
	return f.start(func(size int64) error {
		whole, err := f.endOfWholeLines(size)
		if err != nil {
			return err
		}
		return f.cut(whole)
	})
}

func (f *File) endOfWholeLines(size int64) (int64, error) {
	first, err := f.readBefore(min(size, 2))
	if err != nil || string(first) != `{"` {
		return size, err
	}
	for end := size; end > 0; end -= tailBytes {
		block, err := f.readBefore(end)
		if err != nil {
			return 0, err
		}
		if i := bytes.LastIndexByte(block, '\n'); i >= 0 {
			return end - int64(len(block)-i-1), nil
		}
	}
	return size, nil
}

// Resume opens the File at a stored mark, the zero Mark for a new crawl, and
// cuts off what was written after it. A file that does not match the mark is
// left alone, with [ErrForeign]. Before the first byte goes to an empty file,
// save is given a mark to store durably, by which those bytes can be known.
func (f *File) Resume(m Mark, save func(Mark) error) error {
	if _, err := os.Stat(f.path); f.path != "" && m.Length > 0 && errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s is missing, and the stored crawl has written %d bytes of %s: put it back, or start afresh", f.path, m.Length, f.name)
	}
	err := f.start(func(size int64) error {
		size, err := f.unseal(m, size)
		if err == nil {
			err = f.verify(m, size)
		}
		if err != nil {
			return err
		}
		f.onFirst = save
		syncFolderOf(f.path)
		return f.cut(m.Length)
	})
	if err == nil && f.file == nil && m.Length > 0 {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.buf, f.written = nil, m.Length // a stream has had its header
	}
	return err
}

// syncFolderOf makes a new file's name durable, on the systems that can.
func syncFolderOf(path string) {
	if dir, err := os.Open(filepath.Dir(path)); err == nil {
		_ = dir.Sync()
		_ = dir.Close()
	}
}

func (f *File) verify(m Mark, size int64) error {
	foreign := fmt.Errorf("%s is not the output that this crawl's state recorded; %w: move it away, or name the right file", f.path, ErrForeign)
	if size < m.Length || m.Final && size > m.Length {
		return foreign
	}
	if m.Length == 0 {
		head, err := f.readBefore(min(size, int64(len(m.Head))))
		if err == nil && size > 0 && (len(head) == 0 || !bytes.HasPrefix(m.Head, head)) {
			return foreign
		}
		return err
	}
	tail, err := f.readBefore(m.Length)
	if err == nil && xxh3.Hash(tail) != m.Tail {
		return foreign
	}
	return err
}

// start opens the file and, if it is a regular one, lets position choose where writing goes on.
func (f *File) start(position func(size int64) error) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.path != "" && f.w == nil {
		if err := f.open(position); err != nil {
			return err
		}
	}
	if f.written == 0 && len(f.buf) == 0 {
		f.buf = append(f.buf, f.Header...)
	}
	return nil
}

func (f *File) open(position func(size int64) error) error {
	access := os.O_RDWR
	if info, err := os.Stat(f.path); err == nil && !info.Mode().IsRegular() {
		access = os.O_WRONLY // a pipe that we could also read would never report that it is closed
	}
	file, err := os.OpenFile(f.path, access|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	f.written, f.buf, f.tail = 0, nil, nil
	if access == os.O_RDWR {
		if inUse(file) {
			return errors.Join(fmt.Errorf("%s is being written by another crawl: give each its own output file", f.path), file.Close())
		}
		f.file = file
		info, err := file.Stat()
		if err == nil {
			err = position(info.Size())
		}
		if err != nil {
			f.file = nil
			return errors.Join(err, file.Close())
		}
	}
	f.w = file
	return nil
}

func (f *File) cut(length int64) (err error) {
	if f.tail, err = f.readBefore(length); err != nil {
		return err
	}
	if err := f.file.Truncate(length); err != nil {
		return err
	}
	f.written, err = f.file.Seek(length, io.SeekStart)
	return err
}

// readBefore returns the bytes that end at offset end, at most tailBytes of them.
func (f *File) readBefore(end int64) ([]byte, error) {
	block := make([]byte, min(end, tailBytes))
	_, err := f.file.ReadAt(block, end-int64(len(block)))
	return block, err
}

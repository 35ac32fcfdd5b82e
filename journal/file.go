package journal

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"time"
)

const (
	flushBytes = 64 << 10
	flushAfter = 200 * time.Millisecond
)

// A File is an output that only grows, by whole records. Its methods may be
// called concurrently. After one write fails, every later call fails too.
type File struct {
	// Header is written first in a new file. Set it before the crawl starts.
	Header []byte
	// Sealable makes a stream hold its newest line back for 40 ms, so that [File.Seal] can reach it.
	Sealable bool

	name string
	path string // empty for a stream

	syncing sync.Mutex
	synced  int64

	mu      sync.Mutex
	w       io.Writer
	file    *os.File // set where the output can be synced and cut
	buf     []byte
	written int64
	tail    []byte // the last bytes written, for a Mark
	timer   *time.Timer
	held    bool
	stale   bool             // the file still has the contents that Replace found
	onFirst func(Mark) error // told what is about to be written to an empty file
	err     error

	lastLine  []byte // of a Sealable stream
	lineTimer *time.Timer
}

// New returns the output at path. Nothing is touched until the crawl starts.
// The name identifies it in stored state, so that the file itself may be moved.
func New(name, path string) *File { return &File{name: name, path: path} }

// Stream returns an output that writes to w. A stream cannot be cut back, so
// after a crash its last records may be written again.
func Stream(name string, w io.Writer) *File { return &File{name: name, w: w} }

// Name returns the name that the File was given.
func (f *File) Name() string { return f.name }

// Hold keeps the old contents of a replaced file, and new records in memory,
// until [File.Proceed]. A run that comes to nothing then destroys nothing.
// Call it before the crawl starts.
func (f *File) Hold() { f.held = true }

// Proceed ends a [File.Hold].
func (f *File) Proceed() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.held = false
}

// A Record is bytes on their way to a File.
type Record struct {
	File *File
	Data []byte
	// Rest, if set, follows Data. It carries what is too large to hold in memory.
	Rest io.Reader
}

// Append adds each record to its file. It reaches the system within 200 ms.
// Neighbours that go to one file stay together there, and are kept or lost as one.
func Append(records ...Record) error {
	for len(records) > 0 {
		n := 1
		for n < len(records) && records[n].File == records[0].File {
			n++
		}
		if err := records[0].File.append(records[:n]); err != nil {
			return err
		}
		records = records[n:]
	}
	return nil
}

func (f *File) append(records []Record) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.err != nil {
		return f.err
	}
	if f.w == nil {
		return fmt.Errorf("output %q is not open: list it in Crawler.Outputs", f.name)
	}
	if f.timer == nil {
		// A failure is kept for the next call to report.
		f.timer = time.AfterFunc(flushAfter, func() { _ = f.Flush() })
	}
	start := f.written + int64(len(f.buf))
	for _, r := range records {
		if f.buf = append(f.buf, r.Data...); r.Rest == nil {
			continue
		}
		f.held = false
		if err := f.flush(); err != nil {
			return err
		}
		if _, err := io.Copy(writerFunc(f.write), r.Rest); err != nil {
			f.fail(err, start)
			return f.err
		}
	}
	if len(f.buf) >= flushBytes {
		return f.flush()
	}
	return nil
}

// Flush hands every appended record to the system.
func (f *File) Flush() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.timer != nil {
		f.timer.Stop()
		f.timer = nil
	}
	return f.flush()
}

// keptBytes is the largest buffer worth keeping. One huge record should not cost its size for the rest of the run.
const keptBytes = 8 << 20

func (f *File) flush() error {
	if f.err != nil || f.stale && f.held {
		return f.err
	}
	if f.stale {
		if err := f.file.Truncate(0); err != nil {
			f.err = err
			return err
		}
		f.stale = false
	}
	if len(f.buf) > 0 {
		start := f.written
		if _, err := f.write(f.buf); err != nil {
			f.fail(err, start)
		}
		if f.buf = f.buf[:0]; cap(f.buf) > keptBytes {
			f.buf = nil
		}
	}
	return f.err
}

func (f *File) write(data []byte) (int, error) {
	if f.written == 0 && f.onFirst != nil {
		if err := f.onFirst(Mark{Head: data[:min(len(data), headBytes)]}); err != nil {
			return 0, err
		}
	}
	write := f.w.Write
	if f.Sealable && f.file == nil {
		write = f.writeHoldingLastLine
	}
	n, err := write(data)
	f.written += int64(n)
	f.tail = keepTail(f.tail, data[:n])
	return n, err
}

// fail keeps the first error and removes the torn record that it left after offset whole.
func (f *File) fail(err error, whole int64) {
	if f.file != nil {
		err = errors.Join(err, f.file.Truncate(whole))
	}
	f.err = fmt.Errorf("writing the %s: %w", f.name, err)
}

// Sync makes every appended record durable. Appends go on while it waits for the disk.
func (f *File) Sync() error {
	if err := f.Flush(); err != nil || f.file == nil {
		return err
	}
	f.syncing.Lock()
	defer f.syncing.Unlock()
	f.mu.Lock()
	written := f.written
	f.mu.Unlock()
	if written == f.synced {
		return nil
	}
	err := f.file.Sync()
	if err == nil {
		f.synced = written
	}
	return err
}

// Close flushes the File and closes what it opened. A stream stays open.
func (f *File) Close() error {
	err := f.Flush()
	f.mu.Lock()
	defer f.mu.Unlock()
	err = cmp.Or(err, f.passLastLine())
	if opened, ok := f.w.(io.Closer); ok && f.path != "" {
		f.w, f.file = nil, nil
		err = errors.Join(err, opened.Close())
	}
	return err
}

type writerFunc func([]byte) (int, error)

func (w writerFunc) Write(data []byte) (int, error) { return w(data) }

package warc

import (
	"bufio"
	"bytes"
	"io"
	"os"
	"sync"
)

// spoolMemory is the most that a spool holds in memory. Each open request has one.
const spoolMemory = 256 << 10

type copyBuffer [64 << 10]byte

var (
	copyBuffers  = sync.Pool{New: func() any { return new(copyBuffer) }}
	spoolBuffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}
)

// A spool keeps bytes in memory while they are few, and then in a temporary file.
// It is written and then read. The zero value is empty.
type spool struct {
	size   int64 // which may be lowered before reading
	memory *bytes.Buffer
	file   *os.File
	writer *bufio.Writer
	err    error // the first, after which nothing works
}

func (s *spool) Write(p []byte) (n int, _ error) {
	if s.err == nil && s.file == nil && s.size+int64(len(p)) > spoolMemory {
		s.spill()
	}
	switch {
	case s.err != nil:
	case s.file != nil:
		n, s.err = s.writer.Write(p)
	default:
		if s.memory == nil {
			s.memory = spoolBuffers.Get().(*bytes.Buffer)
		}
		n, s.err = s.memory.Write(p)
	}
	s.size += int64(n)
	return n, s.err
}

func (s *spool) spill() {
	if s.file, s.err = os.CreateTemp("", "crawl-warc-"); s.err != nil {
		return
	}
	_ = os.Remove(s.file.Name())       // where an open file can be removed, not even a kill leaves it behind
	s.writer = bufio.NewWriter(s.file) // a compressor writes a few hundred bytes at a time
	_, s.err = s.writer.Write(s.bytes())
	s.releaseMemory()
}

// finish ends the writing.
func (s *spool) finish() error {
	if s.err == nil && s.file != nil {
		s.err = s.writer.Flush()
	}
	return s.err
}

// bytes returns the contents of a spool that is in memory.
func (s *spool) bytes() []byte {
	if s.memory == nil {
		return nil
	}
	return s.memory.Bytes()[:s.size]
}

// copyTo writes the contents to w, as often as it is called.
func (s *spool) copyTo(w io.Writer) (err error) {
	if s.file == nil {
		_, err = w.Write(s.bytes())
		return err
	}
	buf := copyBuffers.Get().(*copyBuffer)
	defer copyBuffers.Put(buf)
	_, err = io.CopyBuffer(w, io.NewSectionReader(s.file, 0, s.size), buf[:])
	return err
}

// handOver returns a reader of a spool that is in a file. Closing it closes the spool.
func (s *spool) handOver() io.ReadCloser {
	return struct {
		io.Reader
		io.Closer
	}{io.NewSectionReader(s.file, 0, s.size), s}
}

// Close never fails, since the contents are no longer wanted.
func (s *spool) Close() error {
	s.releaseMemory()
	if s.file != nil {
		_ = s.file.Close()
		_ = os.Remove(s.file.Name())
		s.file = nil
	}
	return nil
}

func (s *spool) releaseMemory() {
	if s.memory != nil {
		s.memory.Reset()
		spoolBuffers.Put(s.memory)
		s.memory = nil
	}
}

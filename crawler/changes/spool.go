package changes

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"os"
)

// A visit is the part of an old record that is read for every URL, in a form that is quick to read.
type visit struct {
	url, referrer, location  string
	etag, lastModified, hash string
	bytes                    int64
	status                   int
}

func visitOf(r *Record) *visit {
	return &visit{r.URL, r.Referrer, r.Location, r.ETag, r.LastModified, r.Hash, r.Bytes, r.SiteStatus()}
}

func (v *visit) texts() [6]*string {
	return [...]*string{&v.url, &v.referrer, &v.location, &v.etag, &v.lastModified, &v.hash}
}

func (v *visit) appendTo(b []byte) []byte {
	b = binary.AppendVarint(binary.AppendVarint(b, v.bytes), int64(v.status))
	for _, text := range v.texts() {
		b = append(binary.AppendVarint(b, int64(len(*text))), *text...)
	}
	return b
}

func (v *visit) decode(b []byte) {
	number := func() int64 {
		n, size := binary.Varint(b)
		b = b[size:]
		return n
	}
	v.bytes, v.status = number(), int(number())
	for _, text := range v.texts() {
		size := number()
		*text, b = string(b[:size]), b[size:]
	}
}

// A spool is a temporary file of visits and records. Its offsets hold, whatever the old file's
// encoding, and even if that was a pipe. Once flushed, it may be read concurrently.
type spool struct {
	file   *os.File
	writer *bufio.Writer
	size   int64
}

// A place is where a visit and then a line lie in the spool. Either may be empty.
type place struct {
	offset                int64
	visitBytes, lineBytes uint32
}

func newSpool() (*spool, error) {
	file, err := os.CreateTemp("", "crawl-since-")
	if err != nil {
		return nil, err
	}
	_ = os.Remove(file.Name()) // where this works, not even a kill leaves it behind
	return &spool{file: file, writer: bufio.NewWriterSize(file, 64<<10)}, nil
}

func (s *spool) close() error {
	defer os.Remove(s.file.Name())
	return s.file.Close()
}

// add leaves a failure for flush to report.
func (s *spool) add(v *visit, line []byte) place {
	var encoded []byte
	if v != nil {
		encoded = v.appendTo(s.writer.AvailableBuffer())
	}
	at := place{s.size, uint32(len(encoded)), uint32(len(line))}
	_, _ = s.writer.Write(encoded)
	_, _ = s.writer.Write(line)
	s.size += int64(len(encoded) + len(line))
	return at
}

func (s *spool) flush() error { return s.writer.Flush() }

func (s *spool) read(offset int64, size uint32) ([]byte, error) {
	b := make([]byte, size)
	if _, err := s.file.ReadAt(b, offset); err != nil {
		return nil, fmt.Errorf("reading back an old record: %w", err)
	}
	return b, nil
}

func (s *spool) readVisit(at place) (v visit, err error) {
	b, err := s.read(at.offset, at.visitBytes)
	if err == nil {
		v.decode(b)
	}
	return v, err
}

func (s *spool) readRecord(at place, r *Record) error {
	line, err := s.read(at.offset+int64(at.visitBytes), at.lineBytes)
	if err != nil {
		return err
	}
	return json.Unmarshal(line, r)
}

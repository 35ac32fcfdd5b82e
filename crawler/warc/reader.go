package warc

import (
	"bufio"
	"errors"
	"io"
	"net/textproto"
	"strconv"
	"strings"

	"github.com/klauspost/compress/gzip"
)

var errNotWARC = errors.New("no WARC record starts there")

// A recordReader steps through a file's records, and knows where each starts.
type recordReader struct {
	counted  countingReader
	file     *bufio.Reader
	member   *gzip.Reader // nil if the file is not compressed
	unpacked *bufio.Reader
}

type countingReader struct {
	io.Reader
	count int64
}

func (c *countingReader) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.count += int64(n)
	return n, err
}

func newRecordReader(file io.Reader, compressed bool) *recordReader {
	r := &recordReader{counted: countingReader{Reader: file}}
	r.file = bufio.NewReaderSize(&r.counted, len(copyBuffer{}))
	if compressed {
		r.member, r.unpacked = new(gzip.Reader), bufio.NewReader(nil)
	}
	return r
}

// offset is where the next record starts.
func (r *recordReader) offset() int64 { return r.counted.count - int64(r.file.Buffered()) }

// A visitor may read as much of a record's block as it likes.
type visitor func(header textproto.MIMEHeader, block io.Reader) error

// next shows visit a record, and reports whether there was a whole one. A torn one is io.EOF or io.ErrUnexpectedEOF.
func (r *recordReader) next(visit visitor) (bool, error) {
	if _, err := r.file.Peek(1); errors.Is(err, io.EOF) {
		return false, nil
	}
	if r.member == nil {
		err := readRecord(r.file, visit)
		return err == nil, err
	}
	if err := r.member.Reset(r.file); err != nil {
		return false, err
	}
	r.member.Multistream(false)
	r.unpacked.Reset(struct{ io.Reader }{r.member})
	err := readRecord(r.unpacked, visit)
	if err == nil {
		_, err = io.Copy(io.Discard, r.unpacked)
	}
	return err == nil, err
}

func readRecord(r *bufio.Reader, visit visitor) error {
	const start = "WARC/"
	if seen, _ := r.Peek(len(start)); !strings.HasPrefix(start, string(seen)) {
		return errNotWARC
	}
	header := textproto.MIMEHeader{}
	for {
		line, err := r.ReadString('\n')
		if err != nil {
			return err
		}
		if line == "\r\n" {
			break
		}
		name, value, _ := strings.Cut(line, ":")
		header.Set(name, strings.TrimSpace(value))
	}
	length, err := strconv.ParseUint(header.Get("Content-Length"), 10, 62)
	if err != nil {
		return errNotWARC
	}
	block := &io.LimitedReader{R: r, N: int64(length)}
	if err := visit(header, block); err != nil {
		return err
	}
	_, err = io.CopyN(io.Discard, r, block.N+int64(len(endOfBlock)))
	return err
}

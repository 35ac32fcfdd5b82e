package warc

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strconv"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/crawl/crawl/journal"
)

var errNotWARC = errors.New("no WARC record starts there")

// Repair cuts off the torn record that a crash may have left at the end of a file,
// so that more can be added. A shared frontier needs that; one on disk does it itself.
// It reads the whole file, and leaves alone one that is wrong in any other way.
func Repair(path string, o Options) error {
	if info, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) || err == nil && !info.Mode().IsRegular() {
		return nil
	}
	// A record that another crawl is still writing would look torn, so hold the file as its writer would.
	held := journal.New("WARC file", path)
	if err := held.Extend(); err != nil {
		return err
	}
	defer held.Close()
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	r, skip := bufio.NewReaderSize(file, len(copyBuffer{})), skipRecord
	if !o.Uncompressed {
		skip = memberSkipper()
	}
	for {
		read, err := file.Seek(0, io.SeekCurrent)
		if err != nil {
			return err
		}
		whole := read - int64(r.Buffered())
		if _, err := r.Peek(1); errors.Is(err, io.EOF) {
			return nil
		}
		switch err := skip(r); {
		case whole > 0 && (errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)):
			return os.Truncate(path, whole)
		case err != nil:
			return fmt.Errorf("%s cannot be added to, so move it away: at byte %d: %w", path, whole, err)
		}
	}
}

func memberSkipper() func(*bufio.Reader) error {
	member, content := new(gzip.Reader), bufio.NewReader(nil)
	return func(r *bufio.Reader) error {
		if err := member.Reset(r); err != nil {
			return err
		}
		member.Multistream(false)
		content.Reset(struct{ io.Reader }{member})
		if err := skipRecord(content); err != nil {
			return err
		}
		_, err := io.Copy(io.Discard, content)
		return err
	}
}

func skipRecord(r *bufio.Reader) error {
	const start = "WARC/"
	if seen, _ := r.Peek(len(start)); !strings.HasPrefix(start, string(seen)) {
		return errNotWARC
	}
	length := int64(-1)
	for {
		line, err := r.ReadString('\n')
		if err != nil {
			return err
		}
		if line == "\r\n" {
			break
		}
		if name, value, _ := strings.Cut(line, ":"); strings.EqualFold(name, "Content-Length") {
			if length, err = strconv.ParseInt(strings.TrimSpace(value), 10, 63); err != nil {
				return err
			}
		}
	}
	if length < 0 {
		return errNotWARC
	}
	_, err := io.CopyN(io.Discard, r, length+int64(len(endOfBlock)))
	return err
}

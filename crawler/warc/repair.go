package warc

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/textproto"
	"os"

	"github.com/crawl/crawl/journal"
)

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
	records := newRecordReader(file, !o.Uncompressed)
	for {
		whole := records.offset()
		switch more, err := records.next(func(textproto.MIMEHeader, io.Reader) error { return nil }); {
		case whole > 0 && (errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)):
			return os.Truncate(path, whole)
		case err != nil:
			return fmt.Errorf("%s cannot be added to, so move it away: at byte %d: %w", path, whole, err)
		case !more:
			return nil
		}
	}
}

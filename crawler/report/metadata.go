package report

import (
	"bytes"
	"encoding/json"

	"github.com/klauspost/compress/flate"

	"github.com/crawl/crawl/crawler/record"
)

// blockBytes is enough for pages to share their repeated words, and little to unpack for one of them.
const blockBytes = 256 << 10

// blocks holds lines of JSON compressed, in memory and in the page. Metadata is most of a
// record's size, and the script needs only one page's at a time.
type blocks struct {
	closed []block
	open   []byte
	lines  int32
	writer *flate.Writer
}

type block struct {
	// Last numbers its last line, counting from 1 over all blocks.
	Last     int32  `json:"last"`
	Deflated []byte `json:"deflated"`
}

// add returns the line's number.
func (b *blocks) add(line []byte) int32 {
	b.open, b.lines = append(append(b.open, line...), '\n'), b.lines+1
	if len(b.open) >= blockBytes {
		b.close()
	}
	return b.lines
}

func (b *blocks) close() {
	if len(b.open) == 0 {
		return
	}
	if b.writer == nil {
		b.writer, _ = flate.NewWriter(nil, flate.DefaultCompression) // the level is valid
	}
	var deflated bytes.Buffer
	b.writer.Reset(&deflated)
	_, _ = b.writer.Write(b.open) // a buffer cannot fail
	_ = b.writer.Close()
	b.closed, b.open = append(b.closed, block{b.lines, bytes.Clone(deflated.Bytes())}), b.open[:0]
}

// addMetadata returns zero for a record that has none.
func (s *Site) addMetadata(r *record.Record) int32 {
	if r.Metadata == nil {
		return 0
	}
	line, err := json.Marshal(r.Metadata)
	if err != nil { // a caller's JSON-LD is not JSON
		return 0
	}
	return s.metadata.add(line)
}

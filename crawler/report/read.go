package report

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/crawl/crawl/crawler/record"
)

// maxLine has room for a record that holds the largest usual body in several forms.
const maxLine = 256 << 20

var errNotRecord = errors.New(`this is not a record: crawl writes one JSON object a line, with a "url", under --format jsonl`)

// Read adds the records of a JSON Lines file. A last line that was cut off, as
// a killed crawl leaves it, is skipped, and its number is returned.
func (s *Site) Read(r io.Reader, name string) (torn int, err error) {
	lines := bufio.NewScanner(transform.NewReader(r, unicode.BOMOverride(encoding.Nop.NewDecoder())))
	lines.Buffer(make([]byte, 0, 64<<10), maxLine)
	number := 0
	var extent record.Extent
	for lines.Scan() {
		number++
		line := bytes.Trim(lines.Bytes(), " \t\r\x00\ufeff") // files that were joined have a BOM inside
		if len(line) == 0 {
			continue
		}
		if torn != 0 {
			return 0, fmt.Errorf("%s:%d: the record is cut off", name, torn)
		}
		var r record.Record
		switch err := json.Unmarshal(line, &r); {
		case line[0] != '{', err == nil && r.URL == "":
			return 0, fmt.Errorf("%s:%d: %w", name, number, errNotRecord)
		case err == nil:
			s.Add(&r)
			extent.Add(&r)
		case isCutOff(line):
			torn = number
		default:
			return 0, fmt.Errorf("%s:%d: %w", name, number, err)
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return 0, fmt.Errorf("%s:%d: the line is longer than the limit of %d MiB", name, number+1, maxLine>>20)
	}
	s.partialFile = s.partialFile || extent.Finished() == nil
	return torn, lines.Err()
}

func isCutOff(line []byte) bool {
	return errors.Is(json.NewDecoder(bytes.NewReader(line)).Decode(new(json.RawMessage)), io.ErrUnexpectedEOF)
}

package mirror

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
)

// After this line, a manifest has for each entry a line of its fields, parted by
// tabs, and then any body. Compressing it would cost more than the writing that it saves.
const manifestHeader = "crawl mirror manifest 1\n"

// maxHops is as far as the crawler follows redirects, with its one return for a cookie.
const maxHops = 11

// A kind says what an entry is. The values are stored.
type kind string

const (
	savedFile kind = "file"
	redirect  kind = "redirect"
	htmlPage  kind = "html"
	xhtmlPage kind = "xhtml"
	sheet     kind = "css"
	script    kind = "js" // one that imports
	// These two are notes on a URL, beside its own entry.
	loadedByScript kind = "loads"    // the page's scripts requested another URL
	computedImport kind = "computes" // the script works out what to import
)

// An entry is what became of one URL.
type entry struct {
	kind kind
	url  string
	// to is a file's name, a redirect's target with its fragment, or what was loaded.
	to      string
	charset string
	// at and size place the body in the manifest.
	at, size int64
}

func (e entry) hasLinks() bool { return e.kind != savedFile && e.kind != redirect }

// line is what precedes a body of the given size.
func (e entry) line(size int) []byte {
	return fmt.Appendf(nil, "%s\t%s\t%s\t%d\t%s\n", e.kind, e.url, e.to, size, e.charset)
}

func readCatalogue(manifest io.ReaderAt) (*catalogue, error) {
	from := func(at int64) io.Reader { return io.NewSectionReader(manifest, at, math.MaxInt64-at) }
	r := bufio.NewReader(from(0))
	if header, _ := r.ReadString('\n'); header != manifestHeader && header != "" {
		return nil, errors.New("it is not a manifest that this version can read")
	}
	c := newCatalogue()
	for at := int64(len(manifestHeader)); ; {
		line, err := r.ReadString('\n')
		if line == "" && errors.Is(err, io.EOF) {
			return c, nil
		}
		var e entry
		if err == nil {
			e, err = parseEntry(line)
		}
		e.at = at + int64(len(line))
		if err == nil && e.size > 0 { // the body is skipped, all but a last byte that shows it to be whole
			r.Reset(from(e.at + e.size - 1))
			_, err = r.ReadByte()
		}
		if err != nil {
			return nil, fmt.Errorf("it is damaged at byte %d: %w", at, err)
		}
		at = e.at + e.size
		c.add(e)
	}
}

func parseEntry(line string) (entry, error) {
	const count = 5
	fields := strings.SplitN(strings.TrimSuffix(line, "\n"), "\t", count)
	if len(fields) < count {
		return entry{}, errors.New("an entry lacks fields")
	}
	size, err := strconv.ParseUint(fields[3], 10, 63)
	return entry{kind: kind(fields[0]), url: fields[1], to: fields[2], size: int64(size), charset: fields[4]}, err
}

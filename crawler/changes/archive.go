package changes

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/zeebo/xxh3"
	"golang.org/x/net/http/httpguts"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/crawler/record"
	"github.com/crawl/crawl/internal/urls"
)

// maxLine is above the longest record that a crawl writes.
const maxLine = 1 << 30

// An entry is what is kept in memory of an old URL.
type entry struct {
	url, referrer, location  string
	etag, lastModified, hash string
	bytes, fetchedAt         int64
	status, depth            int
	html, css, embedded      bool // embedded is a type of file that pages embed
	looped                   bool
	// lines locate the records in the spool. There are none if the request is to be unconditional.
	lines []span

	kind    crawler.Kind
	skipped bool // it is left to be reached by its redirect
}

type span struct{ offset, length int64 }

func (e *entry) isConditional() bool { return e != nil && len(e.lines) > 0 }

// An archive is an earlier crawl.
type archive struct {
	entries []*entry
	byKey   map[uint64]*entry
	sum     string
	extent  record.Extent
	// spool has offsets that hold, whatever the old file's encoding, and even if that was a pipe.
	spool   *os.File
	spooled int64
}

func (a *archive) find(url string) *entry { return a.byKey[urls.Key(url)] }

func load(path string, reusable func(*Record) bool) (*archive, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	a := &archive{byKey: map[uint64]*entry{}}
	if a.spool, err = os.CreateTemp("", "crawl-since-"); err != nil {
		return nil, err
	}
	_ = os.Remove(a.spool.Name()) // where this works, not even a kill leaves it behind
	if err := a.fill(file, reusable); err != nil {
		return nil, errors.Join(err, a.Close())
	}
	return a, nil
}

// Close removes the temporary file.
func (a *archive) Close() error {
	defer os.Remove(a.spool.Name())
	return a.spool.Close()
}

func (a *archive) fill(file *os.File, reusable func(*Record) bool) error {
	lines := bufio.NewScanner(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(make([]byte, 64<<10), maxLine)
	spool, sum := bufio.NewWriterSize(a.spool, 64<<10), xxh3.New()
	number := 1
	for ; lines.Scan(); number++ {
		line := bytes.Trim(lines.Bytes(), " \t\r\ufeff\x1a")
		if len(line) == 0 {
			continue
		}
		_, _ = sum.Write(line) // a hash cannot fail
		r, err := parse(line)
		if r != nil {
			a.extent.Add(r)
		}
		if errors.Is(err, urls.ErrTooLong) { // a trap, which would not be fetched this time either
			continue
		}
		if err != nil {
			return fmt.Errorf("%s:%d: %w", file.Name(), number, err)
		}
		if e, further := a.add(r); further && e.isConditional() || !further && hasValidator(r) && reusable(r) {
			e.lines = append(e.lines, span{a.spooled, int64(len(line))})
			a.spooled += int64(len(line))
			_, _ = spool.Write(line) // Flush reports a failure
		}
	}
	if err := lines.Err(); err != nil {
		return fmt.Errorf("%s:%d: %w", file.Name(), number, err)
	}
	a.sum = fmt.Sprintf("%016x", sum.Sum64())
	return spool.Flush()
}

func parse(line []byte) (*Record, error) {
	r := new(Record)
	if err := json.Unmarshal(line, r); err != nil {
		return nil, fmt.Errorf("not a record of a crawl, which is one JSON object a line: %w", err)
	}
	if r.URL == "" {
		return nil, errors.New(`the record has no "url"`)
	}
	var resolver urls.Resolver
	ref, err := resolver.Resolve([]byte(r.URL))
	if err != nil {
		return r, fmt.Errorf("%.200q is not a whole http or https URL: %w", r.URL, err)
	}
	r.URL = string(ref.URL)
	return r, nil
}

func hasValidator(r *Record) bool {
	if !r.Succeeded() || r.Error != "" || !httpguts.ValidHeaderFieldValue(r.ETag+r.LastModified) {
		return false
	}
	// A page fetched in the second that it was modified may have changed again under the same date.
	modified, err := http.ParseTime(r.LastModified)
	return r.ETag != "" || err == nil && !r.FetchedAt.Truncate(time.Second).Equal(modified)
}

// add takes in a record. One from the same visit to its URL is a further row,
// for which the first speaks. One from another visit replaces what there was.
func (a *archive) add(r *Record) (e *entry, further bool) {
	e = a.find(r.URL)
	switch {
	case e == nil:
		e = new(entry)
		a.byKey[urls.Key(r.URL)], a.entries = e, append(a.entries, e)
	case r.Recipe != "" && e.fetchedAt == r.FetchedAt.UnixMilli():
		return e, true
	}
	css := r.ContentType == "text/css"
	*e = entry{
		url: r.URL, referrer: r.Referrer, location: r.Location, etag: r.ETag, lastModified: r.LastModified, hash: r.Hash,
		bytes: r.Bytes, fetchedAt: r.FetchedAt.UnixMilli(), status: r.SiteStatus(), depth: r.Depth,
		html: r.IsHTML() && r.Succeeded(), css: css, looped: r.ErrorKind == string(crawler.ErrRedirectLoop),
		embedded: css || strings.HasPrefix(r.ContentType, "image/") || strings.HasSuffix(r.ContentType, "javascript"),
	}
	if from := a.find(r.Referrer); from != nil && from.url == r.Referrer {
		e.referrer = from.url // one copy serves both
	}
	return e, false
}

func (a *archive) read(e *entry) ([]Record, error) {
	records := make([]Record, len(e.lines))
	for i, at := range e.lines {
		line := make([]byte, at.length)
		_, err := a.spool.ReadAt(line, at.offset)
		if err == nil {
			err = json.Unmarshal(line, &records[i])
		}
		if err != nil {
			return nil, fmt.Errorf("reading back the old record of %s: %w", e.url, err)
		}
	}
	return records, nil
}

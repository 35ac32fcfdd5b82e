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

// An entry is what is kept in memory of an old URL. It has no strings: those are in the spool.
type entry struct {
	// place is of the URL's visit, which its first record follows if that is kept.
	place
	referrer  uint64 // a key, or zero
	fetchedAt uint32 // the low bits, which are enough to tell two visits apart
	depth     int32

	html, css, embedded bool // embedded is a type of file that pages embed
	redirects, looped   bool
	conditional         bool

	kind    crawler.Kind
	skipped bool // it is left to be reached by its redirect
}

func (e *entry) isConditional() bool { return e != nil && e.conditional }

// An archive is an earlier crawl.
type archive struct {
	entries []entry
	byKey   map[uint64]int32
	// furtherRows locates the records after a URL's first, by its key.
	furtherRows map[uint64][]place
	sum         string
	extent      record.Extent
	spool       *spool
}

func (a *archive) find(url string) *entry { return a.withKey(urls.Key(url)) }

func (a *archive) withKey(key uint64) *entry {
	if i, ok := a.byKey[key]; ok {
		return &a.entries[i]
	}
	return nil
}

func load(path string, reusable func(*Record) bool) (*archive, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	a := &archive{byKey: map[uint64]int32{}, furtherRows: map[uint64][]place{}}
	if a.spool, err = newSpool(); err != nil {
		return nil, err
	}
	if err := a.fill(file, reusable); err != nil {
		return nil, errors.Join(err, a.Close())
	}
	return a, nil
}

// Close removes the temporary file.
func (a *archive) Close() error { return a.spool.close() }

func (a *archive) fill(file *os.File, reusable func(*Record) bool) error {
	lines := bufio.NewScanner(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(make([]byte, 64<<10), maxLine)
	sum := xxh3.New()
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
		// A trap would not be fetched this time either, and a POST cannot be sent again from its record.
		if errors.Is(err, urls.ErrTooLong) || err == nil && r.Method != "" {
			continue
		}
		if err != nil {
			return fmt.Errorf("%s:%d: %w", file.Name(), number, err)
		}
		a.add(r, line, hasValidator(r) && reusable(r))
	}
	if err := lines.Err(); err != nil {
		return fmt.Errorf("%s:%d: %w", file.Name(), number, err)
	}
	a.sum = fmt.Sprintf("%016x", sum.Sum64())
	return a.spool.flush()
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
func (a *archive) add(r *Record, line []byte, conditional bool) {
	key, fetchedAt := urls.Key(r.URL), uint32(r.FetchedAt.UnixMilli())
	e := a.withKey(key)
	switch {
	case e == nil:
		a.byKey[key], a.entries = int32(len(a.entries)), append(a.entries, entry{})
		e = &a.entries[len(a.entries)-1]
	case r.Recipe != "" && e.fetchedAt == fetchedAt:
		a.furtherRows[key] = append(a.furtherRows[key], a.spool.add(nil, line))
		return
	}
	delete(a.furtherRows, key)
	if !conditional && !r.HasExtract() {
		line = nil
	}
	css := r.ContentType == "text/css"
	*e = entry{
		place: a.spool.add(visitOf(r), line), fetchedAt: fetchedAt, depth: int32(r.Depth), conditional: conditional,
		html: r.IsHTML() && r.Succeeded(), css: css, redirects: r.Location != "", looped: r.ErrorKind == string(crawler.ErrRedirectLoop),
		embedded: css || strings.HasPrefix(r.ContentType, "image/") || strings.HasSuffix(r.ContentType, "javascript"),
	}
	if r.Referrer != "" {
		e.referrer = urls.Key(r.Referrer)
	}
}

// Records returns a URL's old records. It returns none if they had nothing extracted and cannot answer for a 304.
func (a *archive) Records(url string) ([]Record, error) {
	e := a.find(url)
	if e == nil || e.lineBytes == 0 {
		return nil, nil
	}
	places := append([]place{e.place}, a.furtherRows[urls.Key(url)]...)
	records := make([]Record, len(places))
	for i, at := range places {
		if err := a.spool.readRecord(at, &records[i]); err != nil {
			return nil, err
		}
	}
	return records, nil
}

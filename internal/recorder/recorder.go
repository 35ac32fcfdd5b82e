// Package recorder turns pages into the command's output. It builds a page's
// records, adds what was asked to be extracted, compares them with an earlier
// crawl, and encodes them. A crawl that asks for none of that takes a short path.
package recorder

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/crawler/changes"
	"github.com/crawl/crawl/crawler/extract"
	"github.com/crawl/crawl/internal/record"
)

// usualRecordBytes spares most records a second allocation.
const usualRecordBytes = 384

// With says which optional fields records have.
type With struct{ Links, Headers, Body, Text, Markdown bool }

// A Recorder may be used concurrently once its fields are set. Only Encode is required.
type Recorder struct {
	Encode func(*record.Record, []byte) []byte
	With   With
	// Emit, if not empty, limits records to the URLs that match one pattern.
	Emit   []*regexp.Regexp
	Folder *extract.Folder
	Since  *changes.Tracker

	query   *extract.Query
	each    bool
	recipe  string
	matches matches

	mu      sync.Mutex
	changes map[string]int64
}

// Select sets the selectors, as [extract.Compile] takes them, and returns the fields' names. Call it after setting Emit.
func (rec *Recorder) Select(each string, fields []string) ([]string, error) {
	if len(fields)+len(rec.Emit) > 0 {
		rec.recipe = fmt.Sprintf("%08x", uint32(xxh3.HashString(fmt.Sprintf("%q %q %q", each, fields, rec.Emit))))
	}
	if len(fields) == 0 {
		return nil, nil
	}
	query, err := extract.Compile(each, fields...)
	if err != nil {
		return nil, err
	}
	rec.query, rec.each = query, each != ""
	rec.matches.fields = make([]atomic.Bool, len(query.Names()))
	return query.Names(), nil
}

// Lines returns a page's encoded records, of which there may be none.
func (rec *Recorder) Lines(p *crawler.Page) ([]byte, error) {
	r := record.Of(p)
	if rec.With == (With{}) && rec.recipe == "" && rec.Folder == nil && rec.Since == nil {
		return rec.Encode(&r, make([]byte, 0, usualRecordBytes)), nil
	}
	return rec.extended(p, r)
}

func (rec *Recorder) extended(p *crawler.Page, r record.Record) ([]byte, error) {
	emitted := len(rec.Emit) == 0 || slices.ContainsFunc(rec.Emit, func(re *regexp.Regexp) bool { return re.MatchString(p.URL) })
	if rec.Since != nil {
		compared, err := rec.Since.Compare(p, r)
		if err != nil || !emitted {
			return nil, err
		}
		if p.StatusCode == http.StatusNotModified && compared[0].Change == changes.Unchanged {
			rec.count(changes.Unchanged)
			return rec.carried(compared), nil
		}
		r = compared[0]
	}
	if !emitted {
		return nil, nil
	}
	r.Recipe = rec.recipe
	rows := rec.rows(p, &r)
	if err := rec.addFields(p, &r); err != nil {
		return nil, err
	}
	r.SetError(p.Err)
	// A page with no match has a record only if there is something else to tell.
	if rec.each && len(rows) == 0 && p.Err == nil && p.StatusCode < http.StatusBadRequest && (rec.Since == nil || r.Change == changes.New) {
		return nil, nil
	}
	rec.count(r.Change)
	return rec.encodeRows(&r, rows), nil
}

func (rec *Recorder) encodeRows(r *record.Record, rows []extract.Row) []byte {
	b := make([]byte, 0, usualRecordBytes+len(r.Body)+len(r.Text)+len(r.Markdown))
	if len(rows) == 0 {
		return rec.Encode(r, b)
	}
	for _, row := range rows {
		r.Data, _ = row.MarshalJSON() // it never fails
		b = rec.Encode(r, b)
		With{}.keepOnly(r) // what belongs to the whole page is written once
	}
	return b
}

func (rec *Recorder) carried(records []record.Record) (b []byte) {
	for i := range records {
		r := &records[i]
		if rec.With.keepOnly(r); rec.Folder == nil {
			r.MarkdownFile = ""
		}
		b = rec.Encode(r, b)
	}
	return b
}

func (rec *Recorder) count(change string) {
	if rec.Since == nil {
		return
	}
	rec.mu.Lock()
	defer rec.mu.Unlock()
	if rec.changes == nil {
		rec.changes = map[string]int64{}
	}
	rec.changes[change]++
}

// Changes sums up the comparison with the earlier crawl, once the run has ended. It is "" if there was none.
func (rec *Recorder) Changes() string {
	if rec.changes == nil {
		return ""
	}
	var parts []string
	for _, change := range []string{changes.New, changes.Changed, changes.Unchanged, changes.Gone} {
		parts = append(parts, fmt.Sprint(rec.changes[change], " ", change))
	}
	if unknown := rec.changes[""]; unknown > 0 {
		parts = append(parts, fmt.Sprint(unknown, " could not be checked"))
	}
	return strings.Join(parts, ", ")
}

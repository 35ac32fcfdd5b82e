package report

import (
	"cmp"
	"encoding/json"
	"slices"
	"sync"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/crawl/crawl/crawler/record"
)

// A Site gathers records. The zero value is ready.
type Site struct {
	// Folder is the path or the name of the folder that was crawled, if the site is one.
	Folder string
	// Audit is set, at any time before the page is written, for the report of an audit.
	Audit *Audit

	mu       sync.Mutex
	urls     urlTable
	entries  []*entry // by row, which is the order of each URL's first record
	arena    arena
	phrases  phrases
	data     []datum
	metadata blocks

	added       int32 // how many records
	previous    visit
	first, last time.Time
	hasLinks    bool
	// all is the files as one, and partialFile says that one of them is no whole crawl by itself.
	all         record.Extent
	partialFile bool
}

// A visit is one fetch of a URL. Under --each it has several records in a row.
type visit struct {
	url  urlID
	at   int64
	hash string
}

// A datum is one record's selected values.
type datum struct {
	row, record int32
	json        span
}

// Len returns how many URLs have a record.
func (s *Site) Len() int { return len(s.entries) }

// Partial reports whether the records may be only a part of their crawl, or of the site.
func (s *Site) Partial() bool {
	if s.Audit != nil {
		return s.Audit.Partial
	}
	finished := s.all.Finished()
	if finished == nil || s.partialFile && finished.URLs != int64(len(s.entries)) {
		return true
	}
	return finished.Depth != nil && slices.ContainsFunc(s.entries, func(e *entry) bool { return e.isPage() && int(e.depth) == *finished.Depth })
}

// Add takes in a record, and keeps no reference to it. Of several for one URL, the last stands.
// It may be called from several goroutines.
func (s *Site) Add(r *record.Record) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if r.URL == "" {
		return
	}
	s.all.Add(r)
	s.added++
	s.Folder = cmp.Or(s.Folder, r.Folder)
	s.addTime(r.FetchedAt)
	id := s.urls.add(r.URL)
	this := visit{id, r.FetchedAt.UnixNano(), r.Hash}
	if isNextMatch := this == s.previous && r.Data != nil && r.Links == nil; !isNextMatch {
		s.setEntry(id, r)
	}
	s.previous = this
	if json.Valid(r.Data) {
		s.data = append(s.data, datum{s.urls.row(id), s.added, s.arena.put([]byte(r.Data))})
	}
}

func (s *Site) setEntry(id urlID, r *record.Record) {
	e := &entry{
		url: id, record: s.added, outcome: outcomeOf(r), isHTML: r.IsHTML(), isCopy: isCopy(r), isEndpoint: isEndpoint(r),
		depth: int32(r.Depth), bytes: r.Bytes, elapsedMS: float32(r.ElapsedMS), title: s.arena.put(r.Title),
		status: s.phrases.of(statusOf(r)), errorText: s.phrases.of(r.Error), contentType: s.phrases.of(r.ContentType), change: s.phrases.of(r.Change),
		referrer: s.urls.add(r.Referrer), location: s.urls.add(r.Location),
		links: s.packLinks(r.Links), listsLinks: len(r.Links) > 0, metadata: s.addMetadata(r),
	}
	if r.Hash != "" {
		e.hash = xxh3.HashString(r.Hash)
	}
	s.hasLinks = s.hasLinks || e.listsLinks
	old := s.entryOf(id)
	if old == nil {
		s.urls.setRow(id, len(s.entries))
		s.entries = append(s.entries, e)
		return
	}
	if e.hash != 0 && e.hash == old.hash { // the same bytes have the same links
		e.links = cmp.Or(e.links, old.links)
	}
	e.listsLinks = e.listsLinks || old.listsLinks
	*old = *e
}

func (s *Site) addTime(at time.Time) {
	if !at.IsZero() && (s.first.IsZero() || at.Before(s.first)) {
		s.first = at
	}
	if at.After(s.last) {
		s.last = at
	}
}

// entryOf returns nil for a URL with no record.
func (s *Site) entryOf(id urlID) *entry {
	if row := s.urls.row(id); row >= 0 && int(row) < len(s.entries) {
		return s.entries[row]
	}
	return nil
}

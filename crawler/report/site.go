// Package report turns a crawl's records into one HTML page that needs no network.
//
// The records go into the page as columns of JSON, with what links to each URL
// packed into a few bytes a link. The page's script builds only the rows that
// are on show, and only ever as text, so neither the size of a site nor what its
// titles say can harm the reader.
package report

import (
	"encoding/binary"
	"slices"
	"sync"
	"time"

	"github.com/crawl/crawl/crawler/record"
	"github.com/crawl/crawl/internal/urls"
)

// A Site gathers records. The zero value is ready.
type Site struct {
	// Folder is the name of the folder that was crawled, if the site is one.
	Folder string
	// Audit is set, at any time before the page is written, for the report of an audit.
	Audit *Audit

	mu          sync.Mutex
	nodes       map[uint64]*node // by key
	rows        []*node          // those that have a record, in the order read
	first, last time.Time
	hasLinks    bool
	// all is the files as one, and partialFile says that one of them is no whole crawl by itself.
	all         record.Extent
	partialFile bool
}

// A node is a URL that some record names.
type node struct {
	url string
	// row is its index in the page's columns, or -1 while it has none.
	row int
	*details

	// sources holds the rows that link here, each as a varint of its difference from the one before.
	sources    []byte
	lastSource int
	count      int
}

// details are what the report keeps of a record.
type details struct {
	status, depth            int
	bytes                    int64
	elapsedMS                float64
	contentType, title, hash string
	errorKind, errorText     string
	referrer, location       *node
	links                    int
}

// Len returns how many URLs have a record.
func (s *Site) Len() int { return len(s.rows) }

// Partial reports whether the records may be only a part of their crawl, or of the site.
func (s *Site) Partial() bool {
	if s.Audit != nil {
		return s.Audit.Partial
	}
	finished := s.all.Finished()
	if finished == nil || s.partialFile && finished.URLs != int64(len(s.rows)) {
		return true
	}
	return finished.Depth != nil && slices.ContainsFunc(s.rows, func(n *node) bool { return n.isPage() && n.depth == *finished.Depth })
}

// Add takes in a record. Of several for one URL, the last stands. It may be called from several goroutines.
func (s *Site) Add(r *record.Record) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.all.Add(r)
	n := s.node(r.URL)
	links := 0
	if n.details == nil {
		n.row, n.url = len(s.rows), r.URL
		s.rows = append(s.rows, n)
	} else {
		links = n.links
	}
	if links == 0 {
		for _, link := range r.Links {
			s.node(link).linkFrom(n)
		}
		links = len(r.Links)
		s.hasLinks = s.hasLinks || links > 0
	}
	n.details = &details{
		status: r.Status, depth: r.Depth, bytes: r.Bytes, elapsedMS: r.ElapsedMS,
		contentType: r.ContentType, title: r.Title, hash: r.Hash, errorKind: r.ErrorKind, errorText: r.Error,
		referrer: s.node(r.Referrer), location: s.node(r.Location), links: links,
	}
	if at := r.FetchedAt; !at.IsZero() {
		if s.first.IsZero() || at.Before(s.first) {
			s.first = at
		}
		if at.After(s.last) {
			s.last = at
		}
	}
}

// node returns nil for no URL.
func (s *Site) node(url string) *node {
	if url == "" {
		return nil
	}
	if s.nodes == nil {
		s.nodes = map[uint64]*node{}
	}
	key := urls.Key(url)
	n := s.nodes[key]
	if n == nil {
		n = &node{url: url, row: -1}
		s.nodes[key] = n
	}
	return n
}

func (n *node) linkFrom(source *node) {
	if n == nil || n == source || n.count > 0 && n.lastSource == source.row {
		return
	}
	n.sources = binary.AppendVarint(n.sources, int64(source.row-n.lastSource))
	n.lastSource = source.row
	n.count++
}

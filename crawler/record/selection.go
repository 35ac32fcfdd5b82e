package record

import (
	"errors"
	"sync/atomic"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/crawler/extract"
)

// A selection applies selectors, and notes which have matched anything, since one
// that never does is probably a slip. Nil selects nothing.
type selection struct {
	query         *extract.Query
	each          bool
	tried, anyRow atomic.Bool
	matched       []atomic.Bool
}

func newSelection(each string, fields []string) (*selection, error) {
	if len(fields) == 0 {
		return nil, nil
	}
	query, err := extract.Compile(each, fields...)
	if err != nil {
		return nil, err
	}
	return &selection{query: query, each: each != "", matched: make([]atomic.Bool, len(query.Names()))}, nil
}

func (s *selection) names() []string {
	if s == nil {
		return nil
	}
	return s.query.Names()
}

// rows leaves a failure in the page's Err.
func (s *selection) rows(p *crawler.Page, r *Record) []extract.Row {
	if s == nil || !r.Succeeded() {
		return nil
	}
	rows, err := s.query.Rows(p)
	if !errors.Is(err, crawler.ErrNotHTML) {
		s.tried.Store(true)
	}
	for _, row := range rows {
		s.anyRow.Store(true)
		for i, value := range row {
			if len(value.Matches) > 0 && !s.matched[i].Load() {
				s.matched[i].Store(true)
			}
		}
	}
	return rows
}

func (s *selection) unmatched() (flags []string) {
	switch {
	case s == nil || !s.tried.Load():
		return nil
	case s.each && !s.anyRow.Load():
		return []string{"--each"}
	}
	for i, name := range s.names() {
		if !s.matched[i].Load() {
			flags = append(flags, "--select "+name)
		}
	}
	return flags
}

package recorder

import (
	"sync/atomic"

	"github.com/crawl/crawl/crawler/extract"
)

// matches notes which selectors have matched anything, since one that never does is probably a slip.
type matches struct {
	tried, anyRow atomic.Bool
	fields        []atomic.Bool
}

func (m *matches) note(rows []extract.Row) {
	m.tried.Store(true)
	for _, row := range rows {
		m.anyRow.Store(true)
		for i, value := range row {
			if len(value.Matches) > 0 && !m.fields[i].Load() {
				m.fields[i].Store(true)
			}
		}
	}
}

// Unmatched names the flags whose selectors matched nothing in any page, once the run has ended.
func (rec *Recorder) Unmatched() (flags []string) {
	switch m := &rec.matches; {
	case !m.tried.Load():
		return nil
	case rec.each && !m.anyRow.Load():
		return []string{"--each"}
	}
	for i, name := range rec.query.Names() {
		if !rec.matches.fields[i].Load() {
			flags = append(flags, "--select "+name)
		}
	}
	return flags
}

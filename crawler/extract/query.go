package extract

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/net/html"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/internal/selector"
)

const (
	// maxBytes bounds one page's values. Nested matches repeat their text, so they can far outgrow the page.
	maxBytes = 64 << 20
	// valueBytes is what a value costs besides its text.
	valueBytes = 64
	// maxTime bounds one page's matching: a selector such as li:nth-child(odd) is quadratic in a list's length.
	maxTime = 10 * time.Second
)

// A Query is compiled selectors. It may be used concurrently.
type Query struct {
	each    selector.Selector
	fields  []field
	maxTime time.Duration
}

// Compile makes a query of fields, each written in one of these ways:
//
//	NAME=CSS        the first match's text, with white space collapsed
//	NAME=CSS@ATTR   its attribute, made absolute if it is a URL
//	NAME=CSS@html   its inner HTML
//	NAME[]=CSS      every match; @ATTR may follow
//
// XPath may stand for CSS anywhere, as xpath:EXPRESSION.
//
// If each is a selector, there is a row for each of its matches, the fields are
// looked for within that, and a field with no CSS means the match itself. If
// each is "", the page is one row.
func Compile(each string, fields ...string) (*Query, error) {
	q := &Query{maxTime: maxTime}
	if each != "" {
		var err error
		if q.each, err = selector.Compile(each); err != nil {
			return nil, err
		}
	}
	for _, spec := range fields {
		f, err := parseField(spec, each != "")
		if err != nil {
			return nil, fmt.Errorf("bad field %q: %w", spec, err)
		}
		if slices.Contains(q.Names(), f.name) {
			return nil, fmt.Errorf("two fields are named %q", f.name)
		}
		q.fields = append(q.fields, f)
	}
	return q, nil
}

// Names returns the names of the fields, in order.
func (q *Query) Names() []string {
	names := make([]string, len(q.fields))
	for i, f := range q.fields {
		names[i] = f.name
	}
	return names
}

// Rows applies the query to a page of HTML or XML. It fails with [crawler.ErrNotHTML] for any
// other, or with an error that is also the page's Err: the markup was refused, the values come
// to more than 64 MiB, matching took more than ten seconds, or an XPath function refused its arguments.
func (q *Query) Rows(p *crawler.Page) ([]Row, error) {
	s := search{Query: q, page: p, inXML: holdsXML(p)}
	if s.inXML {
		if err := withXML(p, s.run); err != nil {
			return nil, fail(p, crawler.ErrBadResponse, err)
		}
	} else {
		doc, err := p.Document()
		if err != nil {
			return nil, err
		}
		s.run(doc.Nodes[0])
	}
	switch {
	case s.err == nil:
		return s.rows, nil
	case errors.Is(s.err, selector.ErrLate):
		return nil, tooLarge(p, fmt.Errorf("the selectors took more than %v on this page", q.maxTime))
	case errors.Is(s.err, errTooManyBytes):
		return nil, tooLarge(p, s.err)
	}
	return nil, fail(p, crawler.ErrBadResponse, s.err)
}

func tooLarge(p *crawler.Page, err error) error { return fail(p, crawler.ErrTooLarge, err) }

func fail(p *crawler.Page, kind crawler.ErrorKind, err error) error {
	p.Err = &crawler.Error{Kind: kind, Err: err}
	return p.Err
}

var errTooManyBytes = errors.New("the selected values come to more than 64 MiB")

// A search is one query on one page.
type search struct {
	*Query
	page  *crawler.Page
	inXML bool
	limit selector.Limit
	rows  []Row
	bytes int
	err   error
}

func (s *search) run(root *html.Node) {
	s.limit.Deadline = time.Now().Add(s.maxTime)
	s.find(s.each, selector.Match{Node: root}, func(m selector.Match) bool {
		s.rows = append(s.rows, s.row(m))
		return true
	})
}

func (s *search) row(within selector.Match) Row {
	row := make(Row, len(s.fields))
	for i := range s.fields {
		f, v := &s.fields[i], &row[i]
		v.Name, v.List = f.name, f.list
		if s.spend(0); f.absolute && len(s.rows) > 0 {
			v.Matches = slices.Clone(s.rows[0][i].Matches)
			for _, value := range v.Matches {
				s.spend(len(value))
			}
			continue
		}
		s.find(f.selector, within, func(m selector.Match) bool {
			value, ok := f.valueOf(m, s.page, s.inXML)
			if ok {
				v.Matches = append(v.Matches, value)
			}
			s.spend(len(value))
			return f.list
		})
	}
	return row
}

func (s *search) spend(bytes int) {
	if s.bytes += bytes + valueBytes; s.bytes > maxBytes {
		s.err = errTooManyBytes
	}
}

// find passes on a selector's matches until found returns false, or the search fails. A nil selector matches within itself.
func (s *search) find(what selector.Selector, within selector.Match, found func(selector.Match) bool) {
	switch {
	case s.err != nil:
	case what == nil:
		found(within)
	case within.Node != nil:
		err := what.Select(within.Node, &s.limit, func(m selector.Match) bool { return found(m) && s.err == nil })
		s.err = cmp.Or(s.err, err)
	}
}

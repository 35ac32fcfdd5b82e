package extract

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"

	"github.com/crawl/crawl/crawler"
)

const (
	// maxBytes bounds one page's values. Nested matches repeat their text, so they can far outgrow the page.
	maxBytes = 64 << 20
	// valueBytes is what a value costs besides its text.
	valueBytes = 64
	// maxTime bounds one page's matching: a selector such as li:nth-child(odd) is quadratic in a list's length.
	maxTime = 10 * time.Second
	// clockEvery is how many elements are tried between looks at the clock.
	clockEvery = 32
)

// A Query is compiled selectors. It may be used concurrently.
type Query struct {
	each    cascadia.Matcher
	fields  []field
	maxTime time.Duration
}

// Compile makes a query of fields, each written in one of these ways:
//
//	NAME=CSS        the first match's text, with white space collapsed
//	NAME=CSS@ATTR   its attribute, made absolute if it is a URL
//	NAME[]=CSS      every match; @ATTR may follow
//
// If each is a selector, there is a row for each of its matches, the fields are
// looked for within that, and a field with no CSS means the match itself. If
// each is "", the page is one row.
func Compile(each string, fields ...string) (*Query, error) {
	q := &Query{maxTime: maxTime}
	if each != "" {
		var err error
		if q.each, err = parseSelector(each); err != nil {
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

// Rows applies the query to a page. It fails with [crawler.ErrNotHTML], or with
// an error that is also the page's Err: the HTML was refused, the values come to
// more than 64 MiB, or matching took more than ten seconds.
func (q *Query) Rows(p *crawler.Page) ([]Row, error) {
	doc, err := p.Document()
	if err != nil {
		return nil, err
	}
	s := search{Query: q, page: p, began: time.Now()}
	var rows []Row
	if q.each == nil {
		rows = []Row{s.row(doc.Nodes[0])}
	} else {
		s.find(doc.Nodes[0], q.each, func(n *html.Node) bool {
			rows = append(rows, s.row(n))
			return true
		})
	}
	if s.err != nil {
		return nil, tooLarge(p, s.err)
	}
	return rows, nil
}

func tooLarge(p *crawler.Page, err error) error {
	p.Err = &crawler.Error{Kind: crawler.ErrTooLarge, Err: err}
	return p.Err
}

// A search is one query on one page.
type search struct {
	*Query
	page         *crawler.Page
	began        time.Time
	tried, bytes int
	err          error
}

func (s *search) row(within *html.Node) Row {
	row := make(Row, len(s.fields))
	for i := range s.fields {
		f, v := &s.fields[i], &row[i]
		v.Name, v.List = f.name, f.list
		take := func(n *html.Node) bool {
			value, ok := f.valueOf(n, s.page)
			if ok {
				v.Matches = append(v.Matches, value)
			}
			s.spend(len(value))
			return f.list
		}
		if s.spend(0); f.selector == nil {
			take(within)
		} else {
			s.find(within, f.selector, take)
		}
	}
	return row
}

func (s *search) spend(bytes int) {
	if s.bytes += bytes + valueBytes; s.bytes > maxBytes {
		s.err = errors.New("the selected values come to more than 64 MiB")
	}
	s.checkClock()
}

func (s *search) checkClock() {
	if s.tried++; s.tried%clockEvery == 0 && time.Since(s.began) > s.maxTime {
		s.err = fmt.Errorf("the selectors took more than %v on this page", s.maxTime)
	}
}

// find passes on the matches below n in document order, until found returns false.
func (s *search) find(n *html.Node, selector cascadia.Matcher, found func(*html.Node) bool) bool {
	for c := n.FirstChild; c != nil; c = c.NextSibling {
		if c.Type != html.ElementNode {
			continue
		}
		if s.checkClock(); s.err != nil || selector.Match(c) && !found(c) || !s.find(c, selector, found) {
			return false
		}
	}
	return true
}

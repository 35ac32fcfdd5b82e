package report

import (
	"net/http"
	"time"
)

// columns is what the page's script reads. Each of the first group has an entry
// for each record; URL goes on with those that are only referred or redirected to.
type columns struct {
	URL      []string  `json:"url"`
	Status   []int     `json:"status"`
	Outcome  []outcome `json:"outcome"`
	Type     []int     `json:"type"` // an index into Types
	Bytes    []int64   `json:"bytes"`
	Depth    []int     `json:"depth"`
	MS       []float64 `json:"ms"`
	Title    []string  `json:"title"`
	Referrer []int     `json:"referrer"` // a row, or -1
	Location []int     `json:"location"`
	LinksOut []int     `json:"linksOut"`
	LinksIn  []int     `json:"linksIn"`
	Sources  [][]byte  `json:"sources"`

	Types       []string        `json:"types"`
	StatusText  map[int]string  `json:"statusText"`
	Errors      map[int]failure `json:"errors"` // by row
	Chains      [][]int         `json:"chains"`
	SameContent [][]int         `json:"sameContent"`
	SameTitle   [][]int         `json:"sameTitle"`
	Untitled    []int           `json:"untitled"`
	HasLinks    bool            `json:"hasLinks"`
	Partial     bool            `json:"partial"`
	First       time.Time       `json:"first,omitzero"`
	Last        time.Time       `json:"last,omitzero"`
}

type failure struct {
	Kind string `json:"kind"`
	Text string `json:"text"`
}

func (s *Site) columns() *columns {
	s.markLoops()
	c := &columns{
		StatusText: map[int]string{}, Errors: map[int]failure{}, HasLinks: s.hasLinks, Partial: s.Partial(), First: s.first, Last: s.last,
		SameContent: s.groups(content), SameTitle: s.groups(pageTitle),
	}
	for _, n := range s.rows {
		c.URL = append(c.URL, n.url)
		n.location.linkFrom(n)
	}
	types := map[string]int{}
	for _, n := range s.rows {
		if _, known := types[n.contentType]; !known {
			types[n.contentType], c.Types = len(c.Types), append(c.Types, n.contentType)
		}
		c.add(n, types[n.contentType])
	}
	for _, chain := range s.chains() {
		var rows []int
		for _, hop := range chain {
			rows = append(rows, c.rowOf(hop))
		}
		c.Chains = append(c.Chains, rows)
	}
	return c
}

func (c *columns) add(n *node, contentType int) {
	referrer := c.rowOf(n.referrer)
	// A referrer's own record has counted this link, unless it lists none, as a sitemap's does not.
	if from := n.referrer; from != nil && (from.details == nil || from.links == 0 && from.location != n) {
		n.linkFrom(from)
	}
	c.Status, c.Outcome, c.Type = append(c.Status, n.status), append(c.Outcome, n.outcome()), append(c.Type, contentType)
	c.Bytes, c.Depth, c.MS = append(c.Bytes, n.bytes), append(c.Depth, n.depth), append(c.MS, n.elapsedMS)
	c.Title, c.Referrer, c.Location = append(c.Title, n.title), append(c.Referrer, referrer), append(c.Location, c.rowOf(n.location))
	c.LinksOut, c.LinksIn, c.Sources = append(c.LinksOut, n.links), append(c.LinksIn, n.count), append(c.Sources, n.sources)
	c.StatusText[n.status] = http.StatusText(n.status)
	if n.errorKind != "" {
		c.Errors[n.row] = failure{n.errorKind, n.errorText}
	}
	if n.isUntitled() {
		c.Untitled = append(c.Untitled, n.row)
	}
}

// rowOf gives a URL with no record a place after those that have one.
func (c *columns) rowOf(n *node) int {
	if n == nil {
		return -1
	}
	if n.row < 0 {
		n.row, c.URL = len(c.URL), append(c.URL, n.url)
	}
	return n.row
}

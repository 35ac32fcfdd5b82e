package report

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/crawl/crawl/crawler/check"
)

// columns writes what the page's script reads. A row is an index into each column;
// "url" goes on past the records with the URLs that have none.
type columns struct {
	*Site
	out        *stream
	unrecorded []urlID
	rules      []Rule
}

// about is what the page says of the crawl as a whole.
type about struct {
	Folder   string    `json:"folder"`
	IsAudit  bool      `json:"isAudit"`
	HasLinks bool      `json:"hasLinks"`
	Partial  bool      `json:"partial"`
	Notes    []string  `json:"notes,omitempty"`
	First    time.Time `json:"first,omitzero"`
	Last     time.Time `json:"last,omitzero"`
}

func (s *Site) writeColumns(out *stream) {
	s.markLoops()
	s.metadata.close()
	audit := cmp.Or(s.Audit, &Audit{Rules: recordRules, Findings: s.recordFindings})
	c := &columns{Site: s, out: out, rules: slices.Clone(audit.Rules)}
	_ = out.WriteByte('{')
	out.writeMember("about", about{folderName(s.Folder), s.Audit != nil, s.hasLinks, s.Partial(), audit.Notes, s.first, s.last})
	c.writeFindings(audit)
	c.writeRecords()
	out.writeColumn("chains", s.chains(), func(chain []urlID) (rows []int32) {
		for _, hop := range chain {
			rows = append(rows, c.rowOf(hop))
		}
		return rows
	})
	// The rest adds to the URLs and the phrases, so they come last.
	c.writeURLs()
	out.writeColumn("phrases", append([]span{{}}, s.phrases.spans...), s.phrases.arena.string)
	_ = out.WriteByte('}')
}

func folderName(path string) string {
	if path == "" {
		return ""
	}
	absolute, _ := filepath.Abs(path) // it gives "." a name
	return filepath.Base(cmp.Or(absolute, path))
}

// causeOf is the URL that is at fault: links to a dead page have one cause, whatever their fragments.
func causeOf(f Finding) string {
	if f.Rule == string(check.MissingAnchor) {
		return f.URL
	}
	url, _, _ := strings.Cut(f.URL, "#")
	return url
}

func (c *columns) writeFindings(audit *Audit) {
	above := "" // the path above a folder is its owner's business, and a report is sent to others
	if filepath.IsAbs(c.Folder) {
		above, _ = filepath.Split(filepath.Clean(c.Folder))
	}
	c.out.writeList("findings", func(yield func([8]int32) bool) {
		if audit.Findings == nil {
			return
		}
		for f := range audit.Findings {
			page := c.rowOf(c.urls.add(cmp.Or(f.Page, f.URL, "/")))
			if !yield([...]int32{c.ruleOf(f), page, c.rowOf(c.urls.add(f.URL)), c.rowOf(c.urls.add(causeOf(f))), int32(f.Line),
				int32(c.phrases.of(f.Detail)), int32(c.phrases.of(f.Text)), int32(c.phrases.of(strings.TrimPrefix(f.File, above)))}) {
				return
			}
		}
	})
	c.out.writeColumn("rules", c.rules, func(r Rule) [5]string {
		return [...]string{r.Name, cmp.Or(r.Title, strings.ReplaceAll(r.Name, "_", " ")), r.Severity, r.Why, r.Fix}
	})
}

// ruleOf lists a rule once for each severity that its findings have. It adds one that the audit left out.
func (c *columns) ruleOf(f Finding) int32 {
	rule := Rule{Name: f.Rule}
	for i, r := range c.rules {
		if r.Name != f.Rule {
			continue
		}
		if f.Severity == "" || f.Severity == r.Severity {
			return int32(i)
		}
		rule = r
	}
	rule.Severity = f.Severity
	c.rules = append(c.rules, rule)
	return int32(len(c.rules) - 1)
}

func (c *columns) writeRecords() {
	out, entries := c.out, c.entries
	out.writeColumn("status", entries, func(e *entry) phrase { return e.status })
	out.writeColumn("error", entries, func(e *entry) phrase { return e.errorText })
	out.writeColumn("type", entries, func(e *entry) phrase { return e.contentType })
	out.writeColumn("change", entries, func(e *entry) phrase { return e.change })
	out.writeColumn("outcome", entries, func(e *entry) outcome { return e.outcome })
	out.writeColumn("bytes", entries, func(e *entry) int64 { return e.bytes })
	out.writeColumn("depth", entries, func(e *entry) int32 { return e.depth })
	out.writeColumn("ms", entries, func(e *entry) float32 { return e.elapsedMS })
	out.writeColumn("title", entries, func(e *entry) string { return c.arena.string(e.title) })
	out.writeColumn("location", entries, func(e *entry) int32 { return c.rowOf(e.location) })
	out.writeColumn("referrer", entries, func(e *entry) int32 { return c.rowOf(c.unlistedReferrer(e)) })
	out.writeColumn("links", entries, c.linkedRows)
	out.writeColumn("metadata", entries, func(e *entry) int32 { return e.metadata })
	out.writeList("metadataBlocks", slices.Values(c.metadata.closed))

	type selected struct {
		Row    int32           `json:"row"`
		Values json.RawMessage `json:"values"`
	}
	current := slices.DeleteFunc(c.data, func(d datum) bool { return d.record < entries[d.row].record })
	out.writeColumn("selected", current, func(d datum) selected { return selected{d.row, c.arena.bytes(d.json)} })
}

// linkedRows packs the rows of the fetched URLs that a page links to.
func (c *columns) linkedRows(e *entry) []byte {
	var rows []int32
	for id := range c.linksOf(e) {
		if to := c.entryOf(id); to != nil && to != e {
			rows = append(rows, c.urls.row(id))
		}
	}
	return pack(rows)
}

func (c *columns) writeURLs() {
	ids := make([]urlID, 0, len(c.entries)+len(c.unrecorded))
	for _, e := range c.entries {
		ids = append(ids, e.url)
	}
	c.out.writeColumn("url", append(ids, c.unrecorded...), c.urls.text)
}

// rowOf gives a URL with no record a place after those that have one. No URL is -1.
func (c *columns) rowOf(id urlID) int32 {
	if id != 0 && c.urls.row(id) < 0 {
		c.urls.setRow(id, len(c.entries)+len(c.unrecorded))
		c.unrecorded = append(c.unrecorded, id)
	}
	return c.urls.row(id)
}

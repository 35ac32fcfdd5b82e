package job

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/crawler/audit"
	"github.com/crawl/crawl/crawler/extract"
	"github.com/crawl/crawl/crawler/record"
	"github.com/crawl/crawl/crawler/report"
	"github.com/crawl/crawl/internal/spool"
)

// An auditReport spools each URL's record until the audit is over, so that the two never need their memory at once.
type auditReport struct {
	mu      sync.Mutex
	records spool.Spool
}

func (a *auditReport) plugin(auditor *audit.Auditor) crawler.Plugin {
	return crawler.Plugin{Process: func(_ context.Context, p *crawler.Page) error {
		if auditor.IsProbe(p) || p.Kind == crawler.KindSitemap && p.StatusCode/100 != 2 { // no link leads to these
			return nil
		}
		line, err := json.Marshal(recordForReport(p))
		if err != nil {
			return err
		}
		a.mu.Lock()
		defer a.mu.Unlock()
		a.records.Add(spool.Record{}.Text(string(line)))
		return a.records.Err()
	}}
}

// recordForReport has the page's links and metadata.
func recordForReport(p *crawler.Page) *record.Record {
	r := record.Of(p)
	if !p.InScope() || !r.Succeeded() {
		return &r
	}
	for _, link := range p.Links() {
		if link.Err == nil && link.Queued != p.URL {
			r.Links = append(r.Links, link.Queued)
		}
	}
	slices.Sort(r.Links)
	if r.Links = slices.Compact(r.Links); p.IsHTML() {
		r.Metadata, _ = extract.MetadataOf(p) // a page that is refused has none, and its record says why
	}
	return &r
}

func (a *auditReport) write(w io.Writer, j *job, result *audit.Result) error {
	site := &report.Site{Audit: reportOf(result)}
	if j.folder != nil {
		site.Folder = j.folder.Dir
	}
	for spooled := range a.records.All() {
		var r record.Record
		if err := json.Unmarshal(spooled.Bytes(), &r); err != nil {
			return err
		}
		site.Add(&r)
	}
	_, err := site.WriteTo(w)
	return errors.Join(err, a.records.Err(), result.Lost())
}

func reportOf(result *audit.Result) *report.Audit {
	a := &report.Audit{Partial: result.Partial, Notes: result.Notes(), Findings: func(yield func(report.Finding) bool) {
		for f := range result.All() {
			if !yield(report.Finding{Rule: f.Rule, Severity: string(f.Severity), Page: f.Page, File: f.File, Line: f.Line, URL: f.URL, Text: f.Text, Detail: f.Message}) {
				return
			}
		}
	}}
	for _, r := range result.Rules {
		a.Rules = append(a.Rules, report.Rule{Name: r.Name, Title: r.Title, Severity: string(r.Severity), Why: r.Why, Fix: r.Fix})
	}
	return a
}

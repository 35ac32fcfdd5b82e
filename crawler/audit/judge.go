package audit

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/crawl/crawl/crawler/check"
)

// Result tests the rules that need the whole site. Call it once the crawl has ended.
func (a *Auditor) Result() *Result {
	if a.result != nil {
		return a.result
	}
	s := &a.site
	s.join()
	s.countClicks(&a.links)
	r := newResult(a.rules, a.options.Check.Baseline)
	a.result, r.Pages, r.Partial = r, int64(s.all.pages), s.Partial
	r.Links = a.judgeLinks(r)
	a.judgePages(r)
	for i := range a.rules {
		if test := a.rules[i].Site; test != nil {
			seen := map[Finding]bool{} // a page and a sitemap may say the same
			test(s, func(f Finding) {
				f.Page = cmp.Or(f.Page, s.home)
				f.File = cmp.Or(f.File, s.folder.File(f.Page))
				if same := (Finding{Page: f.Page, URL: f.URL, Text: f.Text, Message: f.Message}); !seen[same] {
					if r.add(i, f); len(seen) < sortedFindings {
						seen[same] = true
					}
				}
			})
		}
	}
	r.Err = errors.Join(r.Links.Err, a.summaries.Err(), a.links.Err(), s.sitemaps.entries.Err(),
		s.translations.inPages.Err(), s.translations.inSitemaps.Err())
	s.forgetPages()
	return r
}

func (a *Auditor) judgeLinks(r *Result) *check.Result {
	var rule int
	var link *check.Link
	report := func(f Finding) {
		f.Page, f.File, f.Line = cmp.Or(f.Page, link.URL), cmp.Or(f.File, link.File), cmp.Or(f.Line, link.Line)
		f.Text, f.URL = cmp.Or(f.Text, link.Text), cmp.Or(f.URL, link.Link)
		if link.End != link.To {
			f.FinalURL = a.checker.Target(link.End).URL
		}
		if link.Fault != nil {
			f.Status, f.ErrorKind = link.Fault.Status, link.Fault.Kind
		}
		if a.site.isBetweenViews(link) {
			f.Severity = Notice
		}
		r.add(rule, f)
	}
	onPages := a.linksOnPages()
	return a.checker.Walk(func(l *check.Link) {
		if link = l; !isOwnersLink(l) || strings.HasSuffix(l.URL, a.probeName) || onPages[l.Link] && a.site.isView(l.URL) {
			return
		}
		for rule = range a.rules {
			if test := a.rules[rule].Link; test != nil {
				test(&a.site, l, report)
			}
		}
	})
}

// linksOnPages returns the faulty links that stand on a page proper. The same link on a view of a page is no second finding.
func (a *Auditor) linksOnPages() map[string]bool {
	links := map[string]bool{}
	if a.site.all.pages > a.site.plain.pages {
		a.checker.Walk(func(l *check.Link) {
			if !links[l.Link] && isOwnersLink(l) && !a.site.isView(l.URL) {
				links[l.Link] = true
			}
		})
	}
	return links
}

func (a *Auditor) judgePages(r *Result) {
	var rule int
	var page *Summary
	report := func(f Finding) {
		if f.Page == "" {
			f.Page, f.File = page.URL, page.File
		}
		r.add(rule, f)
	}
	for record := range a.summaries.All() {
		for page = a.site.readSummary(record); record.More() && !page.Soft404; {
			rule = record.Int()
			report(readFinding(record))
		}
		for rule = range a.rules {
			if test := a.rules[rule].Summary; test != nil {
				test(&a.site, page, report)
			}
		}
	}
}

// ReadBaseline reads an earlier audit's findings in JSON Lines. The rules are those of that audit.
func ReadBaseline(r io.Reader, rules []Rule) (*check.Baseline, error) {
	return check.ReadBaseline(r, func(k *check.Known) error {
		if k.Rule == "" {
			return errors.New("the finding names no rule, and audit needs a baseline that audit wrote")
		}
		if slices.ContainsFunc(rules, func(r Rule) bool { return r.OncePerPage && r.Name == k.Rule }) {
			k.URL = ""
		}
		return nil
	})
}

package check

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/crawl/crawl/internal/display"
)

// A Result is the outcome of a check.
type Result struct {
	// Problems has errors before warnings, and then the commonest first.
	Problems []*Problem
	// Errors and Warnings count findings.
	Errors, Warnings int64
	// Links counts every link on Sources, checked or not, other than mailto: and its like.
	Links, Sources int64
	// Unfetched counts the links that were not checked, which lead to UnfetchedURLs.
	Unfetched, UnfetchedURLs int64
	// UnknownAnchors counts the links to a page that answered, but was not read for their anchor.
	UnknownAnchors int64
	// Err says that findings were lost, because a temporary file failed. Write returns it.
	Err error
}

// A Problem is one broken target, with every page that links to it.
type Problem struct {
	Fault
	// URL has a fragment only if that is what is wrong.
	URL string
	// Final is where URL's redirects end, if it has any.
	Final    string
	Findings []Finding
}

// A Finding is a page's first link to a broken target. A seed that fails is its own Source.
type Finding struct {
	*Source
	// Line is zero for a seed, and in a sitemap.
	Line int
	Text string
	// Link is absolute and has its fragment. One that does not parse is as it was written.
	Link string
}

// Place names the file, or else the page, and the line.
func (f Finding) Place() string {
	if f.Line == 0 {
		return cmp.Or(f.File, f.URL)
	}
	return fmt.Sprint(cmp.Or(f.File, f.URL), ":", f.Line)
}

// Reason says what is wrong, and where if not at the URL itself.
func (p *Problem) Reason() string {
	if p.Final == "" {
		return p.String()
	}
	return fmt.Sprintf("%s (redirected to %s)", p.String(), p.Final)
}

// problems groups findings by their target, whatever its spelling.
type problems map[problemKey]*Problem

type problemKey struct {
	target   ID
	fragment string
	fault    Fault
}

// Result judges what has been seen. Call it once the crawl has ended.
func (c *Checker) Result() *Result {
	found := problems{}
	result := c.Walk(func(link *Link) {
		if link.Fault == nil || c.options.Baseline.Has(Known{Severity: link.Fault.Severity, Page: link.URL, URL: link.Link}) {
			return
		}
		key, url := problemKey{target: link.To, fault: *link.Fault}, link.Link
		if link.Fault.Kind == MissingAnchor {
			_, key.fragment, _ = strings.Cut(url, "#")
		} else if link.Fault.Kind != invalidURL {
			url, _, _ = strings.Cut(url, "#")
		}
		p := found[key]
		if p == nil {
			if p = (&Problem{Fault: *link.Fault, URL: url}); link.End != link.To {
				p.Final = c.targets.at(link.End).url
			}
			found[key] = p
		}
		p.URL, p.Findings = min(p.URL, url), append(p.Findings, link.Finding)
	})
	result.list(found)
	return result
}

func (r *Result) list(found problems) {
	for _, p := range found {
		slices.SortFunc(p.Findings, func(a, b Finding) int {
			return cmp.Or(strings.Compare(a.URL, b.URL), cmp.Compare(a.Line, b.Line), strings.Compare(a.Link, b.Link))
		})
		if p.Severity == Error {
			r.Errors += int64(len(p.Findings))
		} else {
			r.Warnings += int64(len(p.Findings))
		}
	}
	r.Problems = slices.SortedFunc(maps.Values(found), func(a, b *Problem) int {
		return cmp.Or(cmp.Compare(a.Severity, b.Severity), len(b.Findings)-len(a.Findings), strings.Compare(a.URL, b.URL))
	})
}

// Files returns the local files that the crawl has read.
func (c *Checker) Files() (files []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.options.Folder == nil {
		return nil
	}
	for id := ID(1); int(id) < c.targets.list.Len(); id++ {
		t := c.targets.at(id)
		if file := c.options.Folder.file(t.url); file != "" && t.content != unknown && t.fault == nil {
			files = append(files, file)
		}
	}
	return files
}

// All yields every finding in order, with its problem.
func (r *Result) All() iter.Seq2[*Problem, Finding] {
	return func(yield func(*Problem, Finding) bool) {
		for _, p := range r.Problems {
			for _, f := range p.Findings {
				if !yield(p, f) {
					return
				}
			}
		}
	}
}

// Summary gives the totals, and then the [Result.Notes].
func (r *Result) Summary() string {
	totals := fmt.Sprintf("Checked %s on %s: %s, %s.", display.Plural(r.Links-r.Unfetched, "link"),
		display.Plural(r.Sources, "page"), display.Plural(r.Errors, "error"), display.Plural(r.Warnings, "warning"))
	return strings.Join(append([]string{totals}, r.Notes()...), "\n")
}

// Notes say how much is neither broken nor known to be good.
func (r *Result) Notes() (notes []string) {
	if r.Unfetched > 0 {
		notes = append(notes, fmt.Sprintf("Not checked: %s to %s that the crawl left out or did not reach.",
			display.Plural(r.Unfetched, "link"), display.Plural(r.UnfetchedURLs, "URL")))
	}
	if r.UnknownAnchors > 0 {
		notes = append(notes, fmt.Sprintf("Not checked: the anchor of %s whose page was not read.", display.Plural(r.UnknownAnchors, "link")))
	}
	return notes
}

package check

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/crawl/crawl/internal/display"
	"github.com/crawl/crawl/internal/urls"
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

// problems groups findings by a target's key, whatever its spelling.
type problems map[problemKey]*Problem

type problemKey struct {
	url      uint64
	fragment string
	fault    Fault
}

func (all problems) of(to address, v verdict) *Problem {
	fault := v.fault
	if v.state == anchorMissing {
		fault = faultOf(Error, missingAnchor, fmt.Sprintf("the page has no anchor %q", decode(v.fragment)))
	} else {
		to.fragment = ""
	}
	key := problemKey{urls.Key(to.url), to.fragment, *fault}
	p := all[key]
	if p == nil {
		p = &Problem{Fault: *fault, URL: to.String()}
		if v.end != nil && v.key != key.url {
			p.Final = v.end.url
		}
		all[key] = p
	}
	p.URL = min(p.URL, to.String())
	return p
}

// Result judges what has been seen. Call it once the crawl has ended.
func (c *Checker) Result() *Result {
	c.mu.Lock()
	defer c.mu.Unlock()
	result := &Result{Links: c.links, Sources: c.sources}
	found, unfetchedURLs := problems{}, map[uint64]bool{}
	for _, r := range c.references {
		v := verdict{state: faulty, fault: r.fault}
		if r.fault == nil {
			v = c.follow(r.address)
		}
		switch {
		case v.state == fine:
		case v.state == unfetched, r.excluded:
			result.Unfetched += r.links
			unfetchedURLs[urls.Key(r.url)] = true
		case v.state == anchorsUnknown:
			result.UnknownAnchors += r.links
		default:
			p, link := found.of(r.address, v), r.String()
			for _, o := range r.occurrences {
				p.Findings = append(p.Findings, Finding{o.source, int(o.line), r.texts[o.text], link})
			}
		}
	}
	c.judgeSeeds(found)
	result.UnfetchedURLs = int64(len(unfetchedURLs))
	result.list(found)
	return result
}

// judgeSeeds makes any fault of a seed an error: what lies behind it has not been checked.
func (c *Checker) judgeSeeds(found problems) {
	slices.Sort(c.seeds)
	for _, seed := range slices.Compact(c.seeds) {
		if v := c.follow(address{url: seed}); v.state == faulty {
			fault := *v.fault
			fault.Severity, v.fault = Error, &fault
			p := found.of(address{url: seed}, v)
			p.Findings = append(p.Findings, Finding{Source: &Source{seed, c.options.Folder.file(seed)}, Link: seed})
		}
	}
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
	for _, t := range c.targets {
		if file := c.options.Folder.file(t.url); file != "" && t.fault == nil {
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

// Summary gives the totals, and says how much is neither broken nor known to be good.
func (r *Result) Summary() string {
	summary := fmt.Sprintf("Checked %s on %s: %s, %s.", display.Plural(r.Links-r.Unfetched, "link"),
		display.Plural(r.Sources, "page"), display.Plural(r.Errors, "error"), display.Plural(r.Warnings, "warning"))
	if r.Unfetched > 0 {
		summary += fmt.Sprintf("\nNot checked: %s to %s that the crawl left out or did not reach.",
			display.Plural(r.Unfetched, "link"), display.Plural(r.UnfetchedURLs, "URL"))
	}
	if r.UnknownAnchors > 0 {
		summary += fmt.Sprintf("\nNot checked: the anchor of %s whose page was not read.", display.Plural(r.UnknownAnchors, "link"))
	}
	return summary
}

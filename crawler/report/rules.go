package report

import (
	"bytes"
	"cmp"
	"fmt"
	"iter"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/crawl/crawl/internal/urls"
)

// The rules that records alone are enough for. They have the names and severities of an audit's.
var (
	brokenLink = Rule{"broken_link", "Broken links", "error",
		"Visitors and search engines who follow the link get an error.", "Correct the link, remove it, or redirect its address to the right page."}
	titleMissing = Rule{"title_missing", "Pages with no title", "error",
		"Search results, tabs and bookmarks have nothing to call the page.", "Add a <title> that says what the page is about."}
	blockedLink = Rule{"blocked_link", "Links that could not be checked", "warning",
		"The crawler was turned away or met a limit. A visitor may fare better.", "Open the link in a browser."}
	redirectChain = Rule{"redirect_chain", "Links through several redirects", "warning",
		"Each redirect makes the visitor wait.", "Link to the last address."}
	duplicateContent = Rule{"duplicate_content", "Pages with the same content", "warning",
		"Search engines choose one copy, and links are split among them.", "Redirect the copies to one address, or name it in a canonical link."}
	titleDuplicate = Rule{"title_duplicate", "Pages that share a title", "warning",
		"Nobody can tell the pages apart in search results or tabs.", "Give each page a title of its own."}

	recordRules = []Rule{brokenLink, titleMissing, blockedLink, redirectChain, duplicateContent, titleDuplicate}
)

// recordFindings yields what is found by [recordRules].
func (s *Site) recordFindings(yield func(Finding) bool) {
	for _, findings := range []iter.Seq[Finding]{s.linkFindings, s.seedFindings, s.contentFindings} {
		for f := range findings {
			if !yield(f) {
				return
			}
		}
	}
}

func (s *Site) linkFindings(yield func(Finding) bool) {
	for from, to := range s.allLinks {
		if f, found := s.judgeLink(to); found {
			if f.Page = s.urls.text(from); !yield(f) {
				return
			}
		}
	}
}

// seedFindings blames a URL that fails on itself, if no page is known to link to it.
func (s *Site) seedFindings(yield func(Finding) bool) {
	led := make([]bool, len(s.entries))
	for _, to := range s.allLinks {
		led[s.urls.row(to.url)] = true
	}
	for _, e := range s.entries {
		if to := s.entryOf(e.location); to != nil && to.record > e.record {
			led[s.urls.row(to.url)] = true
		}
	}
	for row, e := range s.entries {
		if led[row] || e.referrer != 0 {
			continue
		}
		if f, found := s.judgeLink(e); found && f.Rule != redirectChain.Name {
			if f.Page = f.URL; !yield(f) {
				return
			}
		}
	}
}

// judgeLink says what is wrong with a link to a URL, by where its redirects end.
func (s *Site) judgeLink(to *entry) (f Finding, found bool) {
	if to.outcome == ok || to.isEndpoint {
		return f, false
	}
	chain, end := s.chain(to), to
	for _, hop := range chain[1:] {
		if next := s.entryOf(hop); next != nil && end.outcome == redirected {
			end = next
		}
	}
	f = Finding{URL: s.urls.text(to.url), Detail: s.phrases.text(end.status)}
	if end != to {
		f.Detail += ", after a redirect to " + s.urls.text(end.url)
	}
	switch hops := len(chain) - 1; {
	case end.outcome == broken:
		f.Rule = brokenLink.Name
	case end.outcome == blocked:
		f.Rule = blockedLink.Name
	case hops > 1:
		f.Rule, f.Detail = redirectChain.Name, fmt.Sprintf("%d redirects lead to %s", hops, s.urls.text(chain[hops]))
	}
	return f, f.Rule != ""
}

// contentFindings judges the pages that may be indexed. A copy of a page is blamed for that alone.
func (s *Site) contentFindings(yield func(Finding) bool) {
	var originals []*entry
	pages := slices.DeleteFunc(slices.Clone(s.entries), func(e *entry) bool { return !e.mayBeIndexed() || s.isVariant(e) })
	for group := range groups(pages, func(e *entry) uint64 { return e.hash }) {
		originals = append(originals, group[0])
		for _, e := range group[1:] {
			if e.bytes == 0 { // empty bodies are alike by nature
				originals = append(originals, e)
			} else if !yield(Finding{Rule: duplicateContent.Name, Page: s.urls.text(e.url), URL: s.urls.text(group[0].url), Detail: "The same bytes"}) {
				return
			}
		}
	}
	for group := range groups(originals, func(e *entry) uint64 { return xxh3.Hash(s.arena.bytes(e.title)) }) {
		f := Finding{Rule: titleMissing.Name, Detail: "The page has no title"}
		if group[0].title != (span{}) {
			if len(group) == 1 {
				continue
			}
			f = Finding{Rule: titleDuplicate.Name, Detail: fmt.Sprintf("The title “%s”", s.arena.bytes(group[0].title))}
		}
		for _, e := range group {
			if f.Page = s.urls.text(e.url); !yield(f) {
				return
			}
		}
	}
}

// isVariant stands in for the canonical link where a record has no metadata. It reports whether
// a page has the title of its URL without the query, as ?replytocom=4 does.
func (s *Site) isVariant(e *entry) bool {
	bare, _, hasQuery := bytes.Cut(s.urls.bytes(e.url), []byte("?"))
	if !hasQuery || e.metadata != 0 {
		return false
	}
	original := s.entryOf(s.urls.ids[urls.Key(bare)])
	return original != nil && bytes.Equal(s.arena.bytes(original.title), s.arena.bytes(e.title))
}

// groups sorts entries, and yields each run that shares a key, in the order of its records.
func groups(entries []*entry, keyOf func(*entry) uint64) iter.Seq[[]*entry] {
	return func(yield func([]*entry) bool) {
		slices.SortFunc(entries, func(a, b *entry) int { return cmp.Or(cmp.Compare(keyOf(a), keyOf(b)), cmp.Compare(a.record, b.record)) })
		for start, end := 0, 1; start < len(entries); end++ {
			if end == len(entries) || keyOf(entries[end]) != keyOf(entries[start]) {
				if !yield(entries[start:end]) {
					return
				}
				start = end
			}
		}
	}
}

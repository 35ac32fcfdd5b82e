package audit

import (
	"errors"
	"iter"
	"slices"

	"github.com/crawl/crawl/crawler/check"
	"github.com/crawl/crawl/internal/spool"
)

// A version is one hreflang link.
type version struct {
	code string
	to   check.ID // zero if it is no URL
	line int
	// repeated says that an earlier version has the same URL, as x-default usually does.
	repeated bool
}

func (v version) finding(s *Site, page check.ID, message string) Finding {
	return Finding{Page: s.Target(page).URL, Line: v.line, Text: v.code, URL: s.Target(v.to).URL, Message: message}
}

// translations are the hreflang links of tags, headers and sitemaps.
type translations struct {
	inPages, inSitemaps spool.Spool

	site  *Site
	pairs []uint64 // sorted: a page, and a version that it names
}

func addVersions(to *spool.Spool, page check.ID, versions []version) {
	if len(versions) == 0 {
		return
	}
	r := spool.Record{}.Int(int(page))
	for _, v := range versions {
		r = r.Text(v.code).Int(int(v.to)).Int(v.line)
	}
	to.Add(r)
}

func readVersions(r *spool.Reader) (page check.ID, versions []version) {
	page = check.ID(r.Int())
	seen := map[check.ID]bool{}
	for r.More() {
		v := version{code: r.Text(), to: check.ID(r.Int()), line: r.Int()}
		v.repeated, seen[v.to] = seen[v.to], true
		versions = append(versions, v)
	}
	return page, versions
}

func pair(page, version check.ID) uint64 { return uint64(page)<<32 | uint64(version) }

func (t *translations) join(s *Site) {
	t.site = s
	for _, lists := range []*spool.Spool{&t.inPages, &t.inSitemaps} {
		for r := range lists.All() {
			page, versions := readVersions(r)
			for _, v := range versions {
				t.pairs = append(t.pairs, pair(s.same(page), s.final(v.to))) // one that redirects has its own finding
			}
		}
	}
	slices.Sort(t.pairs)
}

// names reports whether a page lists another as a version of itself.
func (t *translations) names(page, version check.ID) bool {
	_, found := slices.BinarySearch(t.pairs, pair(page, version))
	return found
}

// all yields each indexable page's list. A page may have one of its own and one in a sitemap.
func (t *translations) all() iter.Seq2[check.ID, []version] {
	return func(yield func(check.ID, []version) bool) {
		for _, lists := range []*spool.Spool{&t.inPages, &t.inSitemaps} {
			for r := range lists.All() {
				page, versions := readVersions(r)
				if page = t.site.same(page); t.site.node(page).is(indexable) && !yield(page, versions) {
					return
				}
			}
		}
	}
}

func (t *translations) close() error { return errors.Join(t.inPages.Close(), t.inSitemaps.Close()) }

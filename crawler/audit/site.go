package audit

import (
	"iter"
	"net/http"
	"path"
	"strings"

	"github.com/crawl/crawl/crawler/check"
	"github.com/crawl/crawl/internal/chunked"
	"github.com/crawl/crawl/internal/urls"
)

// A node is what stays in memory of a URL. Its hashes are zero for what the page lacks.
type node struct {
	title, description, content uint64
	sketch                      sketch
	canonical                   check.ID // unless it is the page itself
	traits                      trait
	nearness                    uint8 // maxClicks+1 less the clicks from the start, or zero if there are more
}

type trait uint16

const (
	read trait = 1 << iota // it is an HTML page of the site, and has a Summary
	indexable
	noIndex
	start
	linked
	inSitemap
	soft404
	hasProse
	sketched
	listing
	continuesList
)

func (n *node) is(f trait) bool { return n.traits&f != 0 }

func (n *node) set(f trait, on bool) {
	if n.traits &^= f; on {
		n.traits |= f
	}
}

// A Site is all that an audit has seen, once the crawl has ended.
type Site struct {
	// Local says that the site is a folder. Partial says that a limit or an interruption left pages out.
	Local, Partial bool

	checker      *check.Checker
	folder       *check.Folder
	outsideWarns bool

	nodes        chunked.List[node]
	home         string
	hosts        map[string]*host // by origin
	heavy        map[check.ID]int64
	all, plain   noIndexCount // plain has the URLs that do not look generated
	notFound     *node        // the answer to a URL that cannot exist, if that was 200
	sitemaps     sitemaps
	translations translations
	robots       robotsFiles
	certificates certificates

	// These are worked out at the end.
	hasStart, hasSitemap         bool
	titles, descriptions, copies map[check.ID]*group
	similar                      map[check.ID]check.ID
	keys                         []keyed // reused
}

// A host is an origin of the site, as its shortest page shows it.
type host struct {
	page   string
	header http.Header
}

type noIndexCount struct{ pages, noIndex int }

func (c *noIndexCount) add(hidden bool) {
	if c.pages++; hidden {
		c.noIndex++
	}
}

func (c noIndexCount) isMost() bool { return c.pages >= 10 && 5*c.noIndex >= 4*c.pages }

// hidden reports whether nearly the whole site is noindex. A wiki has many
// such views of each page, so URLs that look generated count only if the start is noindex too.
func (s *Site) hidden() bool {
	return s.plain.isMost() || s.all.isMost() && s.node(s.final(s.checker.ID(s.home))).is(noIndex)
}

// looksGenerated reports whether a URL has a query, or a wiki's namespace such as Special: in its path.
func looksGenerated(url string) bool { return strings.ContainsAny(urls.Target(url), "?:") }

// isView reports whether a page is one that software derives from others, such as an old revision, and may not be indexed.
func (s *Site) isView(url string) bool {
	if !isAbsolute(url) || !looksGenerated(url) {
		return false
	}
	n := s.node(s.checker.ID(url))
	return n.is(read) && !n.is(indexable)
}

// isBetweenViews reports whether a link leads from a view to another of the site's generated URLs. Software
// wrote it, not the owner: a wiki's filters for its recent changes answer 404 when nothing matches.
func (s *Site) isBetweenViews(l *check.Link) bool {
	to := s.Target(l.To)
	return !l.Asset && !to.Outside && isAbsolute(to.URL) && looksGenerated(to.URL) && s.isView(l.URL) && !s.hidden()
}

// Target returns what is known of a URL.
func (s *Site) Target(id check.ID) check.Target { return s.checker.Target(id) }

func (s *Site) node(id check.ID) *node { return s.nodes.At(int(id)) }

func (s *Site) eachNode() iter.Seq2[check.ID, *node] {
	return func(yield func(check.ID, *node) bool) {
		for id := check.ID(1); int(id) < s.nodes.Len() && yield(id, s.node(id)); {
			id++
		}
	}
}

// same returns the URL under which a local file was read. For any other URL, it is that URL.
func (s *Site) same(id check.ID) check.ID {
	if !s.Local {
		return id
	}
	t := s.Target(id)
	if t.Redirect != 0 && s.folder.SameFile(t.URL, s.Target(t.Redirect).URL) { // only some hosts add the slash
		id, t = t.Redirect, s.Target(t.Redirect)
	}
	if t.SameAs != 0 {
		return t.SameAs
	}
	return id
}

// final returns the page at which a link ends.
func (s *Site) final(id check.ID) check.ID {
	const maxHops = 12
	for range maxHops {
		if s.node(id).is(read) {
			break
		}
		t := s.Target(id)
		if t.Redirect == 0 && t.SameAs == 0 {
			break
		}
		id = max(t.Redirect, t.SameAs)
	}
	return id
}

// unfit says why a URL cannot stand for a page in search, or returns "". The severity is empty for the rule's own.
func (s *Site) unfit(id check.ID) (why string, severity Severity) {
	id = s.same(id)
	t := s.Target(id)
	if t.Outside && s.outsideWarns {
		severity = Warning
	}
	switch {
	case t.Fault != nil && t.Fault.Severity == Error:
		why = "fails: " + t.Fault.String()
	case t.Redirect != 0:
		why = "redirects to " + s.Target(t.Redirect).URL
	case t.Refresh != 0:
		why = "refreshes to " + s.Target(t.Refresh).URL
	case s.node(id).is(noIndex):
		why = "is noindex"
	}
	return why, severity
}

// join works out what depends on more than one page.
func (s *Site) join() {
	s.markSoft404s()
	for id := range s.sitemaps.all() {
		n := s.node(s.same(id))
		n.traits |= inSitemap
		s.hasSitemap = s.hasSitemap || n.is(read)
	}
	s.translations.join(s)
	s.titles = s.groupBy(func(n *node) uint64 { return n.title }, continuesList)
	s.descriptions = s.groupBy(func(n *node) uint64 { return n.description }, continuesList)
	s.copies = s.groupBy(func(n *node) uint64 { return n.content }, 0)
	s.similar, s.keys = s.findSimilar(), nil
}

// forgetPages frees what grows with the site, once it has been judged.
func (s *Site) forgetPages() {
	s.nodes, s.titles, s.descriptions, s.copies, s.similar, s.translations.pairs = chunked.List[node]{}, nil, nil, nil, nil, nil
}

func (s *Site) markSoft404s() {
	if s.notFound == nil {
		return
	}
	// Some sites answer every unknown URL with the home page, or with the empty frame of an application.
	home := s.node(s.final(s.checker.ID(s.home)))
	givesHome := home.looksLike(s.notFound)
	if givesHome && !home.is(sketched) {
		return
	}
	for id, n := range s.eachNode() {
		if !n.is(read) || n.is(start|noIndex) || !n.looksLike(s.notFound) {
			continue
		}
		url := urls.Path(s.Target(id).URL)
		if givesHome && (!n.is(indexable) || n.content != s.notFound.content || url == urls.Path(s.home) || strings.HasPrefix(path.Base(url), "index.")) {
			continue
		}
		n.traits = n.traits&^indexable | soft404
	}
}

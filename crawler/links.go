package crawler

import (
	"bytes"
	"io"

	"golang.org/x/net/html"

	"github.com/crawl/crawl/internal/failure"
	"github.com/crawl/crawl/internal/scan"
	"github.com/crawl/crawl/internal/urls"
)

// ErrNotHTTP is the Err of a sound link that is not http or https, such as mailto:.
var ErrNotHTTP = urls.ErrScheme

// A Link is a URL in a page, a style sheet, or a Refresh or Link header.
type Link struct {
	// URL is absolute and has no fragment. If Err is set, it is the link as written.
	URL string
	// Queued is the URL of the page that a crawl gives for the link: URL without its tracking
	// parameters and session id, after [Crawler.Normalize]. If Err is set, it is URL.
	Queued string
	// Fragment is what followed the '#', still percent-encoded.
	Fragment string
	// Err is [ErrNotHTTP], or why the link does not parse.
	Err error
	// Kind is [KindPage] or [KindAsset].
	Kind Kind
	// Tag is the element that holds the link, or "" in a sheet or a header.
	Tag string
	// Refresh says that a browser goes there by itself, because of a meta element or a header.
	Refresh bool
	// Line counts from 1. Start and End are the link's range in [Page.Body]. All are 0 for a header.
	Line, Start, End int

	tagStart int
}

// Links returns the page's links and assets in document order, and then its headers'. It builds no DOM.
func (p *Page) Links() []Link {
	links, _ := survey(p, scan.Options{Assets: true})
	return links
}

// Anchors returns what a fragment can name in the page: every id, and the name of every a element.
func (p *Page) Anchors() (anchors []string) {
	rescan(p, scan.Options{Anchors: true}, func(found *scan.Result, _ *urls.Resolver) { anchors = anchorsOf(found) })
	return anchors
}

// LinksAndAnchors returns [Page.Links] and [Page.Anchors] for the cost of one.
// See also [Crawler.SurveyLinks].
func (p *Page) LinksAndAnchors() ([]Link, []string) {
	if s := p.surveyed; s != nil {
		p.surveyed = nil // the caller may change them
		return append(s.links, headerLinks(p)...), s.anchors
	}
	return survey(p, scan.Options{Assets: true, Anchors: true})
}

func survey(p *Page, o scan.Options) (links []Link, anchors []string) {
	rescan(p, o, func(found *scan.Result, resolver *urls.Resolver) {
		links, anchors = linksOf(p, found, resolver, nil), anchorsOf(found)
	})
	return append(links, headerLinks(p)...), anchors
}

func linksOf(p *Page, found *scan.Result, resolver *urls.Resolver, s *surveyor) []Link {
	links := s.room(p, len(found.Links))
	newline := lineEnding(p.Body)
	line, counted, spent, url, queued := 1, 0, 0, "", ""
	for i := range found.Links {
		from := &found.Links[i]
		if from.Start < counted { // a tag's links may come in another order than its attributes
			line -= bytes.Count(p.Body[from.Start:counted], newline)
		} else {
			line += bytes.Count(p.Body[counted:from.Start], newline)
		}
		counted = from.Start
		link := Link{Kind: kindOf(from), Tag: from.Tag, Refresh: from.Syntax == scan.Refresh, Line: line, Start: from.Start, End: from.End, tagStart: from.TagStart}
		if ref, err := resolver.Resolve(from.Value); err != nil {
			link.URL, link.Err = string(bytes.TrimSpace(from.Value)), err
			link.Queued = link.URL
		} else {
			if string(ref.URL) != url { // a table of contents names one page many times in a row
				url, queued = s.names(p, ref.URL)
			}
			link.URL, link.Queued, link.Fragment = url, queued, string(ref.Fragment)
		}
		if spent += len(link.URL) + entryBytes; spent > linkBytes {
			p.Err = failure.New(ErrTooLarge, errTooManyLinks)
			break
		}
		links = append(links, link)
	}
	return links
}

func lineEnding(body []byte) []byte {
	if bytes.IndexByte(body, '\n') < 0 {
		return []byte("\r")
	}
	return []byte("\n")
}

func anchorsOf(found *scan.Result) []string {
	if len(found.Anchors) == 0 {
		return nil
	}
	anchors, all := make([]string, len(found.Anchors)), string(bytes.Join(found.Anchors, nil))
	for i, anchor := range found.Anchors {
		anchors[i], all = all[:len(anchor)], all[len(anchor):]
	}
	return anchors
}

func kindOf(link *scan.Link) Kind {
	if link.Kind == scan.Asset {
		return KindAsset
	}
	return KindPage
}

// LinkText returns what a reader sees of one of the page's links: its text, or else an image's alt.
func (p *Page) LinkText(link Link) string {
	if link.Tag == "" {
		return ""
	}
	return scan.Text(p.Body, p.encoding, link.tagStart)
}

// tagTail is how far past a link LinkAttr looks for the end of its tag.
const tagTail = 4 << 10

// LinkAttr returns another attribute of the element that holds one of the page's links, by its lower-case name.
func (p *Page) LinkAttr(link Link, name string) string {
	if link.Tag == "" {
		return ""
	}
	// Most values are plain words, which need no tokenizer.
	if value, _ := scan.AttrValue(p.Body, link.tagStart, name); len(value) > 0 && !bytes.ContainsFunc(value, isNotLetter) {
		return string(value)
	}
	var tag io.Reader = bytes.NewReader(p.Body[link.tagStart:min(len(p.Body), link.End+tagTail)])
	if p.encoding != nil {
		tag = p.encoding.NewDecoder().Reader(tag)
	}
	z := html.NewTokenizer(tag)
	z.Next()
	for _, more := z.TagName(); more; {
		var key, value []byte
		if key, value, more = z.TagAttr(); string(key) == name {
			return string(value)
		}
	}
	return ""
}

func isNotLetter(c rune) bool { return c != ' ' && (c < 'a' || c > 'z') }

package crawler

import (
	"bytes"

	"github.com/crawl/crawl/internal/scan"
	"github.com/crawl/crawl/internal/urls"
)

// ErrNotHTTP is the Err of a sound link that is not http or https, such as mailto:.
var ErrNotHTTP = urls.ErrScheme

// A Link is a URL in a page or a style sheet.
type Link struct {
	// URL is absolute and has no fragment. If Err is set, it is the link as written.
	URL string
	// Fragment is what followed the '#', still percent-encoded.
	Fragment string
	// Err is [ErrNotHTTP], or why the link does not parse.
	Err error
	// Kind is [KindPage] or [KindAsset].
	Kind Kind
	// Tag is the element that holds the link, or "" in a sheet.
	Tag string
	// Line counts from 1. Start and End are the link's range in [Page.Body].
	Line, Start, End int

	tagStart int
}

// Links returns the page's links and assets in document order. It builds no DOM.
func (p *Page) Links() []Link {
	s := p.run.scratch.Get().(*scratch)
	defer p.run.scratch.Put(s)
	found := p.scan(s, scan.Options{Assets: true})
	if found == nil {
		return nil
	}
	links := make([]Link, 0, len(found.Links))
	line, counted, spent := 1, 0, 0
	for i := range found.Links {
		from := &found.Links[i]
		if from.Start < counted { // a tag's links may come in another order than its attributes
			line -= bytes.Count(p.Body[from.Start:counted], newline)
		} else {
			line += bytes.Count(p.Body[counted:from.Start], newline)
		}
		counted = from.Start
		link := Link{Kind: kindOf(from), Tag: from.Tag, Line: line, Start: from.Start, End: from.End, tagStart: from.TagStart}
		ref, err := s.resolver.Resolve(from.Value)
		if link.URL, link.Fragment = string(ref.URL), string(ref.Fragment); err != nil {
			link.URL, link.Fragment, link.Err = string(bytes.TrimSpace(from.Value)), "", err
		}
		if spent += len(link.URL) + entryBytes; spent > harvestBytes {
			p.Err = failure(ErrTooLarge, errTooManyLinks)
			break
		}
		links = append(links, link)
	}
	return links
}

var newline = []byte("\n")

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

// Anchors returns what a fragment can name in the page: every id, and the name of every a element.
func (p *Page) Anchors() (anchors []string) {
	s := p.run.scratch.Get().(*scratch)
	defer p.run.scratch.Put(s)
	if found := p.scan(s, scan.Options{Anchors: true}); found != nil {
		for _, anchor := range found.Anchors {
			anchors = append(anchors, string(anchor))
		}
	}
	return anchors
}

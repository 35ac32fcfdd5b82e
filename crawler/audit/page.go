package audit

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/crawler/check"
	"github.com/crawl/crawl/crawler/extract"
	"github.com/crawl/crawl/internal/robots"
	"github.com/crawl/crawl/internal/urls"
)

// searchEngine is whose own robots directives count, besides those for all.
const searchEngine = "googlebot"

// A Page is an HTML page of the site, while it is being read. It is valid until the test returns.
type Page struct {
	*crawler.Page
	// File is its path, if the site is a local folder.
	File        string
	Description string
	// Canonicals are the distinct URLs that the head, and then the Link header, name as canonical.
	Canonicals []string
	NoIndex    bool
	// Refresh is the URL that the page sends its reader on to.
	Refresh string
	// Indexable says that the page is not noindex, does not refresh, and names no other as canonical.
	Indexable bool
	// Words counts those of the main content, on a page that is not noindex.
	Words int

	links         []crawler.Link
	markup        markup
	badCanonical  string // as written
	canonicalLine int
	located       map[*html.Node]*crawler.Link
	locatedTags   []string
}

func newPage(v *check.Visit, root *html.Node) *Page {
	p := &Page{Page: v.Page, File: v.Source.File, links: v.Links}
	p.markup.read(root)
	p.Description = p.markup.description
	p.NoIndex = robots.NoIndex(slices.Concat(p.markup.robots, p.Header["X-Robots-Tag"]), searchEngine)
	for _, link := range p.markup.canonicals {
		if at := p.At(link); at.URL == "" {
			p.badCanonical = attr(link, "href")
		} else if p.addCanonical(at.URL); p.canonicalLine == 0 {
			p.canonicalLine = at.Line
		}
	}
	p.addCanonical(headerMetadata(v.Page, "canonical").Canonical)
	return p
}

func (p *Page) addCanonical(url string) {
	url, _, _ = strings.Cut(url, "#")
	if isAbsolute(url) && !slices.ContainsFunc(p.Canonicals, func(known string) bool { return urls.Key(known) == urls.Key(url) }) {
		p.Canonicals = append(p.Canonicals, url)
	}
}

// headerMetadata reads the Link header alone, if that holds the word.
func headerMetadata(p *crawler.Page, word string) *extract.Metadata {
	if strings.Contains(strings.ToLower(strings.Join(p.Header["Link"], "")), word) {
		empty := &crawler.Page{URL: p.URL, Header: p.Header, ContentType: "text/html", Body: []byte{}}
		if m, err := extract.MetadataOf(empty); err == nil {
			return m
		}
	}
	return new(extract.Metadata)
}

// versions returns the translations that the head and the Link header name.
func (p *Page) versions(id func(url string) check.ID) (versions []version) {
	add := func(code, url string, line int) {
		v := version{code: code, line: line}
		if url, _, _ = strings.Cut(url, "#"); isAbsolute(url) {
			v.to = id(url)
		}
		versions = append(versions, v)
	}
	for _, link := range p.markup.versions {
		at := p.At(link)
		add(attr(link, "hreflang"), at.URL, at.Line)
	}
	inHeader := headerMetadata(p.Page, "hreflang").Hreflang
	for _, code := range slices.Sorted(maps.Keys(inHeader)) {
		add(code, inHeader[code], 0)
	}
	return versions
}

// At starts a finding about an a, img or link element, with its line and the URL that it names.
// The URL is empty if it is not http or https.
func (p *Page) At(n *html.Node) Finding {
	if !slices.Contains(p.locatedTags, n.Data) {
		p.locate(n.Data)
	}
	if link := p.located[n]; link != nil && link.Err == nil {
		return Finding{Line: link.Line, URL: link.URL}
	}
	if written := addressOf(n); written != "" {
		if url, err := p.Resolve(written); err == nil {
			return Finding{URL: url}
		}
	}
	return Finding{}
}

func addressOf(n *html.Node) string {
	if n.Data == "img" {
		return cmp.Or(attr(n, "data-src"), attr(n, "src")) // a lazy image's src is a placeholder
	}
	return attr(n, "href")
}

// locate pairs the elements of one kind with the scanner's links, which unlike a tree's nodes have lines.
func (p *Page) locate(tag string) {
	if p.locatedTags = append(p.locatedTags, tag); p.located == nil {
		p.located = map[*html.Node]*crawler.Link{}
	}
	byAddress := map[string][]*crawler.Link{}
	for i := range p.links {
		if link := &p.links[i]; link.Tag == tag {
			written := strings.TrimSpace(html.UnescapeString(string(p.Body[link.Start:link.End])))
			byAddress[written] = append(byAddress[written], link)
		}
	}
	m := &p.markup
	for _, n := range map[string][]*html.Node{"a": m.anchors, "img": m.images, "link": slices.Concat(m.canonicals, m.versions)}[tag] {
		if links := byAddress[addressOf(n)]; len(links) > 0 {
			p.located[n], byAddress[addressOf(n)] = links[0], links[1:]
		}
	}
}

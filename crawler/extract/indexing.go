package extract

import (
	"errors"
	"slices"
	"strings"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/internal/robots"
)

// Indexing is what a page's tags and headers tell search engines.
type Indexing struct {
	// Canonical is the absolute URL of the first canonical link, in the head or else in a Link header.
	Canonical string
	// Robots is the robots meta tags and then the X-Robots-Tag headers, with commas between.
	Robots string
	// NoIndex says that one of those, or a tag for Googlebot, has noindex or none.
	NoIndex bool
	// Refresh says that a meta tag sends the reader to another URL.
	Refresh bool
}

// IndexingOf costs less than [MetadataOf], and reads the headers of a page that is not HTML.
// It fails if [crawler.Page.Document] refuses the HTML.
func IndexingOf(p *crawler.Page) (Indexing, error) {
	doc, err := p.Document()
	switch {
	case errors.Is(err, crawler.ErrNotHTML):
		return new(tags).indexing(p), nil
	case err != nil:
		return Indexing{}, err
	}
	return tagsOf(doc.Nodes[0]).indexing(p), nil
}

var refreshURL = lazyRegexp(`^[\d.]+\s*[;, ]\s*\S`)

func (t *tags) indexing(p *crawler.Page) Indexing {
	const engine = "googlebot"
	rules := slices.Concat(t.metas["robots"], p.Header["X-Robots-Tag"])
	i := Indexing{
		Robots:  collapse(strings.Join(rules, ", ")),
		NoIndex: robots.NoIndex(append(rules, t.metas[engine]...), engine),
		Refresh: refreshURL().MatchString(t.meta("refresh")),
	}
	if links := t.relations(p, "canonical"); len(links) > 0 {
		i.Canonical = links[0].href
	}
	return i
}

// A relation is a link element, or an item of a Link header.
type relation struct{ rel, href, hreflang string }

// maxRelations bounds what a page can cost by repeating a long base URL.
const maxRelations = 2000

// relations returns the links of one kind, made absolute.
func (t *tags) relations(p *crawler.Page, rel string) (found []relation) {
	add := func(links []relation, base *crawler.Page) {
		for _, link := range links {
			if hasWord(link.rel, rel) && len(found) < maxRelations {
				link.href = absolute(link.href, base)
				found = append(found, link)
			}
		}
	}
	add(t.links, p)
	if values := p.Header["Link"]; len(values) > 0 {
		add(parseLinkHeader(strings.Join(values, ",")), &crawler.Page{URL: p.URL}) // a base element does not bear on headers
	}
	return found
}

var (
	headerLink      = lazyRegexp(`<([^>]*)>((?:[^",]|"[^"]*")*)`)
	headerParameter = lazyRegexp(`;\s*([\w*-]+)\s*=\s*("[^"]*"|[^;\s]*)`)
)

func parseLinkHeader(value string) (links []relation) {
	for _, item := range headerLink().FindAllStringSubmatch(value, maxRelations) {
		link := relation{href: item[1]}
		for _, parameter := range headerParameter().FindAllStringSubmatch(item[2], -1) {
			switch value := strings.Trim(parameter[2], `"'`); strings.ToLower(parameter[1]) {
			case "rel":
				link.rel = value
			case "hreflang":
				link.hreflang = value
			}
		}
		links = append(links, link)
	}
	return links
}

func hasWord(list, word string) bool {
	for w := range strings.FieldsSeq(list) {
		if strings.EqualFold(w, word) {
			return true
		}
	}
	return false
}

package extract

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/crawl/crawl/crawler"
)

// Metadata is what a page says about itself. A field is empty if the page does not say.
// It shares no memory with the page. Its JSON form is a stored format.
type Metadata struct {
	// Headline is the title without the site's name.
	Headline    string `json:"headline,omitempty"`
	Description string `json:"description,omitempty"`
	// Author has commas between several names.
	Author string `json:"author,omitempty"`
	// Published is in ISO 8601: a date, and the time and its offset if the page gives them.
	Published string `json:"published,omitempty"`
	Lang      string `json:"lang,omitempty"`
	// Canonical, Robots and NoIndex are as in [Indexing].
	Canonical string   `json:"canonical,omitempty"`
	Robots    string   `json:"robots,omitempty"`
	NoIndex   bool     `json:"noindex,omitempty"`
	H1        []string `json:"h1,omitempty"`
	// Hreflang maps each language code, as it is written, to an absolute URL.
	Hreflang map[string]string `json:"hreflang,omitempty"`
	// OpenGraph has the first value of each og: property, by its name without that prefix.
	OpenGraph map[string]string `json:"open_graph,omitempty"`
	// JSONLD has each script's value on one line, or its items if it is an array. What is not JSON is left out.
	JSONLD []json.RawMessage `json:"json_ld,omitempty"`
}

// MetadataOf reads a page's tags and headers, without looking for its main
// content. It fails as [crawler.Page.Document] does.
func MetadataOf(p *crawler.Page) (*Metadata, error) {
	doc, err := p.Document()
	if err != nil {
		return nil, err
	}
	t := tagsOf(doc.Nodes[0])
	indexing := t.indexing(p)
	m := &Metadata{
		Description: t.meta("description"),
		Lang:        cmp.Or(t.lang, t.meta("content-language"), collapse(p.Header.Get("Content-Language"))),
		Canonical:   indexing.Canonical, Robots: indexing.Robots, NoIndex: indexing.NoIndex,
		H1: t.h1(), Hreflang: t.hreflang(p), OpenGraph: t.openGraph(p),
	}
	for _, script := range t.jsonLD {
		m.JSONLD = append(m.JSONLD, parseJSONLD(script)...)
	}
	things := thingsOf(m.JSONLD)
	top := headlineOf(p.Title, t, things)
	person, organization := authorOf(t, things)
	if m.Headline, m.Author, m.Published = top.text, person, publishedOf(t, things); m.Author == "" || m.Published == "" {
		shown := bylineOf(doc.Nodes[0], top.node)
		m.Author = cmp.Or(person, shown.author, organization)
		m.Published = cmp.Or(m.Published, shown.date, isoDate(dateInPath().FindString(p.URL)))
	}
	return m, nil
}

var openGraphURLs = []string{"url", "image", "image:url", "image:secure_url", "video", "video:url", "video:secure_url", "audio", "audio:url", "audio:secure_url"}

func (t *tags) openGraph(p *crawler.Page) (properties map[string]string) {
	for name := range t.metas {
		if key, ok := strings.CutPrefix(name, "og:"); ok {
			value := t.meta(name)
			if slices.Contains(openGraphURLs, key) {
				value = absolute(value, p)
			}
			putFirst(&properties, key, value)
		}
	}
	return properties
}

func (t *tags) hreflang(p *crawler.Page) (versions map[string]string) {
	for _, link := range t.relations(p, "alternate") {
		if link.hreflang != "" {
			putFirst(&versions, collapse(link.hreflang), link.href)
		}
	}
	return versions
}

func putFirst(m *map[string]string, key, value string) {
	if *m == nil {
		*m = map[string]string{}
	}
	if _, ok := (*m)[key]; !ok {
		(*m)[strings.Clone(key)] = value
	}
}

// collapse returns a copy, since a document's strings may lie in a body that is reused.
func collapse(text string) string { return strings.Clone(strings.Join(strings.Fields(text), " ")) }

package extract

import (
	"maps"
	"slices"
	"strings"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/internal/jsontext"
)

// maxKeyBytes keeps a key, once escaped, within the 1,024 characters that YAML allows it.
const maxKeyBytes = 128

// frontMatter is YAML. Its strings are written as JSON's, which are also YAML's.
type frontMatter []byte

func frontMatterOf(p *crawler.Page, m *Metadata) (f frontMatter) {
	f.line("url: ", p.URL)
	f.line("title: ", p.Title)
	if m == nil {
		return f
	}
	f.text("headline", m.Headline)
	f.text("description", m.Description)
	f.text("author", m.Author)
	f.text("published", m.Published)
	f.text("lang", m.Lang)
	f.text("canonical", m.Canonical)
	f.text("robots", m.Robots)
	if m.NoIndex {
		f = append(f, "noindex: true\n"...)
	}
	f.list("h1", m.H1)
	f.mapping("hreflang", m.Hreflang)
	f.mapping("open_graph", m.OpenGraph)
	return f
}

func (f *frontMatter) line(start, value string) {
	*f = append(append(append(*f, start...), quoted(value)...), '\n')
}

func (f *frontMatter) text(name, value string) {
	if value != "" {
		f.line(name+": ", value)
	}
}

func (f *frontMatter) list(name string, values []string) {
	if len(values) > 0 {
		*f = append(*f, name+":\n"...)
	}
	for _, value := range values {
		f.line("  - ", value)
	}
}

func (f *frontMatter) mapping(name string, values map[string]string) {
	if len(values) > 0 {
		*f = append(*f, name+":\n"...)
	}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if len(key) <= maxKeyBytes {
			f.line("  "+quoted(key)+": ", values[key])
		}
	}
}

func quoted(text string) string {
	return string(jsontext.AppendString(nil, strings.Map(allowedInYAML, text)))
}

func allowedInYAML(c rune) rune {
	if c == 0xfffe || c == 0xffff {
		return -1
	}
	return c
}

package extract

import (
	"errors"
	"fmt"
	"strings"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/internal/content"
)

type field struct {
	name      string
	list      bool
	selector  cascadia.Matcher // nil for the row's own element
	attribute string
}

func parseField(spec string, inRow bool) (f field, err error) {
	name, css, ok := strings.Cut(spec, "=")
	name, f.list = strings.CutSuffix(strings.TrimSpace(name), "[]")
	if f.name = name; !ok || name == "" || strings.ContainsAny(name, "[]") {
		return f, errors.New("write NAME=CSS, NAME=CSS@ATTRIBUTE or NAME[]=CSS")
	}
	css = strings.TrimSpace(css)
	// An @ in a quoted value has a bracket after it, and one in a class name a backslash before.
	if at := strings.LastIndexByte(css, '@'); at >= 0 && !strings.ContainsAny(css[at:], `])"' `) && !strings.HasSuffix(css[:at], `\`) {
		if css, f.attribute = strings.TrimSpace(css[:at]), strings.ToLower(css[at+1:]); f.attribute == "" {
			return f, errors.New("name an attribute after the @")
		}
	}
	if css != "" || !inRow {
		f.selector, err = parseSelector(css)
	}
	return f, err
}

func parseSelector(css string) (cascadia.Matcher, error) {
	group, err := cascadia.ParseGroup(css)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%q is not a CSS selector: %w", css, err)
	case len(group) == 1:
		return group[0], nil
	}
	return group, nil
}

// valueOf reports false for an element that lacks the field's attribute.
func (f *field) valueOf(n *html.Node, p *crawler.Page) (string, bool) {
	if f.attribute == "" {
		return content.Text(n), true
	}
	value, ok := content.Attribute(n, f.attribute)
	if !ok {
		return "", false
	}
	switch f.attribute {
	case "href", "src", "action", "formaction", "poster", "cite", "data", "data-src", "data-href":
		value = absolute(value, p)
	case "srcset", "data-srcset":
		value = absoluteSet(value, p)
	}
	return value, true
}

// absolute leaves a link such as mailto: as it was written.
func absolute(link string, p *crawler.Page) string {
	if url, err := p.Resolve(link); err == nil {
		return url
	}
	return strings.Clone(strings.TrimSpace(link))
}

// absoluteSet resolves a srcset, where a comma ends a candidate only after its URL has ended.
func absoluteSet(set string, p *crawler.Page) string {
	var b strings.Builder
	for set = strings.Join(strings.Fields(set), " "); b.Len() <= maxBytes; {
		if set = strings.TrimLeft(set, ", "); set == "" {
			break
		}
		var link, size string
		if link, set, _ = strings.Cut(set, " "); !strings.HasSuffix(link, ",") {
			size, set, _ = strings.Cut(set, ",")
		}
		if b.Len() > 0 {
			b.WriteString(", ")
		}
		b.WriteString(strings.TrimSpace(absolute(strings.TrimRight(link, ","), p) + " " + size))
	}
	return b.String()
}

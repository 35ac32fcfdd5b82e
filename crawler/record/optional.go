package record

import (
	"cmp"
	"slices"
	"strings"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/crawler/extract"
)

// An optional is a field that records have only if [Options.With] names it.
type optional struct {
	name string
	// add fills the field in. What is wrong with the page is left in its Err.
	add func(*source, *Record)
	// missing reports whether an old record lacks a field that its page would have had.
	missing func(old *Record) bool
}

var optionals = []optional{
	{"links", addLinks, func(old *Record) bool { return old.IsHTML() && old.Links == nil }},
	{"headers", addHeaders, func(old *Record) bool { return old.Headers == nil }},
	{"body", addBody, func(old *Record) bool { return isText(old) && old.Body == "" }},
	{"text", addText, func(old *Record) bool { return hasText(old) && old.Text == "" }},
	{"markdown", addMarkdown, func(old *Record) bool { return hasMarkdown(old) && old.Markdown == "" }},
	{"metadata", addMetadata, func(old *Record) bool { return old.IsHTML() && old.Metadata == nil }},
}

// Optional returns the names that [Options.With] may have.
func Optional() (names []string) {
	for _, o := range optionals {
		names = append(names, o.name)
	}
	return names
}

func optionalsNamed(names []string) []optional {
	return slices.DeleteFunc(slices.Clone(optionals), func(o optional) bool { return !slices.Contains(names, o.name) })
}

// addLinks lists each http or https URL that the page links to or embeds, once.
func addLinks(s *source, r *Record) {
	links := s.Links()
	listed := make(map[string]bool, len(links))
	for _, link := range links {
		if link.Err == nil && !listed[link.URL] && (link.URL != s.URL || link.Fragment == "") {
			listed[link.URL] = true
			r.Links = append(r.Links, link.URL)
		}
	}
}

// addHeaders joins repeated headers by newlines.
func addHeaders(s *source, r *Record) {
	r.Headers = make(map[string]string, len(s.Header))
	for name, values := range s.Header {
		r.Headers[strings.ToLower(name)] = strings.Join(values, "\n")
	}
}

func addBody(s *source, r *Record) {
	if isText(r) {
		r.Body = s.Text()
	}
}

func addText(s *source, r *Record) {
	switch {
	case !r.Succeeded() || s.Body == nil || !hasText(r):
	case !s.IsHTML():
		r.Text = s.Text()
	case s.mainContent() == nil:
	case s.wantsMarkdown:
		r.Text, s.written, _ = s.mainContent().TextAndMarkdown()
	default:
		r.Text, _ = s.mainContent().Text()
	}
}

func addMarkdown(s *source, r *Record) { r.Markdown, _ = s.markdown(r) }

func addMetadata(s *source, r *Record) {
	if r.Succeeded() {
		r.Metadata, _ = extract.MetadataOf(s.Page)
	}
}

func isMarkup(r *Record) bool    { return r.IsHTML() || extract.IsXML(r.ContentType) }
func hasMarkdown(r *Record) bool { return r.IsHTML() || r.ContentType == "text/markdown" }
func hasText(r *Record) bool     { return hasMarkdown(r) || r.ContentType == "text/plain" }

// isText leaves out the compressed sitemap, which is the one binary body that a crawl reads.
func isText(r *Record) bool {
	return r.Hash != "" && !strings.HasSuffix(r.ContentType, "gzip") && r.ContentType != "application/octet-stream"
}

// A source is a page, with what several fields are made from.
type source struct {
	*crawler.Page
	rules   extract.ContentRules
	content *extract.Content

	wantsMarkdown bool
	written       string // the Markdown, if it was written along with the text
}

// mainContent is nil for a page that could not be parsed.
func (s *source) mainContent() *extract.Content {
	if s.content == nil {
		s.content, _ = s.rules.ContentOf(s.Page)
	}
	return s.content
}

// markdown reports false for a page that has none.
func (s *source) markdown(r *Record) (string, bool) {
	switch {
	case r.Markdown != "" || s.written != "":
		return cmp.Or(r.Markdown, s.written), true
	case !r.Succeeded() || s.Body == nil || !hasMarkdown(r):
		return "", false
	case !s.IsHTML():
		return s.Text(), true
	case s.mainContent() == nil:
		return "", false
	}
	markdown, err := s.mainContent().Markdown()
	return markdown, err == nil
}

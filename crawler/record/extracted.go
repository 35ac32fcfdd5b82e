package record

import (
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/crawler/extract"
)

// HasExtract reports whether a record may be compared by [SameExtract].
func (r *Record) HasExtract() bool {
	return r.Succeeded() && r.Error == "" && (r.hasContent() || r.Data != nil || r.Recipe != "")
}

func (r *Record) hasContent() bool { return r.Text != "" || r.Markdown != "" || r.ContentHash != "" }

// embedToken is the random word that WordPress puts in the markup of each oEmbed response.
var embedToken = regexp.MustCompile(`secret=(?:\\?"|&quot;)?[[:alnum:]]{10}\b`)

// embedHash returns "" for a page that is not an oEmbed response.
func embedHash(p *crawler.Page) string {
	if p.IsHTML() || !strings.Contains(p.URL, "oembed") {
		return ""
	}
	return hashOf(embedToken.ReplaceAll(p.Body, nil))
}

// SameExtract reports whether two visits to a page, each one record or a record for each row, have the
// same extract: whichever of text, Markdown and data the old one has, and with those its title and
// any metadata that both have. It is false if the old one has none of the three.
func SameExtract(old, now []Record) bool {
	return len(old) > 0 && len(now) > 0 && (old[0].hasContent() || old[0].Data != nil) && sameExtract(old, now)
}

func sameExtract(old, now []Record) bool {
	a, b := &old[0], &now[0]
	same := func(before, after string) bool { return before == "" || before == asStored(after) }
	return a.HasExtract() && b.Succeeded() && b.Error == "" && a.Recipe == b.Recipe &&
		same(a.Text, b.Text) && same(a.Markdown, b.Markdown) && same(a.ContentHash, b.ContentHash) &&
		(!a.hasContent() || a.Title == asStored(b.Title)) &&
		(a.Metadata == nil || b.Metadata == nil || sameJSON(metadataJSON(a), metadataJSON(b))) &&
		slices.EqualFunc(old, now, func(a, b Record) bool { return sameJSON(a.Data, b.Data) })
}

// asStored replaces each byte that is not UTF-8, as writing a record does.
func asStored(text string) string { return string([]rune(text)) }

func metadataJSON(r *Record) []byte {
	return appendObject(nil, reflect.ValueOf(r.Metadata).Elem(), metadataFields)
}

// sameJSON compares values, since another program may have rewritten the old file's text.
func sameJSON(a, b []byte) bool {
	if slices.Equal(a, b) {
		return true
	}
	var valueA, valueB any
	return json.Unmarshal(a, &valueA) == nil && json.Unmarshal(b, &valueB) == nil && reflect.DeepEqual(valueA, valueB)
}

// An Archive is a [Comparer] that also has the old records. With one, a [Writer] calls
// a page unchanged if it has the [SameExtract], whatever else is new in its body.
type Archive interface {
	Comparer
	Records(url string) ([]Record, error)
}

// compareExtract marks a page with another body unchanged if its records hold what the old ones did.
func (w *Writer) compareExtract(s *source, r *Record, rows []extract.Row) error {
	archive, ok := w.options.Since.(Archive)
	if !ok || r.Change != Changed || r.Hash == "" {
		return nil
	}
	old, err := archive.Records(r.URL)
	if len(old) != max(1, len(rows)) {
		return err
	}
	now := make([]Record, len(old))
	now[0] = *r
	for i, row := range rows {
		now[i].Data, _ = row.MarshalJSON() // it never fails
	}
	// The old crawl may have asked for another form of the content than this one.
	if old[0].Text != "" && r.Text == "" {
		addText(s, &now[0])
	}
	if old[0].Markdown != "" || old[0].ContentHash != "" && r.ContentHash == "" {
		addMarkdown(s, &now[0])
		now[0].ContentHash = hashOf([]byte(now[0].Markdown))
	}
	// Under Each, having no rows is an extract too.
	if SameExtract(old, now) || w.options.Each != "" && isMarkup(r) && sameExtract(old, now) {
		r.Change = Unchanged
	}
	return nil
}

package record

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/crawler/extract"
)

// HasExtract reports whether a record may be compared by [SameExtract].
func (r *Record) HasExtract() bool {
	extracted := r.Text != "" || r.Markdown != "" || r.ContentHash != "" || r.Data != nil || r.Recipe != ""
	return r.LastExtract != nil || r.Succeeded() && r.Error == "" && extracted
}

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
// any metadata that both have. It is false if the old one has none of the three. If the old
// visit failed, its LastExtract stands for it.
func SameExtract(old, now []Record) bool {
	before := DigestOf(old)
	return before != nil && (before.hasContent() || before.Data != "") && before.matches(now)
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
	before := DigestOf(old)
	if before == nil {
		return err
	}
	now := make([]Record, max(1, len(rows)))
	now[0] = *r
	for i, row := range rows {
		now[i].Data, _ = row.MarshalJSON() // it never fails
	}
	// The old crawl may have asked for another form of the content than this one.
	if before.Text != "" && r.Text == "" {
		addText(s, &now[0])
	}
	if before.Markdown != "" || before.Content != "" && r.ContentHash == "" {
		addMarkdown(s, &now[0])
		now[0].ContentHash = cmp.Or(r.ContentHash, hashOf([]byte(now[0].Markdown)))
	}
	// Under Each, having no rows is an extract too.
	if (before.hasContent() || before.Data != "" || w.options.Each != "" && isMarkup(r)) && before.matches(now) {
		r.Change = Unchanged
	}
	return nil
}

package recorder

import (
	"errors"
	"strings"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/crawler/extract"
	"github.com/crawl/crawl/internal/record"
)

// maxRepeatedBytes bounds what a page's rows may cost in the fields that each of them repeats.
const maxRepeatedBytes = 128 << 20

var errTooManyRows = errors.New("the page's records come to more than 128 MiB")

// rows applies the selectors. A failure is left in the page's Err.
func (rec *Recorder) rows(p *crawler.Page, r *record.Record) []extract.Row {
	if rec.query == nil || !r.Succeeded() {
		return nil
	}
	rows, _ := rec.query.Rows(p)
	if p.IsHTML() {
		rec.matches.note(rows)
	}
	if len(rows) > 1 && len(rows)*len(r.AppendJSON(nil)) > maxRepeatedBytes {
		p.Err = &crawler.Error{Kind: crawler.ErrTooLarge, Err: errTooManyRows}
		return nil
	}
	return rows
}

// addFields fails only if a file cannot be written. What is wrong with the page is left in its Err.
func (rec *Recorder) addFields(p *crawler.Page, r *record.Record) (err error) {
	if rec.With.Links {
		r.AddLinks(p)
	}
	if rec.With.Headers {
		r.AddHeaders(p)
	}
	if rec.With.Body && isText(r) {
		r.Body = p.Text()
	}
	if !r.Succeeded() || p.Body == nil || !rec.With.Text && !rec.With.Markdown && rec.Folder == nil {
		return nil
	}
	markdown, ok := rec.addText(p, r)
	if rec.With.Markdown {
		r.Markdown = markdown
	}
	if ok && rec.Folder != nil {
		r.MarkdownFile, err = rec.Folder.Save(p, markdown)
	}
	return err
}

// addText sets the text, and returns the Markdown if that is wanted and the page has any.
func (rec *Recorder) addText(p *crawler.Page, r *record.Record) (markdown string, ok bool) {
	if !p.IsHTML() {
		if rec.With.Text && hasText(r) {
			r.Text = p.Text()
		}
		if hasMarkdown(r) {
			return p.Text(), true
		}
		return "", false
	}
	content, err := extract.ContentOf(p)
	if err == nil && rec.With.Text {
		r.Text, err = content.Text()
	}
	if err == nil && (rec.With.Markdown || rec.Folder != nil) {
		markdown, err = content.Markdown()
	}
	return markdown, err == nil
}

func hasMarkdown(r *record.Record) bool { return r.IsHTML() || r.ContentType == "text/markdown" }
func hasText(r *record.Record) bool     { return hasMarkdown(r) || r.ContentType == "text/plain" }

// isText leaves out the compressed sitemap, which is the one binary body that a crawl reads.
func isText(r *record.Record) bool {
	return r.Hash != "" && !strings.HasSuffix(r.ContentType, "gzip") && r.ContentType != "application/octet-stream"
}

// Reusable reports whether an old record has all that is wanted now, so that a 304 is enough.
func (rec *Recorder) Reusable(old *record.Record) bool {
	filtered := rec.each || len(rec.Emit) > 0
	switch with := rec.With; {
	case old.Recipe != rec.recipe,
		filtered && old.Depth == 0, // the old file does not list all that a seed leads to
		rec.query != nil && !rec.each && old.IsHTML() && old.Data == nil,
		with.Links && old.IsHTML() && old.Links == nil,
		with.Headers && old.Headers == nil,
		with.Body && isText(old) && old.Body == "",
		with.Text && hasText(old) && old.Text == "",
		with.Markdown && hasMarkdown(old) && old.Markdown == "":
		return false
	}
	return rec.Folder == nil || !hasMarkdown(old) || old.MarkdownFile != "" && rec.Folder.Has(old.URL)
}

func (with With) keepOnly(r *record.Record) {
	if !with.Links {
		r.Links = nil
	}
	if !with.Headers {
		r.Headers = nil
	}
	if !with.Body {
		r.Body = ""
	}
	if !with.Text {
		r.Text = ""
	}
	if !with.Markdown {
		r.Markdown = ""
	}
}

package record

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/crawler/extract"
	"github.com/crawl/crawl/internal/admit"
	"github.com/crawl/crawl/internal/sheet"
	"github.com/crawl/crawl/journal"
)

const (
	// usualRecordBytes spares most records a second allocation.
	usualRecordBytes = 384
	// longRecordBytes is where guessing stops: a longer text is measured as it is encoded.
	longRecordBytes = 1 << 20
	// maxRepeatedBytes bounds what a page's rows may cost in the fields that each of them repeats.
	maxRepeatedBytes = 128 << 20
)

var errTooManyRows = errors.New("the page's records come to more than 128 MiB")

// A Writer writes one run's records, in the step that commits each page.
type Writer struct {
	out       *journal.File
	options   Options
	encode    func(*Record, []byte) []byte
	table     *table // if the format is CSV
	selection *selection
	recipe    string
	with      []optional
	content   extract.ContentRules
	readings  readings

	mu      sync.Mutex
	changes map[string]int64
}

// NewWriter returns a writer to out, which the caller closes after the run.
func NewWriter(out *journal.File, o Options) (*Writer, error) {
	w, err := newWriter(o)
	if err != nil {
		return nil, err
	}
	w.out, out.Sealable = out, o.format() == "jsonl"
	if w.table != nil {
		if out.Header = nil; o.BOM {
			out.Header = []byte(sheet.BOM)
		}
		out.Header = w.table.appendHeader(out.Header)
	}
	return w, nil
}

func newWriter(o Options) (w *Writer, err error) {
	if err := o.checkCombination(); err != nil {
		return nil, err
	}
	w = &Writer{options: o, recipe: o.recipe(), with: optionalsNamed(o.With), readings: readingsFor(o)}
	if w.selection, err = newSelection(o.Each, o.Select); err != nil {
		return nil, err
	}
	if w.content, err = extract.CompileContent(o.Content, o.Drop); err != nil {
		return nil, fmt.Errorf("--content or --drop: %w", err)
	}
	w.encode = map[string]func(*Record, []byte) []byte{"jsonl": (*Record).AppendJSON, "urls": (*Record).appendURL, "text": (*Record).AppendText}[o.format()]
	if o.format() != "csv" {
		return w, nil
	}
	optional := slices.Clone(o.With)
	if o.Since != nil {
		optional = append(optional, "change")
	}
	if o.Markdown != nil {
		optional = append(optional, "markdown_file")
	}
	if w.table, err = newTable(optional, w.selection.names()); err != nil {
		return nil, fmt.Errorf("--select: %w", err)
	}
	w.encode = w.table.appendRow
	return w, nil
}

// Plugin returns the writer's part in a crawl. If that finishes, it marks the last line of JSON as [Finished].
func (w *Writer) Plugin() crawler.Plugin {
	var settings *crawler.Crawler
	return crawler.Plugin{
		Outputs: []*journal.File{w.out}, Settings: w.options.settings(),
		Configure: func(c *crawler.Crawler) error {
			settings = c
			return nil
		},
		Process: func(_ context.Context, p *crawler.Page) error {
			lines, err := w.lines(p)
			if len(lines) > 0 {
				p.Append(w.out, lines)
			}
			return err
		},
		Finish: func(stats crawler.Stats) error { return seal(w.out, FinishedOf(settings, stats)) },
	}
}

// lines returns a page's encoded records, of which there may be none.
func (w *Writer) lines(p *crawler.Page) ([]byte, error) {
	o, r := &w.options, Of(p)
	emitted := len(o.Emit) == 0 || admit.MatchesAny(o.Emit, p.URL)
	if o.Since != nil {
		compared, err := o.Since.Compare(p, r)
		if err != nil || !emitted {
			return nil, err
		}
		if p.StatusCode == http.StatusNotModified && compared[0].Change == Unchanged {
			w.count(Unchanged)
			w.readings.add(&compared[0])
			return w.encodeCarried(compared), nil
		}
		r = compared[0]
	}
	if !emitted {
		return nil, nil
	}
	if r.Recipe = w.recipe; r.Depth == 0 {
		r.Folder = o.Folder
	}
	rows := w.selection.rows(p, &r)
	if len(rows) > 1 && len(rows)*len(r.AppendJSON(nil)) > maxRepeatedBytes {
		rows, p.Err = nil, &crawler.Error{Kind: crawler.ErrTooLarge, Err: errTooManyRows}
	}
	s := &source{Page: p, rules: w.content, wantsMarkdown: o.Markdown != nil || slices.Contains(o.With, "markdown")}
	if err := w.addOptional(s, &r); err != nil {
		return nil, err
	}
	r.setError(p.Err)
	if len(rows) > 0 {
		r.Data, _ = rows[0].MarshalJSON() // it never fails
	}
	w.readings.add(&r)
	// A page with no match has a record only if there is something else to tell.
	if o.Each != "" && len(rows) == 0 && p.Err == nil && p.StatusCode < http.StatusBadRequest && (o.Since == nil || r.Change == New) {
		return nil, nil
	}
	if err := w.compareExtract(s, &r, rows); err != nil {
		return nil, err
	}
	w.count(r.Change)
	return w.encodeRows(&r, rows), nil
}

// addOptional fails only if a file cannot be written.
func (w *Writer) addOptional(s *source, r *Record) (err error) {
	for _, field := range w.with {
		field.add(s, r)
	}
	if w.options.Markdown != nil {
		if markdown, ok := s.markdown(r); ok {
			r.ContentHash = hashOf([]byte(markdown))
			r.MarkdownFile, err = w.options.Markdown.SaveWith(s.Page, markdown, r.Metadata)
		}
	}
	return err
}

func (w *Writer) encodeRows(r *Record, rows []extract.Row) []byte {
	b := make([]byte, 0, min(usualRecordBytes+len(r.Body)+len(r.Text)+len(r.Markdown), longRecordBytes))
	if len(rows) == 0 {
		return w.encode(r, b)
	}
	for i, row := range rows {
		if i > 0 {
			r.Data, _ = row.MarshalJSON() // it never fails
		}
		b = w.encode(r, b)
		r.clear(w.options.With) // what belongs to the whole page is written once
	}
	return b
}

// encodeCarried writes old records again, without what is no longer wanted.
func (w *Writer) encodeCarried(records []Record) (b []byte) {
	unwanted := slices.DeleteFunc(Optional(), func(name string) bool { return slices.Contains(w.options.With, name) })
	for i := range records {
		r := &records[i]
		if r.clear(unwanted); w.options.Markdown == nil && r.MarkdownFile != "" {
			r.MarkdownFile, r.ContentHash = "", ""
		}
		b = w.encode(r, b)
	}
	return b
}

func (w *Writer) count(change string) {
	if w.options.Since == nil {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.changes == nil {
		w.changes = map[string]int64{}
	}
	w.changes[change]++
}

// Changes sums up the comparison with the earlier crawl, once the run has ended. It is "" if there was none.
func (w *Writer) Changes() string {
	if w.changes == nil {
		return ""
	}
	var parts []string
	for _, change := range []string{New, Changed, Unchanged, Gone} {
		parts = append(parts, fmt.Sprint(w.changes[change], " ", change))
	}
	if unknown := w.changes[""]; unknown > 0 {
		parts = append(parts, fmt.Sprint(unknown, " could not be checked"))
	}
	return strings.Join(parts, ", ")
}

// Unmatched names the flags whose selectors matched nothing in any page, once the run has ended.
func (w *Writer) Unmatched() []string { return w.selection.unmatched() }

// Unread has a sentence for each option that met only pages of types that it cannot read, once the run has ended.
func (w *Writer) Unread() []string { return w.readings.unread() }

// CutCells counts the CSV cells that were too long for a spreadsheet.
func (w *Writer) CutCells() int64 {
	if w.table == nil {
		return 0
	}
	return w.table.cut.Load()
}

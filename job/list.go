package job

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/crawler/changes"
	"github.com/crawl/crawl/crawler/extract"
	"github.com/crawl/crawl/crawler/record"
	"github.com/crawl/crawl/internal/display"
)

// List is the task of writing a record for each URL.
type List struct {
	Output string           `group:"output" short:"o" placeholder:"FILE" help:"Write records to a file, not to standard output."`
	Format string           `group:"output" placeholder:"FORMAT" values:"jsonl,csv,urls,text,sitemap" help:"jsonl, csv, urls, text or sitemap. By default it follows the ending of -o, and is text on a terminal and jsonl elsewhere."`
	With   []string         `group:"output" placeholder:"LIST" values:"${with}" help:"Add fields to records: ${with}."`
	Emit   []*regexp.Regexp `group:"output" placeholder:"RE" sep:"none" help:"Write only the URLs that match. The crawl still passes through the others. Repeatable."`

	Select      []string `group:"extract" placeholder:"NAME=CSS[@ATTR]" sep:"none" help:"Put the first match's text, or its attribute, in the record's data. NAME[]= takes every match, @html the inner HTML, and xpath:EXPR may stand for CSS. Repeatable."`
	Each        string   `group:"extract" placeholder:"CSS" help:"Write a record for each match, with --select applied inside it."`
	MarkdownDir string   `group:"extract" placeholder:"DIR" help:"Save each page's main content as a Markdown file."`
	Content     []string `group:"extract" placeholder:"CSS" sep:"none" help:"Take what matches as the main content, for text and Markdown. Repeatable."`
	Drop        []string `group:"extract" placeholder:"CSS" sep:"none" help:"Leave what matches out of the main content. Repeatable."`
	Since       string   `group:"extract" placeholder:"OLD.jsonl" help:"Revisit an earlier crawl with conditional requests, and mark each URL new, changed, unchanged or gone."`
	Refetch     bool     `group:"extract" help:"With --since, fetch every page whole. Use it if the earlier crawl had a narrower scope, as a 304 shows no links."`

	Assets bool `group:"scope" sets:"Assets" help:"Also fetch what pages embed: images, scripts, style sheets."`
}

var listFormats = map[string]string{".csv": "csv", ".txt": "text", ".urls": "urls", ".json": "jsonl", ".jsonl": "jsonl", ".ndjson": "jsonl", ".xml": sitemapFormat}

func (l *List) format() string { return cmp.Or(l.Format, listFormats[endingOf(l.Output)]) }

// WantsContent reports whether pages' main content is asked for, in any form.
func (l *List) WantsContent() bool {
	return l.MarkdownDir != "" || slices.Contains(l.With, "text") || slices.Contains(l.With, "markdown")
}

func (l *List) validate(s *Spec) error {
	if l.Refetch && l.Since == "" {
		return errors.New("--refetch is for use with --since")
	}
	if len(l.Content)+len(l.Drop) > 0 && !l.WantsContent() {
		return errors.New("--content and --drop shape the main content: ask for that with --with text, --with markdown or --markdown-dir")
	}
	if l.format() == sitemapFormat {
		return l.validateSitemap(s)
	}
	if l.Format != "" && !slices.Contains(slices.Collect(maps.Values(listFormats)), l.Format) {
		return fmt.Errorf("--format must be one of jsonl, csv, urls, text, sitemap, not %q", l.Format)
	}
	return checkFormat(l.Output, l.Format, listFormats)
}

func (l *List) run(j *job) error {
	if err := applyTags(l, &j.settings); err != nil {
		return UsageError{err}
	}
	if l.format() == sitemapFormat {
		return l.writeSitemap(j)
	}
	options := record.Options{Format: l.format(), With: l.With, Select: l.Select, Each: l.Each,
		Content: l.Content, Drop: l.Drop, Emit: l.Emit, BOM: !isStdout(l.Output)}
	if j.folder != nil {
		dir, _ := filepath.Abs(j.folder.Dir) // it has been opened
		options.Folder = filepath.Base(dir)
	}
	if options.Format == "" && l.Output == "" && j.Terminal && len(l.With)+len(l.Select) == 0 {
		options.Format = "text"
	}
	if err := options.Validate(); err != nil {
		return UsageError{err}
	}
	j.reads(l.Since)
	out, err := j.output("records", l.Output)
	if err != nil {
		return err
	}
	if err := cmp.Or(l.openMarkdownDir(j, &options), l.trackChanges(j, &options)); err != nil {
		return err
	}
	writer, err := record.NewWriter(out, options)
	if err != nil {
		return UsageError{err}
	}
	j.use(writer.Plugin())
	err = j.crawl()

	for _, flag := range writer.Unmatched() {
		j.Tell(flag + " matched nothing on any page of this run.")
	}
	for _, note := range writer.Unread() {
		j.Tell(note)
	}
	if changes := writer.Changes(); changes != "" {
		j.Tell(fmt.Sprintf("Since %s: %s", l.Since, changes))
	}
	if cut := writer.CutCells(); cut > 0 {
		j.Warn(fmt.Sprintf("cut %s to the 32,767 characters that a spreadsheet holds; --format jsonl keeps everything", display.Plural(cut, "cell")))
	}
	// Until a shared crawl has finished, its other processes may still be writing.
	if options.Markdown != nil && (j.stats.End == crawler.Finished || j.stats.Pages > 0 && !j.spec.shared()) {
		err = cmp.Or(err, options.Markdown.Sweep())
	}
	return err
}

func (l *List) openMarkdownDir(j *job, options *record.Options) (err error) {
	if l.MarkdownDir == "" {
		return nil
	}
	if options.Markdown, err = extract.OpenFolder(l.MarkdownDir); err != nil {
		return fmt.Errorf("--markdown-dir: %w", err)
	}
	options.Markdown.Durable, j.settings.Settings["markdown-dir"] = j.spec.State != "", l.MarkdownDir
	j.onClose(options.Markdown.Close)
	return nil
}

func (l *List) trackChanges(j *job, options *record.Options) error {
	if l.Since == "" {
		return nil
	}
	reusable := options.Reusable()
	tracker, err := changes.Track(&j.settings, l.Since, func(old *record.Record) bool { return !l.Refetch && reusable(old) })
	if err != nil {
		return UsageError{fmt.Errorf("--since: %w", err)}
	}
	options.Since = tracker
	j.onClose(tracker.Close)
	return nil
}

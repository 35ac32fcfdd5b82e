package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/internal/console"
	"github.com/crawl/crawl/internal/record"
	"github.com/crawl/crawl/internal/recorder"
	"github.com/crawl/crawl/internal/sheet"
	"github.com/crawl/crawl/journal"
)

type crawlCmd struct {
	Output string  `group:"output" short:"o" placeholder:"FILE" help:"Write records to a file, not to standard output."`
	Format *string `group:"output" placeholder:"FORMAT" enum:"jsonl,csv,urls,text" help:"jsonl, csv, urls or text. By default it follows the ending of -o, and is text on a terminal and jsonl elsewhere."`
	extractFlags
	sinceFlags
	Assets bool `group:"scope" help:"Also fetch what pages embed: images, scripts, style sheets."`
	crawlFlags
}

func (*crawlCmd) Help() string {
	return `
A seed is a URL, a bare host name (https is assumed) or a local folder.

Examples:
  crawl example.com                                  every page of a site
  crawl example.com --depth 2 --delay 1s -o out.jsonl
  crawl -i sites.txt --state state -o out.jsonl      kill it; the same command resumes
  crawl example.com --each .product --select name=h2 --select link=a@href -o products.csv
  crawl example.com --markdown-dir pages             each page's content as a Markdown file
  crawl example.com --since old.jsonl -o new.jsonl   what is new, changed or gone
  crawl check ./public                               broken links in a built site

Run "crawl COMMAND --help" for another command's flags.`
}

func (c *crawlCmd) Run(e *env) error {
	if err := checkEnding("-o", c.Output, append(jsonEndings, ".csv", ".txt", ".urls")...); err != nil && c.Format == nil {
		return err
	}
	return c.do(e, func(j *job) error {
		format := c.format(e)
		j.Assets, j.Settings["format"] = c.Assets, format
		rec := new(recorder.Recorder)
		selected, err := c.extractFlags.apply(j, rec)
		if err != nil {
			return usageError{err}
		}
		j.reads(c.Since)
		out, err := j.output("records", c.Output)
		if err != nil {
			return err
		}
		table, err := c.encode(format, rec, out, selected)
		if err != nil {
			return usageError{err}
		}
		if err := c.openFolder(j, rec); err != nil {
			return err
		}
		if err := c.sinceFlags.apply(j, rec); err != nil {
			return usageError{err}
		}
		err = c.record(j, rec, out)
		if table != nil && table.Cut() > 0 {
			j.console.Say(fmt.Sprintf("crawl: cut %s to the 32,767 characters that a spreadsheet holds; --format jsonl keeps everything",
				console.Plural(table.Cut(), "cell")))
		}
		return err
	})
}

func (c *crawlCmd) record(j *job, rec *recorder.Recorder, out *journal.File) error {
	stats, err := j.run(func(_ context.Context, p *crawler.Page) error {
		lines, err := rec.Lines(p)
		if len(lines) > 0 {
			p.Append(out, lines)
		}
		return err
	})
	if out.Sealable && err == nil {
		err = record.Finish(out, &j.Crawler, stats)
	}
	for _, flag := range rec.Unmatched() {
		j.tell(flag + " matched nothing on any page of this run.")
	}
	if changes := rec.Changes(); changes != "" {
		j.tell(fmt.Sprintf("Since %s: %s", c.Since, changes))
	}
	if rec.Folder != nil && stats.Pages > 0 && !c.shared() { // the other processes of a shared crawl may still be writing
		err = cmp.Or(err, rec.Folder.Sweep())
	}
	return err
}

func (c *crawlCmd) format(e *env) string {
	byEnding := map[string]string{".csv": "csv", ".txt": "text", ".urls": "urls"}[endingOf(c.Output)]
	switch {
	case c.Format != nil:
		return *c.Format
	case byEnding != "":
		return byEnding
	case c.Output == "" && !c.addsFields() && console.Width(e.stdout) > 0:
		return "text"
	}
	return "jsonl"
}

// encode sets the recorder's format. It returns the table, if that is CSV.
func (c *crawlCmd) encode(format string, rec *recorder.Recorder, out *journal.File, selected []string) (*record.Table, error) {
	switch {
	case format == "csv":
		return c.encodeCSV(rec, out, selected)
	case format == "jsonl":
		rec.Encode, out.Sealable = (*record.Record).AppendJSON, true
	case c.addsFields():
		return nil, fmt.Errorf("--with and --select add fields that --format %s does not show: use jsonl or csv", format)
	case format == "urls":
		rec.Encode = (*record.Record).AppendURL
	default:
		rec.Encode = (*record.Record).AppendText
	}
	return nil, nil
}

func (c *crawlCmd) encodeCSV(rec *recorder.Recorder, out *journal.File, selected []string) (*record.Table, error) {
	optional := c.With
	if c.Since != "" {
		optional = append(optional, "change")
	}
	if c.MarkdownDir != "" {
		optional = append(optional, "markdown_file")
	}
	table, err := record.NewTable(optional, selected)
	if err != nil {
		return nil, fmt.Errorf("--select: %w", err)
	}
	if !isStdout(c.Output) { // in a pipe it would only spoil the first column's name
		out.Header = []byte(sheet.BOM)
	}
	rec.Encode, out.Header = table.AppendRow, table.AppendHeader(out.Header)
	return table, nil
}

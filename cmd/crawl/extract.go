package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/crawl/crawl/crawler/extract"
	"github.com/crawl/crawl/internal/recorder"
)

type extractFlags struct {
	With []string  `group:"output" placeholder:"LIST" enum:"links,headers,body,text,markdown" help:"Add fields to records: links, headers, body, text, markdown."`
	Emit []pattern `group:"output" placeholder:"RE" sep:"none" help:"Write only the URLs that match. The crawl still passes through the others. Repeatable."`

	Select      []string `group:"extract" placeholder:"NAME=CSS[@ATTR]" sep:"none" help:"Put the first match's text, or its attribute, in the record's data. NAME[]= takes every match. Repeatable."`
	Each        string   `group:"extract" placeholder:"CSS" help:"Write a record for each match, with --select applied inside it."`
	MarkdownDir string   `group:"extract" placeholder:"DIR" help:"Save each page's main content as a Markdown file."`
}

func (f *extractFlags) addsFields() bool { return len(f.With)+len(f.Select) > 0 }

// apply returns the selected names. Its errors are the command line's.
func (f *extractFlags) apply(j *job, rec *recorder.Recorder) ([]string, error) {
	if f.Each != "" && len(f.Select) == 0 {
		return nil, errors.New("--each needs a --select to say what to take; --select text= takes each match's own text")
	}
	f.With = slices.Compact(slices.Sorted(slices.Values(f.With)))
	with := func(name string) bool { return slices.Contains(f.With, name) }
	rec.With = recorder.With{Links: with("links"), Headers: with("headers"), Body: with("body"), Text: with("text"), Markdown: with("markdown")}
	rec.Emit = compiled(f.Emit)

	j.Settings["with"], j.Settings["each"], j.Settings["markdown-dir"] = strings.Join(f.With, ","), f.Each, f.MarkdownDir
	if len(f.Select) > 0 {
		j.Settings["select"] = fmt.Sprintf("%q", f.Select)
	}
	if len(f.Emit) > 0 {
		j.Settings["emit"] = fmt.Sprint(rec.Emit)
	}
	return rec.Select(f.Each, f.Select)
}

func (f *extractFlags) openFolder(j *job, rec *recorder.Recorder) (err error) {
	if f.MarkdownDir == "" {
		return nil
	}
	if rec.Folder, err = extract.OpenFolder(f.MarkdownDir); err != nil {
		return fmt.Errorf("--markdown-dir: %w", err)
	}
	rec.Folder.Durable = j.flags.State != ""
	j.onClose(rec.Folder.Close)
	return nil
}

package record

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/crawler/extract"
)

// Options say what a [Writer] writes. The zero value is a line of JSON for each URL.
type Options struct {
	// Format is jsonl, csv, urls or text.
	Format string
	// BOM starts CSV with the mark that spreadsheets need. In a pipe it would spoil the first column's name.
	BOM bool
	// With names optional fields; see [Optional].
	With []string
	// Each and Select are as [extract.Compile] takes them.
	Each   string
	Select []string
	// Content and Drop are as [extract.CompileContent] takes them.
	Content, Drop []string
	// Folder is the value of [Record.Folder].
	Folder string
	// Emit, if not empty, limits records to the URLs that match one pattern.
	Emit []*regexp.Regexp
	// Markdown, if set, is given each page's main content.
	Markdown *extract.Folder
	// Since, if set, marks each record with its change. Package changes has one.
	Since Comparer
}

// A Comparer returns a page's record with its Change set or, for a 304, its old records.
type Comparer interface {
	Compare(p *crawler.Page, now Record) ([]Record, error)
}

// Validate returns the error that [NewWriter] would, which names options as the command's flags.
func (o Options) Validate() error {
	_, err := newWriter(o)
	return err
}

func (o Options) format() string { return cmp.Or(o.Format, "jsonl") }

func (o Options) checkCombination() error {
	for _, name := range o.With {
		if !slices.Contains(Optional(), name) {
			return fmt.Errorf("--with must be one of %s, not %q", strings.Join(Optional(), ", "), name)
		}
	}
	switch format := o.format(); {
	case !slices.Contains([]string{"jsonl", "csv", "urls", "text"}, format):
		return fmt.Errorf("--format must be one of jsonl, csv, urls, text, not %q", format)
	case o.Each != "" && len(o.Select) == 0:
		return errors.New("--each needs a --select to say what to take; --select text= takes each match's own text")
	case len(o.With)+len(o.Select) > 0 && format != "jsonl" && format != "csv":
		return fmt.Errorf("--with and --select add fields that --format %s does not show: use jsonl or csv", format)
	}
	return nil
}

// recipe is the value of [Record.Recipe].
func (o Options) recipe() string {
	if len(o.Select)+len(o.Emit)+len(o.Content)+len(o.Drop) == 0 {
		return ""
	}
	recipe := fmt.Sprintf("%q %q %q", o.Each, o.Select, o.Emit)
	if len(o.Content)+len(o.Drop) > 0 {
		recipe += fmt.Sprintf(" %q %q", o.Content, o.Drop)
	}
	return fmt.Sprintf("%08x", uint32(xxh3.HashString(recipe)))
}

// settings lists what a stored crawl must not change. The names and values are stored.
func (o Options) settings() map[string]string {
	s := map[string]string{"format": o.format(), "each": o.Each, "with": strings.Join(slices.Compact(slices.Sorted(slices.Values(o.With))), ",")}
	for name, selectors := range map[string][]string{"select": o.Select, "content": o.Content, "drop": o.Drop} {
		if len(selectors) > 0 {
			s[name] = fmt.Sprintf("%q", selectors)
		}
	}
	if len(o.Emit) > 0 {
		s["emit"] = fmt.Sprint(o.Emit)
	}
	return s
}

// Reusable returns a test of whether an old record has all that these options want, so that a 304 is enough.
func (o Options) Reusable() func(old *Record) bool {
	recipe, wanted, filtered := o.recipe(), optionalsNamed(o.With), o.Each != "" || len(o.Emit) > 0
	return func(old *Record) bool {
		switch {
		case old.Recipe != recipe,
			filtered && old.Depth == 0, // the old file does not list all that a seed leads to
			len(o.Select) > 0 && o.Each == "" && isMarkup(old) && old.Data == nil,
			slices.ContainsFunc(wanted, func(f optional) bool { return f.missing(old) }):
			return false
		}
		return o.Markdown == nil || !hasMarkdown(old) || old.MarkdownFile != "" && o.Markdown.Has(old.URL)
	}
}

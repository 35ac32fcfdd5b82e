package main

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/internal/console"
	"github.com/crawl/crawl/internal/record"
)

// usualRecordBytes spares most records a second allocation.
const usualRecordBytes = 384

type crawlCmd struct {
	Output string   `group:"output" short:"o" placeholder:"FILE" help:"Write records to a file, not to standard output."`
	Format *string  `group:"output" placeholder:"FORMAT" enum:"jsonl,urls,text" help:"jsonl, urls or text. By default it follows the ending of -o, and is text on a terminal and jsonl elsewhere."`
	With   []string `group:"output" placeholder:"LIST" enum:"links,headers" help:"Add fields to records: links, headers."`
	Assets bool     `group:"scope" help:"Also fetch what pages embed: images, scripts, style sheets."`
	crawlFlags
}

func (*crawlCmd) Help() string {
	return `
A seed is a URL, a bare host name (https is assumed) or a local folder.

Examples:
  crawl example.com                                  every page of a site
  crawl example.com --depth 2 --delay 1s -o out.jsonl
  crawl -i sites.txt --state state -o out.jsonl      kill it; the same command resumes
  crawl check ./public                               broken links in a built site

Run "crawl COMMAND --help" for another command's flags.`
}

func (c *crawlCmd) Run(e *env) error {
	return c.do(e, func(j *job) error {
		format := c.format(e)
		if len(c.With) > 0 && format != "jsonl" {
			return usageError{fmt.Errorf("--with adds fields that --format %s does not show", format)}
		}
		out, err := j.output("records", c.Output)
		if err != nil {
			return err
		}
		slices.Sort(c.With)
		j.Assets, j.Settings["format"], j.Settings["with"] = c.Assets, format, strings.Join(c.With, ",")
		encode := map[string]func(*record.Record, []byte) []byte{
			"jsonl": (*record.Record).AppendJSON, "urls": (*record.Record).AppendURL, "text": (*record.Record).AppendText,
		}[format]
		links, headers := slices.Contains(c.With, "links"), slices.Contains(c.With, "headers")

		_, err = j.run(func(_ context.Context, p *crawler.Page) error {
			r := record.Of(p)
			if links {
				r.AddLinks(p)
			}
			if headers {
				r.AddHeaders(p)
			}
			p.Append(out, encode(&r, make([]byte, 0, usualRecordBytes)))
			return nil
		})
		return err
	})
}

func (c *crawlCmd) format(e *env) string {
	byEnding := map[string]string{".txt": "text", ".urls": "urls"}[strings.ToLower(filepath.Ext(c.Output))]
	switch {
	case c.Format != nil:
		return *c.Format
	case byEnding != "":
		return byEnding
	case c.Output == "" && len(c.With) == 0 && console.Width(e.stdout) > 0:
		return "text"
	}
	return "jsonl"
}

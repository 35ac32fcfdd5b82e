package main

import "github.com/crawl/crawl/job"

type listCmd struct {
	job.List
	crawlFlags
}

func (*listCmd) Help() string {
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
  crawl audit example.com -o report.html             what to fix first

Run "crawl COMMAND --help" for another command's flags.`
}

func (c *listCmd) Run(e *env) error { return c.run(e, &c.List) }

type checkCmd struct {
	job.Check
	crawlFlags
}

func (*checkCmd) Help() string {
	return `
Checks every link, asset and #fragment of a site, and outside links one hop out.
In a local folder, every HTML file is checked. Exits 1 if there are errors, or
if --max-time left links unchecked. Warnings are links that may be fine in a browser.
--state is not supported.

Examples:
  crawl check example.com
  crawl check ./public --offline                     a built site, with no network
  crawl check ./public --format github               annotations in GitHub Actions
  crawl check --redirects map.csv                    old URLs must end at their new ones
  crawl check example.com --accept 403 --exclude '^https://x\.com/' -o links.csv`
}

func (c *checkCmd) Run(e *env) error {
	keepHeadroom()
	return c.run(e, &c.Check)
}

type auditCmd struct {
	job.Audit
	crawlFlags
}

func (*auditCmd) Help() string {
	return `
Does all that check does, reads the sitemaps, and applies some fifty rules on
titles, canonical links, hreflang, duplicates, images and more. Exits 1 if there
are errors, or findings of the severity that --fail-on names. --state is not supported.

Examples:
  crawl audit example.com                            each rule's count and worst pages
  crawl audit example.com -o report.html             a report to read in a browser
  crawl audit ./public --offline --skip thin_page --fail-on warning
  crawl audit ./public --baseline known.jsonl --outside warn --format github`
}

func (c *auditCmd) Run(e *env) error {
	keepHeadroom()
	return c.run(e, &c.Audit)
}

type mirrorCmd struct {
	job.Mirror
	crawlFlags
}

func (*mirrorCmd) Help() string {
	return `
Saves the pages in scope and their assets from any host, with links that work
from file://, and prints the file to open.

Examples:
  crawl mirror --dir copy example.com
  crawl mirror --dir copy --scope path example.com/docs/     one part of a site
  crawl mirror --dir copy --state state example.com          kill it; the same command resumes
  crawl mirror --dir copy --warc site.warc.gz example.com    a copy and an archive at once`
}

func (c *mirrorCmd) Run(e *env) error { return c.run(e, &c.Mirror) }

type reportCmd struct {
	job.Report
	Quiet bool `group:"messages" short:"q" help:"Print errors only."`
}

func (*reportCmd) Help() string {
	return `
RECORDS is what a crawl writes under --format jsonl; - is standard input.
With records made --with links, each URL shows all that links to it.

Examples:
  crawl example.com --assets --with links -o site.jsonl
  crawl report site.jsonl -o report.html
  crawl ./public --with links | crawl report - -o report.html`
}

func (c *reportCmd) Run(e *env) error {
	setCollectorPace(packedPace)
	return c.Write(e.ctx, e.forJob(c.Quiet))
}

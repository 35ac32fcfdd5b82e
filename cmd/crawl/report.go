package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/crawl/crawl/internal/console"
	"github.com/crawl/crawl/internal/report"
)

type reportCmd struct {
	Records []string `arg:"" name:"records" help:"Files of records in JSON Lines; - is standard input."`
	Output  string   `group:"output" short:"o" placeholder:"FILE" help:"Write the page to a file, not to standard output."`
	Quiet   bool     `group:"messages" short:"q" help:"Print errors only."`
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
	if err := checkEnding("-o", c.Output, ".html", ".htm"); err != nil {
		return err
	}
	toStdout := isStdout(c.Output) || c.Output == devStdout
	if c.Output == "" && console.Width(e.stdout) > 0 {
		return usageError{errors.New("name the page to write, as in -o report.html")}
	}
	if !toStdout {
		if err := (&job{files: c.Records}).writes(c.Output); err != nil {
			return err
		}
	}
	var site report.Site
	for _, name := range c.Records {
		if err := readRecords(e, &site, name); err != nil {
			return err
		}
	}
	if site.Len() == 0 {
		return fmt.Errorf("no record was found in %s", strings.Join(c.Records, " or "))
	}
	if site.Partial() && !c.Quiet {
		e.console.Say("The report is partial: the records do not show that the crawl reached the whole site.")
	}
	page, err := site.Page()
	switch {
	case err != nil || e.ctx.Err() != nil:
		return errors.Join(err, e.ctx.Err())
	case toStdout:
		_, err = e.stdout.Write(page)
		return err
	}
	if err = writeFile(c.Output, page); err == nil && !c.Quiet {
		e.console.Say(fmt.Sprintf("Wrote %s: %s, %s.", c.Output, console.Plural(int64(site.Len()), "URL"), console.Size(int64(len(page)))))
	}
	return err
}

func readRecords(e *env, site *report.Site, name string) error {
	records := e.stdin
	if name == "-" {
		name = "standard input"
	} else {
		file, err := os.Open(name)
		if err != nil {
			return usageError{err}
		}
		defer file.Close()
		records = file
	}
	torn, err := site.Read(records, name)
	if torn > 0 {
		e.console.Say(fmt.Sprintf("crawl: skipping %s:%d: the last record is cut off", name, torn))
	}
	return err
}

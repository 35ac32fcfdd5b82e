package job

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/crawl/crawl/crawler/report"
	"github.com/crawl/crawl/internal/display"
)

// A Report describes the making of an HTML page from records. It is no crawl, and needs no [Spec].
type Report struct {
	Records []string `arg:"" name:"records" help:"Files of records in JSON Lines; - is standard input."`
	Output  string   `group:"output" short:"o" placeholder:"FILE" help:"Write the page to a file, not to standard output."`
}

// Write makes the page.
func (r Report) Write(ctx context.Context, env Env) error {
	env = env.withDefaults()
	if err := checkEnding("-o", r.Output, ".html", ".htm"); err != nil {
		return UsageError{err}
	}
	toStdout := isStdout(r.Output) || r.Output == devStdout
	if r.Output == "" && env.Terminal {
		return UsageError{errors.New("name the page to write, as in -o report.html")}
	}
	if !toStdout {
		if err := checkNotNamed(r.Output, r.Records); err != nil {
			return err
		}
	}
	var site report.Site
	for _, name := range r.Records {
		if err := readRecords(env, &site, name); err != nil {
			return err
		}
	}
	if site.Len() == 0 {
		return fmt.Errorf("no record was found in %s", strings.Join(r.Records, " or "))
	}
	if site.Partial() {
		env.Tell("The report is partial: the records do not show that the crawl reached the whole site.")
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if toStdout {
		_, err := site.WriteTo(env.Stdout)
		return err
	}
	file, err := openOutput(r.Output)
	if err != nil {
		return err
	}
	size, err := site.WriteTo(file)
	if err = errors.Join(err, file.Close()); err == nil {
		env.Tell(fmt.Sprintf("Wrote %s: %s, %s.", r.Output, display.Plural(int64(site.Len()), "URL"), display.Size(size)))
	}
	return err
}

func readRecords(env Env, site *report.Site, name string) error {
	records := env.Stdin
	if name == "-" {
		name = "standard input"
	} else {
		file, err := os.Open(name)
		if err != nil {
			return UsageError{err}
		}
		defer file.Close()
		records = file
	}
	torn, err := site.Read(records, name)
	if torn > 0 {
		env.Warn(fmt.Sprintf("skipping %s:%d: the last record is cut off", name, torn))
	}
	return err
}

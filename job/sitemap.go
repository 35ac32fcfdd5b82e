package job

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/crawler/sitemap"
	"github.com/crawl/crawl/internal/admit"
	"github.com/crawl/crawl/internal/display"
	"github.com/crawl/crawl/internal/urls"
)

const sitemapFormat = "sitemap"

func (l *List) validateSitemap(s *Spec) error {
	switch {
	case len(l.With)+len(l.Select) > 0 || l.Each+l.MarkdownDir+l.Since != "":
		return errors.New("a sitemap holds only URLs: leave out --with, --select, --each, --markdown-dir and --since, or use another format")
	case s.shared():
		return errors.New("no worker of a shared crawl sees every page, so none can write the sitemap: use --state DIR")
	case isStdout(l.Output):
		return nil
	}
	// The file is written last, which would be late to learn of this.
	if info, err := os.Stat(filepath.Dir(l.Output)); err != nil || !info.IsDir() {
		return fmt.Errorf("-o %s: there is no folder %s", l.Output, filepath.Dir(l.Output))
	}
	if info, err := os.Stat(l.Output); err == nil && info.IsDir() {
		return fmt.Errorf("-o %s is a folder: name a file", l.Output)
	}
	return nil
}

// writeSitemap replaces the output only when the crawl has come to its end, or to a limit that was asked for.
func (l *List) writeSitemap(j *job) error {
	if j.folder != nil && strings.HasSuffix(urls.Host(j.folder.Base), ".invalid") {
		return UsageError{errors.New("a sitemap needs the site's public address: give it with --base-url")}
	}
	if err := checkNotNamed(l.Output, j.files); err != nil && !isStdout(l.Output) {
		return err
	}
	list := l.sitemapList(j)
	if err := j.crawl(); err != nil {
		return err
	}
	if end := j.stats.End; end != crawler.Finished && end != crawler.PageLimit && end != crawler.TimeLimit {
		j.Tell("The sitemap was not written, since the crawl did not end.")
		return nil
	}
	pages, err := list.Sitemap()
	if err != nil {
		return err
	}
	if reasons := counted(list.LeftOut(), func(why, n string) string { return fmt.Sprintf("%s (%s)", why, n) }); len(reasons) > 0 {
		j.Tell("Left out of the sitemap in this run: " + strings.Join(reasons, ", ") + ".")
	}
	if pages.Len() == 0 {
		return errors.New("the sitemap was not written, since no page may be indexed")
	}
	return l.saveSitemap(j, pages)
}

func (l *List) sitemapList(j *job) *sitemap.List {
	path := ""
	if j.spec.State != "" {
		path = filepath.Join(j.spec.State, "sitemap-urls")
	}
	list := sitemap.NewList(path)
	if len(l.Emit) > 0 {
		list.Accept = func(url string) bool { return admit.MatchesAny(l.Emit, url) }
		j.settings.Settings["emit"] = fmt.Sprint(l.Emit)
	}
	j.use(list.Plugin())
	j.onClose(list.Close)
	return list
}

func (l *List) saveSitemap(j *job, pages *sitemap.Sitemap) error {
	summary := "The sitemap lists " + display.Plural(int64(pages.Len()), "page")
	path, err := filepath.EvalSymlinks(l.Output)
	if err != nil {
		path = l.Output
	}
	if info, err := os.Stat(path); isStdout(l.Output) || descriptorPath.MatchString(l.Output) || err == nil && !info.Mode().IsRegular() {
		return l.streamSitemap(j, pages, summary)
	}
	base := pages.Root()
	if j.folder != nil {
		base = j.folder.Base
	}
	parts, err := pages.Save(path, base)
	if err != nil {
		return fmt.Errorf("writing %s: %w", l.Output, err)
	}
	if parts > 0 {
		summary += fmt.Sprintf(", in %d parts beside %s, which expects to find them in %s", parts, l.Output, base)
	}
	j.Tell(summary + ".")
	return nil
}

func (l *List) streamSitemap(j *job, pages *sitemap.Sitemap, summary string) error {
	out := j.Stdout
	if !isStdout(l.Output) && l.Output != devStdout {
		file, err := openOutput(l.Output)
		if err != nil {
			return err
		}
		j.onClose(file.Close)
		out = file
	}
	err := pages.Write(out)
	if errors.Is(err, sitemap.ErrTooLong) {
		return fmt.Errorf("%w; -o FILE writes it in parts", err)
	}
	if err == nil {
		j.Tell(summary + ".")
	}
	return err
}

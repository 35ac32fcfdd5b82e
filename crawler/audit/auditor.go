package audit

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/crawler/check"
	"github.com/crawl/crawl/internal/spool"
	"github.com/crawl/crawl/internal/urls"
)

// Options tune an audit.
type Options struct {
	// Rules are those to apply. Nil is [Rules].
	Rules []Rule
	// Check tunes the checking of links. Its Baseline must come from [ReadBaseline], and it may have no Redirects.
	Check check.Options
}

// An Auditor gathers the findings of one crawl. Give the crawler its Plugin, and then ask for the Result.
type Auditor struct {
	options Options
	rules   []Rule
	checker *check.Checker
	// probeName is that of a page that cannot exist.
	probeName string
	begin     sync.Once

	mu        sync.Mutex
	site      Site
	summaries spool.Spool // a record for each page, with its findings
	links     spool.Spool
	result    *Result
}

// New returns an auditor that has seen nothing. It fails if a rule is not whole.
func New(o Options) (*Auditor, error) {
	a := &Auditor{options: o, rules: slices.Clone(o.Rules), probeName: "no-such-page-" + strings.ToLower(rand.Text()[:12])}
	if a.rules == nil {
		a.rules = Rules()
	}
	slices.SortStableFunc(a.rules, worstFirst)
	links := o.Check
	links.KeepRedirected, links.Observe = true, a.observe
	a.checker = check.New(links)
	a.site = Site{Local: links.Folder != nil, checker: a.checker, folder: links.Folder, outsideWarns: links.OutsideWarns,
		hosts: map[string]*host{}, heavy: map[check.ID]int64{}}
	return a, validate(a.rules)
}

// Checker returns the check that the audit runs.
func (a *Auditor) Checker() *check.Checker { return a.checker }

// Close removes the temporary files that a large audit has made. Its Result is then of no use.
func (a *Auditor) Close() error {
	err := errors.Join(a.checker.Close(), a.summaries.Close(), a.links.Close(), a.site.sitemaps.entries.Close(), a.site.translations.close())
	if a.result != nil {
		err = errors.Join(err, a.result.close())
	}
	return err
}

// Plugin is a check's, and also has the crawl read sitemaps and ask for one URL that cannot exist.
func (a *Auditor) Plugin() crawler.Plugin {
	links := a.checker.Plugin()
	return crawler.Plugin{
		Configure: func(c *crawler.Crawler) error {
			c.Sitemaps = c.Sitemaps || !a.site.Local
			c.TLS = a.site.certificates.watch(c.TLS)
			return links.Configure(c)
		},
		Wrap: func(next http.RoundTripper) http.RoundTripper {
			return links.Wrap(robotsLayer{&a.site.robots, next})
		},
		OnHeaders: func(p *crawler.Page) {
			if links.OnHeaders(p); isImage(p) && p.Size == 0 && !a.site.Local {
				p.StreamBody(measure)
			}
		},
		Process: links.Process,
		Finish: func(stats crawler.Stats) error {
			a.site.Partial = stats.End != crawler.Finished || stats.Queued > 0 || stats.Skipped[crawler.SkipDepth] > 0
			return nil
		},
	}
}

func isImage(p *crawler.Page) bool {
	return p.StatusCode == http.StatusOK && strings.HasPrefix(p.ContentType, "image/")
}

// measure reads an image whose size was not announced, for the crawl to count.
func measure(image io.Reader) error {
	_, err := io.Copy(io.Discard, io.LimitReader(image, 20*heaviestImage))
	return err
}

// IsProbe reports whether a page is the URL that cannot exist, which is no part of the site.
func (a *Auditor) IsProbe(p *crawler.Page) bool { return string(p.Data) == a.probeName }

func (a *Auditor) observe(v *check.Visit) (err error) {
	if v.IsSeed() && v.Location == "" {
		a.begin.Do(func() { err = a.start(v.Page) })
	}
	switch {
	case a.IsProbe(v.Page):
		a.readProbe(v)
	case v.Kind == crawler.KindSitemap, v.IsSeed() && !v.IsHTML():
		a.readSitemap(v.Page)
	case v.Source != nil && v.StatusCode == http.StatusOK && v.IsHTML():
		a.readPage(v)
	default:
		a.readOther(v)
	}
	if observe := a.options.Check.Observe; observe != nil && err == nil {
		return observe(v)
	}
	return err
}

// start queues what no link leads to.
func (a *Auditor) start(p *crawler.Page) error {
	folder := a.options.Check.Folder
	if folder == nil {
		if a.site.home = p.URL; p.StatusCode != http.StatusOK || !a.applies("soft_404") {
			return nil
		}
		directory := urls.Path(p.URL)
		if last := strings.LastIndexByte(directory, '/'); strings.Contains(directory[last:], ".") {
			directory = directory[:last]
		}
		return p.Follow(originOf(p.URL)+strings.TrimSuffix(directory, "/")+"/"+a.probeName,
			crawler.FoundAt("", 0, crawler.KindPage), crawler.Priority(-1), crawler.Data([]byte(a.probeName)))
	}
	// The crawl does not ask a folder for robots.txt, and would look for sitemaps on the real host.
	site := folder.Site()
	a.site.home = site.Base
	text, err := site.ReadFile("robots.txt")
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	for _, url := range append(a.site.robots.add(site.Base+"robots.txt", text), site.Base+"sitemap.xml") {
		if strings.HasPrefix(url, site.Base) {
			err = cmp.Or(err, p.Follow(url, crawler.FoundAt("", 0, crawler.KindSitemap)))
		}
	}
	return err
}

func (a *Auditor) applies(name string) bool {
	return slices.ContainsFunc(a.rules, func(r Rule) bool { return r.Name == name })
}

func originOf(url string) string { return strings.TrimSuffix(url, urls.Target(url)) }

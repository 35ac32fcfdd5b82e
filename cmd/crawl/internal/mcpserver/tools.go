package mcpserver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/crawler/extract"
	"github.com/crawl/crawl/job"
	"github.com/crawl/crawl/journal"
)

const longestTitle, longestStub = 300, 500

// mostHops is more URLs than any chain of redirects that is followed.
const mostHops = 30

func (s *Server) readPage(ctx context.Context, t Target) (*answer, error) {
	spec, err := s.specFor(t)
	if err != nil {
		return nil, err
	}
	// A model can ask again, and would otherwise wait 15 s to hear of a 500.
	spec.Task, spec.Scope, spec.Depth, spec.Retries = listing(), crawler.ScopeAny, new(0), new(0)
	spec.MaxPages = new(mostHops)
	a, failure := new(answer), errors.New("the redirects led to no page")
	_, _, err = s.run(ctx, spec, io.Discard, crawler.Plugin{Process: func(_ context.Context, p *crawler.Page) error {
		if p.Location != "" && p.Err == nil {
			failure = fmt.Errorf("%.500s redirects to %.500s, which was not followed", p.URL, p.Location)
			return nil
		}
		text, err := contentOf(p)
		if failure = nil; err != nil {
			failure = fmt.Errorf("%.500s: %s", p.URL, shorten(err.Error(), longestError))
		}
		a.add(heading(p) + text)
		return crawler.ErrStop // a sitemap's pages would follow
	}})
	return a, cmp.Or(err, failure)
}

func (s *Server) mapSite(ctx context.Context, args mapArguments) (*answer, error) {
	spec, err := s.siteSpec(args.Target, args.Reach, args.MaxPages)
	if err != nil {
		return nil, err
	}
	spec.Sitemaps = true
	return s.list(ctx, spec, func(p *crawler.Page) string {
		switch err := problemOf(p); {
		case err != nil:
			return fmt.Sprintf("%s (%.300s)\n", p.URL, err)
		case p.Location != "":
			return fmt.Sprintf("%s (redirects to %s)\n", p.URL, p.Location)
		case !p.IsHTML():
			return fmt.Sprintf("%s (%s)\n", p.URL, p.ContentType)
		}
		return strings.TrimSpace(p.URL+" "+shorten(p.Title, longestTitle)) + "\n"
	})
}

func (s *Server) crawlSite(ctx context.Context, args crawlArguments) (*answer, error) {
	spec, err := s.siteSpec(args.Target, args.Reach, args.MaxPages)
	if err != nil {
		return nil, err
	}
	return s.list(ctx, spec, func(p *crawler.Page) string {
		if p.Location != "" && p.Err == nil {
			return ""
		}
		text, err := contentOf(p)
		if err != nil {
			text = fmt.Sprintf("Not read: %.300s", err)
		}
		return "---\n" + heading(p) + text + "\n\n"
	})
}

func (s *Server) checkLinks(ctx context.Context, args checkArguments) (*answer, error) {
	spec, err := s.siteSpec(args.Target, args.Reach, args.MaxPages)
	if err != nil {
		return nil, err
	}
	spec.Task = &job.Check{Format: "text", Offline: args.Offline}
	a := new(answer)
	stats, told, err := s.run(ctx, spec, a, crawler.Plugin{})
	a.conclude(spec, stats, told)
	return a, err
}

// listing is a crawl whose records are not wanted, in the format that costs least.
func listing() job.Task { return &job.List{Format: "urls"} }

// list crawls, and answers with what describe says of each page.
func (s *Server) list(ctx context.Context, spec job.Spec, describe func(*crawler.Page) string) (*answer, error) {
	spec.Task = listing()
	a := new(answer)
	out := journal.Stream("answer", a) // which takes pages in the order that they arrived
	stats, told, err := s.run(ctx, spec, io.Discard, crawler.Plugin{Outputs: []*journal.File{out}, Process: func(_ context.Context, p *crawler.Page) error {
		if a.full.Load() {
			return crawler.ErrStop
		}
		if p.Kind != crawler.KindSitemap {
			p.Append(out, []byte(describe(p)))
		}
		return nil
	}})
	err = cmp.Or(err, out.Close())
	a.conclude(spec, stats, told)
	return a, err
}

// conclude puts the crawl's summary first, and notes the limits that left something out.
func (a *answer) conclude(spec job.Spec, stats crawler.Stats, told []string) {
	a.text = slices.Insert(a.text, 0, []byte(strings.Join(told, "\n")+"\n\n")...)
	note := func(format string, args ...any) { a.leftOut = append(a.leftOut, fmt.Sprintf(format, args...)) }
	queued := english.Plural(int(stats.Queued), "known URL", "")
	switch stats.End {
	case crawler.PageLimit:
		note("max_pages (%d) left %s unfetched. Raise it, or narrow the crawl with scope, include or exclude", *spec.MaxPages, queued)
	case crawler.TimeLimit:
		note("the time limit (%v) left %s unfetched. Narrow the crawl with scope, include or exclude", spec.MaxTime, queued)
	case crawler.HostLost:
		note("a host stopped answering, and its remaining URLs were given up")
	}
	if n := stats.Skipped[crawler.SkipDepth]; n > 0 {
		note("depth (%d) left %s unfollowed", *spec.Depth, english.Plural(int(n), "link", ""))
	}
}

func heading(p *crawler.Page) string {
	if p.Title == "" {
		return fmt.Sprintf("URL: %s\n\n", p.URL)
	}
	return fmt.Sprintf("URL: %s\nTitle: %s\n\n", p.URL, shorten(p.Title, longestTitle))
}

func problemOf(p *crawler.Page) error {
	if p.Err == nil && p.StatusCode >= http.StatusBadRequest {
		return errors.New(strings.TrimSpace(fmt.Sprintf("status %d %s", p.StatusCode, http.StatusText(p.StatusCode))))
	}
	return p.Err
}

// contentOf returns an HTML page as Markdown, and other text as it is.
func contentOf(p *crawler.Page) (string, error) {
	switch err := problemOf(p); {
	case err != nil:
		return "", err
	case p.Body == nil && p.Size > p.MaxBody():
		return "", fmt.Errorf("its %s is larger than the limit of %d MiB", p.ContentType, p.MaxBody()>>20)
	case p.Body == nil && p.StatusCode != http.StatusNoContent:
		return "", fmt.Errorf("it is %s, which cannot be read as text", cmp.Or(p.ContentType, "empty"))
	case !p.IsHTML():
		return p.Text(), nil
	}
	content, err := extract.ContentOf(p)
	if err != nil {
		return "", err
	}
	markdown, err := content.Markdown()
	if err == nil && len(markdown) < longestStub {
		markdown += explainStub(p, strings.TrimSpace(markdown) == "")
	}
	return markdown, err
}

// explainStub says where the content of a page with next to none may be.
func explainStub(p *crawler.Page, empty bool) string {
	for _, link := range p.Links() {
		if link.Refresh && link.Err == nil && link.Queued != p.URL {
			return fmt.Sprintf("\n(The page sends a browser on to %s)", link.URL)
		}
	}
	if empty {
		return "(The page has no text. It may need its scripts run, which this tool does not do.)"
	}
	return ""
}

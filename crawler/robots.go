package crawler

import (
	"context"

	"github.com/crawl/crawl/frontier"
	"github.com/crawl/crawl/internal/admit"
	"github.com/crawl/crawl/internal/fetch"
	"github.com/crawl/crawl/internal/polite"
	"github.com/crawl/crawl/internal/robots"
	"github.com/crawl/crawl/internal/urls"
)

const robotsRedirects = 5

// A robotsRequest is the way to an origin's robots.txt. Its Err is not yet classified.
type robotsRequest struct {
	polite.RobotsResult
	agent string
	page  *Page // never processed: it is what layers see, and carries their records
}

// readRobots has a host learn an origin's rules, unless it has long to wait. The host's mutex is held.
func readRobots(h *host, origin string) {
	if wait, _ := h.polite.Wait(); wait > longWait || !h.lease.valid() {
		return
	}
	h.runErrand(func() func() {
		r := fetchRobots(h.run.fetchCtx, h.run.client, origin)
		return func() {
			defer r.page.release()
			var c frontier.Change
			if !h.isOurFault(r.Err) {
				r.Err = fetch.Classify(r.Err)
				learned, retry := h.polite.AfterRobots(&r.RobotsResult)
				if learned && h.run.Sitemaps && h.inScope {
					c.Found = sitemapsOf(&r.RobotsResult, &h.run.rules)
				}
				if !retry {
					c.Records = r.page.records
				}
			}
			h.commit(c)
		}
	})
}

// fetchRobots follows the file's redirects, waiting for a turn at each host.
func fetchRobots(ctx context.Context, c *client, origin string) *robotsRequest {
	r := &robotsRequest{agent: c.polite.Agent, page: &Page{URL: origin + admit.RobotsPath, Kind: KindRobots}}
	r.Origin, r.page.response = origin, &r.Response
	for hops := 0; ; hops++ {
		_, r.Err = c.visit(ctx, visit{request: fetch.Request{URL: r.page.URL}, handler: r}, &r.Response)
		next := r.Response.Location
		if r.Err != nil || next == "" || hops == robotsRedirects || c.rules.Acts(&admit.Link{URL: next}) {
			return r
		}
		r.page.URL = next
	}
}

func (r *robotsRequest) Context(parent context.Context) context.Context {
	return withPage(parent, r.page)
}

func (r *robotsRequest) Read(resp *fetch.Response) error {
	if !fetch.Successful(resp.StatusCode) {
		resp.Discard()
		return nil
	}
	text, err := resp.ReadAll(robots.MaxBytes + 1)
	if err == nil {
		r.Rules = robots.Parse(text, r.agent)
	}
	return err
}

// sitemapsOf returns the sitemaps that robots.txt names, wherever they are, or else the usual one.
func sitemapsOf(r *polite.RobotsResult, rules *admit.Rules) (entries []frontier.Entry) {
	named := []string{"/sitemap.xml"}
	if r.Rules != nil && len(r.Rules.Sitemaps) > 0 {
		named = r.Rules.Sitemaps
	}
	var resolver urls.Resolver
	resolver.Reset(r.Origin+admit.RobotsPath, nil)
	for _, written := range named {
		ref, err := resolver.Resolve([]byte(written))
		if err != nil {
			continue
		}
		link := admit.Link{URL: string(ref.URL), Kind: KindSitemap, Exempt: true}
		if _, ok := rules.Admit(&link); ok {
			entries = append(entries, newEntry(link.URL, link.Kind))
		}
	}
	return entries
}

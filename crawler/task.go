package crawler

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/crawl/crawl/frontier"
	"github.com/crawl/crawl/internal/fetch"
	"github.com/crawl/crawl/internal/sitemap"
	"github.com/crawl/crawl/internal/urls"
)

// errAbandoned leaves a page queued, because the crawl has ended.
var errAbandoned = errors.New("abandoned")

// A task takes one entry from the frontier to its commit. It holds all that the
// crawl needs on the way, so that the Page that it fills in holds none of it.
type task struct {
	run   *run
	host  *host
	entry frontier.Entry
	page  *Page

	retryState
	response fetch.Response
	body     fetch.Body
	arrived  int64 // the body's size before decoding
	charge   int64 // against the backlog
	links    *collector
	finished bool
	// These come from the entry's details.
	isGET, acts, isFile bool
}

func newTask(h *host, e frontier.Entry) *task {
	d := detailsOf(&e)
	t := &task{run: h.run, host: h, entry: e, isGET: d.isGET(), acts: !d.isSafe(), isFile: d.File}
	t.attempt.Once, t.attempt.Custom = d.onlyOnce(), d.isCustom()
	t.page = &Page{URL: e.URL, Kind: Kind(e.Kind), Depth: e.Depth, Referrer: referrerOf(&e), Data: d.Data, lastTry: true,
		seed: e.Flags&fromSeed != 0, maxBody: h.run.MaxBody, scripted: h.run.Renderer != nil, reused: h.run.ReuseBodies, normalizer: h.run.rules.Normalizer}
	if t.isGET && strings.Contains(e.URL, "=") && urls.Key(e.URL) != e.Key { // only the request has the session id
		t.page.URL = string(t.page.normalizer.WithoutSession([]byte(e.URL)))
	}
	if d.isCustom() {
		t.page.Request = new(d.request(t.page.URL))
	}
	return t
}

// fetch covers the request and nothing more. Decoding is left until the host's turn is over.
func (t *task) fetch() error {
	p, resp := t.page, &t.response
	t.checkScope()
	p.response, p.lastTry = resp, detailsOf(&t.entry).Retries >= t.run.Retries
	request := fetch.Request{URL: t.entry.URL, Document: p.Kind == KindPage || p.Kind == KindOutside, Referer: refererHeader(&t.entry), Once: t.paced}
	if p.Request != nil {
		p.Request.addTo(&request)
	}
	err := t.run.client.Do(&request, resp, t)
	p.response, p.FetchedAt, p.Elapsed = nil, resp.Began, resp.Elapsed
	if p.StatusCode == 0 {
		t.copyHeaders()
	}
	t.countStreamed()
	return err
}

// Context implements [fetch.Handler].
func (t *task) Context(parent context.Context) context.Context { return withPage(parent, t.page) }

// Read implements [fetch.Handler].
func (t *task) Read(resp *fetch.Response) error {
	if err := resp.Sniff(); err != nil {
		return err
	}
	p := t.page
	t.copyHeaders()
	if !t.willRetry() {
		p.plan.Need = t.defaultNeed()
		t.run.plugins.onHeaders(p)
	}
	limit := t.run.MaxBody
	if p.Kind == KindSitemap || t.mayBeSitemap() && !p.NeedsBody() {
		limit = max(limit, sitemap.MaxBytes)
	}
	return t.body.Receive(resp, t.run.bodies, p.plan, limit)
}

func (t *task) copyHeaders() {
	p, r := t.page, &t.response
	p.StatusCode, p.Header, p.ContentType, p.charset = r.StatusCode, r.Header, r.ContentType, r.Charset
	p.Location, p.Size, p.FetchedAt = r.Location, r.Size, r.Began
}

func (t *task) countStreamed() {
	if t.body.DidStream {
		t.page.Size = t.body.Streamed
	}
}

func (t *task) checkScope() {
	t.page.inside = t.page.Kind != KindPage && t.run.rules.Inside(t.page.URL)
}

func (t *task) defaultNeed() fetch.Need {
	switch p := t.page; {
	case p.Location != "", p.StatusCode == http.StatusNotModified, p.Method() == http.MethodHead:
		return fetch.Unwanted
	case fetch.Successful(p.StatusCode) && (t.isFile || p.Request != nil && p.ContentType != "text/event-stream"):
		return fetch.Required
	case fetch.Successful(p.StatusCode) && p.Kind != KindOutside && (p.IsHTML() || p.IsCSS() && t.run.Assets || p.Kind == KindSitemap):
		return fetch.Required
	case p.IsHTML(), p.Kind != KindOutside && (fetch.IsText(p.ContentType) || t.mayBeSitemap()):
		return fetch.Welcome
	}
	return fetch.Unwanted
}

// mayBeSitemap reports whether the page is a seed of a type that sitemaps are served as.
func (t *task) mayBeSitemap() bool {
	p := t.page
	if !p.seed || p.IsHTML() {
		return false
	}
	for _, ending := range [...]string{"xml", "gzip", "text/plain"} {
		if strings.HasSuffix(p.ContentType, ending) {
			return true
		}
	}
	return strings.HasSuffix(p.URL, ".xml") || strings.HasSuffix(p.URL, ".gz") || sitemap.IsLLMSTxt(p.URL)
}

// process runs outside the host's group, while the host's next request is under way.
func (t *task) process() {
	r := t.run
	if r.halted.Load() {
		return
	}
	switch err := t.examine(); {
	case err == nil:
		t.finished = true
	case errors.Is(err, ErrStop):
		t.finished = true
		r.halted.Store(true)
		r.stop(ErrStop)
	case errors.Is(err, errAbandoned), r.ctx.Err() != nil && errors.Is(err, r.ctx.Err()):
	default:
		r.fail(err)
	}
}

// examine prepares the page, shows it to the processors, and collects the URLs that it leads to.
func (t *task) examine() error {
	r, p := t.run, t.page
	t.links = collectors.Get().(*collector)
	links := t.links
	links.reset(t)
	p.budget = r.parsing
	if err := r.rules.Roots.Sync(r.Frontier); err != nil {
		return err
	}
	t.checkScope()
	if err := t.decode(); err != nil {
		return err
	}
	if t.notRetried {
		p.Err = errFailedOnce(p)
	}
	if err := render(r, p); err != nil {
		return err
	}
	// Links are collected first, so that an error in them reaches the processor.
	links.addRedirect()
	scratch := scratches.Get().(*scratch)
	defer scratch.recycle()
	links.addBodyAndHeader(scratch)
	if r.halted.Load() {
		return errAbandoned
	}
	err := r.plugins.process(r.ctx, p)
	links.obeyProcessor()
	return err
}

// decode fills in the page's Body. It fails only if the whole crawl must.
func (t *task) decode() error {
	p := t.page
	if p.Err != nil {
		return nil
	}
	content, err := t.body.Decode()
	if fetch.Fatal(err) {
		return err
	}
	p.Err = fetch.Classify(err)
	t.countStreamed()
	if content != nil {
		if p.Body, p.Size = content, int64(len(content)); p.ContentType == "" {
			p.ContentType = fetch.SniffType(content)
		}
	}
	return nil
}

// change is the step that finishes the entry.
func (t *task) change() frontier.Change {
	links := t.links
	c := frontier.Change{Outcome: frontier.Done, Entry: t.entry, Found: links.entries, Notes: links.notes, Records: t.page.records}
	if t.page.Err != nil {
		c.Outcome = frontier.Failed
	}
	return c
}

// release frees all that the task holds, and wakes the hosts that were waiting for the room.
func (t *task) release() {
	t.body.Release()
	t.page.release()
	if t.run.ReuseBodies {
		t.page.Body = nil
	}
	if t.links != nil {
		t.links.reset(nil)
		collectors.Put(t.links)
	}
	for _, h := range t.run.backlog.release(t.charge) {
		h.wake()
	}
}

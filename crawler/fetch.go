package crawler

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/crawl/crawl/internal/transport"
	"github.com/crawl/crawl/internal/urls"
)

// drainBytes is how much of an unwanted body costs less than a new connection.
const drainBytes = 64 << 10

// fetch is the task that runs in the host's group. It covers the request and nothing more.
func (p *Page) fetch() { p.host.fetched(p, p.host.send(p, p.receive)) }

// send makes a page's request, and lets read consume the response.
func (h *host) send(p *Page, read func(*http.Response) error) (err error) {
	r := h.run
	if p.entry.Host == h.name {
		if err := h.gate.enter(r.fetchCtx); err != nil {
			return err
		}
		defer h.gate.leave()
	} else { // robots.txt has redirected to another host
		v := guest{p}.plan(p.entry.Host)
		if err := v.begin(r.fetchCtx); err != nil {
			return err
		}
		defer func() { v.end(&answer{status: p.StatusCode, header: p.Header}) }()
	}
	d, now := h.begin()
	if d == nil {
		return errNotSent
	}
	defer h.end(d)

	p.FetchedAt, p.deadline = now, d
	defer func() { p.Elapsed, p.deadline = time.Since(now), nil }()
	ctx := d.ctx
	if d.paced {
		ctx = transport.SendOnce(ctx)
	}
	resp, err := r.client.RoundTrip(p.request(ctx))
	if err != nil {
		return d.explain(err)
	}
	defer func() {
		// A layer that the crawl's end kept from finishing the body leaves the URL queued.
		if closeErr := resp.Body.Close(); closeErr != nil && r.fetchCtx.Err() != nil {
			err = closeErr
		}
	}()
	p.readHeaders(resp)
	if err := challengeOf(resp.Header); err != nil {
		p.Location = ""
		discard(resp)
		return err
	}
	return d.explain(read(resp))
}

// ExtendTimeout starts [Crawler.Timeout] afresh for the page's request. A layer
// added with [Crawler.Wrap] may call it until the response's body is closed.
func (p *Page) ExtendTimeout() {
	if p.deadline != nil {
		p.deadline.extend()
	}
}

func (p *Page) request(ctx context.Context) *http.Request {
	p.requestCtx = pageContext{ctx, p}
	u := new(url.URL)
	urls.Fill(u, p.URL)
	header := p.run.header
	if p.run.Wrap != nil || p.run.Transport != nil {
		header = header.Clone() // only our own transport is trusted to leave it alone
	}
	req := http.Request{Method: http.MethodGet, URL: u, Host: u.Host, Header: header, Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1}
	return req.WithContext(&p.requestCtx)
}

func (p *Page) readHeaders(resp *http.Response) {
	p.StatusCode, p.Header = resp.StatusCode, resp.Header
	if values := resp.Header["Content-Type"]; len(values) > 0 {
		p.ContentType, p.charset = parseContentType(values[len(values)-1])
	}
	if len(resp.Header["Content-Encoding"]) == 0 {
		p.Size = max(0, resp.ContentLength)
	}
	if redirectStatus(p.StatusCode) {
		p.readLocation()
	}
}

// parseContentType is lenient where mime.ParseMediaType would drop the charset over one stray character.
func parseContentType(value string) (mediaType, charset string) {
	mediaType, params, _ := strings.Cut(strings.ToLower(value), ";")
	mediaType, _, _ = strings.Cut(mediaType, ",")
	_, charset, _ = strings.Cut(params, "charset=")
	if end := strings.IndexAny(charset, ";,"); end >= 0 {
		charset = charset[:end]
	}
	if !strings.Contains(mediaType, "/") {
		mediaType = ""
	}
	return strings.TrimSpace(mediaType), strings.Trim(charset, ` "'`)
}

// discard reads a short unwanted body, so that the connection can be kept.
// Content of no stated length may be a live stream, and is left.
func discard(resp *http.Response) {
	if length := resp.ContentLength; length > 0 && length <= drainBytes || length < 0 && !successful(resp.StatusCode) {
		_, _ = io.CopyN(io.Discard, resp.Body, drainBytes+1) // a failure costs only the connection
	}
}

func successful(status int) bool {
	return status >= http.StatusOK && status < http.StatusMultipleChoices
}

// A deadline times a host's requests one after another, which is cheaper than a context for each.
type deadline struct {
	ctx    context.Context
	cancel context.CancelCauseFunc
	timer  *time.Timer
	limit  time.Duration
	paced  bool
}

// begin starts the clock for a request. It returns nil if the host may no
// longer be asked: the lease was lost, or another response has called for a wait.
func (h *host) begin() (*deadline, time.Time) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.setPaused(false)
	now := time.Now()
	if h.leaving || !h.check(h.lease.Err()) || now.Before(h.due) {
		return nil, now
	}
	if last := len(h.deadlines) - 1; last >= 0 {
		d := h.deadlines[last]
		h.deadlines = h.deadlines[:last]
		d.extend()
		d.paced = h.delay() > 0
		return d, now
	}
	d := &deadline{limit: h.run.Timeout, paced: h.delay() > 0}
	d.ctx, d.cancel = context.WithCancelCause(h.run.fetchCtx)
	d.timer = time.AfterFunc(d.limit, func() { d.cancel(timeout{fmt.Sprint("the request timed out after ", d.limit)}) })
	return d, now
}

func (h *host) end(d *deadline) {
	if !d.timer.Stop() || d.ctx.Err() != nil {
		d.cancel(nil)
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.deadlines = append(h.deadlines, d)
}

func (d *deadline) extend() { d.timer.Reset(d.limit) }

// explain names the timeout behind a bare cancellation from another transport.
func (d *deadline) explain(err error) error {
	if err != nil && d.ctx.Err() != nil && !is[timeout](err) && !is[callerError](err) {
		return context.Cause(d.ctx)
	}
	return err
}

type pageContext struct {
	context.Context
	page *Page
}

type pageKey struct{}

func (c *pageContext) Value(key any) any {
	if key == (pageKey{}) {
		return c.page
	}
	return c.Context.Value(key)
}

// PageOf returns the page that a request is for, to a layer added with
// [Crawler.Wrap]. Until the response's body is closed, the layer may read the
// page's URL, Kind, Depth and Data, and call Append. It returns nil for a
// request that is not a page's or a robots.txt's own.
func PageOf(req *http.Request) *Page {
	p, _ := req.Context().Value(pageKey{}).(*Page)
	return p
}

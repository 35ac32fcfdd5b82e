package crawler

import (
	"context"
	"net/http"
	"sync"
	"sync/atomic"

	"github.com/crawl/crawl/internal/fetch"
	"github.com/crawl/crawl/internal/polite"
	"github.com/crawl/crawl/internal/session"
	"github.com/crawl/crawl/internal/urls"
)

// shownBytes is how much of a page's HTML an Authenticator sees.
const shownBytes = 2 << 20

// An Authenticator signs one run in, and keeps it so. Package login has one. The pages that it is
// given are its own copies, with the first 2 MiB of the body if that is HTML and has been read.
type Authenticator interface {
	// URL is the canonical address of the sign-in page. Its host may be private, as a seed's may.
	URL() string
	// SignIn is called before the run's first request. An error ends the run.
	SignIn(ctx context.Context, v Visitor) error
	// Doubts reports whether a response may be the site's demand for a sign-in. It
	// sees every page and every request of a rendered one, concurrently, while the host waits.
	Doubts(p *Page) bool
	// Renew is given the doubted responses one at a time, but for those that a later sign-in has overtaken. If it
	// has signed in again, the response is dropped and its request repeated, unless that may be sent only once.
	// An error ends the run, and leaves the URL queued.
	Renew(ctx context.Context, v Visitor, p *Page) (signedIn bool, err error)
}

// A Visitor makes an [Authenticator]'s requests. They have the run's secrets, address guard and pace. They
// are not subject to robots.txt, pass no layer of [Crawler.Wrap], and are neither redirected nor retried.
type Visitor interface {
	// Visit sends the run's cookies, and keeps those that are set.
	Visit(ctx context.Context, r Request) (*Page, error)
	// VisitWithoutCookies shows what a URL gives to someone who has not signed in.
	VisitWithoutCookies(ctx context.Context, url string) (*Page, error)
}

// A signIn is a run's use of its Authenticator. It is nil if there is none.
type signIn struct {
	Authenticator
	client *client
	// renewals tells a response that came under an earlier session.
	renewals atomic.Int64
	renewing sync.Mutex
}

// newSignIn takes the transport beneath the caller's layers, which must not see a password.
func newSignIn(r *run, c client, transport http.RoundTripper) *signIn {
	if r.Authenticator == nil {
		return nil
	}
	c.Client = fetch.NewClient(r.fetchCtx, fetch.Options{Transport: transport, UserAgent: r.UserAgent, Timeout: r.Timeout})
	return &signIn{Authenticator: r.Authenticator, client: &c}
}

func (s *signIn) start() (err error) {
	if s != nil {
		s.client.control.protect(func() { err = s.SignIn(s.client.control.fetchCtx, s) })
	}
	return err
}

// session numbers the session that a request is about to be sent under.
func (s *signIn) session() int64 {
	if s == nil {
		return 0
	}
	return s.renewals.Load()
}

// renew reports whether there is now a newer session than the one that got a doubted response.
func (s *signIn) renew(session int64, p *Page) (newer bool, err error) {
	s.renewing.Lock()
	defer s.renewing.Unlock()
	control := s.client.control
	if err := control.fetchCtx.Err(); err != nil {
		return false, err
	}
	if session != s.session() {
		return true, nil
	}
	newer, err = s.Renew(control.fetchCtx, s, p)
	if control.failUnlessStopping(err); newer {
		s.renewals.Add(1)
	}
	return newer, err
}

func (s *signIn) Visit(ctx context.Context, r Request) (*Page, error) {
	return s.visit(ctx, r, &htmlReader{})
}

func (s *signIn) VisitWithoutCookies(ctx context.Context, url string) (*Page, error) {
	return s.visit(ctx, Request{URL: url}, &htmlReader{withoutCookies: true})
}

func (s *signIn) visit(ctx context.Context, r Request, reader *htmlReader) (*Page, error) {
	ref, err := new(urls.Resolver).Resolve([]byte(r.URL))
	if err != nil {
		return nil, err
	}
	request := fetch.Request{URL: string(ref.URL), Document: true, Cancel: ctx}
	r.addTo(&request)
	var resp fetch.Response
	if _, err := s.client.visit(ctx, visit{request: request, handler: reader, purpose: polite.ForBrowser}, &resp); err != nil {
		return nil, fetch.Classify(err)
	}
	return pageOfResponse(&resp, KindPage, reader.content), nil
}

func pageOfResponse(resp *fetch.Response, kind Kind, content []byte) *Page {
	p := &Page{URL: resp.URL, Kind: kind, StatusCode: resp.StatusCode, Header: resp.Header, ContentType: resp.ContentType,
		charset: resp.Charset, Location: resp.Location, FetchedAt: resp.Began, Elapsed: resp.Elapsed}
	if p.ContentType == "" {
		p.ContentType = fetch.SniffType(content)
	}
	if p.IsHTML() {
		p.Body = content[:min(len(content), shownBytes)]
	}
	return p
}

// mayBeHTML is true of a response whose type is HTML, or has yet to be sniffed.
func mayBeHTML(resp *fetch.Response) bool {
	return resp.Location == "" && (resp.ContentType == "" || (&Page{ContentType: resp.ContentType}).IsHTML())
}

// An htmlReader is the [fetch.Handler] of an Authenticator's request.
type htmlReader struct {
	withoutCookies bool
	content        []byte
}

func (h *htmlReader) Context(parent context.Context) context.Context {
	if h.withoutCookies {
		return session.WithoutCookies(parent)
	}
	return parent
}

func (h *htmlReader) Read(resp *fetch.Response) (err error) {
	if !mayBeHTML(resp) {
		resp.Discard()
		return nil
	}
	h.content, err = resp.ReadAll(shownBytes)
	return err
}

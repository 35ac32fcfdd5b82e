package crawler

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/crawl/crawl/internal/admit"
	"github.com/crawl/crawl/internal/body"
	"github.com/crawl/crawl/internal/scan"
	"github.com/crawl/crawl/internal/transport"
	"github.com/crawl/crawl/internal/urls"
)

var (
	errExcluded = errors.New("the URL is excluded")
	errActs     = errors.New("the URL may change something for the user who is signed in")
)

// A Subrequest is what a [Renderer] knows about one of a page's own requests.
// Without one, a request is anonymous and is not shared.
type Subrequest struct {
	// Credentials says that a browser would send the site's cookies with the
	// request. Only then does it get the crawl's cookies and secrets.
	Credentials bool
	// Shared lets the response be kept for other pages, as suits a script or a sheet.
	Shared bool
	// Waiting, if set, is told when the request starts and stops waiting for its turn.
	Waiting func(bool)
}

type subrequestKey struct{}

// Context returns a context for the request.
func (s Subrequest) Context(parent context.Context) context.Context {
	return context.WithValue(parent, subrequestKey{}, s)
}

// waits reports a wait, which the returned function ends.
func (s Subrequest) waits() (over func()) {
	if s.Waiting == nil {
		return func() {}
	}
	s.Waiting(true)
	return func() { s.Waiting(false) }
}

// MaxBody is the crawl's [Crawler.MaxBody], which also bounds what a [Renderer] returns.
func (p *Page) MaxBody() int64 { return p.run.MaxBody }

func (p *Page) render(ctx context.Context) error {
	if p.run.Renderer == nil || p.Body == nil || !p.IsHTML() || !successful(p.StatusCode) || !p.InScope() {
		return nil
	}
	received := p.Header
	p.Header = p.headerForBrowser()
	rendered, err := p.run.Renderer.Render(ctx, p, guest{p})
	p.Header = received

	failed, pageOnly := errors.AsType[*Error](err)
	switch {
	case err != nil && ctx.Err() != nil:
		return errAbandoned
	case err != nil && !pageOnly:
		return err
	case int64(len(rendered)) > p.run.MaxBody:
		failed = failure(ErrTooLarge, fmt.Errorf("the rendered page is over the limit of %d bytes", p.run.MaxBody))
	case rendered != nil:
		p.Body, p.Size, p.charset, p.document = rendered, int64(len(rendered)), "utf-8", nil
	}
	if failed != nil {
		p.Err = failed
	}
	return nil
}

// headerForBrowser names the page's encoding, so that a browser reads it as the crawler would.
func (p *Page) headerForBrowser() http.Header {
	header := p.run.decodedHeader(p.Header)
	p.rescan(scan.Options{}, func(found *scan.Result, _ *urls.Resolver) {
		header.Set("Content-Type", p.ContentType+"; charset="+found.EncodingName)
	})
	return header
}

// decodedHeader is a response's header as it goes with a decoded body to a browser.
func (r *run) decodedHeader(received http.Header) http.Header {
	header := received.Clone()
	if header == nil {
		return http.Header{}
	}
	header.Del("Content-Encoding")
	header.Del("Content-Length")
	if r.signedIn {
		header.Del("Set-Cookie") // its value is redacted, and would be sent back so
	}
	return header
}

// A guest sends the requests that a page makes while it is rendered. Each waits
// its turn at its host's gate, and comes back whole and decoded.
type guest struct{ page *Page }

// An answer is a whole response. It is never changed, so pages can share it.
type answer struct {
	status  int
	header  http.Header
	content []byte
}

func (g guest) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.Body != nil {
		defer req.Body.Close()
	}
	a, err := g.answer(req)
	if err != nil {
		if req.Context().Err() == nil {
			g.page.run.Logger.Debug("not loaded", "reason", err.Error(), "url", fmt.Sprintf("%.500s", req.URL.Redacted()), "page", g.page.URL)
		}
		return nil, err
	}
	return &http.Response{StatusCode: a.status, Header: a.header.Clone(), Request: req,
		Body: io.NopCloser(bytes.NewReader(a.content)), ContentLength: int64(len(a.content))}, nil
}

func (g guest) answer(req *http.Request) (*answer, error) {
	r := g.page.run
	if err := r.refuses(req); err != nil {
		return nil, err
	}
	sub, _ := req.Context().Value(subrequestKey{}).(Subrequest)
	sub.Credentials = sub.Credentials && !g.borrowsSecrets(req)
	fetch := func() (*answer, error) {
		v, err := g.visit(req, sub)
		if err != nil {
			return nil, err
		}
		if v.delay > 0 {
			req = req.WithContext(transport.SendOnce(req.Context()))
		}
		a, err := r.ask(req, sub.Credentials)
		v.end(a)
		return a, err
	}
	if sub.Shared && req.Method == http.MethodGet {
		return r.shared.get(req, sub, fetch)
	}
	return fetch()
}

// refuses applies the rules that keep a crawl from doing harm.
func (r *run) refuses(req *http.Request) (err error) {
	if matchesAny(r.Exclude, req.URL.String()) {
		return errExcluded
	}
	var content []byte
	if r.signedIn && req.Body != nil && req.Body != http.NoBody {
		content, err = io.ReadAll(req.Body)
		req.Body = io.NopCloser(bytes.NewReader(content))
	}
	if r.signedIn && admit.RequestActs(req, content, r.Include) {
		return errActs
	}
	return err
}

// borrowsSecrets reports whether the request would carry secrets on behalf of a
// page or frame that may not have them. A browser lets all of a site's hosts and
// ports use its cookies, but secrets are for the seeds' hosts alone.
func (g guest) borrowsSecrets(req *http.Request) bool {
	r := g.page.run
	if trusted, _ := r.named.secretsFor(req.URL); !trusted || len(r.Header)+len(r.named.users) == 0 {
		return false
	}
	from, err := url.Parse(cmp.Or(req.Header.Get("Origin"), urls.Origin(g.page.URL)))
	if err != nil {
		return true
	}
	trusted, _ := r.named.secretsFor(from)
	return !trusted
}

func (r *run) ask(req *http.Request, credentials bool) (*answer, error) {
	ctx, cancel := context.WithTimeout(req.Context(), r.Timeout)
	defer cancel()
	if !credentials {
		ctx = context.WithValue(ctx, anonymousKey{}, true)
	}
	req = req.Clone(ctx)
	req.Header.Set("User-Agent", r.UserAgent)
	req.Header.Set("Accept-Encoding", body.Accepted)
	resp, err := r.client.RoundTrip(req)
	if err != nil {
		return nil, classify(err)
	}
	defer resp.Body.Close()

	a := &answer{status: resp.StatusCode, header: r.decodedHeader(resp.Header)}
	if req.Method == http.MethodHead || unneeded(resp.Header.Get("Content-Type")) {
		discard(resp)
		return a, nil
	}
	err = body.ParseCodings(resp.Header["Content-Encoding"]).Decode(resp.Body, r.MaxBody, func(decoded io.Reader) error {
		if a.content, err = io.ReadAll(io.LimitReader(decoded, r.MaxBody+1)); int64(len(a.content)) > r.MaxBody {
			return body.ErrTooLarge
		}
		return err
	})
	if err != nil {
		return nil, classify(err)
	}
	return a, nil
}

// unneeded is true of images, fonts and media, and of an event stream, which would hold its host's gate for ever.
func unneeded(contentType string) bool {
	mediaType, _ := parseContentType(contentType)
	kind, _, _ := strings.Cut(mediaType, "/")
	return mediaType == "text/event-stream" || !textual(mediaType) && slices.Contains([]string{"image", "font", "audio", "video"}, kind)
}

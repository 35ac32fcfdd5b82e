package crawler

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/crawl/crawl/internal/admit"
	"github.com/crawl/crawl/internal/body"
	"github.com/crawl/crawl/internal/failure"
	"github.com/crawl/crawl/internal/fetch"
	"github.com/crawl/crawl/internal/polite"
	"github.com/crawl/crawl/internal/session"
	"github.com/crawl/crawl/internal/urls"
	"github.com/crawl/crawl/journal"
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
	return sync.OnceFunc(func() { s.Waiting(false) })
}

// A browserClient sends the requests that one page makes while it is rendered.
// Each waits for its host's turn, and comes back whole and decoded.
type browserClient struct {
	client  *client
	pageURL string
	maxBody int64
	cookies *session.View
}

// A wholeResponse is never changed, so pages can share it.
type wholeResponse struct {
	status  int
	header  http.Header
	content []byte
}

func (b browserClient) RoundTrip(req *http.Request) (*http.Response, error) {
	r, err := b.respond(req)
	if err != nil {
		if req.Context().Err() == nil {
			b.client.polite.Logger.Debug("not loaded", "reason", err.Error(), "url", fmt.Sprintf("%.500s", req.URL.Redacted()), "page", b.pageURL)
		}
		return nil, err
	}
	return &http.Response{StatusCode: r.status, Header: r.header.Clone(), Request: req,
		Body: io.NopCloser(bytes.NewReader(r.content)), ContentLength: int64(len(r.content))}, nil
}

func (b browserClient) respond(req *http.Request) (*wholeResponse, error) {
	request, err := b.admit(req)
	if err != nil {
		return nil, err
	}
	ctx, origin := req.Context(), req.Header.Get("Origin")
	sub, _ := ctx.Value(subrequestKey{}).(Subrequest)
	sub.Credentials = sub.Credentials && !b.client.session.Borrows(cmp.Or(origin, urls.Origin(b.pageURL)), req.URL)
	load := func() (*wholeResponse, error) { return b.load(ctx, request, sub) }
	if sub.Shared && req.Method == http.MethodGet {
		return b.client.scripts.get(ctx, scriptKey{request.URL, origin, sub.Credentials}, sub, load)
	}
	return load()
}

// admit applies the rules that keep a crawl from doing harm.
func (b browserClient) admit(req *http.Request) (request fetch.Request, err error) {
	if req.Body != nil {
		defer req.Body.Close()
		if request.Body, err = io.ReadAll(req.Body); err != nil {
			return request, err
		}
	}
	var resolver urls.Resolver
	ref, err := resolver.Resolve([]byte(req.URL.String()))
	request.URL, request.Method, request.Header, request.Cancel = string(ref.URL), req.Method, req.Header, req.Context()
	switch rules := b.client.rules; {
	case err != nil:
	case rules.Excludes(request.URL):
		err = errExcluded
	case rules.SignedIn && admit.RequestActs(req, request.Body, rules.Include):
		err = errActs
	}
	return request, err
}

func (b browserClient) load(ctx context.Context, request fetch.Request, sub Subrequest) (*wholeResponse, error) {
	over := sub.waits()
	defer func() { over() }()
	if err := b.obeyRobots(ctx, request.URL); err != nil {
		return nil, err
	}
	var resp fetch.Response
	reader := &wholeReader{limit: b.maxBody, cookies: b.cookies, anonymous: !sub.Credentials, headOnly: request.Method == http.MethodHead}
	for tries := 0; ; tries++ { // a page cannot ask again, so a limiter would leave a hole in it
		session := b.client.signIn.session()
		refused, err := b.client.visit(ctx, visit{request: request, handler: reader, purpose: polite.ForBrowser, onTurn: over}, &resp)
		if err != nil {
			return nil, fetch.Classify(err)
		}
		renewed, err := b.client.signIn.renewFor(&request, &resp, reader.content, sub, session)
		if err != nil {
			return nil, err
		}
		if !renewed && (!refused || tries >= 2*b.client.polite.Retries) || request.Method != http.MethodGet {
			break
		}
		over = sub.waits()
	}
	setCookies := b.cookies.Update(parsed(request.URL), resp.Header["Set-Cookie"], sub.Credentials)
	return &wholeResponse{resp.StatusCode, headerForBrowser(resp.Header, setCookies), reader.content}, nil
}

// obeyRobots reads the rules of a host in scope if the crawl has not yet. Of any other, it obeys those that are known.
func (b browserClient) obeyRobots(ctx context.Context, url string) error {
	host := b.client.hostOf(url)
	defer host.Close()
	refusal, needRobots := host.Check(url)
	if needRobots && b.client.rules.Roots.HasHost(urls.Host(url)) {
		r := fetchRobots(ctx, b.client, urls.Origin(url))
		defer r.page.release()
		if err := cmp.Or(ctx.Err(), journal.Append(r.page.records...)); err != nil {
			return err
		}
		r.Err = fetch.Classify(r.Err)
		host.AfterRobots(&r.RobotsResult)
		if refusal, needRobots = host.Check(url); needRobots {
			return failure.New(ErrRobots, errors.New("robots.txt could not be read"))
		}
	}
	if refusal != nil {
		return refusal
	}
	return nil
}

// A wholeReader is the [fetch.Handler] of a subrequest.
type wholeReader struct {
	limit               int64
	cookies             *session.View
	anonymous, headOnly bool
	content             []byte
}

func (w *wholeReader) Context(parent context.Context) context.Context {
	if w.anonymous {
		return session.Anonymous(parent)
	}
	return w.cookies.Context(parent)
}

func (w *wholeReader) Read(resp *fetch.Response) (err error) {
	if w.headOnly || unneeded(resp.ContentType) {
		resp.Discard()
		return nil
	}
	if w.content, err = resp.ReadAll(w.limit + 1); int64(len(w.content)) > w.limit {
		return body.ErrTooLarge
	}
	return err
}

// unneeded is true of images, fonts and media, and of an event stream, which would hold its host's turn for ever.
func unneeded(mediaType string) bool {
	kind, _, _ := strings.Cut(mediaType, "/")
	return mediaType == "text/event-stream" || !fetch.IsText(mediaType) && slices.Contains([]string{"image", "font", "audio", "video"}, kind)
}

package crawler_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/frontier"
	"github.com/crawl/crawl/internal/testweb"
)

// An exchanges is a crawl in which a URL may have several pages.
type exchanges struct {
	*testweb.Web
	mu sync.Mutex
	// sent is each request as "METHOD URL BODY", robots.txt and probes aside, and pages each page likewise.
	sent  []string
	pages map[string][]*crawler.Page
	stats crawler.Stats
}

func line(method, url string, body []byte) string {
	return strings.TrimSpace(fmt.Sprintf("%s %s %s", method, url, body))
}

func (x *exchanges) RoundTrip(req *http.Request) (*http.Response, error) {
	var body []byte
	if req.Body != nil {
		body, _ = io.ReadAll(req.Body)
	}
	if p := crawler.PageOf(req); p != nil && p.Kind != crawler.KindRobots {
		x.mu.Lock()
		x.sent = append(x.sent, line(req.Method, req.URL.String(), body))
		x.mu.Unlock()
	}
	return x.Web.RoundTrip(req)
}

func (x *exchanges) run(ctx context.Context, c crawler.Crawler, process crawler.Processor) (err error) {
	c.Transport = x
	x.stats, err = c.Run(ctx, func(ctx context.Context, p *crawler.Page) error {
		var body []byte
		if p.Request != nil {
			body = p.Request.Body
		}
		x.mu.Lock()
		name := line(p.Method(), p.URL, body)
		x.pages[name] = append(x.pages[name], p)
		x.mu.Unlock()
		return process(ctx, p)
	}, "http://a/")
	return err
}

func newExchanges(site testweb.Site) *exchanges {
	if site["a/"] == nil {
		site["a/"] = testweb.Links()
	}
	return &exchanges{Web: testweb.New(site), pages: map[string][]*crawler.Page{}}
}

// exchange crawls a site from http://a/ on a fake clock.
func exchange(t *testing.T, c crawler.Crawler, site testweb.Site, process crawler.Processor) *exchanges {
	t.Helper()
	x := newExchanges(site)
	synctest.Test(t, func(t *testing.T) { require.NoError(t, x.run(t.Context(), c, process)) })
	return x
}

// sending follows requests from the seed.
func sending(requests ...crawler.Request) crawler.Processor {
	return func(_ context.Context, p *crawler.Page) (err error) {
		for _, r := range requests {
			if p.IsSeed() {
				err = errors.Join(err, p.FollowRequest(r))
			}
		}
		return err
	}
}

func post(url, body string) crawler.Request {
	return crawler.Request{Method: http.MethodPost, URL: url, Body: []byte(body)}
}

func TestARequestIsKnownByMethodURLAndBody(t *testing.T) {
	withHeader, again := post("/api", "a=1"), post("/api", "a=2")
	withHeader.Header, again.Again = http.Header{"X-Other": {"1"}}, true
	x := exchange(t, crawler.Crawler{Delay: time.Second}, testweb.Site{"/api": testweb.Text("")}, sending(
		post("/api", "a=1"), withHeader, post("api#top", "a=2"), post("/api", ""), again,
		crawler.Request{Method: "put", URL: "/api", Body: []byte("a=1")}, crawler.Request{URL: "/api"}, crawler.Request{Method: "GET", URL: "/"}))
	assert.Equal(t, []string{"GET http://a/", "POST http://a/api a=1", "POST http://a/api a=2", "POST http://a/api",
		"POST http://a/api a=2", "PUT http://a/api a=1", "GET http://a/api"}, x.sent)
	for _, gap := range (outcome{Web: x.Web}).gaps() {
		assert.Equal(t, time.Second, gap)
	}
}

func TestARequestCarriesItsHeaderAndData(t *testing.T) {
	r := post("/api", `{"a":1}`)
	r.Header, r.Data = http.Header{"x-page": {"2"}}, []byte{0, 255}
	x := exchange(t, crawler.Crawler{}, testweb.Site{"*": testweb.Reply(200, "\x00answer", "Content-Type", "application/x-protobuf")},
		sending(r, post("/form", "a=1")))
	header := x.Hits("http://a/api")[0].Header
	assert.Equal(t, []string{"2", "application/json", "*/*"}, []string{header.Get("X-Page"), header.Get("Content-Type"), header.Get("Accept")})
	assert.Equal(t, "application/x-www-form-urlencoded", x.Hits("http://a/form")[0].Header.Get("Content-Type"))
	p := x.pages[`POST http://a/api {"a":1}`][0]
	assert.Equal(t, r.Data, p.Data)
	assert.Equal(t, "\x00answer", string(p.Body))
}

func TestABadRequestIsRefused(t *testing.T) {
	for want, r := range map[string]crawler.Request{
		"not a method":      {Method: "GET / HTTP/1.1\r\n"},
		"control character": {Header: http.Header{"X": {"a\r\nb: c"}}},
		"cannot name":       {Header: http.Header{"a b": {"c"}}},
		"not UTF-8":         {Header: http.Header{"X": {"\xff"}}},
		"over the limit":    {Body: make([]byte, crawler.MaxRequestBytes+1)},
		"mailto":            {URL: "mailto:x"},
	} {
		p := &crawler.Page{URL: "http://a/"}
		require.ErrorContains(t, p.FollowRequest(r), want)
		assert.Empty(t, p.Followed())
	}
}

func TestRedirectsChangeARequestAsInABrowser(t *testing.T) {
	for _, c := range []struct {
		method string
		status int
		want   string
	}{
		{"POST", 301, "GET http://a/to"}, {"POST", 302, "GET http://a/to"}, {"POST", 303, "GET http://a/to"},
		{"POST", 307, "POST http://a/to b"}, {"POST", 308, "POST http://a/to b"},
		{"PUT", 301, "PUT http://a/to b"}, {"PUT", 302, "PUT http://a/to b"}, {"PUT", 303, "GET http://a/to"}, {"HEAD", 303, "HEAD http://a/to b"},
	} {
		x := exchange(t, crawler.Crawler{}, testweb.Site{"/from": testweb.Reply(c.status, "", "Location", "/to"), "/to": testweb.Text("")},
			sending(crawler.Request{Method: c.method, URL: "/from", Body: []byte("b"), Data: []byte("d"), Header: http.Header{"X-Key": {"k"}}}))
		require.Equal(t, []string{"GET http://a/", c.method + " http://a/from b", c.want}, x.sent, c)
		assert.Equal(t, "d", string(x.pages[c.want][0].Data))
		header := x.Hits("http://a/to")[0].Header
		assert.Equal(t, "k", header.Get("X-Key"))
		assert.Equal(t, strings.HasSuffix(c.want, " b"), header.Get("Content-Type") != "", c)
	}
}

func TestARedirectToAnotherOriginLeavesTheHeaderBehind(t *testing.T) {
	r := post("/from", "b")
	r.Header = http.Header{"X-Key": {"k"}, "Authorization": {"k"}, "Accept": {"text/csv"}}
	x := exchange(t, crawler.Crawler{Scope: crawler.ScopeAny}, testweb.Site{"/from": testweb.Reply(307, "", "Location", "http://b/to")}, sending(r))
	header := x.Hits("http://b/to")[0].Header
	assert.Empty(t, header.Get("X-Key")+header.Get("Authorization"))
	assert.Equal(t, "text/csv", header.Get("Accept"))
}

func TestWhatAFormLeadsToIsFetchedAfreshBeforeTheNextIsSent(t *testing.T) {
	x := exchange(t, crawler.Crawler{}, testweb.Site{"a/": testweb.Links("/search"), "/search": func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			testweb.Redirect("/search", "Set-Cookie", "query=1")(w, r)
		}
	}}, sending(post("/search", "q=1"), post("/search", "q=2")))
	assert.Equal(t, []string{"GET http://a/", "POST http://a/search q=1", "GET http://a/search",
		"POST http://a/search q=2", "GET http://a/search", "GET http://a/search"}, x.sent)
	assert.Zero(t, x.stats.Failed)
}

func TestAPostIsSentAgainOnlyIfItIsRetryable(t *testing.T) {
	for name, trouble := range map[string]http.HandlerFunc{
		"500":            testweb.Reply(500, "why"),
		"503":            testweb.Reply(503, "why"),
		"429":            testweb.Reply(429, "why", "Retry-After", "30"),
		"reset":          testweb.Fail(io.ErrUnexpectedEOF),
		"time-out":       testweb.After(time.Hour, testweb.Text("")),
		"a cookie check": testweb.Reply(307, "", "Location", "/api", "Set-Cookie", "a=1"),
	} {
		t.Run(name, func(t *testing.T) {
			r := post("/api", "b")
			x := exchange(t, crawler.Crawler{}, testweb.Site{"/api": testweb.InTurn(trouble, testweb.Text("ok"))}, sending(r))
			assert.Len(t, x.Hits("http://a/api"), 1)
			p := x.pages["POST http://a/api b"][0]
			assert.Equal(t, crawler.ErrNotRetried, crawler.KindOf(p.Err))
			require.ErrorContains(t, p.Err, "only if it is Retryable")
			if p.StatusCode >= 400 {
				assert.Equal(t, "why", string(p.Body))
			}

			r.Retryable = true
			x = exchange(t, crawler.Crawler{}, testweb.Site{"/api": testweb.InTurn(trouble, testweb.Text("ok"))}, sending(r))
			assert.Len(t, x.Hits("http://a/api"), 2)
			pages := x.pages["POST http://a/api b"]
			assert.Equal(t, "ok", string(pages[len(pages)-1].Body))
		})
	}
}

func TestAPostThatNeverLeftIsTriedAgain(t *testing.T) {
	refused := testweb.Fail(&net.OpError{Op: "dial", Err: errors.New("refused")})
	x := exchange(t, crawler.Crawler{}, testweb.Site{"/api": testweb.InTurn(refused, refused, testweb.Text("ok"))}, sending(post("/api", "b")))
	assert.Equal(t, "ok", string(x.pages["POST http://a/api b"][0].Body))
}

func TestARefusedPostStillSlowsItsHost(t *testing.T) {
	x := exchange(t, crawler.Crawler{}, testweb.Site{"/1": testweb.Reply(429, "", "Retry-After", "30")}, sending(post("/1", ""), post("/2", "")))
	assert.Equal(t, 30*time.Second, x.Hits("http://a/2")[0].Start.Sub(x.Hits("http://a/1")[0].End))
}

func TestAPostsURLIsNeverProbed(t *testing.T) {
	x := exchange(t, crawler.Crawler{}, testweb.Site{"/api": testweb.Text(""), "/broken": testweb.Reply(500, "")},
		sending(post("/api", ""), crawler.Request{URL: "/broken"}))
	assert.Len(t, x.Hits("http://a/api"), 1)
}

func TestAPostOnAConnectionThatTheServerDropsIsNotSentAgain(t *testing.T) {
	web := testweb.New(testweb.Site{"/": testweb.Links(), "/api": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }})
	origin := web.Serve(t)
	o := collect(t, crawler.Crawler{}, sending(post("/api", "")), origin)
	assert.Len(t, web.Hits(origin+"/api"), 1)
	require.ErrorIs(t, o.pages[origin+"/api"].Err, crawler.ErrNotRetried)
	require.ErrorIs(t, o.pages[origin+"/api"].Err, crawler.ErrBadResponse)
}

func TestAPostThatAStoppedRunHadUnderWayIsNotSentAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		x := newExchanges(testweb.Site{"/1": testweb.Text(""), "/2": testweb.After(time.Hour, nil), "/3": testweb.Text("")})
		c, process := crawler.Crawler{Frontier: new(frontier.Memory), MaxTime: time.Second}, sending(post("/1", ""), post("/2", ""), post("/3", ""))
		require.NoError(t, x.run(t.Context(), c, process))
		require.NoError(t, x.run(t.Context(), c, process))
		assert.Equal(t, []string{"GET http://a/", "POST http://a/1", "POST http://a/2", "POST http://a/3"}, x.sent)
		require.ErrorContains(t, x.pages["POST http://a/2"][0].Err, "may have acted")
		assert.EqualValues(t, 1, x.stats.Failed)
		assert.Equal(t, crawler.Finished, x.stats.End)
	})
}

func TestARequestKeepsToRobotsAndScopeButMayAct(t *testing.T) {
	c := crawler.Crawler{Header: http.Header{"Authorization": {"x"}}}
	x := exchange(t, c, testweb.Site{"/robots.txt": testweb.Text("User-agent: *\nDisallow: /closed")},
		sending(post("/closed", ""), post("http://b/", ""), post("/items/7/delete", ""), crawler.Request{URL: "/items/8/delete"}))
	assert.Equal(t, []string{"GET http://a/", "POST http://a/items/7/delete"}, x.sent)
	require.ErrorIs(t, x.pages["POST http://a/closed"][0].Err, crawler.ErrRobots)
}

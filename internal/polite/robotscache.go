package polite

import (
	"bytes"
	"io"
	"net/http"
	"time"

	"github.com/crawl/crawl/internal/admit"
	"github.com/crawl/crawl/internal/cache"
	"github.com/crawl/crawl/internal/fetch"
	"github.com/crawl/crawl/internal/robots"
)

// sharedRobotsLife is short, since each run then keeps the rules for robotsLife more.
const sharedRobotsLife = time.Hour

// A RobotsCache lets runs share robots.txt. It keeps responses and not rules, so that
// each run reads them under its own name, and its layers see them as any other.
type RobotsCache struct {
	responses *cache.Cache[robotsKey, storedResponse]
}

type robotsKey struct{ audience, url, host, userAgent, codings string }

type storedResponse struct {
	head    http.Response
	content []byte
}

// NewRobotsCache returns an empty cache.
func NewRobotsCache() *RobotsCache {
	return &RobotsCache{cache.New[robotsKey, storedResponse](cachedRobots)}
}

// Layer answers requests for robots.txt from the cache. Only layers with the same audience share answers.
func (c *RobotsCache) Layer(next http.RoundTripper, audience string) http.RoundTripper {
	return robotsLayer{c, next, audience}
}

type robotsLayer struct {
	*RobotsCache
	next     http.RoundTripper
	audience string
}

func (l robotsLayer) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.URL.Path != admit.RobotsPath || req.Method != http.MethodGet {
		return l.next.RoundTrip(req)
	}
	key := robotsKey{l.audience, req.URL.String(), req.Host, req.UserAgent(), req.Header.Get("Accept-Encoding")}
	if stored, ok := l.responses.Get(key); ok {
		resp := stored.head
		resp.Header, resp.Body, resp.Request = resp.Header.Clone(), io.NopCloser(bytes.NewReader(stored.content)), req
		return &resp, nil
	}
	resp, err := l.next.RoundTrip(req)
	if err != nil || mayPass(resp.StatusCode) && resp.StatusCode != http.StatusForbidden || resp.Header["Retry-After"] != nil {
		return resp, err
	}
	var content bytes.Buffer
	if _, err := content.ReadFrom(io.LimitReader(resp.Body, robots.MaxBytes)); err != nil {
		_ = resp.Body.Close()
		return nil, err
	}
	if content.Len() < robots.MaxBytes {
		stored := storedResponse{*resp, bytes.Clone(content.Bytes())}
		stored.head.Header, stored.head.Body, stored.head.Request = resp.Header.Clone(), nil, nil
		stored.head.Header.Del("Set-Cookie")
		l.responses.Put(key, stored, len(stored.content)+fetch.HeaderSize(resp.Header), time.Now().Add(sharedRobotsLife))
	}
	resp.Body = readCloser{io.MultiReader(&content, resp.Body), resp.Body}
	return resp, nil
}

type readCloser struct {
	io.Reader
	io.Closer
}

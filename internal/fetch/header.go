package fetch

import (
	"maps"
	"net/http"
	"strings"

	"github.com/crawl/crawl/internal/body"
	"github.com/crawl/crawl/internal/urls"
)

// acceptDocument names HTML, since some servers keep their pages from a client that takes anything.
const acceptDocument = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"

// baseHeaders are what every request starts from. They are shared, and never changed.
type baseHeaders struct{ document, other http.Header }

func newBaseHeaders(userAgent string) baseHeaders {
	accepting := func(types string) http.Header {
		return http.Header{"User-Agent": {userAgent}, "Accept": {types}, "Accept-Encoding": {body.Accepted}}
	}
	return baseHeaders{accepting(acceptDocument), accepting("*/*")}
}

func (c *Client) headerFor(req *Request) http.Header {
	header := c.headers.other
	if req.Document {
		header = c.headers.document
	}
	switch {
	case req.Header != nil || !c.options.Trusted:
		header = header.Clone()
	case req.Referer != "":
		header = maps.Clone(header)
	}
	if req.Referer != "" {
		header["Referer"] = []string{req.Referer}
	}
	if req.Header != nil {
		maps.Copy(header, req.Header)
		header.Set("User-Agent", c.options.UserAgent)
		header.Set("Accept-Encoding", body.Accepted)
	}
	return header
}

// Referer returns what a request for one canonical URL may say of the page that led to it, or "".
// The policy is the browsers' default, strict-origin-when-cross-origin.
func Referer(from, to string) string {
	origin := urls.Origin(from)
	switch {
	case origin == urls.Origin(to):
		page, _, _ := strings.Cut(from, "#")
		return page
	case !strings.HasPrefix(from, "http"), strings.HasPrefix(from, "https:") && strings.HasPrefix(to, "http:"):
		return ""
	case strings.HasSuffix(origin, ".invalid"): // a local folder with no address of its own
		return ""
	}
	return origin + "/"
}

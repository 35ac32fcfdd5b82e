package session

import (
	"net/http"
	"net/url"
	"slices"

	"github.com/crawl/crawl/internal/urls"
)

// A hostHeader is secrets for one host and its www twin.
type hostHeader struct {
	header http.Header
	plain  bool // the host was named with http
}

// AddHostHeader gives a host secrets of its own, which go over the session's. It is called before
// the first request. Plain says that the host was named with http.
func (s *Session) AddHostHeader(host string, plain bool, header http.Header) {
	if len(header) == 0 {
		return
	}
	if s.byHost == nil {
		s.byHost = map[string]hostHeader{}
	}
	s.byHost[urls.Site(host)] = hostHeader{header, plain}
	s.signedIn = s.signedIn || hasCredentials(header)
}

// AddSeeds trusts more seeds' hosts, while requests are being made. It does not change SignedIn.
func (s *Session) AddSeeds(seeds []string) error { return s.seeds.read(seeds) }

// headerOf returns the secrets of a URL's own host, or nil. They go in the
// clear only if the user has named that host, or every seed, with http.
func (s *Session) headerOf(u *url.URL) http.Header {
	if len(s.byHost) == 0 {
		return nil
	}
	own := s.byHost[urls.Site(u.Host)]
	if trusted, _ := s.seeds.secretsFor(u); u.Scheme == "https" || trusted || own.plain || s.seeds.allPlain() {
		return own.header
	}
	return nil
}

func setHeader(req *http.Request, header http.Header) {
	for name, values := range header {
		if name = http.CanonicalHeaderKey(name); name == "Host" && len(values) > 0 {
			req.Host = values[0]
		}
		req.Header[name] = slices.Clone(values)
	}
}

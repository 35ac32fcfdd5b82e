package crawler

import (
	"fmt"
	"hash/maphash"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/crawl/crawl/internal/urls"
)

// namedHosts are the seeds' hosts as the user named them. Unlike the scope they
// never widen and are never stored, since they decide who is trusted.
type namedHosts struct {
	seed maphash.Seed
	// plain are the hosts that were named with http, and so may get secrets in the clear.
	plain, secure hashSet
	users         map[string]credentials
}

type credentials struct {
	*url.Userinfo
	plain bool
}

func newNamedHosts() *namedHosts {
	return &namedHosts{seed: maphash.MakeSeed(), users: map[string]credentials{}}
}

func (n *namedHosts) read(seeds []string) error {
	for _, seed := range seeds {
		canonical, user, err := urls.ParseSeed(seed)
		if err != nil {
			return fmt.Errorf("crawler: bad seed: %w", err)
		}
		host, plain := urls.Host(canonical), strings.HasPrefix(canonical, "http:")
		if key := maphash.String(n.seed, host); plain {
			n.plain.add(key)
		} else {
			n.secure.add(key)
		}
		if user != nil {
			n.users[host] = credentials{user, plain}
		}
	}
	return nil
}

func (n *namedHosts) has(host string) bool {
	key := maphash.String(n.seed, host)
	return n.plain.has(key) || n.secure.has(key)
}

// secretsFor says whether a URL may be sent the caller's headers, and with which credentials.
func (n *namedHosts) secretsFor(u *url.URL) (trusted bool, user *url.Userinfo) {
	twin := withoutWWW(u.Host)
	if twin == u.Host {
		twin = "www." + u.Host
	}
	secure := u.Scheme == "https"
	for _, host := range [...]string{twin, u.Host} {
		if withoutWWW(host) != withoutWWW(u.Host) {
			continue
		}
		if key := maphash.String(n.seed, host); n.plain.has(key) || secure && n.secure.has(key) {
			trusted = true
		}
		if c, ok := n.users[host]; ok && (secure || c.plain) {
			user = c.Userinfo
		}
	}
	return trusted, user
}

// hasCredentials reports whether any of the caller's headers could be a way of signing in.
func hasCredentials(header http.Header) bool {
	harmless := []string{"Accept", "Accept-Encoding", "Accept-Language", "Cache-Control", "From", "Host", "Referer", "User-Agent"}
	for name := range header {
		if !slices.Contains(harmless, http.CanonicalHeaderKey(name)) {
			return true
		}
	}
	return false
}

func checkHeader(header http.Header, userAgent string) error {
	if !httpguts.ValidHeaderFieldValue(userAgent) {
		return fmt.Errorf("crawler: the user agent %q holds a control character", userAgent)
	}
	for name, values := range header {
		if !httpguts.ValidHeaderFieldName(name) {
			return fmt.Errorf("crawler: %q cannot name a header", name)
		}
		if slices.ContainsFunc(values, func(v string) bool { return !httpguts.ValidHeaderFieldValue(v) }) {
			return fmt.Errorf("crawler: the value of header %s holds a control character", name)
		}
	}
	return nil
}

// A session adds secrets and cookies to requests. It lies beneath the caller's
// layer, so nothing that logs or archives a crawl can see them.
type session struct {
	next     http.RoundTripper
	named    *namedHosts
	header   http.Header
	jar      http.CookieJar
	signedIn bool
}

// anonymousKey, in a request's context, keeps the request out of the session:
// it carries no secrets or cookies, and its response sets none.
type anonymousKey struct{}

func newSession(r *run) *session {
	s := &session{next: r.client, named: r.named, header: r.Header, jar: r.Cookies, signedIn: r.signedIn}
	if s.jar == nil {
		s.jar = newSiteJars()
	}
	return s
}

func (s *session) RoundTrip(req *http.Request) (*http.Response, error) {
	signed, anonymous := req, req.Context().Value(anonymousKey{}) != nil
	if !anonymous {
		signed = s.sign(req)
	}
	resp, err := s.next.RoundTrip(signed)
	if err != nil {
		return nil, err
	}
	resp.Request = req
	if set := resp.Header["Set-Cookie"]; len(set) > 0 {
		if !anonymous {
			s.jar.SetCookies(req.URL, resp.Cookies())
		}
		if s.signedIn {
			for i, line := range set {
				set[i] = redactCookie(line)
			}
		}
	}
	return resp, nil
}

func (s *session) sign(req *http.Request) *http.Request {
	cookies := s.jar.Cookies(req.URL)
	var trusted bool
	var user *url.Userinfo
	if len(s.header) > 0 || len(s.named.users) > 0 {
		trusted, user = s.named.secretsFor(req.URL)
	}
	if len(cookies) == 0 && !trusted {
		return req
	}

	req = req.Clone(req.Context())
	if fromScript := req.Cookies(); len(fromScript) > 0 {
		req.Header.Del("Cookie")
		for _, c := range fromScript { // a rendered page may add cookies, but not replace the session's
			if !slices.ContainsFunc(cookies, func(kept *http.Cookie) bool { return kept.Name == c.Name }) {
				req.AddCookie(c)
			}
		}
	}
	if user != nil {
		password, _ := user.Password()
		req.SetBasicAuth(user.Username(), password)
	}
	if trusted {
		for name, values := range s.header {
			req.Header[http.CanonicalHeaderKey(name)] = slices.Clone(values)
		}
		if host := req.Header.Get("Host"); host != "" {
			req.Host = host
		}
	}
	if len(cookies) > 0 {
		req.Header.Set("Cookie", cookieHeader(req.Header["Cookie"], cookies))
	}
	return req
}

// cookieHeader sends values as they were given. Request.AddCookie would drop their quotes and backslashes.
func cookieHeader(pairs []string, cookies []*http.Cookie) string {
	for _, c := range cookies {
		if c.Quoted {
			pairs = append(pairs, c.Name+`="`+c.Value+`"`)
		} else {
			pairs = append(pairs, c.Name+"="+c.Value)
		}
	}
	return strings.Join(pairs, "; ")
}

func redactCookie(line string) string {
	pair, attributes, hasAttributes := strings.Cut(line, ";")
	redacted := "redacted"
	if name, _, named := strings.Cut(pair, "="); named {
		redacted = name + "=redacted"
	}
	if hasAttributes {
		redacted += ";" + attributes
	}
	return redacted
}

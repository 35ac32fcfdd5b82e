// Package session signs a crawl's requests: it holds the secrets and cookies, and decides who gets them.
package session

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/crawl/crawl/internal/urls"
)

// A Session is one run's secrets and cookies.
type Session struct {
	seeds    *seedHosts
	header   http.Header
	byHost   map[string]hostHeader
	jar      *jar
	signedIn bool
	// signInHost has the form that the run signs in through, if it does.
	signInHost string
}

// New returns a session whose secrets are the header and any credentials in the
// seeds. Without a jar it keeps cookies of its own. It fails on a bad seed.
func New(seeds []string, header http.Header, jar http.CookieJar) (*Session, error) {
	s := &Session{seeds: newSeedHosts(), header: header, jar: newJar(jar)}
	if err := s.seeds.read(seeds); err != nil {
		return nil, err
	}
	s.signedIn = jar != nil || len(s.seeds.users) > 0 || hasCredentials(header)
	return s, nil
}

// SignedIn reports whether the crawl may be acting as a user.
func (s *Session) SignedIn() bool { return s.signedIn }

// SignInAt says, before the first request, that the run signs in at a canonical URL. Its host gains no secrets by that.
func (s *Session) SignInAt(page string) { s.signedIn, s.signInHost = true, urls.Host(page) }

// IsSeedHost reports whether the user named a host, in a seed or as the place to sign in.
func (s *Session) IsSeedHost(host string) bool {
	return s.seeds.has(host) || host == s.signInHost && host != ""
}

func (s *Session) hasSecrets() bool { return len(s.header) > 0 || s.seeds.hasUsers() }

// Borrows reports whether a request would carry secrets on behalf of a page or frame
// at an origin that may not have them. A browser lets all of a site's hosts and ports
// use its cookies, but secrets are for the seeds' hosts alone.
func (s *Session) Borrows(origin string, to *url.URL) bool {
	if trusted, _ := s.seeds.secretsFor(to); (!trusted || !s.hasSecrets()) && s.headerOf(to) == nil {
		return false
	}
	from, err := url.Parse(origin)
	if err != nil {
		return true
	}
	trusted, _ := s.seeds.secretsFor(from)
	return !trusted && (from.Host != to.Host || s.headerOf(from) == nil)
}

type anonymousKey struct{}

// Anonymous keeps a request out of the session: it carries no secrets or cookies, and its response sets none.
func Anonymous(ctx context.Context) context.Context {
	return context.WithValue(ctx, anonymousKey{}, true)
}

type withoutCookiesKey struct{}

// WithoutCookies is [Anonymous] for cookies alone. The other secrets may be what lets any visitor reach the site.
func WithoutCookies(ctx context.Context) context.Context {
	return context.WithValue(ctx, withoutCookiesKey{}, true)
}

// Layer signs the requests that pass through it. It goes beneath the caller's
// layers, so that nothing that logs or archives a crawl can see a secret.
func (s *Session) Layer(next http.RoundTripper) http.RoundTripper { return layer{s, next} }

type layer struct {
	*Session
	next http.RoundTripper
}

func (s layer) RoundTrip(req *http.Request) (*http.Response, error) {
	signed, anonymous := req, req.Context().Value(anonymousKey{}) != nil
	if !anonymous {
		signed = s.sign(req)
	}
	if s.signInHost != "" && req.Context().Value(withoutCookiesKey{}) != nil {
		signed, anonymous = signed.Clone(req.Context()), true
		signed.Header.Del("Cookie")
	}
	resp, err := s.next.RoundTrip(signed)
	if err != nil {
		return nil, err
	}
	resp.Request = req
	if set := resp.Header["Set-Cookie"]; len(set) > 0 {
		if !anonymous {
			s.jar.set(req.URL, set)
		}
		if s.signedIn {
			for i, line := range set {
				set[i] = redactCookie(line)
			}
		}
	}
	return resp, nil
}

func (s *Session) sign(req *http.Request) *http.Request {
	cookies, ledger := s.jar.cookies(req.URL)
	var trusted bool
	var user *url.Userinfo
	if s.hasSecrets() {
		trusted, user = s.seeds.secretsFor(req.URL)
	}
	own := s.headerOf(req.URL)
	if len(cookies) == 0 && !trusted && own == nil {
		return req
	}

	req = req.Clone(req.Context())
	scripted, cookies := withScripted(req, cookies)
	req.Header.Del("Cookie")
	if user != nil {
		password, _ := user.Password()
		req.SetBasicAuth(user.Username(), password)
	}
	if trusted {
		setHeader(req, s.header)
	}
	setHeader(req, own)
	given := strings.Join(req.Header["Cookie"], "; ")
	scripted = slices.DeleteFunc(scripted, func(pair string) bool {
		name, _, _ := cutPair(pair)
		return strings.Contains("; "+given, "; "+name+"=")
	})
	if len(scripted)+len(cookies) > 0 {
		req.Header.Set("Cookie", cookieHeader(req.Header["Cookie"], scripted, cookies, ledger))
	}
	return req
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

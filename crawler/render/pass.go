package render

import (
	"context"
	"crypto/rand"
	"net/http"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/network"

	"github.com/crawl/crawl/internal/chromium"
	"github.com/crawl/crawl/internal/urls"
)

const passName = "crawl-pass"

// A pass stands in for the crawl's cookies and secrets, which the browser never
// has. It is a cookie of the page's site that no script can read, so the browser's
// own rules decide which requests show it, and only those get the real thing.
type pass struct{ origin, value string }

func newPass(pageURL string) pass { return pass{urls.Origin(pageURL), rand.Text()} }

func (p pass) issue(ctx context.Context, s chromium.Session) error {
	cookie := network.SetCookieParams{Name: passName, Value: p.value, URL: p.origin, Path: "/", HTTPOnly: new(true), SameSite: network.CookieSameSiteStrict}
	if domain, ok := urls.Domain(urls.Host(p.origin + "/")); ok {
		cookie.Domain = "." + domain
	}
	if err := s.Do(ctx, network.SetCookie, cookie); err == nil || cookie.Domain == "" {
		return err
	}
	cookie.Domain = "" // the browser's list of public suffixes is not quite ours
	return s.Do(ctx, network.SetCookie, cookie)
}

// collect takes the pass out of a request, and reports whether the request has earned credentials.
func (p pass) collect(req *http.Request) bool {
	cookies := strings.Split(req.Header.Get("Cookie"), "; ")
	if i := slices.Index(cookies, passName+"="+p.value); i >= 0 {
		req.Header.Del("Cookie")
		if cookies = slices.Delete(cookies, i, i+1); len(cookies) > 0 {
			req.Header.Set("Cookie", strings.Join(cookies, "; "))
		}
		return true
	}
	// A page that asks its own origin without cookies still needs a header that lets the crawl in.
	from := req.Header.Get("Origin")
	return req.URL.Scheme+"://"+req.URL.Host == p.origin && (from == "" || from == p.origin) &&
		strings.HasPrefix(req.Header.Get("Referer"), p.origin+"/")
}

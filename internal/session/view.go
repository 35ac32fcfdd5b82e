package session

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
)

// A View is what one rendered page may know of the session's cookies: those
// that a site has set without HttpOnly. The user's own are never among them.
type View struct {
	session *Session
	shown   sync.Map // of name=value pairs
}

// NewView returns the view of a page that has been shown nothing yet.
func (s *Session) NewView() *View { return &View{session: s} }

// Open returns the Set-Cookie lines that a browser gets with the page: those
// from earlier pages, and then what [View.Update] makes of its own.
func (v *View) Open(page *url.URL, received []string) (lines []string) {
	cookies, l := v.session.jar.cookies(page)
	for _, e := range l.all() {
		if !e.HttpOnly && slices.ContainsFunc(cookies, func(c *http.Cookie) bool { return c.Name == e.Name && c.Value == e.Value }) {
			lines = append(lines, v.show(e))
		}
	}
	return append(lines, v.Update(page, received, true)...)
}

// Update returns the Set-Cookie lines that a browser gets for those of a response
// from the session's layer. Signed says that the request was not [Anonymous].
func (v *View) Update(u *url.URL, received []string, signed bool) (lines []string) {
	for _, line := range received {
		switch c := parseSetCookie(line); {
		case c == nil, c.HttpOnly:
		case !v.session.signedIn:
			v.shown.Store(pairOf(c), true)
			lines = append(lines, line)
		case !signed:
		case isDeletion(c):
			lines = append(lines, line)
		default: // the line's value is redacted
			_, l := v.session.jar.cookies(u)
			entries := l.all()
			if i := slices.IndexFunc(entries, newEntry(u, c).replaces); i >= 0 && !entries[i].HttpOnly {
				lines = append(lines, v.show(entries[i]))
			}
		}
	}
	return lines
}

// show makes the cookie SameSite=Strict, so that a third party's frame cannot have it sent.
func (v *View) show(e entry) string {
	v.shown.Store(pairOf(e.Cookie), true)
	line := pairOf(e.Cookie) + "; SameSite=Strict; Path=" + strings.ReplaceAll((&url.URL{Path: e.Path}).EscapedPath(), ";", "%3B")
	if e.Domain != "" {
		line += "; Domain=" + e.Domain
	}
	if e.Secure {
		line += "; Secure"
	}
	return line
}

type viewKey struct{}

// Context marks a request as the page's.
func (v *View) Context(parent context.Context) context.Context {
	return context.WithValue(parent, viewKey{}, v)
}

// withScripted divides a rendered page's cookies between its own header and the jar. A script may add
// cookies, but not replace the session's. A value that the page was shown does stay, though another
// page may have had a newer one since: a token in its headers must match the one in its cookie.
func withScripted(req *http.Request, cookies []*http.Cookie) (scripted []string, kept []*http.Cookie) {
	view, _ := req.Context().Value(viewKey{}).(*View)
	for pair := range strings.SplitSeq(strings.Join(req.Header["Cookie"], ";"), ";") {
		pair = strings.TrimSpace(pair)
		name, _, _ := cutPair(pair)
		namesake := func(c *http.Cookie) bool { return c.Name == name }
		switch i := slices.IndexFunc(cookies, namesake); {
		case pair == "":
		case i < 0:
			scripted = append(scripted, pair)
		case view.showed(pair) && !slices.ContainsFunc(cookies[i+1:], namesake):
			scripted, cookies = append(scripted, pair), slices.Concat(cookies[:i], cookies[i+1:])
		}
	}
	return scripted, cookies
}

func (v *View) showed(pair string) bool {
	if v == nil {
		return false
	}
	_, shown := v.shown.Load(pair)
	return shown
}

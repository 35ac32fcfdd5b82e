package session

import (
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/http/httpguts"
)

func at(address string) *url.URL {
	u, _ := url.Parse(address)
	return u
}

func sent(s *Session, address string) string {
	return s.sign(&http.Request{URL: at(address), Header: http.Header{}}).Header.Get("Cookie")
}

func newSession(t testing.TB, store http.CookieJar) *Session {
	s, err := New([]string{"https://a.test/"}, nil, store)
	require.NoError(t, err)
	return s
}

func TestCookiesAreKeptAsRFC6265Says(t *testing.T) {
	for line, want := range map[string]string{
		`s={"n":1, "p":"a\b"}`: `s={"n":1, "p":"a\b"}`, "app[sid]=1": "app[sid]=1", "a b = Grüße ": "a b=Grüße", "a=\xe9": "a=\xe9",
		`q="v"`: `q="v"`, "e=": "e=", "a=b=c": "a=b=c", "nameless": "", "=v": "", "a=\x01": "",
		"a=1; Path = /caf%C3%A9": "a=1", "a=1; Path=/other": "", "a=1; Path=/other; path=x": "a=1",
		"a=1; Domain=.A.test; Domain=": "a=1", "a=1; Domain=b.test": "",
		"a=1; Max-Age=0": "", "a=1; Max-Age=-0": "", "a=1; Max-Age=00": "", "a=1; Max-Age=x": "a=1", "a=1; Max-Age=99999999999999999999": "a=1",
		"a=1; Max-Age=060; Expires=Thu, 01 Jan 1970 00:00:00 GMT": "a=1",
		"a=1; Expires=Thursday, 01-Jan-70 00:00:01 GMT":           "", "a=1; Expires=never": "a=1",
	} {
		s := newSession(t, nil)
		s.jar.set(at("https://a.test/"), []string{line})
		assert.Equal(t, want, sent(s, "https://a.test/caf%C3%A9/x"), line)
	}
}

func TestCookieDates(t *testing.T) {
	want := time.Date(1994, time.November, 6, 8, 49, 7, 0, time.UTC)
	for _, written := range []string{
		"Sun, 06 Nov 1994 08:49:07 GMT", "Sunday, 06-Nov-94 08:49:07 GMT", "Sun Nov  6 08:49:07 1994", "6th NOVEMBER 1994 8:49:7 +0200",
		"1994 nov 6 08:49:07.5", `"Sun Nov 06 1994 08:49:07 GMT+0100 (CET)"`,
	} {
		got, ok := parseCookieDate(written)
		assert.True(t, ok && got.Equal(want), "%s gives %s", written, got)
	}
	got, _ := parseCookieDate("1 Jan 69 0:0:0")
	assert.Equal(t, 2069, got.Year())
	for _, written := range []string{"", "0", "06 Nov 1994", "31 Feb 1994 08:49:07", "06 Nov 1600 08:49:07", "06 Nov 1994 24:00:00", "1994-11-06 08:49:07"} {
		_, ok := parseCookieDate(written)
		assert.False(t, ok, written)
	}
}

func flood(s *Session, n int) {
	for i := range n {
		s.jar.set(at("https://a.test/"), []string{fmt.Sprintf("seen%d=%s", i, strings.Repeat("x", 40))})
	}
}

func TestAFloodOfCookiesSparesTheFirstAndTheLatest(t *testing.T) {
	s := newSession(t, nil)
	s.jar.set(at("https://a.test/"), []string{"sid=1"})
	flood(s, 2000)
	header := sent(s, "https://a.test/")
	assert.InDelta(t, headerBytes-50, len(header), 50)
	assert.Contains(t, header, "sid=1")
	assert.Contains(t, header, "seen1999=")
}

func TestTheUsersCookiesGoLastAndTheirJarIsBounded(t *testing.T) {
	store, _ := cookiejar.New(nil)
	home, long := at("https://a.test/"), strings.Repeat("v", 3500)
	store.SetCookies(home, []*http.Cookie{{Name: "own", Value: long}, {Name: "renewed", Value: "old"}})
	s := newSession(t, store)
	flood(s, 100)
	s.jar.set(home, []string{"renewed=" + long})
	flood(s, 2000)
	header := sent(s, "https://a.test/")
	assert.LessOrEqual(t, len(header), headerBytes)
	assert.Contains(t, header, "own="+long)
	assert.Contains(t, header, "renewed="+long)
	assert.Less(t, len(store.Cookies(home)), 500)
}

func TestTheSiteVisitedLongestAgoIsForgotten(t *testing.T) {
	s := newSession(t, nil)
	for i := range cookieSites + 1 {
		s.jar.set(at(fmt.Sprintf("https://s%d.test/d/", i)), []string{"a=1"})
	}
	assert.Empty(t, sent(s, "https://s0.test/d/"))
	assert.Equal(t, "a=1", sent(s, "https://s1.test/d/"))
}

func TestAViewShowsOnlyWhatTheSiteSetForScripts(t *testing.T) {
	store, _ := cookiejar.New(nil)
	home := at("https://a.test/")
	store.SetCookies(home, []*http.Cookie{{Name: "own", Value: "secret"}})
	s := newSession(t, store)
	s.jar.set(home, []string{"sid=secret; HttpOnly", "token=1; Secure", "elsewhere=1; Path=/other"})
	view := s.NewView()
	assert.Equal(t, []string{"token=1; SameSite=Strict; Path=/; Secure"}, view.Open(home, []string{"sid=redacted; HttpOnly"}))

	s.jar.set(home, []string{"token=2"})
	sentWith := func(cookies string) string {
		req := &http.Request{URL: home, Header: http.Header{"Cookie": {cookies}}}
		return s.sign(req.WithContext(view.Context(t.Context()))).Header.Get("Cookie")
	}
	assert.Equal(t, "token=1; own=secret; sid=secret", sentWith("token=1"))
	assert.Equal(t, `j={"a":1}; own=secret; sid=secret; token=2`, sentWith(`token=forged; sid=forged; j={"a":1}`))
	assert.Equal(t, []string{"token=2; SameSite=Strict; Path=/"}, view.Update(home, []string{"token=redacted"}, true))
	assert.Empty(t, view.Update(home, []string{"token=redacted"}, false))
}

func FuzzSetCookie(f *testing.F) {
	f.Add(`a="b"; Expires=Sun, 06-Nov-94 08:49:07 GMT; Max-Age=5; Path=/%41; Domain=.a.test; Secure; HttpOnly`)
	f.Add("s={}; expires=1 jan 2099 1:2:3")
	f.Fuzz(func(t *testing.T, line string) {
		s, home := newSession(t, nil), at("https://a.test/")
		s.jar.set(home, []string{line})
		header := sent(s, "https://a.test/")
		require.True(t, httpguts.ValidHeaderFieldValue(header) && len(header) <= headerBytes && !strings.Contains(header, ";"))
		for _, shown := range s.NewView().Open(home, nil) {
			require.Equal(t, header, pairOf(parseSetCookie(shown)))
		}
	})
}

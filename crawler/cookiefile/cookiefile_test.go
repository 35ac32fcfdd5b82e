package cookiefile

import (
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/publicsuffix"
	"golang.org/x/text/encoding/unicode"
)

const sample = "# Netscape HTTP Cookie File\n\n" +
	"example.com\tFALSE\t/\tFALSE\t0\thost\t1\n" +
	"#HttpOnly_.example.com\tTRUE\t/\tFALSE\t32503680000.25\tdomain\ta=b\n" +
	"example.com\tFALSE\t/in\tTRUE\t-1\tsecure\t\"x y\"\n" +
	"example.com\tFALSE\t/\tFALSE\t1000\texpired\t1\n" +
	"other.org\tfalse\t/\tfalse\t99999999999999999\tempty\t\n" +
	"127.0.0.2:8080\tTRUE\t/\tFALSE\t0\tv4\t1\n" +
	"::1\tFALSE\t/\tFALSE\t0\tv6\t1\n" +
	"[::2]\tFALSE\t/\tFALSE\t0\tv6\t2\n" +
	"localhost\tTRUE\t/\tFALSE\t0\tlocal\t1"

func load(t *testing.T, text string) (http.CookieJar, error) {
	jar, err := cookiejar.New(&cookiejar.Options{PublicSuffixList: publicsuffix.List})
	require.NoError(t, err)
	return jar, Load(strings.NewReader(text), "c.txt", jar)
}

func sent(t *testing.T, jar http.CookieJar, address string) string {
	u, err := url.Parse(address)
	require.NoError(t, err)
	request := http.Request{Header: http.Header{}}
	for _, cookie := range jar.Cookies(u) {
		request.AddCookie(cookie)
	}
	return request.Header.Get("Cookie")
}

func TestEveryWayOfSavingGivesTheSameCookies(t *testing.T) {
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sample)
	require.NoError(t, err)
	for name, text := range map[string]string{
		"as written": sample,
		"Notepad":    "\ufeff" + strings.ReplaceAll(sample, "\n", "\r\n"),
		"UTF-16":     wide,
		"spaces":     strings.ReplaceAll(sample, "\t", "   "),
		"no expiry":  strings.ReplaceAll(sample, "\t0\t", "\t\t"),
	} {
		jar, err := load(t, text)
		require.NoError(t, err, name)
		for address, want := range map[string]string{
			"http://example.com/in":  "host=1; domain=a=b",
			"https://example.com/in": `secure="x y"; host=1; domain=a=b`,
			"https://a.example.com/": "domain=a=b",
			"http://other.org/":      "empty=",
			"http://127.0.0.2:81/":   "v4=1",
			"http://[::1]:81/":       "v6=1",
			"http://[::2]/":          "v6=2",
			"http://localhost:81/":   "local=1",
			"http://example.org/":    "",
		} {
			assert.Equal(t, want, sent(t, jar, address), "%s: %s", name, address)
		}
	}
}

func TestABadLineIsNamedWithoutItsValueAndLoadsNothing(t *testing.T) {
	for line, want := range map[string]error{
		"sid=s3cret":                             errFields,
		`[{"name": "sid", "value": "s3cret"}]`:   errJSON,
		"[":                                      errJSON,
		"SQLite format 3\x00s3cret":              errBinary,
		"a.org\ts3cret\t/\tFALSE\t0\tsid\tv":     errFlag,
		"a.org\tTRUE\t/\tFALSE\ts3cret\tsid\tv":  errExpiry,
		"s3cret=\tTRUE\t/\tFALSE\t0\tsid\tv":     errDomain,
		"a.org\tTRUE\t/\tFALSE\t0\tk\ts3cret\tx": errControl,
	} {
		jar, err := load(t, "example.com\tFALSE\t/\tFALSE\t0\tk\tv\r\n"+line)
		assert.EqualError(t, err, "c.txt:2: "+want.Error())
		assert.Empty(t, sent(t, jar, "http://example.com/"))
	}
}

func TestAHugeFileIsRefused(t *testing.T) {
	_, err := load(t, strings.Repeat("#", MaxBytes+1))
	assert.ErrorContains(t, err, "limit of 32 MiB")
}

// checkingJar fails on a cookie that could break out of its header or its host.
type checkingJar struct {
	http.CookieJar
	t *testing.T
}

func (j checkingJar) SetCookies(u *url.URL, cookies []*http.Cookie) {
	require.NotEmpty(j.t, u.Hostname())
	for _, c := range cookies {
		require.False(j.t, strings.ContainsAny(c.Name+c.Value, "\r\n\x00"))
		require.Contains(j.t, []string{"", u.Hostname()}, c.Domain)
	}
}

func FuzzLoad(f *testing.F) {
	for line := range strings.Lines(sample) {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if err := Load(strings.NewReader(text), "c.txt", checkingJar{t: t}); err != nil {
			require.Regexp(t, `^c\.txt:\d+: `, err.Error())
		}
	})
}

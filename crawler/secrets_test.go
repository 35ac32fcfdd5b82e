package crawler_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/crawler"
	. "github.com/crawl/crawl/internal/testweb"
)

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func TestSecretsGoOnlyWhereTheUserSentThem(t *testing.T) {
	var mu sync.Mutex
	var seenByLayer strings.Builder
	c := crawler.Crawler{Scope: crawler.ScopeAny, Header: http.Header{"X-Token": {"s3cret"}}, Wrap: func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(r *http.Request) (*http.Response, error) {
			resp, err := next.RoundTrip(r)
			mu.Lock()
			defer mu.Unlock()
			fmt.Fprint(&seenByLayer, r.URL, r.Header, resp.Header, resp.Request.Header)
			return resp, err
		})
	}}
	o := simulate(t, c, Site{
		"ex.com/":    Redirect("https://moved.com/", "Set-Cookie", "id=s3cret; Path=/"),
		"moved.com/": Links("https://www.ex.com/1", "http://ex.com/1", "https://ex.com:8443/", "https://sub.ex.com/", "https://ex.com/1", "https://www.www.ex.com/"),
	}, "https://me:s3cret@ex.com/")

	for _, r := range o.Requests() {
		trusted := strings.HasPrefix(r.URL, "https://ex.com/") || strings.HasPrefix(r.URL, "https://www.ex.com/")
		assert.Equal(t, trusted, r.Header.Get("X-Token") == "s3cret", r.URL)
		assert.Equal(t, trusted, r.Header.Get("Authorization") == "Basic bWU6czNjcmV0", r.URL)
	}
	assert.Equal(t, "id=s3cret", o.Hits("https://ex.com/1")[0].Header.Get("Cookie"))
	assert.Equal(t, "id=redacted; Path=/", o.pages["https://ex.com/"].Header.Get("Set-Cookie"))
	assert.NotRegexp(t, "s3cret|bWU6", seenByLayer.String())
}

func TestASignedInCrawlDoesNotLogOut(t *testing.T) {
	site := Site{"/": Links("/u/logout", "/u/?do=Sign_Out", "/u/blogout", "/u/r"), "/u/r": Redirect("/u/log-off")}
	signedIn := http.Header{"Authorization": {"x"}}
	assert.Equal(t, paths("a", "/", "/u/blogout", "/u/r"), simulate(t, crawler.Crawler{Header: signedIn}, site).urls())
	assert.Len(t, simulate(t, crawler.Crawler{Header: http.Header{"Accept-Language": {"de"}}}, site).pages, 6)
	for pattern, want := range map[string]bool{"/u/": false, "logout": true} {
		o := simulate(t, crawler.Crawler{Header: signedIn, Include: []*regexp.Regexp{regexp.MustCompile(pattern)}}, site)
		assert.Equal(t, want, o.pages["http://a/u/logout"] != nil, pattern)
	}
}

func TestCookiesStayWithTheirSiteAndAreBounded(t *testing.T) {
	flood := []string{"Content-Type", "text/html", "Set-Cookie", "all=1; Domain=co.uk", "Set-Cookie", "site=1; Domain=a.co.uk"}
	for i := range 100 {
		flood = append(flood, "Set-Cookie", fmt.Sprintf("c%d=%s", i, strings.Repeat("v", 1000)))
	}
	o := simulate(t, crawler.Crawler{Scope: crawler.ScopeAny},
		Site{"a.co.uk/": Reply(200, `<a href=/1></a><a href=//x.a.co.uk></a><a href=//b.co.uk></a>`, flood...)}, "http://a.co.uk/")
	cookies := func(url string) string { return o.Hits(url)[0].Header.Get("Cookie") }
	assert.InDelta(t, 7500, len(cookies("http://a.co.uk/1")), 500)
	assert.Equal(t, "site=1", cookies("http://x.a.co.uk/"))
	assert.Empty(t, cookies("http://b.co.uk/"))
}

// The dialer only records: no connection is ever made.
func TestTheAddressGuard(t *testing.T) {
	names := map[string][]string{
		"public.test": {"203.0.113.1"}, "inner.test": {"10.0.0.1"}, "inner2.test": {"10.0.0.2"},
		"metadata.test": {"169.254.169.254"}, "mixed.test": {"127.0.0.1", "203.0.113.2"},
	}
	for name, c := range map[string]struct {
		policy        crawler.PrivatePolicy
		seeds         []string
		target, dials string
	}{
		"a link to a private name":           {seeds: []string{"public.test"}, target: "inner.test"},
		"a link to a loopback literal":       {seeds: []string{"public.test"}, target: "0x7f.1"},
		"a link to a mapped literal":         {seeds: []string{"public.test"}, target: "[::ffff:10.0.0.1]"},
		"a name with both kinds":             {seeds: []string{"public.test"}, target: "mixed.test", dials: "203.0.113.2:80"},
		"a private seed among public ones":   {seeds: []string{"public.test", "inner.test"}, target: "inner.test", dials: "10.0.0.1:80"},
		"that seed's other port":             {seeds: []string{"public.test", "inner.test"}, target: "inner.test:81"},
		"all seeds private":                  {seeds: []string{"inner.test"}, target: "inner2.test", dials: "10.0.0.2:80"},
		"link-local from private seeds":      {seeds: []string{"inner.test"}, target: "metadata.test"},
		"link-local as a seed":               {seeds: []string{"metadata.test"}, target: "metadata.test", dials: "169.254.169.254:80"},
		"allowed":                            {policy: crawler.PrivateAll, seeds: []string{"public.test"}, target: "inner.test", dials: "10.0.0.1:80"},
		"link-local when private is allowed": {policy: crawler.PrivateAll, seeds: []string{"public.test"}, target: "metadata.test"},
		"a stranger's seed":                  {policy: crawler.PrivateNone, seeds: []string{"inner.test"}, target: "inner.test"},
	} {
		t.Run(name, func(t *testing.T) {
			var dialled sync.Map
			cr := crawler.Crawler{Private: c.policy, IgnoreRobots: true, Retries: crawler.NoRetries,
				Lookup: func(_ context.Context, name string) (found []netip.Addr, _ error) {
					for _, address := range names[name] {
						found = append(found, netip.MustParseAddr(address))
					}
					return found, nil
				},
				Dial: func(_ context.Context, address netip.AddrPort) (net.Conn, error) {
					dialled.Store(address.String(), true)
					return nil, errors.New("recorded")
				},
				// The seeds redirect to the target, which widens the scope but must not make it a seed.
				Wrap: func(guarded http.RoundTripper) http.RoundTripper {
					seeds := New(Site{"/": Redirect("http://" + c.target + "/target")})
					return roundTripper(func(r *http.Request) (*http.Response, error) {
						if r.URL.Path == "/" {
							return seeds.RoundTrip(r)
						}
						return guarded.RoundTrip(r)
					})
				}}
			var seeds, got []string
			for _, seed := range c.seeds {
				seeds = append(seeds, "http://"+seed+"/")
			}
			synctest.Test(t, func(t *testing.T) {
				stats := collect(t, cr, nil, seeds...).stats
				assert.EqualValues(t, 1, stats.Failed)
				assert.Equal(t, c.dials == "", stats.Errors[crawler.ErrPrivateAddress] == 1)
			})
			for address := range dialled.Range {
				got = append(got, address.(string))
			}
			assert.Equal(t, c.dials, strings.Join(got, " "))
		})
	}
}

func TestAProxyIsNotAskedForAPrivateLiteral(t *testing.T) {
	proxy := New(Site{"public.test/": Links("http://10.0.0.1/", "http://localhost/")})
	address, err := url.Parse(proxy.Serve(t))
	require.NoError(t, err)
	o := collect(t, crawler.Crawler{Scope: crawler.ScopeAny, Proxy: http.ProxyURL(address),
		Lookup: func(context.Context, string) ([]netip.Addr, error) {
			return []netip.Addr{netip.MustParseAddr("203.0.113.1")}, nil
		},
	}, nil, "http://public.test/")
	assert.Equal(t, []string{"http://public.test/"}, proxy.Pages())
	assert.Equal(t, map[crawler.ErrorKind]int64{crawler.ErrPrivateAddress: 2}, o.stats.Errors)
}

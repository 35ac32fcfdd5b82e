package crawler_test

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/internal/testweb"
)

func TestAHostKeepsItsOwnDelay(t *testing.T) {
	c := crawler.Crawler{Delay: time.Second, OutsideLinks: true, Hosts: map[string]crawler.HostRules{
		"WWW.Slow.test": {Delay: time.Minute}, "fast.test:80": {Delay: crawler.NoDelay}, "outside.test": {Delay: 5 * time.Second},
		"asks.test": {Delay: crawler.NoDelay}}}
	o := simulate(t, c, testweb.Site{"*": testweb.Links("/1", "http://outside.test/", "http://outside.test/1"),
		"asks.test/robots.txt": testweb.Text("User-agent: *\nCrawl-delay: 7\n")},
		"http://slow.test/", "http://fast.test/", "http://usual.test/", "http://asks.test/")
	for host, want := range map[string]time.Duration{"slow": time.Minute, "fast": 0, "usual": time.Second, "outside": 5 * time.Second, "asks": 7 * time.Second} {
		root := "http://" + host + ".test/"
		assert.Equal(t, want, o.Hits(root + "1")[0].Start.Sub(o.Hits(root)[0].End), host)
	}
}

func TestAHostKeepsItsOwnWidth(t *testing.T) {
	site := testweb.Site{"*": testweb.After(time.Second, testweb.Tree(60))}
	c := crawler.Crawler{PerHost: 2, Hosts: map[string]crawler.HostRules{"wide": {PerHost: 5}, "narrow": {PerHost: 1}}}
	for host, want := range map[string]int{"wide": 5, "narrow": 1, "usual": 2} {
		assert.Equal(t, want, simulate(t, c, site, "http://"+host+"/").MostOpen(), host)
	}
}

func TestAHostsHeaderIsASecretOfItsOwn(t *testing.T) {
	key := func(value string) http.Header { return http.Header{"x-key": {value}} }
	c := crawler.Crawler{Scope: crawler.ScopeAny, Header: key("crawl"),
		Hosts: map[string]crawler.HostRules{"own.test": {Header: key("own")}, "api.test": {Header: key("api")}, "http://old.test": {Header: key("old")}}}
	c.Wrap = func(next http.RoundTripper) http.RoundTripper {
		return watchedTransport{next, func(req *http.Request) { assert.Empty(t, req.Header.Get("X-Key"), "a layer sees no secret") }}
	}
	want := map[string]string{"https://a.test/": "crawl", "https://own.test/": "own", "https://api.test/": "api", "https://www.api.test/": "api",
		"http://old.test/": "old", "http://api.test/": "", "https://api.test:8443/": "", "https://sub.api.test/": "", "https://else.test/": ""}
	o := simulate(t, c, testweb.Site{"api.test/": testweb.Redirect("https://else.test/"), "*": testweb.Links(
		"https://api.test/", "https://www.api.test/", "http://old.test/", "http://api.test/", "https://api.test:8443/", "https://sub.api.test/")},
		"https://a.test/", "https://own.test/")
	for url, value := range want {
		assert.Equal(t, value, o.Hits(url)[0].Header.Get("X-Key"), url)
	}
}

type watchedTransport struct {
	next  http.RoundTripper
	watch func(*http.Request)
}

func (w watchedTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	w.watch(req)
	return w.next.RoundTrip(req)
}

func TestAHostsCredentialsKeepTheCrawlFromLoggingOut(t *testing.T) {
	c := crawler.Crawler{Hosts: map[string]crawler.HostRules{"a": {Header: http.Header{"Authorization": {"Bearer x"}}}}}
	assert.False(t, slices.Contains(simulate(t, c, testweb.Site{"*": testweb.Links("/logout")}).Pages(), "http://a/logout"))
}

func TestBadHostRulesAreRefused(t *testing.T) {
	for want, hosts := range map[string]map[string]crawler.HostRules{
		"no path":           {"a.test/docs": {}},
		"or credentials":    {"https://me:secret@a.test": {}},
		"rules for":         {"*.a.test": {}},
		"are one host":      {"a.test": {}, "www.a.test": {}},
		"out of range":      {"a.test": {Delay: -time.Second}},
		"control character": {"a.test": {Header: http.Header{"X-Key": {"secret\n"}}}},
	} {
		_, err := (&crawler.Crawler{Hosts: hosts, Transport: testweb.New(nil)}).Run(t.Context(), nil, "http://a.test/")
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "secret")
	}
}

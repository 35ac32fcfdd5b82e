package job

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"golang.org/x/net/http/httpguts"
	"golang.org/x/net/http/httpproxy"
	"golang.org/x/net/publicsuffix"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/crawler/cookiefile"
)

// parseHeaders never quotes a line in an error, since it may hold a secret.
func parseHeaders(lines []string) (http.Header, error) {
	header := http.Header{}
	for i, line := range lines {
		name, value, ok := strings.Cut(line, ":")
		name, value = strings.TrimSpace(name), strings.TrimSpace(value)
		if !ok || !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return nil, fmt.Errorf("the %s -H is not of the form 'Name: value'", humanize.Ordinal(i+1))
		}
		header.Add(name, value)
	}
	return header, nil
}

func setAccess(j *job) error {
	c := &j.settings
	if j.spec.Insecure {
		c.TLS = &tls.Config{InsecureSkipVerify: true}
	}
	if j.spec.AllowPrivate {
		c.Private = crawler.PrivateAll
	}
	var headerErr, proxyErr error
	c.Header, headerErr = parseHeaders(j.spec.Header)
	c.Proxy, proxyErr = parseProxy(j.spec.Proxy)
	return errors.Join(headerErr, proxyErr)
}

func loadCookies(j *job) error {
	path := j.spec.Cookies
	if path == "" {
		return nil
	}
	j.reads(path)
	file, err := os.Open(path)
	if err != nil {
		return UsageError{fmt.Errorf("--cookies: %w", err)}
	}
	defer file.Close()
	jar, _ := cookiejar.New(&cookiejar.Options{PublicSuffixList: publicsuffix.List}) // it never fails
	seeds := j.seeds
	if j.folder != nil || j.settings.Live != nil { // the cookies may be for the hosts that it links to, or that are yet to come
		seeds = nil
	}
	if err := cookiefile.LoadFor(seeds, j.spec.Scope, file, path, jar); err != nil {
		return UsageError{err}
	}
	j.settings.Cookies = jar
	return nil
}

func parseProxy(address string) (func(*http.Request) (*url.URL, error), error) {
	if address == "" {
		return proxyFromEnvironment(), nil
	}
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	proxy, err := url.Parse(address)
	if err != nil || proxy.Host == "" || !slices.Contains([]string{"http", "https", "socks5", "socks5h"}, proxy.Scheme) {
		return nil, errors.New("--proxy must be an http://, https:// or socks5:// URL") // it may hold a password
	}
	return http.ProxyURL(proxy), nil
}

// proxyFromEnvironment reads HTTP_PROXY, HTTPS_PROXY, ALL_PROXY and NO_PROXY. It returns nil if no proxy is set.
func proxyFromEnvironment() func(*http.Request) (*url.URL, error) {
	config, all := httpproxy.FromEnvironment(), cmp.Or(os.Getenv("ALL_PROXY"), os.Getenv("all_proxy"))
	config.HTTPProxy, config.HTTPSProxy = cmp.Or(config.HTTPProxy, all), cmp.Or(config.HTTPSProxy, all)
	if config.HTTPProxy == "" && config.HTTPSProxy == "" {
		return nil
	}
	choose := config.ProxyFunc()
	return func(req *http.Request) (*url.URL, error) { return choose(req.URL) }
}

package session

import (
	"cmp"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"path"
	"sync"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/net/publicsuffix"

	"github.com/crawl/crawl/internal/urls"
)

const (
	cookieSites = 10_000
	// siteCookieBytes is about what servers accept in one request's headers.
	siteCookieBytes = 32 << 10
)

// siteJars is a cookie jar of bounded size: a jar for each of the sites that were visited last.
type siteJars struct {
	used  atomic.Bool
	sites *lru.Cache[string, *siteJar]
}

type siteJar struct {
	*cookiejar.Jar
	mu    sync.Mutex
	sizes map[[3]string]int // by name, domain and path
	bytes int
}

func newSiteJars() *siteJars {
	sites, _ := lru.New[string, *siteJar](cookieSites) // fails only for a size below 1
	return &siteJars{sites: sites}
}

func domainOf(u *url.URL) string {
	if domain, ok := urls.Domain(u.Host); ok {
		return domain
	}
	return u.Hostname() // cookies take no notice of ports
}

func (j *siteJars) Cookies(u *url.URL) []*http.Cookie {
	if j.used.Load() {
		if jar, ok := j.sites.Get(domainOf(u)); ok {
			return jar.Cookies(u)
		}
	}
	return nil
}

func (j *siteJars) SetCookies(u *url.URL, cookies []*http.Cookie) {
	j.used.Store(true)
	site := domainOf(u)
	jar, ok := j.sites.Get(site)
	if !ok {
		jar = &siteJar{sizes: map[[3]string]int{}}
		jar.Jar, _ = cookiejar.New(&cookiejar.Options{PublicSuffixList: publicsuffix.List}) // it never fails
		if first, raced, _ := j.sites.PeekOrAdd(site, jar); raced {
			jar = first
		}
	}
	for _, cookie := range cookies {
		if jar.hasRoomFor(u, cookie) {
			jar.SetCookies(u, []*http.Cookie{cookie})
		}
	}
}

func (j *siteJar) hasRoomFor(u *url.URL, c *http.Cookie) bool {
	id := [3]string{c.Name, cmp.Or(c.Domain, u.Host), cmp.Or(c.Path, path.Dir(u.Path))}
	size := len(id[0]) + len(id[1]) + len(id[2]) + len(c.Value)
	j.mu.Lock()
	defer j.mu.Unlock()
	if c.MaxAge < 0 || !c.Expires.IsZero() && c.Expires.Before(time.Now()) {
		j.bytes -= j.sizes[id]
		delete(j.sizes, id)
		return true
	}
	if j.bytes+size-j.sizes[id] > siteCookieBytes {
		return false
	}
	j.bytes += size - j.sizes[id]
	j.sizes[id] = size
	return true
}

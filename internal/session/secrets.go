package session

import (
	"fmt"
	"hash/maphash"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/crawl/crawl/internal/hashset"
	"github.com/crawl/crawl/internal/urls"
)

// seedHosts are the seeds' hosts as the user named them. Unlike the scope they
// never widen and are never stored, since they decide who is trusted.
type seedHosts struct {
	seed maphash.Seed

	mu sync.RWMutex // a live crawl adds seeds as it runs
	// plain are the hosts that were named with http, and so may get secrets in the clear.
	plain, secure hashset.Set
	anySecure     bool
	users         map[string]credentials
}

type credentials struct {
	*url.Userinfo
	plain bool
}

func newSeedHosts() *seedHosts {
	return &seedHosts{seed: maphash.MakeSeed(), users: map[string]credentials{}}
}

func (h *seedHosts) read(seeds []string) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, seed := range seeds {
		canonical, user, err := urls.ParseSeed(seed)
		if err != nil {
			return fmt.Errorf("crawler: bad seed: %w", err)
		}
		host, plain := urls.Host(canonical), strings.HasPrefix(canonical, "http:")
		if key := maphash.String(h.seed, host); plain {
			h.plain.Add(key)
		} else {
			h.secure.Add(key)
			h.anySecure = true
		}
		if user != nil {
			h.users[host] = credentials{user, plain}
		}
	}
	return nil
}

func (h *seedHosts) has(host string) bool {
	h.mu.RLock()
	defer h.mu.RUnlock()
	key := maphash.String(h.seed, host)
	return h.plain.Has(key) || h.secure.Has(key)
}

func (h *seedHosts) hasUsers() bool {
	h.mu.RLock()
	defer h.mu.RUnlock()
	return len(h.users) > 0
}

// allPlain reports whether no seed was named with https.
func (h *seedHosts) allPlain() bool {
	h.mu.RLock()
	defer h.mu.RUnlock()
	return !h.anySecure
}

// secretsFor says whether a URL may be sent the caller's headers, and with which credentials.
func (h *seedHosts) secretsFor(u *url.URL) (trusted bool, user *url.Userinfo) {
	h.mu.RLock()
	defer h.mu.RUnlock()
	twin := urls.Site(u.Host)
	if twin == u.Host {
		twin = "www." + u.Host
	}
	secure := u.Scheme == "https"
	for _, host := range [...]string{twin, u.Host} {
		if urls.Site(host) != urls.Site(u.Host) {
			continue
		}
		if key := maphash.String(h.seed, host); h.plain.Has(key) || secure && h.secure.Has(key) {
			trusted = true
		}
		if c, ok := h.users[host]; ok && (secure || c.plain) {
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

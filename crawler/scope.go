package crawler

import (
	"fmt"
	"hash/maphash"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/net/publicsuffix"

	"github.com/crawl/crawl/frontier"
	"github.com/crawl/crawl/internal/urls"
)

// A Scope says which URLs belong to a crawl, given its seeds. Where a seed
// redirects out of the scope, its target counts as a seed too.
type Scope uint8

const (
	// ScopeHost is the seeds' hosts and their www twins.
	ScopeHost Scope = iota
	// ScopeDomain is every host under the seeds' registered domains.
	ScopeDomain
	// ScopePath is what lies in or below a seed's folder. A last segment with no
	// file ending counts as a folder, so /docs means /docs/.
	ScopePath
	// ScopeAny is every URL.
	ScopeAny
)

var scopeNames = []string{"host", "domain", "path", "any"}

func (s Scope) String() string { return scopeNames[min(s, ScopeAny)] }

// UnmarshalText reads a name that String gives.
func (s *Scope) UnmarshalText(text []byte) error {
	i := slices.Index(scopeNames, string(text))
	if i < 0 {
		return fmt.Errorf("%q is not one of %s", text, strings.Join(scopeNames, ", "))
	}
	*s = Scope(i)
	return nil
}

// scopeNote starts a frontier note that adds a root to the scope. It is stored.
const scopeNote = "scope "

// A scope is a set of roots: hosts, domains or folders. They are held as
// randomly keyed hashes, so that a million seeds cost little.
type scope struct {
	kind  Scope
	seed  maphash.Seed
	mu    sync.RWMutex
	roots hashSet

	notes atomic.Int64 // how many have been read
}

func newScope(kind Scope) *scope {
	return &scope{kind: kind, seed: maphash.MakeSeed()}
}

// site is the part of a root that a host gives.
func (s *scope) site(host string) string {
	if s.kind != ScopeDomain {
		return withoutWWW(host)
	}
	name, _, _ := strings.Cut(host, ":")
	if _, err := netip.ParseAddr(name); err == nil || host[0] == '[' {
		return host
	}
	if domain, err := publicsuffix.EffectiveTLDPlusOne(strings.TrimSuffix(name, ".")); err == nil {
		return domain
	}
	return host
}

// withoutWWW gives a host and its www twin one name. The twin of www.co.uk is not co.uk.
func withoutWWW(host string) string {
	bare, ok := strings.CutPrefix(host, "www.")
	if !ok {
		return host
	}
	name, _, _ := strings.Cut(bare, ":")
	if suffix, icann := publicsuffix.PublicSuffix(name); icann && suffix == name {
		return host
	}
	return bare
}

func pathOf(url string) string {
	path, _, _ := strings.Cut(urls.Target(url), "?")
	return path
}

// fileName matches /index.html but not /3.12.
var fileName = regexp.MustCompile(`/[^/]*\.[A-Za-z][^/.]*$`)

// rootOf returns the host, domain or folder that a seed brings into the scope.
func (s *scope) rootOf(seed string) string {
	root := s.site(urls.Host(seed))
	if s.kind == ScopePath {
		path := pathOf(seed)
		path = fileName.ReplaceAllString(path, "")
		root += strings.TrimSuffix(path, "/") + "/"
	}
	return root
}

func (s *scope) add(root string) (isNew bool) {
	site, folder := root, ""
	if i := strings.IndexByte(root, '/'); i >= 0 {
		site, folder = root[:i], root[i:]
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	isNew = s.roots.add(maphash.String(s.seed, site))
	if folder != "" {
		isNew = s.roots.add(s.folderKey(site, strings.TrimSuffix(folder, "/")))
	}
	return isNew
}

func (s *scope) folderKey(site, folder string) uint64 {
	return maphash.Comparable(s.seed, [2]uint64{maphash.String(s.seed, site), urls.Key(folder)})
}

// sync takes in the roots that earlier runs and other processes have stored.
func (s *scope) sync(f frontier.Frontier) error {
	read := s.notes.Load()
	err := f.Notes(int(read), func(note string) {
		if root, ok := strings.CutPrefix(note, scopeNote); ok {
			s.add(root)
		}
		read++
	})
	if read > s.notes.Load() {
		s.notes.Store(read) // a lost race only has some notes read again
	}
	return err
}

func (s *scope) holds(key uint64) bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.roots.has(key)
}

// hasHost reports whether any of a host's URLs are in scope.
func (s *scope) hasHost(host string) bool {
	return s.kind == ScopeAny || s.holds(maphash.String(s.seed, s.site(host)))
}

func (s *scope) has(url string) bool {
	host := urls.Host(url)
	if ok := s.hasHost(host); !ok || s.kind != ScopePath {
		return ok
	}
	site := s.site(host)
	for folder := pathOf(url); !s.holds(s.folderKey(site, folder)); {
		if folder == "" {
			return false
		}
		folder = folder[:strings.LastIndexByte(folder, '/')]
	}
	return true
}

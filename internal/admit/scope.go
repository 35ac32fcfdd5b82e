package admit

import (
	"fmt"
	"hash/maphash"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/crawl/crawl/frontier"
	"github.com/crawl/crawl/internal/hashset"
	"github.com/crawl/crawl/internal/urls"
)

// A Scope says which URLs belong to a crawl, given its seeds. Package crawler describes each.
type Scope uint8

// The scopes.
const (
	ScopeHost Scope = iota
	ScopeDomain
	ScopePath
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

// SiteOf returns the name that a host shares with all the others that this scope takes in with it.
func (s Scope) SiteOf(host string) string {
	if s != ScopeDomain {
		return urls.Site(host)
	}
	domain, _ := urls.Domain(host)
	return domain
}

// notePrefix starts a frontier note that adds a root. It is stored.
const notePrefix = "scope "

// Roots are the hosts, domains or folders that a crawl's seeds have brought into
// its scope. They are held as randomly keyed hashes, so that a million seeds cost little.
type Roots struct {
	scope  Scope
	seed   maphash.Seed
	mu     sync.RWMutex
	hashes hashset.Set

	notes atomic.Int64 // how many have been read
}

// NewRoots returns an empty set.
func NewRoots(scope Scope) *Roots { return &Roots{scope: scope, seed: maphash.MakeSeed()} }

// fileName matches /index.html but not /3.12.
var fileName = regexp.MustCompile(`/[^/]*\.[A-Za-z][^/.]*$`)

// NoteFor returns the frontier note by which a seed's host, domain or folder joins the scope.
func (s *Roots) NoteFor(seed string) string {
	root := s.scope.SiteOf(urls.Host(seed))
	if s.scope == ScopePath {
		root += strings.TrimSuffix(fileName.ReplaceAllString(urls.Path(seed), ""), "/") + "/"
	}
	return notePrefix + root
}

// AddSeed widens the scope, and returns the note to store if that changed it.
func (s *Roots) AddSeed(seed string) (note string, isNew bool) {
	note = s.NoteFor(seed)
	return note, s.scope != ScopeAny && s.add(note[len(notePrefix):])
}

func (s *Roots) add(root string) (isNew bool) {
	site, folder := root, ""
	if i := strings.IndexByte(root, '/'); i >= 0 {
		site, folder = root[:i], root[i:]
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	isNew = s.hashes.Add(maphash.String(s.seed, site))
	if folder != "" {
		isNew = s.hashes.Add(s.folderKey(site, strings.TrimSuffix(folder, "/")))
	}
	return isNew
}

func (s *Roots) folderKey(site, folder string) uint64 {
	return maphash.Comparable(s.seed, [2]uint64{maphash.String(s.seed, site), urls.Key(folder)})
}

// Sync takes in the roots that earlier runs and other processes have stored.
func (s *Roots) Sync(f frontier.Frontier) error {
	read := s.notes.Load()
	err := f.Notes(int(read), func(note string) {
		if root, ok := strings.CutPrefix(note, notePrefix); ok {
			s.add(root)
		}
		read++
	})
	if read > s.notes.Load() {
		s.notes.Store(read) // a lost race only has some notes read again
	}
	return err
}

func (s *Roots) holds(key uint64) bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.hashes.Has(key)
}

// HasHost reports whether any of a host's URLs are in scope.
func (s *Roots) HasHost(host string) bool {
	return s.scope == ScopeAny || s.holds(maphash.String(s.seed, s.scope.SiteOf(host)))
}

// Has reports whether a URL is in scope.
func (s *Roots) Has(url string) bool {
	host := urls.Host(url)
	if ok := s.HasHost(host); !ok || s.scope != ScopePath {
		return ok
	}
	site := s.scope.SiteOf(host)
	for folder := urls.Path(url); !s.holds(s.folderKey(site, folder)); {
		if folder == "" {
			return false
		}
		folder = folder[:strings.LastIndexByte(folder, '/')]
	}
	return true
}

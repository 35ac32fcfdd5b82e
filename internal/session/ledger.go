package session

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
)

const (
	// siteBytes bounds a site's cookies, over all of its hosts and paths.
	siteBytes = 32 << 10
	// firstBytes is how much of what a site sets first outlasts the rest, since a session begins there.
	firstBytes = 2 << 10
	entryBytes = 32
)

// A rank says which cookies go first when there are too many: those of the lowest, and of them the oldest.
type rank uint8

const (
	ordinary rank = iota
	setFirst
	usersOwn
)

type standing struct {
	rank rank
	turn uint64 // when it was last set
}

func (s standing) compare(other standing) int {
	return cmp.Or(cmp.Compare(s.rank, other.rank), cmp.Compare(s.turn, other.turn))
}

// An entry is a cookie that a site has set, with its Path filled in.
type entry struct {
	*http.Cookie
	standing
	host  string // that set it
	scope string // its Domain, or else that host's name
}

func newEntry(u *url.URL, c *http.Cookie) entry {
	if !strings.HasPrefix(c.Path, "/") {
		c.Path = strings.Clone(cmp.Or(u.Path[:max(0, strings.LastIndexByte(u.Path, '/'))], "/"))
	}
	from := url.URL{Host: strings.Clone(u.Host)}
	return entry{Cookie: c, host: from.Host, scope: cmp.Or(c.Domain, from.Hostname())}
}

func (e entry) url() *url.URL { return &url.URL{Scheme: "https", Host: e.host, Path: e.Path} }

func (e entry) size() int {
	return entryBytes + len(e.Name) + len(e.Value) + len(e.Path) + len(e.scope)
}

func (e entry) replaces(old entry) bool {
	return e.Name == old.Name && e.Path == old.Path && e.scope == old.scope
}

// A ledger lists the cookies that one site has set. A nil one reads as empty.
type ledger struct {
	mu      sync.Mutex
	entries []entry // by standing, lowest first
	bytes   int
	turns   uint64
}

// add notes a cookie, and returns those that must make room for it. If it has
// replaced one that the ledger does not know, that was the user's.
func (l *ledger) add(e entry, replaced bool) (dropped []entry) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch old, known := l.take(e); {
	case known:
		e.rank = old.rank
	case replaced:
		e.rank = usersOwn
	case l.bytes+e.size() <= firstBytes:
		e.rank = setFirst
	}
	l.turns++
	e.turn = l.turns
	at, _ := slices.BinarySearchFunc(l.entries, e, func(a, b entry) int { return a.compare(b.standing) })
	l.entries = slices.Insert(l.entries, at, e)
	for l.bytes += e.size(); l.bytes > siteBytes; l.entries = slices.Delete(l.entries, 0, 1) {
		l.bytes -= l.entries[0].size()
		dropped = append(dropped, l.entries[0])
	}
	return dropped
}

func (l *ledger) remove(e entry) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.take(e)
}

func (l *ledger) take(e entry) (old entry, known bool) {
	i := slices.IndexFunc(l.entries, e.replaces)
	if i < 0 {
		return old, false
	}
	old = l.entries[i]
	l.entries, l.bytes = slices.Delete(l.entries, i, i+1), l.bytes-old.size()
	return old, true
}

func (l *ledger) all() []entry {
	if l == nil {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.entries)
}

// standings are by name=value pair.
func (l *ledger) standings() map[string]standing {
	standings := map[string]standing{}
	for _, e := range l.all() {
		standings[pairOf(e.Cookie)] = e.standing
	}
	return standings
}

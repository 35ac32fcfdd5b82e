package session

import (
	"cmp"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/net/publicsuffix"

	"github.com/crawl/crawl/internal/urls"
)

const (
	cookieSites = 10_000
	// headerBytes keeps a Cookie header within the 8 KiB that nginx and Apache allow a line.
	headerBytes  = 8000
	pairOverhead = len("; ")
)

// A jar bounds an [http.CookieJar], which may be the user's. That interface shows only
// names and values, so each site has a ledger of what it has set during the run.
type jar struct {
	store   http.CookieJar
	users   bool // the store came with the user's cookies
	used    atomic.Bool
	ledgers *lru.Cache[string, *ledger]
}

func newJar(store http.CookieJar) *jar {
	j := &jar{store: store, users: store != nil}
	if store == nil {
		j.store, _ = cookiejar.New(&cookiejar.Options{PublicSuffixList: publicsuffix.List}) // it never fails
	}
	j.used.Store(j.users)
	j.ledgers, _ = lru.NewWithEvict(cookieSites, func(_ string, l *ledger) { j.expire(l.all()) }) // fails only for a size below 1
	return j
}

func domainOf(u *url.URL) string {
	if domain, ok := urls.Domain(u.Host); ok {
		return domain
	}
	return u.Hostname() // cookies take no notice of ports
}

// cookies returns all that apply to a URL, and the ledger of its site, which may be nil.
func (j *jar) cookies(u *url.URL) ([]*http.Cookie, *ledger) {
	if !j.used.Load() {
		return nil, nil
	}
	l, _ := j.ledgers.Get(domainOf(u))
	return j.store.Cookies(u), l
}

// set takes a response's Set-Cookie lines.
func (j *jar) set(u *url.URL, lines []string) {
	j.used.Store(true)
	site := domainOf(u)
	l, ok := j.ledgers.Get(site)
	if !ok {
		l = new(ledger)
		if first, raced, _ := j.ledgers.PeekOrAdd(strings.Clone(site), l); raced {
			l = first
		}
	}
	for _, line := range lines {
		c := parseSetCookie(line)
		if c == nil {
			continue
		}
		e := newEntry(u, c)
		if isDeletion(c) {
			j.store.SetCookies(u, []*http.Cookie{c})
			l.remove(e)
			continue
		}
		before := j.namesakes(e)
		j.store.SetCookies(u, []*http.Cookie{c})
		j.expire(l.add(e, before > 0 && j.namesakes(e) == before))
	}
}

// namesakes counts the cookies in the user's store that go by an entry's name where it applies.
func (j *jar) namesakes(e entry) (n int) {
	if !j.users {
		return 0
	}
	for _, c := range j.store.Cookies(e.url()) {
		if c.Name == e.Name {
			n++
		}
	}
	return n
}

// expire takes cookies out of the store, but never one that has taken the place of the user's.
func (j *jar) expire(entries []entry) {
	for _, e := range entries {
		if e.rank != usersOwn {
			j.store.SetCookies(e.url(), []*http.Cookie{{Name: e.Name, Domain: e.Domain, Path: e.Path, MaxAge: -1}})
		}
	}
}

// An offer is a cookie that a request could carry.
type offer struct {
	pair string
	standing
}

// fit returns, in their order, the offers of the highest standing that have room in a header.
func fit(offers []offer, room int) (pairs []string) {
	best := slices.Clone(offers)
	slices.SortStableFunc(best, func(a, b offer) int { return cmp.Or(b.compare(a.standing), cmp.Compare(len(a.pair), len(b.pair))) })
	chosen := map[offer]int{}
	for _, o := range best {
		if size := len(o.pair) + pairOverhead; size <= room {
			room -= size
			chosen[o]++
		}
	}
	for _, o := range offers {
		if chosen[o]--; chosen[o] >= 0 {
			pairs = append(pairs, o.pair)
		}
	}
	return pairs
}

// cookieHeader joins the pairs that the user gave as a header, those of a script, and the jar's, within [headerBytes].
func cookieHeader(given, scripted []string, cookies []*http.Cookie, l *ledger) string {
	pairs := slices.Concat(given, scripted)
	for _, c := range cookies {
		pairs = append(pairs, pairOf(c))
	}
	if header := strings.Join(pairs, "; "); len(header) <= headerBytes {
		return header
	}
	standings := l.standings()
	var offers []offer
	for i, pair := range pairs[len(given):] {
		s, known := standings[pair]
		if !known && i >= len(scripted) {
			s.rank = usersOwn
		}
		offers = append(offers, offer{pair, s})
	}
	return strings.Join(slices.Concat(given, fit(offers, headerBytes-len(strings.Join(given, "; ")))), "; ")
}

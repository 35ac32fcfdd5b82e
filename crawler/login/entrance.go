package login

import (
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/crawler/form"
	"github.com/crawl/crawl/internal/admit"
	"github.com/crawl/crawl/internal/fetch"
	"github.com/crawl/crawl/internal/urls"
)

// noticeWords is how many words of its own a page may have, and still be the sign-in page with a notice on it.
const noticeWords = 25

// signInWords also knows MediaWiki's UserLogin.
var signInWords = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:^|[^a-z]|user)(?:(?:log|sign)[-_ ]?(?:in|on)|sso|o?auth(?:enticate|orize)?|sessions?/new)(?:$|[^a-z])`)
})

// A sign is how surely a response asks for a sign-in.
type sign uint8

const (
	none sign = iota
	// invitation is a link to the sign-in page, on a page with none to log out.
	invitation
	// box is the form on a page that has content of its own.
	box
	// detour is a redirect that may lead to the sign-in page.
	detour
	// denied is a 401 or a 403.
	denied
	// demand is a redirect to the sign-in page, or that page in place of another.
	demand
)

// isHint is true of a sign on a page that may well be what its URL stands for.
func (s sign) isHint() bool { return s == invitation || s == box }

// An entrance is what a site's sign-in page is like. It is never changed.
type entrance struct {
	url    string
	places []string
	fields url.Values
	// words holds the page's words, and the paths of its links.
	words map[string]bool
}

func newEntrance(named string, p *crawler.Page, fields url.Values) *entrance {
	e := &entrance{url: p.URL, places: []string{placeOf(p.URL)}, fields: fields, words: map[string]bool{}}
	if namesSignIn(named) { // any other may be a page for members that has led here
		e.places = append(e.places, placeOf(named))
	}
	for _, word := range slices.Concat(wordsOf(p), pathsOf(p)) {
		e.words[strings.Clone(word)] = true
	}
	return e
}

// placeOf drops from a sign-in page's URL what varies, such as the page to come back to.
func placeOf(link string) string {
	path, query, _ := strings.Cut(urls.Target(link), "?")
	pairs := strings.Split(query, "&")
	switch i := slices.IndexFunc(pairs, pairNamesSignIn); {
	case signInWords().MatchString(path):
		pairs = nil
	case i >= 0:
		pairs = pairs[i : i+1]
	default:
		pairs = slices.DeleteFunc(pairs, func(pair string) bool { return strings.Contains(unescape(pair), "/") })
	}
	return urls.Site(urls.Host(link)) + strings.TrimSuffix(path, "/") + "?" + unescape(strings.Join(pairs, "&"))
}

func pairNamesSignIn(pair string) bool {
	_, value, _ := strings.Cut(unescape(pair), "=")
	return signInWords().MatchString(value) && !strings.Contains(value, "://")
}

func unescape(text string) string {
	if plain, err := url.QueryUnescape(text); err == nil {
		return plain
	}
	return text
}

// namesSignIn reports whether a URL reads as a sign-in page's.
func namesSignIn(link string) bool {
	address, query, _ := strings.Cut(link, "?")
	return signInWords().MatchString(urls.Path(address)) || slices.ContainsFunc(strings.Split(query, "&"), pairNamesSignIn)
}

// namesReturn reports whether a redirect's query holds the path that it comes from.
func namesReturn(p *crawler.Page) bool {
	_, query, _ := strings.Cut(p.Location, "?")
	path := urls.Path(p.URL)
	return path != "/" && strings.Contains(unescape(query), unescape(path)) || strings.HasSuffix(unescape(query), "="+path)
}

func (e *entrance) isAt(link string) bool { return slices.Contains(e.places, placeOf(link)) }

func (e *entrance) hasForm(p *crawler.Page) bool {
	return slices.ContainsFunc(passwordForms(p), func(f *form.Form) bool { return hasFields(f, e.fields) })
}

// standsFor reports whether a page has next to nothing that the sign-in page lacks.
func (e *entrance) standsFor(p *crawler.Page) bool {
	known := func(word string) bool { return e.words[word] }
	own := urls.Path(p.URL)
	return len(slices.DeleteFunc(wordsOf(p), known)) <= noticeWords &&
		!slices.ContainsFunc(pathsOf(p), func(path string) bool { return !known(path) && path != own })
}

func (e *entrance) signOf(p *crawler.Page) sign {
	switch {
	case p.Location != "":
		return e.signOfRedirect(p)
	case p.Header.Get("Retry-After") != "": // a limiter's
		return none
	case p.StatusCode == http.StatusUnauthorized, p.StatusCode == http.StatusForbidden:
		return denied
	case !fetch.Successful(p.StatusCode):
		return none
	case !e.hasForm(p):
		return e.signOfLinks(p)
	case e.standsFor(p) && !e.isAt(p.URL) && !namesSignIn(p.URL):
		return demand
	}
	return box
}

func (e *entrance) signOfRedirect(p *crawler.Page) sign {
	arrives := e.isAt(p.Location)
	switch {
	case e.isAt(p.URL) && !arrives, namesSignIn(p.URL): // that is the way in, and no page for members
		return none
	case arrives && urls.Path(p.Location) != "/": // a home page with the form on it is the target of much else
		return demand
	case arrives, namesSignIn(p.Location), namesReturn(p):
		return detour
	}
	return none
}

// signOfLinks is all that a wiki gives away, whose pages strangers may read too.
func (e *entrance) signOfLinks(p *crawler.Page) sign {
	site := urls.Host(e.url)
	leadsHere := func(link crawler.Link) bool {
		return link.Err == nil && urls.Host(link.URL) == site && urls.Target(link.URL) != "/" && e.isAt(link.URL)
	}
	if !offersLogout(p) && slices.ContainsFunc(p.Links(), leadsHere) {
		return invitation
	}
	return none
}

func wordsOf(p *crawler.Page) []string {
	body := p.Find("body").Clone()
	body.Find("script, style, template").Remove()
	return strings.Fields(body.Text())
}

func pathsOf(p *crawler.Page) (paths []string) {
	for _, link := range p.Links() {
		if link.Err == nil && link.Kind == crawler.KindPage {
			paths = append(paths, urls.Path(link.URL))
		}
	}
	return paths
}

func offersLogout(p *crawler.Page) bool {
	return slices.ContainsFunc(p.Links(), func(link crawler.Link) bool { return link.Err == nil && admit.LogsOut(link.URL) })
}

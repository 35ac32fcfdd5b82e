package audit

import (
	"regexp"

	"github.com/crawl/crawl/internal/urls"
)

// These are the URLs that blogs and shops give to the lists that they make of their pages.
var (
	laterPageURL = regexp.MustCompile(`/page/\d+/?(?:index\.html)?$|[?&]paged?=\d+(?:&|$)`)
	archiveURL   = regexp.MustCompile(`/(?:authors?|category|categories|tags?)/[^/?]+/?$|/(?:19|20)\d\d(?:/\d\d){0,2}/?$`)
)

// continuesList reports whether a page is the second or a later one of a list. It rightly has the
// first one's title and description, and a theme may leave the heading to that one.
func (p *Page) continuesList() bool { return laterPageURL.MatchString(urls.Target(p.URL)) }

// isListing reports whether a page quotes others, as an author's archive does. It is then bound to be like them,
// and like any other list of them. WordPress says so in a class, whatever its URLs look like.
func (p *Page) isListing() bool {
	return p.continuesList() || archiveURL.MatchString(urls.Target(p.URL)) || p.markup.body != nil && hasWord(attr(p.markup.body, "class"), "archive")
}

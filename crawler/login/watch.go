package login

import (
	"net/http"
	"slices"
	"strings"

	"github.com/PuerkitoBio/goquery"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/crawler/form"
	"github.com/crawl/crawl/internal/fetch"
	"github.com/crawl/crawl/internal/urls"
)

// bareWords is the most that a page has if it is there only for its form.
const bareWords = 40

// AsksToSignIn reports whether a page in scope seems to be a site's demand for a sign-in, and not what its URL stands for:
// a 401, a redirect to what reads as a sign-in page, or a sign-in form with little else. It is for a crawl whose
// session comes from [crawler.Crawler.Cookies], which nothing can renew. A sign-in page at its own URL does not count.
func AsksToSignIn(p *crawler.Page) bool {
	switch {
	case !p.InScope() || namesSignIn(p.URL):
		return false
	case p.Location != "":
		return namesSignIn(p.Location) || signInWords().MatchString(firstLabel(p.Location)) && firstLabel(p.Location) != firstLabel(p.URL)
	case p.StatusCode == http.StatusUnauthorized: // a site's API, which its pages link to, may want a token of everyone
		return p.Depth == 0 || !strings.HasSuffix(p.ContentType, "json")
	case !fetch.Successful(p.StatusCode) && p.StatusCode != http.StatusForbidden:
		return false
	}
	// A form that changes a password has several such fields, and one that confirms it asks for no name.
	signsIn := func(f *form.Form) bool { return count(f, isPassword) == 1 && count(f, isTyped) == 1 }
	return slices.ContainsFunc(passwordForms(p), signsIn) && !offersLogout(p) &&
		(p.StatusCode == http.StatusForbidden || isHeadedSignIn(p) || len(wordsOf(p)) <= bareWords)
}

// isHeadedSignIn looks at h1 alone, since a box in a sidebar has a lesser heading of its own.
func isHeadedSignIn(p *crawler.Page) bool {
	headings := p.Find("h1").Map(func(_ int, h *goquery.Selection) string { return h.Text() })
	return slices.ContainsFunc(append(headings, p.Title), signInWords().MatchString)
}

// firstLabel is "login" for https://login.example.com/.
func firstLabel(link string) string {
	label, _, _ := strings.Cut(urls.Host(link), ".")
	return label
}

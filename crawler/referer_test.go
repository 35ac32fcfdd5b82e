package crawler_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/crawl/crawl/crawler"
	. "github.com/crawl/crawl/internal/testweb"
)

func TestPagesAreAskedForAsHTMLAndOtherFilesAsAnything(t *testing.T) {
	o := simulate(t, crawler.Crawler{Assets: true, OutsideLinks: true}, Site{"a/": HTML(`<img src=/i><a href=//b/></a>`)})
	for url, want := range map[string]string{"http://a/": "^text/html,", "http://b/": "^text/html,", "http://a/i": `^\*/\*$`, "http://a/robots.txt": `^\*/\*$`} {
		assert.Regexp(t, want, o.Hits(url)[0].Header.Get("Accept"), url)
	}
	o = simulate(t, crawler.Crawler{Header: http.Header{"Accept": {"application/json"}}}, Site{})
	assert.Equal(t, "application/json", o.Hits("http://a/")[0].Header.Get("Accept"))
}

func TestRefererFollowsTheBrowsersPolicy(t *testing.T) {
	o := simulate(t, crawler.Crawler{OutsideAssets: true, OutsideLinks: true}, Site{
		"a/start": Redirect("/?key=k"),
		"a/?key=k": HTML(`<img src=/own><img src=//b/other><a href=http://b/plain></a><img src=//b/hop><a href=/moved></a>
			<a rel="noopener NoReferrer" href=//b/rel></a><img referrerpolicy=no-referrer src=//b/attribute><a href=/meta></a><a href=/header></a>`),
		"b/hop":    Redirect("https://c/hop"),
		"c/hop":    Redirect("https://c/landed"),
		"a/moved":  Redirect("/here"),
		"a/meta":   HTML(`<meta content="no-referrer" name="referrer"><img src=//b/meta>`),
		"a/header": Reply(200, `<img src=//b/header><img src=/header-own>`, "Content-Type", "text/html", "Referrer-Policy", "origin, same-origin"),
	}, "https://me:secret@a/start")
	for url, want := range map[string]string{
		"https://a/start": "", "https://a/?key=k": "", "https://a/own": "https://a/?key=k", "https://a/here": "https://a/?key=k",
		"https://b/other": "https://a/", "https://c/landed": "https://a/", "http://b/plain": "",
		"https://b/rel": "", "https://b/attribute": "", "https://b/meta": "", "https://b/header": "", "https://a/header-own": "https://a/header",
	} {
		assert.Equal(t, want, o.Hits(url)[0].Header.Get("Referer"), url)
	}
	assert.Equal(t, "https://c/hop", o.pages["https://c/landed"].Referrer)
}

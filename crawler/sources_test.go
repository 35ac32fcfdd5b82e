package crawler_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/internal/testweb"
)

func TestLinksInHeadersAreFollowedByTheRules(t *testing.T) {
	site := testweb.Site{
		"/":           testweb.Reply(200, "<base href=/no/>", "Content-Type", "text/html", "Refresh", "0; url=api", "Link", "<http://b/>; rel=next, <s.css>; rel=preload"),
		"/api":        testweb.Reply(200, "{}", "Content-Type", "application/json", "Link", `<?page=2>; rel="next"`),
		"/api?page=2": testweb.Reply(200, "{}", "Content-Type", "application/json", "Link", `</no>; rel="next"`, "X-Robots-Tag", "nofollow"),
	}
	assert.ElementsMatch(t, paths("a", "/", "/api", "/api?page=2"), simulate(t, crawler.Crawler{}, site).Pages())
}

func TestAPageListsTheLinksOfItsHeaders(t *testing.T) {
	p := crawler.Page{URL: "http://a/d/", ContentType: "text/html", Body: []byte("<base href=/><link rel=author href=me>"),
		Header: http.Header{"Refresh": {"1;url=x#y"}}}
	links := p.Links()
	assert.Len(t, links, 2)
	assert.Equal(t, crawler.KindPage, links[0].Kind)
	assert.Equal(t, crawler.Link{URL: "http://a/d/x", Queued: "http://a/d/x", Fragment: "y", Refresh: true}, links[1])
}

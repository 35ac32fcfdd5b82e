package render

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/internal/rendertest"
	"github.com/crawl/crawl/internal/testweb"
)

const home = "https://site.test/"

var shared *Browser

type suite struct{ *testing.M }

func (s suite) Run() int {
	status := s.M.Run()
	if shared != nil && shared.Close() != nil {
		return 1
	}
	return status
}

func TestMain(m *testing.M) { goleak.VerifyTestMain(suite{m}) }

// browserWith returns a browser that has a deadline of its own, on the process that all tests share.
func browserWith(t testing.TB, timeout time.Duration) *Browser {
	rendertest.NeedBrowser(t)
	if shared == nil {
		var err error
		shared, err = Open(t.Context(), Options{})
		require.NoError(t, err)
	}
	process, err := shared.running(t.Context())
	require.NoError(t, err)
	b := &Browser{options: shared.options, tabs: shared.tabs, process: process}
	b.options.Timeout = timeout
	return b
}

// crawl renders a web that answers in memory or, if that is nil, a real server.
func crawl(t testing.TB, c crawler.Crawler, web *testweb.Web, seed string) map[string]*crawler.Page {
	t.Helper()
	if c.Renderer == nil {
		c.Renderer = browserWith(t, DefaultTimeout)
	}
	if web != nil {
		c.Transport = web
	}
	var mu sync.Mutex
	pages := map[string]*crawler.Page{}
	_, err := c.Run(t.Context(), func(_ context.Context, p *crawler.Page) error {
		mu.Lock()
		defer mu.Unlock()
		pages[p.URL] = p
		return nil
	}, seed)
	require.NoError(t, err)
	return pages
}

// rendered returns the site's home page, which must have no error.
func rendered(t testing.TB, c crawler.Crawler, site testweb.Site) (*crawler.Page, *testweb.Web) {
	t.Helper()
	web := testweb.New(site)
	c.MaxDepth = crawler.SeedsOnly
	p := crawl(t, c, web, home)[home]
	require.NoError(t, p.Err)
	return p, web
}

// scripted is a page that runs code, in which say adds an item to a list.
func scripted(code string) http.HandlerFunc {
	return testweb.HTML(fmt.Sprintf(`<!doctype html><body><ul></ul><script>
		const say = (text) => { document.querySelector("ul").appendChild(document.createElement("li")).textContent = text };
		const get = (url, options) => fetch(url, options).then((r) => r.text(), () => "refused");
		const add = (tag, properties) => document.body.appendChild(Object.assign(document.createElement(tag), properties));
		%s</script>`, code))
}

func said(p *crawler.Page) (items []string) {
	for _, item := range p.Find("li").EachIter() {
		items = append(items, item.Text())
	}
	return items
}

func script(code string) http.HandlerFunc {
	return testweb.Reply(http.StatusOK, code, "Content-Type", "text/javascript")
}

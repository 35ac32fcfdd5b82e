package modules

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/frontier"
	"github.com/crawl/crawl/internal/testweb"
)

func script(text string) http.HandlerFunc {
	return testweb.Reply(200, text, "Content-Type", "text/javascript")
}

// siteWithLargeMap fills an import map with 3,000 names of one form, all for the same place.
func siteWithLargeMap(t *testing.T, name, address string) testweb.Site {
	imports := map[string]string{"lib/": "/lib/", "lib/exact": "/exact.js"}
	for i := range 3000 {
		imports[fmt.Sprintf(name, i)] = address
	}
	text, err := json.Marshal(map[string]map[string]string{"imports": imports})
	require.NoError(t, err)
	require.Greater(t, len(text), maxCarried)
	return testweb.Site{
		"/":        testweb.HTML(`<script type=importmap>` + string(text) + `</script><script type=module src=main.js></script>`),
		"/main.js": script(`import "lib/a.js"; import "lib/exact"`), "/lib/a.js": script(`import "lib/b.js"`), "*": script(""),
	}
}

// fetched gives each path, with "!" after one that failed.
func fetched(t *testing.T, c crawler.Crawler, site testweb.Site) (paths []string) {
	var mu sync.Mutex
	c.Assets, c.IgnoreRobots, c.Transport, c.Plugins = true, true, testweb.New(site), []crawler.Plugin{Plugin()}
	_, err := c.Run(t.Context(), func(_ context.Context, p *crawler.Page) error {
		mu.Lock()
		defer mu.Unlock()
		path := strings.TrimPrefix(p.URL, "http://a")
		if p.Err != nil {
			path += "!"
		}
		paths = append(paths, path)
		return nil
	}, "http://a/")
	require.NoError(t, err)
	return paths
}

func TestALargeMapReachesItsModules(t *testing.T) {
	assert.ElementsMatch(t, []string{"/", "/main.js", "/exact.js", "/lib/a.js", "/lib/b.js"},
		fetched(t, crawler.Crawler{}, siteWithLargeMap(t, "a-long-prefix-%d/", "/lib/")))
}

func TestAResumedCrawlHasTheMapOrSaysThatItHasNot(t *testing.T) {
	resumed := func(site testweb.Site) []string {
		stored := new(frontier.Memory)
		require.Equal(t, []string{"/"}, fetched(t, crawler.Crawler{Frontier: stored, MaxPages: 1}, site))
		return fetched(t, crawler.Crawler{Frontier: stored}, site)
	}
	assert.ElementsMatch(t, []string{"/main.js", "/exact.js", "/lib/a.js", "/lib/b.js"}, resumed(siteWithLargeMap(t, "a-plain-name-%d", "/exact.js")))
	assert.ElementsMatch(t, []string{"/main.js!", "/exact.js"}, resumed(siteWithLargeMap(t, "a-long-prefix-%d/", "/lib/")))
}

func TestTheSearchFilesOfMkDocsAreFetched(t *testing.T) {
	assert.ElementsMatch(t, []string{"/", "/assets/worker.js", "/search/search_index.json"}, fetched(t, crawler.Crawler{}, testweb.Site{
		"/": testweb.HTML(`<script id="__config" type="application/json">{"base": ".", "search": "assets/worker.js"}</script>`),
		"*": testweb.Text("")}))
}

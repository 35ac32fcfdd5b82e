package mirror_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/crawler/mirror"
	"github.com/crawl/crawl/crawler/render"
	"github.com/crawl/crawl/internal/rendertest"
	"github.com/crawl/crawl/internal/testweb"
)

// copyOf mirrors https://a/, and returns the folder and its files.
func copyOf(t *testing.T, c crawler.Crawler, site testweb.Site) (dir string, files map[string]string) {
	dir, files = t.TempDir(), map[string]string{}
	m, err := mirror.Open(dir, mirror.Options{})
	require.NoError(t, err)
	c.Transport, c.Plugins = testweb.New(site), []crawler.Plugin{m.Plugin()}
	_, err = c.Run(t.Context(), nil, "https://a/")
	require.NoError(t, err)
	_, err = m.Finish(nil)
	require.NoError(t, err)
	require.NoError(t, m.Close())
	require.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() {
			var content []byte
			content, err = os.ReadFile(filepath.Join(dir, name))
			files[name] = string(content)
		}
		return err
	}))
	return dir, files
}

func typed(contentType, body string, header ...string) http.HandlerFunc {
	return testweb.Reply(200, body, append(header, "Content-Type", contentType)...)
}

func js(code string) http.HandlerFunc { return typed("text/javascript", code) }

func TestEverySourceOfLinksOpensItsFile(t *testing.T) {
	for page, want := range map[string]string{
		`<img data-src=/i data-srcset="/i 2x">`:                                 `<img data-src=i~.png data-srcset="i~.png 2x">`,
		`<meta property=og:image content=https://a/i>`:                          `<meta property=og:image content=i~.png>`,
		`<a href="/p?utm_source=x#y"><a href=/p?tab=1>`:                         `<a href="p~.html#y"><a href=p~.html>`,
		`<link rel=author href=/p><link rel=me href=//b/>`:                      `<link rel=author href=p~.html><link rel=me href=https://b/>`,
		`<iframe srcdoc='<base href=/d/><img src="../i" crossorigin>&eacute;'>`: `<iframe srcdoc="&lt;base href=index.html&gt;&lt;img src=&#34;i~.png&#34; &gt;&#233;">`,
		`<svg><use xlink:href="/s.svg#b"/><use href="/s.svg#none"/>`:            `<svg><defs><g id="sprite5-0"></g></defs><use xlink:href="#sprite5-0"/><use href="s.svg#none"/>`,
	} {
		_, files := copyOf(t, crawler.Crawler{DropParams: []string{"tab"}}, testweb.Site{
			"/": testweb.HTML(page), "/i": typed("image/png", "pixels"), "/p": testweb.HTML("p"), "/s.svg": typed("image/svg+xml", `<svg><g id="a"/><g id="b"/></svg>`),
		})
		assert.Equal(t, want, files["a/index.html"])
	}
}

func TestARefreshHeaderBecomesAnElement(t *testing.T) {
	_, files := copyOf(t, crawler.Crawler{}, testweb.Site{"/": typed("text/html", "\ufeff<!doctype html>Wait.", "Refresh", "2; url=/p"), "/p": testweb.HTML("p")})
	assert.Equal(t, "\ufeff"+`<!doctype html><meta http-equiv="refresh" content="2; url=p~.html"/>Wait.`, files["a/index.html"])
}

func zipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return out.String()
}

func TestAFileIsPackedIfItsNameSaysSo(t *testing.T) {
	noise := make([]byte, 100_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	packed := zipped(string(noise))
	coded := func(contentType, body string) http.HandlerFunc {
		return typed(contentType, body, "Content-Encoding", "gzip")
	}
	_, files := copyOf(t, crawler.Crawler{}, testweb.Site{
		"/":         testweb.Links("a.tar.gz", "b.tgz", "twice.gz", "c.html.gz", "d.tar"),
		"/a.tar.gz": coded("application/x-gzip", packed), "/b.tgz": coded("application/x-tar", packed), "/twice.gz": coded("application/gzip", zipped(packed)),
		"/c.html.gz": coded("text/html", zipped("page")), "/d.tar": coded("application/x-tar", zipped("tar")),
	})
	for name, want := range map[string]string{"a.tar.gz": packed, "b.tgz": packed, "twice.gz": packed, "c.html.gz~.html": "page", "d.tar": "tar"} {
		assert.True(t, files["a/"+name] == want, name)
	}
}

func openBrowser(t *testing.T) *render.Browser {
	browser, err := render.Open(t.Context(), render.Options{Path: rendertest.NeedBrowser(t)})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, browser.Close()) })
	return browser
}

// titleWhenServed opens a file of a copy in a browser, from a server that knows nothing of the site.
func titleWhenServed(t *testing.T, browser crawler.Renderer, dir, name string) (title string) {
	server := httptest.NewServer(http.FileServerFS(os.DirFS(dir)))
	defer server.Close()
	c := crawler.Crawler{Renderer: browser, MaxDepth: crawler.SeedsOnly}
	_, err := c.Run(t.Context(), func(_ context.Context, p *crawler.Page) error {
		title = p.Title
		return nil
	}, server.URL+"/"+name)
	require.NoError(t, err)
	return title
}

func TestModulesRunInTheCopy(t *testing.T) {
	dir, files := copyOf(t, crawler.Crawler{}, testweb.Site{
		"/": testweb.HTML(`<title>t</title><script type=importmap>{"imports": {"one": "https://cdn/One@1", "lib/": "/lib/", "/js/four.js": "/js/four-1.js"},` +
			`"scopes": {"/lib/": {"one": "/js/five.js"}}, "integrity": {"./js/main.js": "sha256-x"}}</script>` +
			`<script type=module>import {all} from "/js/main.js"; document.title = all</script>`),
		"/js/main.js":   js(`import one from "one"; import two from 'lib/Two.js'; import four from "./four.js"; export const all = [one, two, (await import("./three?v=1")).default, four]`),
		"cdn/One@1":     js(`export {default} from "/real.mjs"`),
		"cdn/real.mjs":  js(`export default 1`),
		"/lib/Two.js":   js(`import five from "one"; export default five - 3`),
		"/js/three?v=1": js(`export default 3; new URL("../i.png", import.meta.url)`),
		"/js/four-1.js": js(`export default 4`), "/js/five.js": js(`export default 5`), "/i.png": typed("image/png", "pixels"),
	})
	assert.Len(t, files, 9)
	assert.Equal(t, "1,2,3,4", titleWhenServed(t, openBrowser(t), dir, "a/"))
}

func TestWhatScriptsLoadIsSavedAndFound(t *testing.T) {
	browser := openBrowser(t)
	dir, files := copyOf(t, crawler.Crawler{Renderer: browser}, testweb.Site{
		"/": testweb.Links("/shop/tea"),
		"/shop/tea": testweb.HTML(`<title>t</title><script type=module>document.title = "failed"; const name = location.pathname.split("/").pop();` +
			`const [price, {unit}] = await Promise.all([fetch("/api/price?of=" + name).then(r => r.json()), import("/js/" + name + "-X.js")]);` +
			`new Image().src = "/" + name + ".png"; document.title = price + unit</script>`),
		"/tea.png":          typed("image/png", "pixels"),
		"/api/price?of=tea": typed("application/json", "3"), "/js/tea-X.js": js(`export const unit = "p"`),
	})
	assert.Len(t, files, 6)
	assert.Equal(t, "pixels", files["a/tea.png"])
	assert.Equal(t, "3p", titleWhenServed(t, browser, dir, "a/shop/tea~.html"))
	assert.Equal(t, "3p", titleWhenServed(t, browser, filepath.Join(dir, "a"), "shop/tea~.html"))
	assert.NotContains(t, files["a/index.html"], "<script")
}

func TestASeedWithARouteSavesItsDocument(t *testing.T) {
	dir := t.TempDir()
	m, err := mirror.Open(dir, mirror.Options{})
	require.NoError(t, err)
	defer m.Close()
	c := crawler.Crawler{Renderer: openBrowser(t), Transport: testweb.New(testweb.Site{"/": testweb.HTML("app")}), Plugins: []crawler.Plugin{m.Plugin()}}
	_, err = c.Run(t.Context(), nil, "https://a/#/cart")
	require.NoError(t, err)
	result, err := m.Finish([]string{"https://a/#/cart"})
	require.NoError(t, err)
	assert.Equal(t, mirror.Result{Files: 1, Start: []string{filepath.Join(dir, "a", "index.html")}}, result)
}

func TestTheAnswerToAPostIsNotItsURLsFile(t *testing.T) {
	dir := t.TempDir()
	m, err := mirror.Open(dir, mirror.Options{})
	require.NoError(t, err)
	defer m.Close()
	c := crawler.Crawler{Plugins: []crawler.Plugin{m.Plugin()}, Transport: testweb.New(testweb.Site{"/": testweb.Links(), "/sent": testweb.HTML("thanks")})}
	stats, err := c.Run(t.Context(), func(_ context.Context, p *crawler.Page) error {
		return p.FollowRequest(crawler.Request{Method: http.MethodPost, URL: "/sent"})
	}, "https://a/")
	require.NoError(t, err)
	require.EqualValues(t, 2, stats.Pages)
	_, err = m.Finish(nil)
	require.NoError(t, err)
	files, err := filepath.Glob(filepath.Join(dir, "a", "*"))
	require.NoError(t, err)
	assert.Equal(t, []string{filepath.Join(dir, "a", "index.html")}, files)
}

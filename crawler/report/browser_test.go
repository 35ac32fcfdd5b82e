package report

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/crawler/record"
	"github.com/crawl/crawl/internal/rendertest"
)

// A tab shows a report. Anything that the page writes to the console fails the test.
type tab struct {
	t   *testing.T
	ctx context.Context
}

func startBrowser(t *testing.T) context.Context {
	path := rendertest.NeedBrowser(t)
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.WindowSize(1280, 900),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	for _, flag := range []string{"disable-quic", "disable-background-networking", "disable-component-update", "disable-sync"} {
		options = append(options, chromedp.Flag(flag, true))
	}
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx, chromedp.WithAllocatorOptions(options...))
	t.Cleanup(cancel)
	require.NoError(t, chromedp.Do(ctx))
	return ctx
}

func open(browser context.Context, t *testing.T, records ...record.Record) tab {
	html, err := siteOf(records...).Page()
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "report.html")
	require.NoError(t, os.WriteFile(path, html, 0o644))

	ctx, cancel := chromedp.NewContext(browser)
	b, messages := tab{t, ctx}, chromedp.Console(ctx)
	t.Cleanup(func() {
		defer cancel()
		read[bool](b, `console.log("end"), true`)
		for message, err := range messages {
			if !assert.NoError(t, err) || message.Text == "end" {
				break
			}
			t.Error(message)
		}
	})
	b.do(chromedp.Navigate((&url.URL{Scheme: "file", Path: filepath.ToSlash(path)}).String()))
	return b
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	require.NoError(b.t, chromedp.Do(b.ctx, steps...))
}

func read[T any](b tab, expression string) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](expression))
	require.NoError(b.t, err)
	return value
}

func (b tab) click(selector string) { b.do(chromedp.Click(chromedp.CSS(selector))) }
func (b tab) search(text string)    { b.do(chromedp.SendKeys(chromedp.CSS("#search"), text)) }

// texts waits for a selector to match, and returns the text of each match.
func (b tab) texts(selector string) []string {
	b.do(chromedp.WaitReady(chromedp.CSS(selector)))
	return read[[]string](b, fmt.Sprintf(`[...document.querySelectorAll(%q)].map(e => e.textContent)`, selector))
}

func smallSite() []record.Record {
	gone := record.Record{URL: "http://a/docs/gone", Status: 404, Depth: 1, Referrer: "http://a/"}
	large := page("/docs/caf%C3%A9", "Guide", "2", "/docs/gone")
	large.Bytes, large.ElapsedMS = 5000, 1500
	return []record.Record{
		page("/", "Home", "1", "/docs/gone", "/old"), large, page("/docs/copy", "Guide", "2"), page("/bare", "", "3", "/docs/gone"), gone,
		moved("/old", "/older"), moved("/older", "/bare"), {URL: "http://b/", ErrorKind: "robots", Error: "robots.txt forbids this URL"},
	}
}

func TestInABrowser(t *testing.T) {
	browser := startBrowser(t)

	t.Run("each section shows its findings", func(t *testing.T) {
		b := open(browser, t, smallSite()...)
		for selector, want := range map[string][]string{
			"#totals strong":           {"8", "4", "2", "1", "1", "2", "3"},
			"#by-status .clip":         {"200 OK", "301 Moved Permanently", "404 Not Found", "robots"},
			"#by-depth .number":        {"7", "1"},
			"#by-time .number":         {"3", "0", "0", "0", "0", "1"},
			"#broken-list .url":        {"/docs/gone", "http://b/"},
			"#chains .url":             {"/old", "/older", "/bare"},
			"#slowest .url":            {"/docs/café", "/", "/docs/copy", "/bare"},
			"#largest .line > .number": {"5 kB", "100 B", "100 B", "100 B"},
			"#same-content .grow":      {"/docs/café = /docs/copy"},
			"#same-title .grow":        {"Guide"},
			"#untitled .url":           {"/bare"},
			"#tree .inside strong":     {"docs/"},
		} {
			assert.Equal(t, want, b.texts(selector), selector)
		}
		b.click("#tree .inside summary")
		assert.Equal(t, []string{"café", "copy", "gone"}, b.texts("#tree .inside .inside .url"))
		b.click("#broken-list .url")
		assert.Equal(t, []string{"/", "/docs/café", "/bare"}, b.texts("dialog .list .url"))
	})

	t.Run("the table is searched, sorted and filtered", func(t *testing.T) {
		b := open(browser, t, smallSite()...)
		b.search("GUIDE docs")
		assert.Equal(t, []string{"/docs/café", "/docs/copy"}, b.texts("#table .url"))
		b.click("th.url-cell button")
		b.click("th.url-cell button")
		assert.Equal(t, []string{"/docs/copy", "/docs/café"}, b.texts("#table .url"))
		b.click("#by-status .bar:nth-child(2)")
		assert.Equal(t, []string{"/older", "/old"}, b.texts("#table .url"))
		b.click("#narrowed")
		b.do(chromedp.SendKeys(chromedp.CSS("#outcome"), "Br"))
		assert.Equal(t, []string{"/docs/gone"}, b.texts("#table .url"))
		assert.Equal(t, []string{"1 of 8 URLs"}, b.texts("#matches"))
	})

	t.Run("what a page says stays text", func(t *testing.T) {
		const markup = `</script><!--<script>window.ran=1</script><img src=x onerror="window.ran=1">{{data}}/*script*/`
		b := open(browser, t,
			record.Record{URL: "javascript:window.ran=1//" + markup, Status: 200, ContentType: "text/html", Title: markup, Referrer: markup},
			record.Record{URL: "http://a/" + markup, ContentType: markup, ErrorKind: markup, Error: markup, Location: markup})
		assert.Equal(t, []string{markup, markup}, b.texts("td.title-cell"))
		b.click("#table .url")
		assert.Contains(t, b.texts("dialog dd"), markup)
		assert.True(t, read[bool](b, `!window.ran && !document.querySelector("img, dialog a[href]") && document.scripts.length === 2`))
	})

	t.Run("100,000 records build no more than a screenful", func(t *testing.T) {
		b := open(browser, t, largeSite(100_000)...)
		b.search("p99999")
		assert.Equal(t, []string{"/f999/p99999"}, b.texts("#table .url"))
		b.click("#totals .ok")
		b.click("#table .url")
		assert.Equal(t, []string{"Linked from 99,999 URLs"}, b.texts("dialog h3"))
		b.click("dialog .pager button:last-child")
		assert.Contains(t, b.texts("dialog .list .url"), "/f999/p99999")
		assert.Less(t, read[int](b, `document.querySelectorAll("*").length`), 2000)
	})
}

package render

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/internal/rendertest"
	"github.com/crawl/crawl/internal/testweb"
)

const buttons = `let n = 0; const button = (onclick, more) => add("button", {className: "more", textContent: "More", onclick, ...more});
	const toggle = (text) => { const row = [...document.querySelectorAll("li")].find((e) => e.textContent == text); row ? row.remove() : say(text) };`

func TestAButtonIsClickedWhileThePageGrows(t *testing.T) {
	for name, c := range map[string]struct {
		code string
		want []string
	}{
		"until it goes":              {`button((e) => { say(++n); if (n == 3) e.target.remove() })`, []string{"1", "2", "3"}},
		"until it does nothing":      {`button(() => n < 2 && say(++n))`, []string{"1", "2"}},
		"until it is disabled":       {`button((e) => { say(++n); e.target.disabled = n == 2 })`, []string{"1", "2"}},
		"until it is hidden":         {`button((e) => { say(++n); e.target.hidden = n == 2 })`, []string{"1", "2"}},
		"one that is made anew":      {`const again = () => button((e) => { e.target.remove(); if (n < 3) say(++n); again() }); again()`, []string{"1", "2", "3"}},
		"toggles end up open":        {`for (const name of "ab") button(() => toggle(name))`, []string{"a", "b"}},
		"a toggle that is made anew": {`const again = () => button((e) => { e.target.remove(); toggle("a"); again() }); again()`, []string{"a"}},
		"after banners that go":      {`for (const _ of "abc") button((e) => e.target.remove()); button(() => n < 1 && say(++n))`, []string{"1"}},
		"the same request each time": {`button(() => get("/next").then((text) => text && say(text)))`, []string{"1", "2", "3", "4", "5"}},
		"a link stays where it is":   {`say("here"); add("a", {className: "more", href: "/next", textContent: "Next"})`, []string{"here"}},
	} {
		t.Run(name, func(t *testing.T) {
			browser := browserWith(t, time.Minute)
			browser.options.Click = []string{".more"}
			var served atomic.Int64
			p, _ := rendered(t, crawler.Crawler{Renderer: browser}, testweb.Site{"/": scripted(buttons + c.code),
				"/next": func(w http.ResponseWriter, _ *http.Request) {
					if n := served.Add(1); n <= 5 {
						fmt.Fprint(w, n)
					}
				}})
			assert.Equal(t, c.want, said(p))
			assert.Zero(t, browser.Report())
		})
	}
}

func TestClickingThatHasNoEndIsReported(t *testing.T) {
	browser := browserWith(t, DefaultTimeout)
	browser.options.Click = []string{".more", ".nothing"}
	rendered(t, crawler.Crawler{Renderer: browser, MaxBody: 40_000}, testweb.Site{"/": scripted(buttons + `button(() => say("x".repeat(8000)))`)})
	assert.Equal(t, Report{Unmatched: []string{".nothing"}, CutShort: 1, FirstCutShort: []string{home}}, browser.Report())
}

func TestAPageIsReadOnceItsElementHasCome(t *testing.T) {
	for name, code := range map[string]string{
		"by itself":                `setTimeout(() => { add("p", {id: "late"}); setTimeout(say, 200, "row") }, 2500)`,
		"after a click":            `button((e) => { e.target.remove(); add("p", {id: "late"}); say("row") })`,
		"and is then clicked away": `setTimeout(button, 2500, (e) => { e.target.remove(); say("row") }, {id: "late"})`,
		// Scrolling is the last thing before the click.
		"just before it is clicked away": `Object.defineProperty(document, "scrollingElement", {configurable: true, get() {
			delete this.scrollingElement; button((e) => { e.target.remove(); say("row") }, {id: "late"}); return this.scrollingElement }})`,
	} {
		t.Run(name, func(t *testing.T) {
			browser := browserWith(t, time.Minute)
			browser.options.Click, browser.options.WaitFor = []string{".more"}, []string{"#late", "ul"}
			p, _ := rendered(t, crawler.Crawler{Renderer: browser}, testweb.Site{"/": scripted(buttons + code)})
			assert.Equal(t, []string{"row"}, said(p))
		})
	}
}

func TestAPageFailsIfItsElementNeverComes(t *testing.T) {
	for limit, page := range map[time.Duration]http.HandlerFunc{5 * time.Second: scripted(`say("row")`), time.Hour: testweb.HTML("<li>row")} {
		browser := browserWith(t, limit)
		browser.options.WaitFor = []string{"#never"}
		p := crawl(t, crawler.Crawler{Renderer: browser}, testweb.New(testweb.Site{"/": page}), home)[home]
		require.ErrorIs(t, p.Err, crawler.ErrTimeout)
		assert.Equal(t, []string{"#never"}, browser.Report().Unmatched)
		if limit == time.Hour {
			assert.ErrorContains(t, p.Err, `"#never"`)
		}
	}
}

func TestASelectorThatTheBrowserCannotReadIsRefusedAtOnce(t *testing.T) {
	rendertest.NeedBrowser(t)
	_, err := Open(t.Context(), Options{Click: []string{`a[title="it's"]`}, WaitFor: []string{"a:contains(x)"}})
	require.ErrorIs(t, err, ErrSelector)
	assert.ErrorContains(t, err, "a:contains(x)")
}

package render

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/internal/testweb"
)

const blocks = `const block = (height, parent = document.body) => parent.appendChild(Object.assign(document.createElement("div"), {style: "height:" + height + "px"}));
	const whenSeen = (e, act) => new IntersectionObserver((seen, o) => { if (seen.some((s) => s.isIntersecting)) { o.disconnect(); act() } }).observe(e);`

func TestAPageIsScrolledToItsEnd(t *testing.T) {
	for name, c := range map[string]struct {
		code string
		want []string
	}{
		"parts in the middle and at the end": {`document.documentElement.style.scrollBehavior = "smooth";
			for (const name of ["middle", "end"]) { block(4000); whenSeen(block(10), () => say(name)) }`, []string{"middle", "end"}},
		"a feed that grows": {`const more = (n) => { block(3000); whenSeen(block(10), () => get("/" + n).then((text) => { say(text); if (n < 3) more(n + 1) })) }; more(1)`,
			[]string{"/1", "/2", "/3"}},
		"a pane of its own": {`const pane = block(300); pane.style.overflow = "auto"; block(2000, pane); whenSeen(block(10, pane), () => say("pane"))`, []string{"pane"}},
		"a listener with a timer": {`block(3000); onscroll = () => { if (innerHeight + scrollY >= document.body.offsetHeight) { onscroll = null; setTimeout(say, 300, "late") } }`,
			[]string{"late"}},
		"a page that scrolls back": {`block(5000); onscroll = () => scrollTo(0, 0); say("read")`, []string{"read"}},
	} {
		t.Run(name, func(t *testing.T) {
			browser := browserWith(t, DefaultTimeout)
			p, _ := rendered(t, crawler.Crawler{Renderer: browser}, testweb.Site{"/": scripted(blocks + c.code),
				"*": func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.URL.Path) }})
			assert.Equal(t, c.want, said(p))
			assert.Zero(t, browser.Report())
		})
	}
}

func TestAnEndlessFeedIsReadBeforeItsDeadline(t *testing.T) {
	browser := browserWith(t, 8*time.Second)
	p, _ := rendered(t, crawler.Crawler{Renderer: browser}, testweb.Site{
		"/": scripted(blocks + `const more = () => { say("row"); block(2000); whenSeen(block(10), more) }; more()`)})
	assert.Greater(t, len(said(p)), 2)
	assert.Equal(t, Report{CutShort: 1, FirstCutShort: []string{home}}, browser.Report())
}

func TestAFeedIsReportedWhenItsSizeEndsIt(t *testing.T) {
	browser := browserWith(t, DefaultTimeout)
	rendered(t, crawler.Crawler{Renderer: browser, MaxBody: 40_000}, testweb.Site{
		"/": scripted(blocks + `const more = () => { say("x".repeat(8000)); block(2000); whenSeen(block(10), more) }; more()`)})
	assert.EqualValues(t, 1, browser.Report().CutShort)
}

func TestAListThatDropsItsRowsKeepsItsLinksAndItsTop(t *testing.T) {
	p, _ := rendered(t, crawler.Crawler{}, testweb.Site{"/": scripted(blocks + `block(4000); const row = add("a", {href: "/0"});
		onscroll = () => { document.title = Math.floor(scrollY / 1000); row.href = "/" + document.title }`)})
	var links []string
	for _, link := range p.Links() {
		links = append(links, link.URL)
	}
	assert.Subset(t, links, []string{home + "0", home + "1", home + "2"})
	assert.Equal(t, "0", p.Title)
}

func TestRoutesAreRenderedAsPagesOfTheirOwn(t *testing.T) {
	pages := crawl(t, crawler.Crawler{}, testweb.New(testweb.Site{
		"/": scripted(`say(location.hash); for (const href of ["#/", "#/a", "#!b", "#top"]) add("a", {href})`)}), home)
	assert.Len(t, pages, 3)
	for _, route := range []string{"", "#/a", "#!b"} {
		assert.Equal(t, []string{route}, said(pages[home+route]))
	}
}

package report

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/crawler/extract"
	"github.com/crawl/crawl/crawler/record"
)

// smallSite has a dead link in its template, a page with three more, and a 404 behind a redirect.
func smallSite() *Site {
	guide := page("/docs/caf%C3%A9", "Guide", "2", "/footer", "/docs/1", "/docs/2", "/docs/3", "/old")
	guide.Bytes, guide.ElapsedMS, guide.Change, guide.Data = 5000, 1500, record.Changed, json.RawMessage(`{"price":"=1+1","tags":["a","b"]}`)
	guide.Metadata = &extract.Metadata{Description: "All about tea", JSONLD: []json.RawMessage{[]byte(`{"@type":"Article"}`)}}
	long := "/" + strings.Repeat("long", 40) + "/"
	return siteOf(
		page("/", "Home", "1", "/footer", "/old", "/docs/caf%C3%A9"), guide, page(long+"a", "Guide", "3", "/footer"), page("/bare", "", "4", "/footer"),
		page("/b", "B", "5"), page("/c", "C", "6"),
		failed("/footer", 404, "/"), failed("/docs/1", 404, "/docs/caf%C3%A9"), failed("/docs/2", 404, "/docs/caf%C3%A9"), failed("/docs/3", 500, "/docs/caf%C3%A9"),
		moved("/old", "/older"), moved("/older", "/gone"), failed("/gone", 410, "/older"),
		record.Record{URL: "http://b/", Referrer: "http://a/b", ErrorKind: "host_down", Error: "it did not answer"})
}

const listed = "td:first-child .url"

func TestInABrowser(t *testing.T) {
	browser := startBrowser(t)
	for _, width := range []int64{1280, 390} {
		for name, test := range map[string]func(*testing.T, screen){
			"the first screen says what to fix":        testFirstScreen,
			"a panel tells all about a URL":            testPanel,
			"the view lives in the address":            testAddress,
			"focus follows the view":                   testKeyboard,
			"lists are saved for a spreadsheet":        testCSV,
			"every view fits, with nothing cut off":    testFit,
			"findings with one cause are one thing":    testCauses,
			"an audit of a folder bears its own words": testAudit,
		} {
			t.Run(fmt.Sprint(name, " at ", width), func(t *testing.T) { test(t, screen{browser, width}) })
		}
	}
	t.Run("what a page says stays text", func(t *testing.T) { testMarkup(t, screen{browser, 1280}) })
	t.Run("100,000 records build no more than a screenful", func(t *testing.T) { testLarge(t, screen{browser, 1280}) })
}

func testFirstScreen(t *testing.T, s screen) {
	b := s.open(t, smallSite())
	assert.Equal(t, []string{"Broken links", "Pages with no title", "Pages that share a title"}, b.texts(".rule h3"))
	assert.Equal(t, []string{
		"/footer404 Not Found · on 4 pagesProbably one edit, in a template",
		"/docs/café4 of the 10 are on this one page, such as /old, /docs/1",
		"/ → /old410 Gone, after a redirect to /gone",
		"1 more to fix",
	}, b.texts(".rule:first-child .fix"))
	assert.Equal(t, "/docs/café4 errors1 warning", b.texts("aside .line")[0], "the template's link is no fault of a page")
	assert.True(t, read[bool](b, `document.querySelector(".fix").getBoundingClientRect().bottom < innerHeight`))
	assert.Contains(t, b.texts(".partial")[0], "partial")

	b.click(".fix .more")
	assert.Len(t, b.texts(listed), 4)
	assert.Equal(t, []string{"Cause: /footer ✕"}, b.texts(".chip"))
	b.goTo("view=figures")
	b.click("#by-status .bar:nth-of-type(2)")
	assert.Equal(t, []string{"/footer", "/docs/1", "/docs/2"}, b.texts(listed))
	b.goTo("view=folders")
	b.click(".folder")
	assert.Equal(t, []string{"1", "2", "3", "café"}, b.texts(listed))
	b.goTo("view=redirects")
	assert.Equal(t, []string{"/old", "/older", "/gone"}, b.texts("td .url"))
}

func testPanel(t *testing.T, s screen) {
	b := s.open(t, smallSite())
	b.click("aside .url")
	assert.Equal(t, []string{"Pages that share a title"}, b.texts("#page-findings .plain"))
	assert.Equal(t, []string{"All about tea", "Article"}, b.texts("#metadata dd"))
	assert.Equal(t, []string{"=1+1", "a\nb"}, b.texts("#extracted dd"))
	assert.ElementsMatch(t, []string{"/footer", "/old", "/docs/1", "/docs/2", "/docs/3"}, b.texts("#broken-links .url"))
	b.goTo("url=http://a/gone")
	assert.Equal(t, []string{"/", "/docs/café"}, b.texts("#referrers .url"), "the pages before the redirects")
}

func testAddress(t *testing.T, s screen) {
	b := s.open(t, smallSite())
	b.click(`nav [href="#view=urls"]`)
	assert.Subset(t, b.texts("th"), []string{"Change", "price", "tags"})
	b.search("not FOUND")
	assert.Equal(t, []string{"/footer", "/docs/1", "/docs/2"}, b.texts(listed))
	b.do(chromedp.SendKeys(chromedp.CSS("[name=outcome]"), "B"), chromedp.KeyEvent(kb.ArrowDown))
	b.click("th.main a")
	b.click(listed)

	check := func(b tab) {
		assert.Equal(t, []string{"/docs/1", "/docs/2", "/footer"}, b.texts(listed))
		assert.Equal(t, []string{"http://a/docs/1"}, b.texts("dialog[open] h2"))
		assert.Equal(t, "not FOUND broken", read[string](b, `[...document.querySelectorAll("#search, [name=outcome]")].map(e => e.value).join(" ")`))
	}
	check(b)
	b.do(chromedp.Reload())
	check(b)
	address := b.address()
	t.Run("for a colleague", func(t *testing.T) { check(s.visit(t, address)) })

	b.back()
	assert.False(t, read[bool](b, `document.querySelector("dialog").open`))
	b.back()
	assert.Equal(t, []string{"/footer", "/docs/1", "/docs/2"}, b.texts(listed))
	b.click(".clear")
	assert.True(t, strings.HasSuffix(b.address(), "#view=urls"), b.address())
	assert.Equal(t, []string{"14 URLs"}, b.texts("#matches"))
	b.search("host is down")
	assert.Equal(t, []string{"http://b/"}, b.texts(listed))
	assert.NotContains(t, b.texts("main")[0], "host_down")
	b.back()
	assert.Equal(t, []string{"14 URLs"}, b.texts("#matches"), "a search is one step")

	b.goTo("view=constructor&by=__proto__&page=-4&sort=x&url=nothing")
	assert.Equal(t, []string{"What to fix first"}, b.texts("main h2"))
}

func testKeyboard(t *testing.T, s screen) {
	b := s.open(t, siteOf(largeSite(60)...))
	b.press("\t\t\t\r")
	assert.Equal(t, "h2 All URLs", b.focused())
	b.press("\tpage")
	assert.Equal(t, "input ", b.focused())
	b.press("\t\t\t\t\r")
	assert.Equal(t, "a URL", b.focused())
	assert.Contains(t, b.address(), "sort=url")
	b.press(strings.Repeat("\t", 7) + "\r")
	assert.Equal(t, "h2 http://a/f0/p0", b.focused())
	b.after(`document.querySelector("dialog")`, "close", func() { b.press(kb.Escape) })
	assert.Equal(t, "a /f0/p0", b.focused())
	assert.NotContains(t, b.address(), "url=")

	b.click("main [data-key=Next]")
	b.press("\r\r")
	assert.Equal(t, "button Next", b.focused())
	assert.Equal(t, []string{"51–60 of 60"}, b.texts("main .pager .note"))

	b.goTo("view=figures")
	b.click("#by-size .more")
	b.back()
	assert.Equal(t, "a All URLs by size", b.focused())
}

func testCSV(t *testing.T, s screen) {
	b := s.open(t, smallSite())
	assert.Len(t, b.save("main .save"), 1+13)
	b.goTo("view=findings&q=410")
	table := b.save("main .save")
	require.Len(t, table, 3)
	assert.Equal(t, []string{"error", "broken_link", "http://a/", "", "", "http://a/old"}, table[1][:6])

	b.goTo("view=urls&sort=-size")
	table = b.save("main .save")
	require.Len(t, table, 1+14)
	assert.Equal(t, []string{"change", "links_in", "referrers", "price", "tags"}, table[0][9:])
	assert.Equal(t, []string{"changed", "1", "http://a/", "'=1+1", "a\nb"}, table[1][9:])

	b.goTo("view=redirects")
	assert.Equal(t, []string{"http://a/gone", "410 Gone", "2", "2", "http://a/\nhttp://a/docs/caf%C3%A9"}, b.save("main .save")[1][3:])
	b.goTo("url=http://a/footer")
	assert.Len(t, b.save("#referrers .save"), 1+4)
}

func testFit(t *testing.T, s screen) {
	b := s.open(t, smallSite())
	for _, view := range []string{"view=fix", "view=findings", "view=findings&by=page", "view=findings&by=each", "view=urls", "view=folders",
		"view=redirects", "view=figures", "url=http://a/footer"} {
		b.goTo(view)
		assert.Empty(t, read[[]string](b, `[...document.querySelectorAll("nav a, .url, .folder, .badge, .control, select")].filter(e => {
			const box = e.getBoundingClientRect()
			return !box.width || box.left < 0 || box.right > innerWidth || e.scrollWidth > box.width + 1
		}).map(e => e.textContent)`), view)
		assert.LessOrEqual(t, read[int64](b, `document.documentElement.scrollWidth`), s.width, view)
	}
}

func testAudit(t *testing.T, s screen) {
	const root = "http://site.invalid/"
	site := siteOf(record.Record{URL: root, Status: 200, ContentType: "text/html"})
	site.Folder, site.Audit = "./public", &Audit{
		Notes: []string{"Not checked: 2 links."},
		Rules: []Rule{{"thin_page", "Thin pages", "notice", "", ""}, {"missing_anchor", "", "error", "It is not there.", "Add it."}, {Name: "orphan", Severity: "warning"}},
		Findings: slices.Values([]Finding{{Rule: "thin_page", Page: root},
			{Rule: "missing_anchor", Page: root, File: "public/index.html", Line: 7, URL: root + "#x", Detail: "no anchor in " + root}}),
	}
	b := s.open(t, site)
	assert.Equal(t, []string{"public"}, b.texts("h1"))
	assert.Equal(t, []string{"Not checked: 2 links."}, b.texts("#remarks p"))
	assert.Equal(t, []string{"1Missing anchorError1 pageIt is not there./ → /#xNo anchor in / · public/index.html:7How to fix: Add it."}, b.texts(".rule"))
	assert.Equal(t, []string{"Orphan"}, b.texts(".passed li"))
	assert.NotContains(t, fmt.Sprint(b.save("main .save")), "invalid")
	b.click(".fix .url")
	assert.Equal(t, []string{"/"}, b.texts("dialog[open] h2"))
	assert.NotContains(t, read[string](b, `document.title + location.hash + document.body.innerText`), "invalid")
}

func testCauses(t *testing.T, s screen) {
	site := siteOf(largeSite(60)...)
	found := []Finding{{Rule: "duplicate", Page: "http://a/x", URL: "http://a/x"}, {Rule: "duplicate", Page: "http://a/y", URL: "http://a/x"}}
	for i := range 20 {
		page := fmt.Sprint("http://a/", i)
		found = append(found, Finding{Rule: "broken_link", Page: page, URL: fmt.Sprint("http://a/gone#", i), Detail: "It fails."},
			Finding{Rule: "in_sitemap", Page: page, URL: "http://a/sitemap.xml"})
	}
	site.Audit = &Audit{Findings: slices.Values(found)}
	assert.Equal(t, []string{"/goneIt fails · on 20 pagesProbably one edit, in a template", "/sitemap.xmlon 20 pages, such as /0, /1", "/xon 2 pages: /x, /y"},
		s.open(t, site).texts(".fix"))
}

func testMarkup(t *testing.T, s screen) {
	const markup = `</script><!--<script>window.ran=1</script><img src=x onerror="window.ran=1">{{data}}/*script*/`
	selected, err := json.Marshal(map[string]string{markup: markup, "__proto__": markup})
	require.NoError(t, err)
	site := siteOf(
		record.Record{URL: "javascript:window.ran=1//" + markup, Status: 200, ContentType: "text/html", Title: markup, Referrer: markup,
			Data: selected, Change: markup, Metadata: &extract.Metadata{Canonical: markup}},
		record.Record{URL: "http://a/" + markup, ContentType: markup, ErrorKind: markup, Error: markup, Location: markup})
	site.Folder, site.Audit = markup, &Audit{Notes: []string{markup}, Rules: []Rule{{markup, markup, markup, markup, markup}},
		Findings: slices.Values([]Finding{{markup, markup, markup, markup, 1, "http://a/" + markup, markup, markup}})}
	b := s.open(t, site)
	for _, view := range []string{"findings&by=each", "folders&folder=*", "redirects", "figures", "urls"} {
		b.goTo("view=" + view)
	}
	assert.Equal(t, []string{markup, markup}, b.texts("td.main .note"))
	b.click(listed)
	assert.Equal(t, []string{markup}, b.texts("#metadata dd"))
	assert.True(t, read[bool](b, `!window.ran && !document.querySelector("img, a:not([href^='#'])") && document.scripts.length === 2`))
}

func testLarge(t *testing.T, s screen) {
	records := largeSite(100_000)
	for i := range records {
		records[i].Metadata = &extract.Metadata{Description: fmt.Sprint("About ", i)}
	}
	b := s.open(t, siteOf(records...))
	b.goTo("view=urls&q=p99999")
	b.click(listed)
	assert.Equal(t, []string{"About 99999"}, b.texts("#metadata dd"))
	b.goTo("view=urls&q=/f0/p0&url=http://a/f0/p0")
	assert.Equal(t, []string{"Linked from99,999"}, b.texts("#referrers h3"))
	b.click("#referrers [data-key=Last]")
	assert.Contains(t, b.texts("#referrers .url"), "/f999/p99999")
	assert.Less(t, read[int](b, `document.querySelectorAll("*").length`), 2000)
	b.back()
	b.goTo("view=urls&q=/f0/p0")
	referrers := b.save("main .save")[1][11]
	assert.Less(t, len(referrers), 32767)
	assert.Regexp(t, `\nand [\d,]+ more$`, referrers)
}

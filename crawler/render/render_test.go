package render

import (
	"context"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/internal/testweb"
)

func TestASiteBuiltByFetchIsCrawledWhole(t *testing.T) {
	web := testweb.New(testweb.Site{
		"*": testweb.HTML(`<body><script src="/app.js"></script>`),
		"/app.js": script(`fetch("/api" + location.pathname).then((r) => r.json()).then((page) => {
			document.body.innerHTML = "<h1>" + page.text + "</h1>" + page.links.map((l) => "<a href=" + l + ">x</a>").join("") })`),
		"/api/":  testweb.Text(`{"text": "Home", "links": ["/a", "/b"]}`),
		"/api/a": testweb.Text(`{"text": "Ångström", "links": ["/c"]}`),
		"/api/b": testweb.Text(`{"text": "B", "links": []}`),
		"/api/c": testweb.Text(`{"text": "C", "links": ["/"]}`),
	})
	origin := web.Serve(t)
	headings := map[string]string{}
	for url, p := range crawl(t, crawler.Crawler{}, nil, origin) {
		require.NoError(t, p.Err)
		assert.Len(t, web.Hits(url), 1, "a document is not fetched again")
		headings[strings.TrimPrefix(url, origin)] = p.Find("h1").Text()
	}
	assert.Equal(t, map[string]string{"/": "Home", "/a": "Ångström", "/b": "B", "/c": "C"}, headings)
	assert.Len(t, web.Hits(origin+"/app.js"), 1)
}

func TestEveryKindOfRequestGoesThroughTheCrawler(t *testing.T) {
	p, web := rendered(t, crawler.Crawler{UserAgent: "tester/1"}, testweb.Site{
		"/": scripted(`
			const xhr = new XMLHttpRequest(); xhr.open("GET", "/100%?a b|", false); xhr.send(); say(xhr.responseText);
			get("/hop1").then(say);
			get("/echo", {method: "POST", body: "posted"}).then(say);
			get("/echo", {method: "PUT", body: new Blob(["a blob"])}).then(say);
			fetch("/echo", {method: "POST", body: new Uint8Array([0, 255])}).then((r) => r.bytes()).then((b) => say(b.join()));
			fetch("/odd").then((r) => say(r.status));
			import("/module.js").then((m) => say(m.default));
			new Worker("/worker.js").onmessage = (e) => say(e.data);
			onmessage = (e) => say(e.data);
			add("iframe", {src: "https://other.test/frame"});`),
		"/100%25?a%20b|":   testweb.Text("xhr"),
		"/hop1":            testweb.Redirect("/hop2"),
		"/hop2":            testweb.Redirect("/end"),
		"/end":             testweb.Text("redirected"),
		"/echo":            func(w http.ResponseWriter, r *http.Request) { _, _ = io.Copy(w, r.Body) },
		"/odd":             testweb.Reply(599, ""),
		"/module.js":       script(`export default "module"`),
		"/worker.js":       script(`fetch("/for-worker").then((r) => r.text()).then(postMessage)`),
		"/for-worker":      testweb.Text("worker"),
		"other.test/frame": testweb.HTML(`<iframe src="https://third.test/inner"></iframe>`),
		"third.test/inner": testweb.HTML(`<script>fetch("/data").then((r) => r.text()).then((text) => top.postMessage(text, "*"))</script>`),
		"third.test/data":  testweb.Text("frame in a frame"),
	})
	assert.ElementsMatch(t, []string{"xhr", "redirected", "posted", "a blob", "0,255", "599", "module", "worker", "frame in a frame"}, said(p))
	for _, r := range web.Requests() {
		assert.Equal(t, "tester/1", r.Header.Get("User-Agent"), r.URL)
	}
}

func TestImagesFontsAndMediaAreNotLoaded(t *testing.T) {
	p, web := rendered(t, crawler.Crawler{}, testweb.Site{
		"/": testweb.HTML(`<link rel=icon href=/icon.png><link rel=stylesheet href=/s.css><link rel=prefetch href=/next>
			<img src=/i.png onerror="document.title = getComputedStyle(document.body).color"><video src=/v.mp4 poster=/p.png autoplay></video>
			<audio src=/a.mp3></audio><p>text<script>navigator.sendBeacon("/beacon"); new EventSource("/events")</script>`),
		"/s.css": testweb.Reply(http.StatusOK, `@font-face {font-family: f; src: url(/f.woff2)} body {font-family: f; background: url(/b.png)}`, "Content-Type", "text/css"),
	})
	assert.ElementsMatch(t, []string{home, home + "s.css"}, web.Pages())
	assert.NotEmpty(t, p.Title, "a page that waits for an image is told that it failed")
}

func TestAPageSettlesOnlyWhenItIsDone(t *testing.T) {
	p, _ := rendered(t, crawler.Crawler{}, testweb.Site{
		"/": scripted(`alert("a"); confirm("b"); setTimeout(() => say("never"), 60000);
			setTimeout(async () => {
				say(await get("/slow"));
				new IntersectionObserver(() => requestAnimationFrame(() => say("seen"))).observe(document.body);
			}, 200)`),
		"/slow": testweb.After(200*time.Millisecond, testweb.Text("slow")),
	})
	assert.Equal(t, []string{"slow", "seen"}, said(p))
}

func TestAPageThatPollsEndsAndSparesItsHost(t *testing.T) {
	p, web := rendered(t, crawler.Crawler{}, testweb.Site{
		"/": scripted(`for (let i = 0; i < 6; i++) get("/same").then(say);
			const poll = () => get("/poll?_=" + Date.now()).then(() => setTimeout(poll, 50)); poll()`),
		"*": testweb.Text("answer"),
	})
	assert.Equal(t, slices.Repeat([]string{"answer"}, 6), said(p))
	assert.Len(t, web.Pages(), 1+2*mostRepeats)
}

func TestANavigationBecomesALink(t *testing.T) {
	web := testweb.New(testweb.Site{
		"/": testweb.HTML(`<script>location.href = "/to?a=1&b=2"; location.replace("about:blank"); location.reload(); history.back(); close()</script>
			<h1>kept</h1><form method=post action=/posted></form><script>document.forms[0].submit()</script>
			<a href=/banned></a><a href=/sandboxed></a><a href=/routed></a>`),
		"/banned":    testweb.HTML(`<meta name=robots content=nofollow><script>location.href = "/not-followed"</script>`),
		"/sandboxed": testweb.Reply(http.StatusOK, `<script>onload = () => location.href = "/from-sandbox"</script>`, "Content-Type", "text/html", "Content-Security-Policy", "sandbox allow-scripts"),
		"/routed":    scripted(`history.pushState(null, "", "/deep/er"); add("a", {href: "sibling"})`),
		"*":          testweb.HTML("plain"),
	})
	pages := crawl(t, crawler.Crawler{}, web, home)
	want := []string{home, home + "to?a=1&b=2", home + "banned", home + "sandboxed", home + "from-sandbox", home + "routed", home + "deep/sibling"}
	assert.ElementsMatch(t, want, slices.Collect(maps.Keys(pages)))
	assert.ElementsMatch(t, want, web.Pages())
	assert.Equal(t, "kept", pages[home].Find("h1").Text())
}

func TestTheDOMIsReadFaithfully(t *testing.T) {
	const show = `<script>document.title = document.querySelector("p").textContent</script>`
	for name, c := range map[string]struct{ contentType, body, title string }{
		"undeclared UTF-8":   {"text/html", "<p>café</p>" + show, "café"},
		"declared in a meta": {"text/html", "<meta charset=koi8-r><p>\xcd\xc9\xd2</p>" + show, "мир"},
		"a lone surrogate":   {"text/html", `<script>document.title = "a\ud800"</script>`, "a\ufffd"},
		"XHTML":              {"application/xhtml+xml", `<html xmlns="http://www.w3.org/1999/xhtml"><head/><body><p>é</p>` + show + `</body></html>`, "é"},
	} {
		t.Run(name, func(t *testing.T) {
			p, _ := rendered(t, crawler.Crawler{}, testweb.Site{"/": testweb.Reply(http.StatusOK, c.body, "Content-Type", c.contentType, "Content-Disposition", "attachment")})
			assert.Equal(t, c.title, p.Title)
			assert.NotContains(t, p.Text(), "koi8-r")
		})
	}
	t.Run("links in a shadow root", func(t *testing.T) {
		p, _ := rendered(t, crawler.Crawler{}, testweb.Site{"/": scripted(`add("div").attachShadow({mode: "open"}).innerHTML = "<a href=/in" + "side>x</a>"`)})
		require.Len(t, p.Links(), 1)
		assert.Equal(t, home+"inside", p.Links()[0].URL)
	})
}

func TestPagesShareNoStorage(t *testing.T) {
	pages := crawl(t, crawler.Crawler{}, testweb.New(testweb.Site{
		"*": scripted(`say(localStorage.length + document.cookie); localStorage.a = document.cookie = "a=1"; add("a", {href: "/next"})`),
	}), home)
	assert.Equal(t, []string{"0"}, said(pages[home+"next"]))
}

func TestWhichPagesNeedABrowser(t *testing.T) {
	for html, want := range map[string]bool{
		`<h1>Plain</h1><p class=one>on = off</p>`: false,
		`<SCRIPT src=a></SCRIPT>`:                 true,
		`<h:script/>`:                             true,
		"<body\nonLoad = 'go()'>":                 true,
		`<img src="x"onerror=go()>`:               true,
		`<iframe srcdoc="&lt;script>">`:           true,
		"<\x00s\x00":                              true,
	} {
		assert.Equal(t, want, mayRunScripts([]byte(html)), html)
	}
}

func TestOnlyNoncesAreDroppedFromAPollsURL(t *testing.T) {
	now := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	assert.Equal(t, "/p?_=&r=&isbn=9780134190440&x=0.5",
		withoutNonces("/p?_="+strconv.FormatInt(now.UnixMilli()+7, 10)+"&r=0.8234712390481723&isbn=9780134190440&x=0.5", now))
}

func BenchmarkRender(b *testing.B) {
	site := testweb.Site{"/": scripted(`get("/data").then(say)`), "/data": testweb.Text("data")}
	browserWith(b, DefaultTimeout)
	b.ReportAllocs()
	for b.Loop() {
		rendered(b, crawler.Crawler{}, site)
	}
}

// A listener passes a page's requests on, and notes the files that were declined.
type listener struct {
	*Browser
	http.RoundTripper
	declined chan string
}

func (l listener) Render(ctx context.Context, p *crawler.Page, client http.RoundTripper) ([]byte, error) {
	l.RoundTripper = client
	return l.Browser.Render(ctx, p, l)
}

func (l listener) Declined(url string) { l.declined <- url }

func TestAClientIsToldOfAPictureThatIsNotLoaded(t *testing.T) {
	l := listener{Browser: browserWith(t, DefaultTimeout), declined: make(chan string, 8)}
	_, web := rendered(t, crawler.Crawler{Renderer: l}, testweb.Site{"/": scripted(`new Image().src = "/picture"`)})
	assert.Empty(t, web.Hits(home+"picture"))
	require.Len(t, l.declined, 1)
	assert.Equal(t, home+"picture", <-l.declined)
}

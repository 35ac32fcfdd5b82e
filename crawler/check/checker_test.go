package check

import (
	"cmp"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/internal/testweb"
)

type site = testweb.Site

var (
	links, html, redirect = testweb.Links, testweb.HTML, testweb.Redirect
	refused               = testweb.Fail(&net.OpError{Op: "dial", Err: io.ErrClosedPipe})
)

func status(code int) http.HandlerFunc { return testweb.Reply(code, "") }

type setting func(*crawler.Crawler, *Options)

// check crawls http://a/ on a fake clock.
func check(t *testing.T, web http.RoundTripper, settings ...setting) (checker *Checker) {
	synctest.Test(t, func(t *testing.T) {
		c, options := crawler.Crawler{Transport: web}, Options{}
		for _, set := range settings {
			set(&c, &options)
		}
		checker = New(options)
		c.Plugins = []crawler.Plugin{checker.Plugin()}
		_, err := c.Run(t.Context(), nil, "http://a/")
		require.NoError(t, err)
	})
	return checker
}

// brief gives each finding as "severity page link cause", with the site's origin left out.
func brief(r *Result) (findings []string) {
	for p, f := range r.All() {
		finding := fmt.Sprint(p.Severity, " ", f.URL, " ", f.Link, " ", cmp.Or(string(p.Kind), fmt.Sprint(p.Status)))
		findings = append(findings, strings.ReplaceAll(finding, "http://a/", "/"))
	}
	return findings
}

func TestFindings(t *testing.T) {
	chain := site{"/": links("/0", "/5"), "/12": links()}
	for i := range 12 {
		chain[fmt.Sprint("/", i)] = redirect(fmt.Sprint("/", i+1))
	}
	for name, c := range map[string]struct {
		site site
		want []string
	}{
		"each page that holds a link is named once": {
			site{"/": links("/x", "/gone", "/gone"), "/x": html(`<a href=/g%6Fne></a><img src=/no.png><link rel=stylesheet href=/s>`),
				"/s": testweb.Reply(200, "a{background:url(no.png)}", "Content-Type", "text/css")},
			[]string{"error / /gone 404", "error /x /g%6Fne 404", "error /x /no.png 404", "error /s /no.png 404"},
		},
		"anchors are matched as browsers match them": {
			site{"/": links("/t#a%3Ab", "/t#c%3Ad", "/t#é", "/t#100%", "/t#n", "/t#N", "/t#m", "#self", "/t#user"),
				"/t": html(`<p id="a%3Ab"><p id="c:d"><p id=é><p id=100%><a name=n></a><p name=m><p id=user-content-user>`)},
			[]string{"error / /t#N missing_anchor", "error / /t#m missing_anchor", "error / /#self missing_anchor", "error / /t#user missing_anchor"},
		},
		"some fragments need no anchor": {
			site{"/": links("#", "#top", "#ToP", "#t%6Fp", "#:~:text=x", "#x:~:text=y", "#/route", "#!bang", "/pdf#page=2", "/use", "http://b/#readme"),
				"/pdf": testweb.Reply(200, "%PDF", "Content-Type", "application/pdf"), "/use": html(`<svg><use href="#injected"/></svg>`),
				"b/": html(`<a id=user-content-readme></a>`)},
			nil,
		},
		"a fragment passes through a redirect that has none": {
			site{"/": links("/r#yes", "/r#no", "/own#no", "/empty#no", "/bad#yes", "/bad", "http://b/tagged"), "/r": redirect("/t"), "/t": html(`<p id=yes>`),
				"/own": redirect("/r#yes"), "/empty": redirect("/t#"), "/bad": redirect("/t#no"), "b/tagged": redirect("/t#_=_")},
			[]string{"error / /r#no missing_anchor", "error / /bad#yes missing_anchor", "error / /bad missing_anchor"},
		},
		"a loop is found though all its URLs are linked": {
			site{"/": links("/x", "/y", "/self"), "/x": redirect("/y"), "/y": redirect("/x"), "/self": redirect("/self")},
			[]string{"error / /x redirect_loop", "error / /y redirect_loop", "error / /self redirect_loop"},
		},
		"a chain is measured from each link": {chain, []string{"error / /0 redirect_loop"}},
		"a return with a cookie is no loop": {
			site{"/": links("/x#in"), "/x": testweb.InTurn(redirect("/set"), html("<p id=in>")), "/set": redirect("/x", "Set-Cookie", "a=b")}, nil,
		},
		"a redirect must lead somewhere": {
			site{"/": links("/old", "/blank", "/app", "/bad"), "/old": redirect("/gone"), "/blank": status(301), "/app": redirect("mailto:x"), "/bad": redirect("http://[")},
			[]string{"error / /old 404", "error / /blank 301", "error / /bad bad_response"},
		},
		"what may work in a browser is a warning": {
			site{"/": links("http://b/401", "http://b/403", "http://b/999", "http://b/410", "http://b/500", "http://b/barred", "/a/a/a/a/a/a/a/a/a/a"),
				"/401": status(401), "/403": status(403), "/999": status(999), "/410": status(410), "/500": status(500),
				"b/robots.txt": testweb.Text("User-agent: *\nDisallow: /barred")},
			[]string{"warning / http://b/401 401", "warning / http://b/403 403", "warning / http://b/999 999", "error / http://b/410 410",
				"error / http://b/500 500", "warning / http://b/barred robots", "warning / /a/a/a/a/a/a/a/a/a/a trap"},
		},
		"an unreachable host is an error": {
			site{"/": links("http://b/"), "b/robots.txt": refused}, []string{"error / http://b/ connect"},
		},
		"links are judged as written": {
			site{"/": links("http://[x", "mailto:x", "tel:1", "javascript:f()", "data:,x", "ftp://x/", "FILE:///x", `C:\x.doc`)},
			[]string{"error / http://[x invalid_url", "warning / FILE:///x local_file", `warning / C:\x.doc local_file`},
		},
		"link elements that browsers ignore are ignored": {
			site{"/": html(`<link rev=made href=me@x><link rel=PingBack href=/xmlrpc.php><link rel=manifest href=/m>`)}, []string{"error / /m 404"},
		},
		"links of outside pages and error pages are not ours": {
			site{"/": links("http://b/#x", "/gone"), "b/": html("<a id=x href=/deep></a><a href=#no></a>"),
				"/gone": testweb.Reply(404, "<a href=#no></a>", "Content-Type", "text/html")},
			[]string{"error / /gone 404"},
		},
		"a mail address that Cloudflare hides is no link": {
			site{"/": links("/cdn-cgi/l/email-protection#1071", "/cdn-cgi/l/email-protection", "/cdn-cgi/gone")}, []string{"error / /cdn-cgi/gone 404"},
		},
		"a fragment passes through a stub": {
			site{"/": links("/old#yes", "/old#no", "/old#own", "/dead#x", "/round#x", "http://b/old#yes", "http://b/old#no"), "/new": html("<p id=yes>"),
				"/old": html(`<meta http-equiv=refresh content="0; url=/r"><p id=own>`), "/r": redirect("/new"),
				"/dead": html(`<meta http-equiv=refresh content="0; url=/gone">`), "/round": html(`<meta http-equiv=refresh content="0; url=/about">`),
				"/about": html(`<meta http-equiv=refresh content="0; url=/round">`)},
			[]string{"error / /old#no missing_anchor", "error /dead /gone 404", "error / /round#x missing_anchor", "error / http://b/old#no missing_anchor"},
		},
		"an outside script may read a fragment": {
			site{"/": links("http://b/f#L12", "http://b/f#L3-L9", "http://b/f#gid=7", "http://b/f#Later", "http://b/app#any", "/f#L12"),
				"/f": html("<p>"), "/app": html(`<div id="root"></div><script src=app.js></script>`)},
			[]string{"error / http://b/f#Later missing_anchor", "error / /f#L12 missing_anchor"},
		},
		"a link is judged by the URL that is queued, and shown as written": {
			site{"/": links("/gone?utm_source=x", "/t?utm_source=x#no", "/t?utm_source=x"), "/t": links()},
			[]string{"error / /gone?utm_source=x 404", "error / /t?utm_source=x#no missing_anchor"},
		},
		"a seed that fails is an error, whatever the status": {site{"/": redirect("/in"), "/in": status(403)}, []string{"error / / 403"}},
	} {
		t.Run(name, func(t *testing.T) {
			assert.ElementsMatch(t, c.want, brief(check(t, testweb.New(c.site)).Result()))
		})
	}
}

func TestAHostThatOnlyThrottlesGivesWarnings(t *testing.T) {
	var targets []string
	for i := range 20 {
		targets = append(targets, fmt.Sprint("http://b/", i))
	}
	r := check(t, testweb.New(site{"a/": links(targets...), "b*": status(429)})).Result()
	assert.Zero(t, r.Errors)
	assert.EqualValues(t, 20, r.Warnings)
	assert.Contains(t, brief(r), "warning / http://b/19 host_down")
}

func TestAcceptAndExclude(t *testing.T) {
	web := testweb.New(site{"/": links("/403#x", "/old", "/skip", "/t#L1", "/t#no", "file:///skip"), "/403": status(403), "/old": redirect("/gone"), "/t": links()})
	r := check(t, web, func(c *crawler.Crawler, o *Options) {
		c.Exclude = []*regexp.Regexp{regexp.MustCompile(`skip$|#L\d`)}
		o.Accept = []int{302, 403}
	}).Result()
	assert.Equal(t, []string{"error / /old 404", "error / /t#no missing_anchor"}, brief(r))
	assert.Equal(t, "Checked 3 links on 2 pages: 2 errors, 0 warnings.\n"+
		"Not checked: 3 links to 3 URLs that the crawl left out or did not reach.\n"+
		"Not checked: the anchor of 1 link whose page was not read.", r.Summary())
}

func TestLinksThatWereNotFetchedAreCounted(t *testing.T) {
	pages := site{"/": links("/x", "/x#a", "/y"), "/x": html(`<meta name=robots content=nofollow><a href=/z></a>`), "/y": redirect("http://b/")}
	for name, c := range map[string]struct {
		set         setting
		links, urls int64
	}{
		"depth":   {func(c *crawler.Crawler, _ *Options) { c.MaxDepth = crawler.SeedsOnly }, 3, 2},
		"pages":   {func(c *crawler.Crawler, _ *Options) { c.MaxPages = 1 }, 3, 2},
		"offline": {func(_ *crawler.Crawler, o *Options) { o.Offline = true }, 1, 1},
	} {
		r := check(t, testweb.New(pages), c.set).Result()
		assert.Equal(t, []int64{c.links, c.urls}, []int64{r.Unfetched, r.UnfetchedURLs}, name)
	}
}

func TestAPageTooLargeToReadHasUnknownAnchors(t *testing.T) {
	large := html(strings.Repeat(" ", 2000))
	web := testweb.New(site{"/": links("/large#x", "http://b/large#x"), "/large": large})
	r := check(t, web, func(c *crawler.Crawler, _ *Options) { c.MaxBody = 1000 }).Result()
	assert.Equal(t, []string{"warning / /large#x too_large"}, brief(r))
	assert.EqualValues(t, 1, r.UnknownAnchors)
}

func TestASitemapsBrokenEntryIsNamed(t *testing.T) {
	web := testweb.New(site{"/": links(), "/sitemap.xml": testweb.Reply(200, "<urlset><url><loc>http://a/gone</loc></url></urlset>", "Content-Type", "text/xml")})
	r := check(t, web, func(c *crawler.Crawler, _ *Options) { c.Sitemaps = true }).Result()
	assert.Equal(t, []string{"error /sitemap.xml /gone 404"}, brief(r))
}

// metered counts the bytes of each body that are read.
type metered struct {
	*testweb.Web
	read map[string]*strings.Builder
}

func (m metered) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := m.Web.RoundTrip(req)
	if read := m.read[req.URL.String()]; read != nil {
		resp.Body = io.NopCloser(io.TeeReader(resp.Body, read))
	}
	return resp, err
}

func TestOnlyBodiesThatMayBeNeededAreRead(t *testing.T) {
	long := strings.Repeat(" ", 4*glanceBytes) + "<p id=end>"
	announced := func(kind string) http.HandlerFunc {
		return testweb.Reply(200, long, "Content-Type", kind, "Content-Length", fmt.Sprint(len(long)))
	}
	limits := map[string]int{"http://a/js": 0, "http://b/css": 0, "http://b/long": 0, "http://b/chunked": 2 * glanceBytes}
	web := metered{testweb.New(site{
		"a/":     html(`<script src=/js></script><link rel=stylesheet href=//b/css><a href=//b/long></a><a href=//b/chunked></a><a href=//b/short></a><a href=//b/old#no></a><a href=/later></a>`),
		"/later": testweb.After(time.Second, links("http://b/short#no", "http://b/long#no")),
		"/js":    announced("text/javascript"), "/css": announced("text/css"), "/long": announced("text/html"), "/chunked": html(long),
		"/short": html("<p>"), "/old": redirect("/wanted"), "/wanted": announced("text/html"),
	}), map[string]*strings.Builder{}}
	for url := range limits {
		web.read[url] = new(strings.Builder)
	}
	r := check(t, web).Result()
	for url, limit := range limits {
		assert.Len(t, web.Hits(url), 1, url)
		assert.LessOrEqual(t, web.read[url].Len(), limit, url)
	}
	assert.ElementsMatch(t, []string{"error / http://b/old#no missing_anchor", "error /later http://b/short#no missing_anchor"}, brief(r))
	assert.EqualValues(t, 1, r.UnknownAnchors)
}

func TestOutsideHostsGetOneRequestAtATime(t *testing.T) {
	web := testweb.New(site{"a/": links("http://b/1", "http://b/2", "http://b/3"), "b*": testweb.After(time.Second, links())})
	check(t, web, func(c *crawler.Crawler, _ *Options) { c.PerHost = 8 })
	assert.Len(t, web.Pages(), 4)
	assert.Equal(t, 1, web.MostOpen())
}

func TestLinksThatAreKnownToBeFineAreNotKept(t *testing.T) {
	checker := check(t, testweb.New(site{"*": testweb.Tree(200)}))
	assert.EqualValues(t, 399, checker.Result().Links)
	parents := 0
	for range checker.open.All() {
		parents++
	}
	assert.Equal(t, 40, parents)
	assert.Empty(t, checker.wanted)
}

// Random sites answer in random order, and must give what walking each link on its own gives.
func TestFindingsDoNotDependOnOrder(t *testing.T) {
	const size = 10
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 0))
		path := func() string { return strings.TrimSuffix(fmt.Sprint("/", random.IntN(size)), "0") }
		pages, redirects, holds := site{}, map[string]string{}, map[string][]string{}
		for i := range size {
			page := strings.TrimSuffix(fmt.Sprint("/", i), "0")
			handler := status(404)
			if kind := random.IntN(5); kind > 2 && i > 0 {
				redirects[page] = path()
				handler = redirect(redirects[page])
			} else if kind > 0 || i == 0 {
				body := "<p id=yes>"
				for range 5 {
					link := path() + []string{"", "#yes", "#no"}[random.IntN(3)]
					holds[page], body = append(holds[page], link), body+"<a href="+link+"></a>"
				}
				handler = html(body)
			}
			pages[page] = testweb.After(time.Duration(random.IntN(9))*time.Second, handler)
		}

		var want []string
		walked := map[string]bool{}
		for reached := []string{"/"}; len(reached) > 0; reached = reached[1:] {
			page := reached[0]
			if walked[page] {
				continue
			}
			walked[page] = true
			for _, link := range slices.Compact(slices.Sorted(slices.Values(holds[page]))) {
				end, fragment, _ := strings.Cut(link, "#")
				for hops := 0; redirects[end] != "" && hops < size; hops++ {
					end = redirects[end]
				}
				reached = append(reached, end)
				switch prefix := "error " + page + " " + link; {
				case redirects[end] != "":
					want = append(want, prefix+" redirect_loop")
				case holds[end] == nil:
					want = append(want, prefix+" 404")
				case fragment == "no":
					want = append(want, prefix+" missing_anchor")
				}
			}
		}
		got := check(t, testweb.New(pages), func(c *crawler.Crawler, _ *Options) { c.PerHost = 4 })
		require.ElementsMatch(t, want, brief(got.Result()), "seed %d", seed)
	}
}

func TestTheAnswerToAPostSaysNothingOfALink(t *testing.T) {
	web := testweb.New(site{"/": links("/form"), "/form": func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			w.WriteHeader(http.StatusBadRequest)
		}
	}})
	checker := check(t, web, func(_ *crawler.Crawler, o *Options) {
		o.Observe = func(v *Visit) error {
			return v.FollowRequest(crawler.Request{Method: http.MethodPost, URL: "/form"}, crawler.Priority(-1))
		}
	})
	assert.Empty(t, brief(checker.Result()))
}

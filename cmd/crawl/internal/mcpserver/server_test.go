package mcpserver

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/crawler"
	. "github.com/crawl/crawl/internal/testweb"
	"github.com/crawl/crawl/job"
)

// A client is the SDK's own, connected to a server.
type client struct {
	*mcp.ClientSession
	t *testing.T
}

func connect(t *testing.T, s *Server) client {
	near, far := mcp.NewInMemoryTransports()
	var serving sync.WaitGroup
	serving.Go(func() { _ = s.Serve(t.Context(), far) })
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), near, nil)
	require.NoError(t, err)
	t.Cleanup(func() {
		_ = session.Close()
		serving.Wait()
	})
	return client{session, t}
}

func setting(set func(*crawler.Crawler)) []crawler.Plugin {
	return []crawler.Plugin{{Configure: func(c *crawler.Crawler) error { set(c); return nil }}}
}

// onSite runs a test on a fake clock, with a site in place of the network.
func onSite(t *testing.T, spec job.Spec, site Site, test func(client, *Web)) {
	synctest.Test(t, func(t *testing.T) {
		web := New(site)
		test(connect(t, &Server{Spec: spec, Plugins: setting(func(c *crawler.Crawler) { c.Transport = web })}), web)
	})
}

// call takes its arguments as the fields of a JSON object, after the url.
func (c client) call(tool, url string, fields ...string) (text string, failed bool) {
	c.t.Helper()
	result, err := c.CallTool(c.t.Context(), params(tool, url, fields...))
	require.NoError(c.t, err)
	require.Len(c.t, result.Content, 1)
	return result.Content[0].(*mcp.TextContent).Text, result.IsError
}

func params(tool, url string, fields ...string) *mcp.CallToolParams {
	object := strings.Join(append([]string{fmt.Sprintf(`"url":%q`, url)}, fields...), ",")
	return &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage("{" + object + "}")}
}

func (c client) answer(tool, url string, fields ...string) string {
	c.t.Helper()
	text, failed := c.call(tool, url, fields...)
	require.False(c.t, failed, text)
	return text
}

func (c client) refusal(tool, url string, fields ...string) string {
	c.t.Helper()
	text, failed := c.call(tool, url, fields...)
	require.True(c.t, failed, text)
	return text
}

var tools = []string{"check_links", "crawl_site", "map_site", "read_page"}

const home = "https://a.test/"

var shop = Site{
	"/":            HTML(`<title>Tea</title><nav><a href=/docs/>Docs</a></nav><main><h1>Kettle</h1><p>It boils <b>water</b>. <a href=/gone>Spares</a></main>`),
	"/docs/":       HTML(`<title>Manual</title><main><h1>Use</h1><p>Fill it first. <a href="/#lid">Lid</a></main>`),
	"/old":         Redirect("https://b.test/docs/"),
	"/stub":        HTML(`<meta http-equiv=refresh content="0; url=/docs/">`),
	"/loop":        Redirect("/loop"),
	"/orphan":      HTML(`<title>Orphan</title>`),
	"/notes.txt":   Text("plain *notes*"),
	"/data.json":   Reply(200, `{"a":1}`, "Content-Type", "application/json"),
	"/photo":       Reply(200, "\x89PNG", "Content-Type", "image/png"),
	"/broken":      Reply(500, "oops"),
	"/robots.txt":  Text("User-agent: *\nDisallow: /secret"),
	"/sitemap.xml": Reply(200, `<urlset><url><loc>https://a.test/orphan</loc></url></urlset>`, "Content-Type", "application/xml"),
}

func TestEachToolIsListedWithItsLimits(t *testing.T) {
	listed, err := connect(t, new(Server)).ListTools(t.Context(), nil)
	require.NoError(t, err)
	var names []string
	for _, tool := range listed.Tools {
		names = append(names, tool.Name)
		schema, err := json.Marshal(tool.InputSchema)
		require.NoError(t, err)
		assert.Contains(t, string(schema), `"required":["url"]`)
		assert.Contains(t, string(schema), `"default":20000`)
		assert.NotContains(t, string(schema), "null")
		assert.True(t, tool.Annotations.ReadOnlyHint)
	}
	assert.Equal(t, tools, names)
}

func TestReadPage(t *testing.T) {
	onSite(t, job.Spec{}, shop, func(c client, web *Web) {
		assert.Equal(t, "URL: https://a.test/\nTitle: Tea\n\n# Kettle\n\nIt boils **water**. [Spares](https://a.test/gone)", strings.TrimSpace(c.answer("read_page", "a.test")))
		assert.Equal(t, []string{home}, web.Pages())
		for path, want := range map[string]string{"old": "URL: https://b.test/docs/\nTitle: Manual", "notes.txt": "plain *notes*",
			"data.json": `{"a":1}`, "orphan": "no text", "stub": "on to https://a.test/docs/", "sitemap.xml": "<urlset>"} {
			assert.Contains(t, c.answer("read_page", home+path), want)
		}
		for path, want := range map[string]string{"gone": "404", "broken": "500", "photo": "image/png", "secret": "robots.txt", "loop": "redirect"} {
			assert.Contains(t, c.refusal("read_page", home+path), want)
		}
		assert.Len(t, web.Hits(home+"robots.txt"), 1, "calls share what they know of a host")
	})
}

func TestMapSite(t *testing.T) {
	onSite(t, job.Spec{}, shop, func(c client, _ *Web) {
		text := c.answer("map_site", home)
		for _, line := range []string{" Tea", "docs/ Manual", "orphan Orphan", "gone (status 404 Not Found)"} {
			assert.Contains(t, text, "\n"+home+line+"\n")
		}
		assert.NotContains(t, text, "Incomplete")
		assert.NotContains(t, c.answer("map_site", home, `"exclude":["docs"]`), "Manual")
		assert.NotContains(t, c.answer("map_site", home+"docs/", `"scope":"path"`), "Tea")
	})
}

func TestCrawlSite(t *testing.T) {
	onSite(t, job.Spec{}, shop, func(c client, _ *Web) {
		text := c.answer("crawl_site", home)
		assert.Regexp(t, `(?s)^Crawled 3 URLs.*# Kettle.*---\nURL: https://a.test/docs/\nTitle: Manual\n\n# Use.*/gone\n\nNot read: status 404`, text)
		assert.NotContains(t, text, "Incomplete")
	})
}

func TestCheckLinks(t *testing.T) {
	onSite(t, job.Spec{}, shop, func(c client, _ *Web) {
		text := c.answer("check_links", home)
		for _, want := range []string{"2 errors", home + "gone", "404", "#lid", "Spares"} {
			assert.Contains(t, text, want)
		}
	})
}

func TestFindingsKeepTheirCharactersAcrossWrites(t *testing.T) {
	var page strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&page, "<a href=/%d>%s</a>", i, strings.Repeat("茶", 30))
	}
	onSite(t, job.Spec{}, Site{"/": HTML(page.String())}, func(c client, _ *Web) {
		assert.Equal(t, 30_000, strings.Count(c.answer("check_links", home, `"max_pages":2000`, `"max_chars":200000`), "茶"))
	})
}

func TestALimitThatLeftSomethingOutIsNamed(t *testing.T) {
	slow := Site{"/robots.txt": Text(""), "/sitemap.xml": http.NotFound, "*": After(time.Second, Tree(1000))}
	onSite(t, job.Spec{MaxTime: 50 * time.Second}, slow, func(c client, _ *Web) {
		text := c.answer("crawl_site", home)
		assert.Equal(t, 20, strings.Count(text, "\nURL: "))
		assert.Contains(t, text, "[Incomplete: max_pages (20) left")
		for _, tool := range tools[:3] {
			assert.Contains(t, c.answer(tool, home, `"max_pages":3`), "[Incomplete: max_pages (3) left", tool)
			assert.Contains(t, c.answer(tool, home, `"depth":1`), "[Incomplete: depth (1) left", tool)
			assert.Contains(t, c.answer(tool, home, `"max_pages":1000`), "[Incomplete: the time limit (50s) left", tool)
		}
	})
}

func TestASiteThatNeverAnswersEndsAtTheTimeLimit(t *testing.T) {
	onSite(t, job.Spec{MaxTime: 5 * time.Second}, Site{"/": After(time.Hour, Links())}, func(c client, _ *Web) {
		for _, tool := range []string{"read_page", "crawl_site", "check_links"} {
			began := time.Now()
			assert.Contains(t, c.refusal(tool, home), "time limit of 5s", tool)
			assert.Less(t, time.Since(began), 6*time.Second)
		}
	})
}

var nextPart = regexp.MustCompile(`\n\n\[\d+% so far.*cursor ("[\w-]+")\.\]$`)

func TestThePartsOfAnAnswerAddUpWithNoNewRequests(t *testing.T) {
	long := strings.Repeat("Some wörds.\n", 500) + strings.Repeat("茶", 3000)
	onSite(t, job.Spec{}, Site{"/": Reply(200, long, "Content-Type", "text/plain; charset=utf-8")}, func(c client, web *Web) {
		var whole string
		for cursor := `""`; cursor != ""; {
			part := c.answer("read_page", home, `"max_chars":1000`, `"cursor":`+cursor)
			if cursor = ""; nextPart.MatchString(part) {
				cursor = nextPart.FindStringSubmatch(part)[1]
				assert.Contains(t, c.refusal("map_site", home, `"cursor":`+cursor), "cursor")
			}
			part = nextPart.ReplaceAllString(part, "")
			assert.LessOrEqual(t, len(part), 1000)
			assert.True(t, utf8.ValidString(part))
			whole += part
		}
		assert.Equal(t, "URL: "+home+"\n\n"+long, whole)
		assert.Len(t, web.Pages(), 1)

		oldest := nextPart.FindStringSubmatch(c.answer("read_page", home, `"max_chars":1000`))[1]
		for range keptAnswers {
			c.answer("read_page", home, `"max_chars":1000`)
		}
		assert.Contains(t, c.refusal("read_page", home, `"cursor":`+oldest), "forgotten")
	})
}

func TestAnAnswerIsBounded(t *testing.T) {
	site := Site{"/": Links("/1", "/2", "/3", "/4"), "/robots.txt": Text(""), "*": Text(strings.Repeat("word ", 1<<20))}
	onSite(t, job.Spec{}, site, func(c client, _ *Web) {
		text := c.answer("crawl_site", home)
		assert.Less(t, len(text), 20_500)
		assert.Contains(t, text, "[Incomplete: the answer reached its limit of 8 MiB")
	})
}

func TestBadArgumentsAreExplained(t *testing.T) {
	onSite(t, job.Spec{}, shop, func(c client, web *Web) {
		for field, want := range map[string]string{`"max_pages":0`: "max_pages", `"max_pages":100000`: "max_pages", `"scope":"any"`: "scope",
			`"include":["("]`: "include", `"output":"a.jsonl"`: "output", `"cursor":"x"`: "cursor", `"depth":-1`: "depth"} {
			assert.Contains(t, c.refusal("crawl_site", home, field), want)
		}
		assert.Empty(t, web.Requests())
	})
}

func TestNoToolReadsAFolder(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	require.NoError(t, os.Mkdir("public", 0o700))
	require.NoError(t, os.WriteFile("public/index.html", []byte("<title>Local</title>Local"), 0o600))
	onSite(t, job.Spec{AllowPrivate: true}, shop, func(c client, _ *Web) {
		for _, tool := range tools {
			for _, url := range []string{"", ".", "./public", filepath.Join(dir, "public"), "file://" + dir + "/public/index.html", "file:public", "ftp://a.test/"} {
				assert.Contains(t, c.refusal(tool, url), "http or https", url)
			}
			assert.NotContains(t, c.answer(tool, "public"), "Local")
		}
	})
	left, _ := filepath.Glob("*")
	assert.Equal(t, []string{"public"}, left)
}

func TestPrivateAddressesAreRefusedUnlessAllowed(t *testing.T) {
	public, private := netip.MustParseAddr("93.184.216.34"), netip.MustParseAddr("10.0.0.7")
	for _, allowed := range []bool{false, true} {
		// Every connection goes to one of these two servers, whatever its address.
		inside := New(Site{"/": HTML("<title>Payroll</title>Payroll")})
		outside := New(Site{"/": Redirect("http://inside.test/"), "/links": Links("http://inside.test/")})
		servers := map[netip.Addr]string{public: outside.Serve(t), private: inside.Serve(t)}
		t.Setenv("HTTP_PROXY", map[bool]string{false: servers[private]}[allowed])
		c := connect(t, &Server{Spec: job.Spec{AllowPrivate: allowed}, Plugins: setting(func(c *crawler.Crawler) {
			c.Lookup = func(_ context.Context, name string) ([]netip.Addr, error) {
				return []netip.Addr{map[bool]netip.Addr{true: public, false: private}[name == "outside.test"]}, nil
			}
			c.Dial = func(ctx context.Context, to netip.AddrPort) (net.Conn, error) {
				return new(net.Dialer).DialContext(ctx, "tcp", strings.TrimPrefix(servers[to.Addr()], "http://"))
			}
		})})
		for _, url := range []string{"http://inside.test/", "http://10.0.0.7/", "http://outside.test/"} {
			if allowed {
				assert.Contains(t, c.answer("read_page", url), "Payroll")
				continue
			}
			for _, tool := range tools {
				text, _ := c.call(tool, url)
				assert.Contains(t, text, "private", tool, url)
			}
		}
		c.answer("check_links", "http://outside.test/links")
		assert.Equal(t, allowed, len(inside.Requests()) > 0)
	}
}

func TestACancelledCallStopsItsCrawl(t *testing.T) {
	onSite(t, job.Spec{}, Site{"/robots.txt": Text(""), "*": After(time.Second, Tree(1000))}, func(c client, web *Web) {
		for _, tool := range tools {
			ctx, cancel := context.WithTimeout(c.t.Context(), 500*time.Millisecond)
			_, err := c.CallTool(ctx, params(tool, home))
			cancel()
			require.ErrorIs(t, err, context.DeadlineExceeded)
			synctest.Wait()
			asked := len(web.Requests())
			time.Sleep(time.Minute)
			assert.Len(t, web.Requests(), asked, tool)
		}
		assert.Contains(t, c.answer("read_page", home), "URL: "+home)
	})
}

func TestCallsAtOnceArePoliteTogether(t *testing.T) {
	onSite(t, job.Spec{}, Site{"/robots.txt": Text(""), "*": After(time.Second, Tree(10))}, func(c client, web *Web) {
		var calls sync.WaitGroup
		for _, tool := range tools {
			calls.Go(func() { c.answer(tool, home) })
		}
		calls.Wait()
		assert.Equal(t, 1, web.MostOpen())
	})
}

package robots

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/crawl/crawl/internal/urls"
)

const anyAgent = "User-agent: *\n"

var ruleCases = []struct{ name, body, allowed, refused string }{
	{"the longest match wins", anyAgent + "Disallow: /p\nAllow: /p/open", "/ /p/open/x /P", "/p /p/x"},
	{"allow wins a tie", anyAgent + "Disallow: /t\nAllow: /t", "/t", ""},
	{"patterns are anchored", anyAgent + "Disallow: /\nAllow: /$\nAllow: /a*b", "/ /axb/c /robots.txt", "/d/ /x/ab /?q"},
	{"wildcards", anyAgent + "Disallow: /*.pdf$\nDisallow: *?", "/a.pdf.html /apdf", "/a.pdf /a? /a?x=1"},
	{"escapes are normalised", anyAgent + "Disallow: /café\nDisallow: /%7Eme\nDisallow: /a%2fb\nDisallow: /t w\nDisallow: /*?f[",
		"/a/b /t", "/caf%c3%a9 /~me /%7eme /a%2Fb /t%20w /?f%5B /?f[1]"},
	{"a star or dollar can be literal", anyAgent + "Disallow: /a%2A\nDisallow: /b$c", "/ax /b", "/a* /b$c /b%24c"},
	{"bad lines spare the rest", "Disallow: /q\n" + anyAgent + "Crawl-delay: soon\nnonsense\nDisallow:\nDisallow /p # why", "/q", "/p"},
	{"our groups merge and replace the general one", anyAgent + "Disallow: /\nUser-agent: MyBot/2\nUser-agent: x\nDisallow: /p\nUser-agent: mybot\nDisallow: /q", "/r", "/p /q"},
	{"an empty group of ours allows all", anyAgent + "Disallow: /\nUser-agent: mybot", "/p", ""},
	{"names match whole", "User-agent: my\nUser-agent: mybot2\nDisallow: /", "/p", ""},
	{"a delay closes a heading", anyAgent + "Crawl-delay: 1\nUser-agent: other\nDisallow: /", "/p", ""},
	{"a sitemap does not", anyAgent + "Sitemap: /s\nUser-agent: other\nDisallow: /", "", "/p"},
	{"byte order mark and CR", "\ufeffUser-agent: *\rDisallow: /p\r\n", "/q", "/p"},
}

func TestRules(t *testing.T) {
	for _, c := range ruleCases {
		t.Run(c.name, func(t *testing.T) {
			rules := Parse([]byte(c.body), "myBOT")
			wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes([]byte(c.body))
			require.NoError(t, err)
			for _, r := range []*Rules{rules, Parse(rules.Text(), "another"), Parse(wide, "mybot")} {
				for target := range strings.FieldsSeq(c.allowed) {
					assert.True(t, r.Allowed(target), target)
				}
				for target := range strings.FieldsSeq(c.refused) {
					assert.False(t, r.Allowed(target), target)
				}
			}
		})
	}
}

func TestNilAllowsAll(t *testing.T) {
	var r *Rules
	assert.True(t, r.Allowed("/"))
	assert.True(t, Parse(r.Text(), "a").Allowed("/"))
	assert.Zero(t, r.Size())
}

func TestDelayAndSitemaps(t *testing.T) {
	for value, want := range map[string]time.Duration{
		"0.4": 400 * time.Millisecond, "1,5": 1500 * time.Millisecond, "86400": 24 * time.Hour,
		"1e999": 1e6 * time.Second, "-1": 0, "NaN": 0, "soon": 0,
	} {
		r := Parse([]byte("Sitemap: https://a/s.xml\nUser-agent: x\nCrawl-delay: 9\n"+anyAgent+"Crawl-delay: "+value), "me")
		assert.Equal(t, want, r.Delay, value)
		assert.Equal(t, want, Parse(r.Text(), "x").Delay, value)
		assert.Equal(t, []string{"https://a/s.xml"}, r.Sitemaps)
	}
}

func TestALineCutByTheLimitIsDropped(t *testing.T) {
	const head, cut = anyAgent + "Disallow: /a\n#", "\nDisallow: /"
	body := []byte(head + strings.Repeat("x", MaxBytes-len(head)-len(cut)) + cut + "private\nDisallow: /b\n")
	for _, read := range [][]byte{body, body[:MaxBytes]} {
		r := Parse(read, "me")
		assert.False(t, r.Allowed("/a"))
		assert.True(t, r.Allowed("/b"))
	}
}

func manyRules(format string) *Rules {
	body := []byte(anyAgent)
	for i := 0; len(body) < MaxBytes; i++ {
		body = fmt.Appendf(body, "Disallow: "+format+"\n", i)
	}
	return Parse(body, "me")
}

func TestHostileWildcardsAreBounded(t *testing.T) {
	long := "/" + strings.Repeat("a", 4000)
	r := manyRules("/*a*a*a*a*a*a*a*a*b%d*c")
	assert.Less(t, r.Size(), 8<<20)
	assert.True(t, r.Allowed(long))
	assert.False(t, r.Allowed("/aaaaaaaab9999c"), "a rule past the room for regexps still counts")

	nearMisses := Parse([]byte(anyAgent+strings.Repeat("Disallow: /*b*a*a*a*a*a*a*a\n", 15_000)), "me")
	assert.False(t, nearMisses.Allowed(long+"b"), "too costly to judge")
	assert.True(t, nearMisses.Allowed(long))
}

func TestUsualRulesCostNoAllocation(t *testing.T) {
	r := Parse([]byte(anyAgent+"Disallow: /private\nDisallow: /café\nDisallow: /*.pdf$\nDisallow: /*?sort="), "me")
	assert.Zero(t, testing.AllocsPerRun(5, func() {
		r.Allowed("/private/a")
		r.Allowed("/a/page/with/a/long/name/caf%c3%a9.html?page=2")
	}))
}

// matchesByDefinition is the RFC's matching, at its plainest and slowest.
func matchesByDefinition(pattern, target string) bool {
	switch {
	case pattern == "" || pattern == "$":
		return pattern == "" || target == ""
	case pattern[0] == '*':
		return matchesByDefinition(pattern[1:], target) || target != "" && matchesByDefinition(pattern, target[1:])
	}
	return target != "" && pattern[0] == target[0] && matchesByDefinition(pattern[1:], target[1:])
}

func TestRulesAgreeWithTheDefinition(t *testing.T) {
	patterns, targets := rapid.StringMatching(`[/*][ab/.?*]{0,4}\$?`), rapid.StringMatching(`/[ab/.?]{0,6}`)
	for seed := 0; seed < 15_000; seed += 5 {
		body, target, want, longest := anyAgent, targets.Example(seed), true, 0
		for i, key := range []string{"Disallow", "Disallow", "Allow", "Allow"} {
			pattern := patterns.Example(seed + 1 + i)
			body += key + ": " + pattern + "\n"
			if len(pattern) >= longest && matchesByDefinition(pattern, target) {
				want, longest = key == "Allow", len(pattern)
			}
		}
		require.Equal(t, want, Parse([]byte(body), "me").Allowed(target), "%s%s", body, target)
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range ruleCases {
		f.Add([]byte(c.body), "mybot", "/p/caf%c3%a9.pdf")
	}
	f.Fuzz(func(t *testing.T, body []byte, agent, path string) {
		rules := Parse(body, agent)
		again := Parse(rules.Text(), "another")
		require.Equal(t, rules.Delay, again.Delay)
		require.Equal(t, string(rules.Text()), string(again.Text()))
		require.GreaterOrEqual(t, rules.Delay, time.Duration(0))
		canonical, _, err := urls.ParseSeed("http://a/" + path)
		require.NoError(t, err)
		target := urls.Target(canonical)
		require.Equal(t, rules.Allowed(target), again.Allowed(target))
		require.Equal(t, rules.Allowed(target), rules.Allowed(string(appendNormal(nil, target))))
		NoFollow([]string{string(body)}, agent)
	})
}

func TestGoogleVectors(t *testing.T) {
	folder := os.Getenv("CRAWL_VECTORS")
	if folder == "" {
		t.Skip("set CRAWL_VECTORS to a folder that holds robots.json")
	}
	data, err := os.ReadFile(filepath.Join(folder, "robots.json"))
	require.NoError(t, err)
	var cases []struct {
		Name, Agent, URL string
		Robots           []byte
		Allow            bool
	}
	require.NoError(t, json.Unmarshal(data, &cases))
	var missed []string
	for _, c := range cases {
		canonical, _, err := urls.ParseSeed(c.URL)
		require.NoError(t, err)
		if Parse(c.Robots, c.Agent).Allowed(urls.Target(canonical)) != c.Allow {
			missed = append(missed, c.Name+" "+c.URL)
		}
	}
	t.Logf("%d of %d", len(cases)-len(missed), len(cases))
	assert.GreaterOrEqual(t, len(cases)-len(missed), 119)
	// These expect escapes to be compared as written. RFC 9309 normalises them.
	assert.ElementsMatch(t, []string{
		"non-ascii-paths.textproto#2 http://foo.bar/foo/bar/ツ",
		"non-ascii-paths.textproto#3 http://foo.bar/foo/bar/ツ",
		"non-ascii-paths.textproto#4 http://foo.bar/foo/bar/baz",
	}, missed)
}

func TestName(t *testing.T) {
	for userAgent, want := range map[string]string{"crawl/1.0 (+x)": "crawl", " My Bot/2": "My", "bot": "bot", "": ""} {
		assert.Equal(t, want, Name(userAgent))
	}
}

func TestNoFollow(t *testing.T) {
	for value, want := range map[string]bool{
		"nofollow":                      true,
		"noindex, NoFollow":             true,
		"noindex nofollow":              true,
		"none":                          true,
		"MyBot: noindex, nofollow":      true,
		"other: noindex, mybot: none":   true,
		"max-snippet: 20, nofollow":     true,
		"noindex":                       false,
		"other: noindex, nofollow":      false,
		"max-image-preview: none":       false,
		"mybot: max-image-preview:none": false,
		"unavailable_after: Fri, 25 Jun 2010 15:00:00 PST, nofollow": true,
	} {
		assert.Equal(t, want, NoFollow([]string{"other: all", value}, "mybot"), value)
	}
}

func BenchmarkAllowed(b *testing.B) {
	r := Parse([]byte(anyAgent+"Disallow: /private\nDisallow: /tmp/\nAllow: /tmp/open\nDisallow: /*.pdf$"), "me")
	b.ReportAllocs()
	for b.Loop() {
		r.Allowed("/3/library/functions.html")
	}
}

func TestABotIsKnownByItsNameInABrowsersString(t *testing.T) {
	for userAgent, name := range map[string]string{
		"Mozilla/5.0 (compatible; TeaBot/1.2; +https://example.com/bot)":                      "TeaBot",
		"Mozilla/5.0 AppleWebKit/537.36 (KHTML, like Gecko; compatible; Kettle-Reader)":       "Kettle-Reader",
		"Mozilla/5.0 (X11; Linux x86_64) Chrome/120.0 Safari/537.36 TeaCrawler/1.0":           "TeaCrawler",
		"Mozilla/5.0 (compatible; MSIE 9.0; Windows NT 6.1)":                                  "Mozilla",
		"Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0 (+http://a/)": "Mozilla",
	} {
		assert.Equal(t, name, Name(userAgent))
	}
}

package audit

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/crawl/crawl/internal/testweb"
)

// An example is a site on which a rule fires, with every finding that it gets, and a near miss that gets none of that rule.
type example struct {
	fires site
	want  string
	miss  site
}

// edited is an example on the home page alone. Both edits replace the same text.
func edited(rule, old, fires, miss string) example {
	with := func(text string) site {
		return site{"/": page("/", old, text), "/i.png": testweb.Reply(200, "x", "Content-Type", "image/png"), "/x": page("/x")}
	}
	return example{with(fires), rule + " /", with(miss)}
}

// withX is a site whose home page links to one other.
func withX(edits ...string) site { return site{"/": home("/x"), "/x": page("/x", edits...)} }

func plus(s site, more site) site {
	maps.Copy(s, more)
	return s
}

const (
	noIndexTag = "<meta name=robots content=noindex>"
	ownLink    = `<link rel=canonical href="https://a/x">`
	homeTitle  = "All about /</title>"
	homeBlurb  = "What there is to know about buying, storing and brewing /"
)

func canonical(path string) string { return `<link rel=canonical href="https://a` + path + `">` }

func hreflang(codesAndPaths ...string) (tags string) {
	for pair := range slices.Chunk(codesAndPaths, 2) {
		tags += fmt.Sprintf(`<link rel="alternate" hreflang="%s" href="https://a%s"/>`, pair[0], pair[1])
	}
	return tags
}

func translated(homeTags, otherTags string) site {
	return site{"/": page("/", "HEAD", homeTags), "/x": page("/x", "HEAD", otherTags)}
}

// chain is a site whose last page is n clicks deep, though a sitemap lists them all.
func chain(n int) site {
	s, paths := site{"/": home("/1")}, []string{"/"}
	for i := 1; i <= n; i++ {
		path := fmt.Sprint("/", i)
		s[path], paths = page(path, "BODY", anchors(fmt.Sprint("/", min(i+1, n)))), append(paths, path)
	}
	return plus(s, site{"/sitemap.xml": sitemapOf(paths...)})
}

// hiding is a site of ten pages and the home page, of which n are noindex.
func hiding(n int, prefix string) site {
	s, paths := site{}, []string(nil)
	for i := range 10 {
		path := fmt.Sprint(prefix, i)
		s[path], paths = page(path, "HEAD", strings.Repeat(noIndexTag, min(1, max(0, n-i)))), append(paths, path)
	}
	return plus(s, site{"/": home(paths...)})
}

func withImage(size int) site {
	return site{"/": page("/", "BODY", `<img src=/i.png alt="" width=1 height=1>`), "/i.png": testweb.Reply(200, strings.Repeat("x", size), "Content-Type", "image/png")}
}

func sharing(common, own int) site {
	text := func(path string) string { return prose("common", common) + prose(path, own) }
	return site{"/": home("/x", "/y"), "/x": page("/x", "PROSE", text("/x")), "/y": page("/y", "PROSE", text("/y"))}
}

func linkingTo(link string, more site) site {
	return plus(site{"/": home(link), "/x": page("/x", "<p>", "<p id=yes>")}, more)
}

func examples() map[string]example {
	pair, notFound := hreflang("en", "/", "de", "/x"), serve("<title>Sorry</title><h1>Not here</h1>"+prose("404", 30))
	inSitemap := strings.ReplaceAll(pair, "<link", "<xhtml:link")
	return map[string]example{
		"broken_link": edited("broken_link", "HEAD", "<link rel=stylesheet href=/gone>",
			`<link rel=pingback href=/gone><link rel=alternate type=application/rss+xml href=/gone><link rel=shortlink href=/gone>`),
		"missing_anchor": {linkingTo("/x#no", nil), "missing_anchor /", linkingTo("/x#yes", nil)},
		"redirect_loop":  {linkingTo("/r", site{"/r": moved("/s"), "/s": moved("/r")}), "redirect_loop /", linkingTo("/r", site{"/r": moved("/x")})},
		"blocked_link": {linkingTo("https://b/", site{"b/": testweb.Reply(403, "")}), "blocked_link /",
			linkingTo("/admin", site{"/robots.txt": testweb.Text("User-agent: *\nDisallow: /admin")})},
		"redirect_chain": {linkingTo("/r", site{"/r": moved("/s"), "/s": moved("/x")}), "redirect_chain /",
			linkingTo("https://b/r", site{"/r": moved("/s"), "/s": moved("/x")})},
		"link_to_redirect": {linkingTo("/r", site{"/r": moved("/x")}), "link_to_redirect /", linkingTo("/r", site{"/r": testweb.Redirect("/x")})},
		"orphan": {site{"/": home(), "/x": page("/x", "BODY", anchors("/x")), "/sitemap.xml": sitemapOf("/", "/x")}, "orphan /x",
			linkingTo("/r", site{"/r": moved("/x"), "/sitemap.xml": sitemapOf("/", "/x")})},
		"deep_page":         {chain(5), "deep_page /5", chain(4)},
		"internal_nofollow": edited("internal_nofollow", "BODY", "<a rel=nofollow href=/x>x</a>", "<a rel=nofollow href=//b/x>x</a><a rel=nofollow href=/x?reply=1>x</a>"),

		"canonical_broken": {withX(ownLink, canonical("/gone")), "canonical_broken /x", withX(ownLink, canonical("/"))},
		"canonical_conflict": {site{"/": serve(sound("/"), "Link", `<https://a/x>; rel="canonical"`), "/x": page("/x")}, "canonical_conflict /",
			site{"/": serve(sound("/", "HEAD", canonical("/")), "Link", `<https://a/>; rel="canonical"`)}},
		"metadata_outside_head": {withX(ownLink, "<div></div>"+ownLink), "metadata_outside_head /x",
			withX(ownLink, `<noscript><img src="data:,"></noscript>`+ownLink, "BODY", "<svg><title>icon</title></svg>")},
		"site_noindex": {hiding(9, "/p"), "site_noindex /", hiding(10, "/Special:")},
		"soft_404":     {linkingTo("/old", site{"*": notFound}), "soft_404 /old", linkingTo("/x", site{"*": notFound})},
		"canonical_chain": {plus(withX(ownLink, canonical("/y")), site{"/y": page("/")}), "canonical_chain /x",
			plus(withX(ownLink, canonical("/y")), site{"/y": page("/y")})},
		"canonical_relative": edited("canonical_relative", `"https://a/"`, "/", "HTTPS://a/"),
		"sitemap_not_indexable": {plus(withX("HEAD", noIndexTag), site{"/r": moved("/"), "/copy": page("/"), "/sitemap.xml": sitemapOf("/", "/x", "/r", "/copy", "/gone")}),
			"sitemap_not_indexable /copy, sitemap_not_indexable /gone, sitemap_not_indexable /r, sitemap_not_indexable /x",
			plus(withX("HEAD", "<meta name=otherbot content=noindex>"), site{"/sitemap.xml": sitemapOf("/", "/x")})},
		"sitemap_invalid": {site{"/": home(), "/robots.txt": testweb.Text("Sitemap: https://a/gone.xml\nSitemap: https://a/bad.xml"), "/bad.xml": testweb.Text("<urlset><url><loc>/</loc></url></urlset>")},
			"sitemap_invalid /bad.xml, sitemap_invalid /gone.xml", site{"/": home(), "/sitemap.xml": notFound}},
		"robots_invalid": {site{"/": home(), "/robots.txt": testweb.Text("Disallow: /a\nUser-agent: *\nDisalow: /b\nAllow: c")},
			"robots_invalid /robots.txt, robots_invalid /robots.txt, robots_invalid /robots.txt",
			site{"/": home(), "/robots.txt": testweb.Text("\ufeff# hello\r\nUser-agent: *\r\nDisallow:\r\nHost: a # old\r\n")}},
		"noindex":           {plus(withX(), site{"/x": serve(sound("/x"), "X-Robots-Tag", "none")}), "noindex /x", withX("HEAD", `<meta name=robots content="max-image-preview: none">`)},
		"meta_refresh":      {withX("HEAD", `<meta http-equiv=refresh content="0; url=/">`), "meta_refresh /x", withX("HEAD", "<meta http-equiv=refresh content=300>")},
		"canonical_missing": {withX(ownLink, ""), "canonical_missing /x", plus(withX(), site{"/x": serve(sound("/x", ownLink, ""), "Link", "<https://a/x>; rel=canonical")})},
		"not_in_sitemap":    {plus(withX(), site{"/sitemap.xml": sitemapOf("/")}), "not_in_sitemap /x", withX()},

		"hreflang_invalid": edited("hreflang_invalid", "HEAD", hreflang("en-UK", "/"), hreflang("EN-gb", "/", "zh-Hant-TW", "/", "x-default", "/")),
		"hreflang_broken":  {site{"/": page("/", "HEAD", pair)}, "hreflang_broken /", translated(pair, pair)},
		"hreflang_no_return": {translated(pair, ""), "hreflang_no_return /",
			plus(translated(pair, ""), site{"/sitemap.xml": sitemapOf("/", "/x "+inSitemap)})},
		"hreflang_no_self": {translated(pair, hreflang("en", "/")), "hreflang_no_self /x",
			plus(translated(pair, ""), site{"/x": serve(sound("/x", "HEAD", hreflang("en", "/")), "Link", `<https://a/x>; rel="alternate"; hreflang="de"`)})},

		"title_missing":   {withX("All about /x", " "), "title_missing /x", withX("All about /x", "", "HEAD", noIndexTag)},
		"title_duplicate": {withX("All about /x", "All about /"), "title_duplicate /, title_duplicate /x", linkingTo("/?print", site{"/?print": page("/")})},
		"title_long":      edited("title_long", homeTitle, strings.Repeat("é", 61)+"</title>", strings.Repeat("é", 60)+"</title>"),
		"title_short":     edited("title_short", homeTitle, "Tea times</title>", "お茶の淹れ方</title>"),

		"description_missing": edited("description_missing", "name=description", "name=summary", "name=Description"),
		"description_duplicate": {withX("brewing /x", "brewing /"), "description_duplicate /, description_duplicate /x",
			site{"/": page("/", "HEAD", pair), "/x": page("/x", "HEAD", pair, "brewing /x", "brewing /")}},
		"description_long":  edited("description_long", homeBlurb, strings.Repeat("a", 161), strings.Repeat("a", 160)),
		"description_short": edited("description_short", homeBlurb, strings.Repeat("a", 49), strings.Repeat("a", 50)),

		"h1_missing":        edited("h1_missing", "<h1>Tea", "<h1> ", "<h1><img src=/i.png alt=Tea width=1 height=1>"),
		"h1_multiple":       edited("h1_multiple", "BODY", "<h1>More</h1>", "<template><h1>More</h1></template>"),
		"heading_order":     edited("heading_order", "BODY", "<h3>a</h3>", "<h2>a</h2><h3>b</h3><h4>c</h4><h2>d</h2>"),
		"thin_page":         edited("thin_page", "PROSE", prose("", 190)+"<nav>"+prose("", 50)+"</nav>", strings.Repeat("茶", 200)),
		"duplicate_content": {sharing(300, 0), "duplicate_content /x, duplicate_content /y", sharing(300, 1)},
		"near_duplicate":    {sharing(500, 5), "near_duplicate /x, near_duplicate /y", sharing(300, 100)},

		"mixed_content": edited("mixed_content", "BODY", "<script src=http://b/i.png></script>", anchors("http://b/i.png")),
		"image_alt_missing": edited("image_alt_missing", "BODY", "<a href=/x><img src=/i.png width=1 height=1></a>",
			`<img src=/i.png alt=""><img src=/i.png role=presentation><noscript><img src=/i.png></noscript>`),
		"link_text_missing": edited("link_text_missing", "BODY", "<a href=/x><i></i></a>",
			`<a href=/x aria-label=X></a><a href=/x><svg><title>X</title></svg></a><a href=#top></a><a href=/x aria-hidden=true></a>`),
		"json_ld_invalid": edited("json_ld_invalid", "BODY", `<script type=application/ld+json>{"a":1,}</script>`,
			`<script type=application/ld+json>//<![CDATA[`+"\n"+`{"a":1}//]]></script><script>{"a":1,}</script>`),
		"lang_missing":       edited("lang_missing", "lang=en", `lang=""`, "xml:lang=en"),
		"viewport_missing":   edited("viewport_missing", "name=viewport", "name=port", "name=Viewport"),
		"image_size_missing": edited("image_size_missing", "BODY", "<img src=/i.png alt=a width=1>", `<img src=/i.png alt=a style="aspect-ratio:1">`),
		"open_graph_missing": edited("open_graph_missing", "property=og:title", "property=title", "name=og:title"),
		"duplicate_id":       edited("duplicate_id", "BODY", "<p id=a><p id=a>", "<p id=a><p id=A><a name=a></a>"),

		"not_https": {site{"/": home("http://a/x", "http://a/y"), "/x": page("/x", "https://a/x", "http://a/x", "href=/>", "href=https://a/>"), "/y": page("/y", "href=/>", "href=https://a/>")},
			"not_https http://a/x", linkingTo("http://a/r", site{"/r": moved("https://a/x")})},
		"slow_page":        {site{"/": testweb.After(1100*time.Millisecond, home())}, "slow_page /", site{"/": testweb.After(900*time.Millisecond, home())}},
		"large_page":       edited("large_page", "BODY", strings.Repeat(" ", 2_000_000), strings.Repeat(" ", 1_990_000)),
		"heavy_image":      {withImage(500_001), "heavy_image /", withImage(500_000)},
		"security_headers": {site{"/": testweb.HTML(sound("/", "BODY", anchors("/x"))), "/x": testweb.HTML(sound("/x"))}, "security_headers /", withX()},
	}
}

func TestEachRuleFiresAloneAndPassesANearMiss(t *testing.T) {
	all := examples()
	for _, rule := range Rules() {
		if rule.Name == "certificate_expiring" { // it needs a real server
			continue
		}
		t.Run(rule.Name, func(t *testing.T) {
			e := all[rule.Name]
			assert.Contains(t, e.want, rule.Name)
			assert.Equal(t, e.want, brief(audited(t, e.fires, Options{})))
			miss := audited(t, e.miss, Options{})
			assert.NotZero(t, miss.Pages)
			assert.NotContains(t, brief(miss), rule.Name+" ")
		})
	}
}

func TestLanguageCodes(t *testing.T) {
	for code := range strings.FieldsSeq("en de-AT zh-Hans zh-hant-hk X-Default no pt-br") {
		assert.Empty(t, checkLanguage(code), code)
	}
	for code := range strings.SplitSeq("en_GB en-UK eng jp GB en-EU es-419 en-GB-x en-XX en- ", " ") {
		assert.NotEmpty(t, checkLanguage(code), code)
	}
}

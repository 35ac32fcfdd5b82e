package selector_test

import (
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/andybalholm/cascadia"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"
	"pgregory.net/rapid"

	"github.com/crawl/crawl/internal/selector"
)

const page = `<!doctype html><html id=root><h1 id=h>Teas</h1>
<ul id=u><li id=a><b id=ab>Sencha</b><ul id=au><li id=i><b id=ib>it's (inner)</b></ul><li id=c class="x:y"><i id=ci title="a], b">one</i></ul>
<dl id=l><dt id=t1>Price<dd id=d1> <b id=db>9</b> EUR<dt id=t2>Size<dd id=d2>50 g<dd id=d3>100 g</dl>
<svg id=s viewBox="0 1"><linearGradient id=g /></svg><fb:like id=f></fb:like>`

func parse(t require.TestingT, markup string) *html.Node {
	root, err := html.Parse(strings.NewReader(markup))
	require.NoError(t, err)
	return root
}

func selectAll(t require.TestingT, text string, scope *html.Node) (all []selector.Match) {
	s, err := selector.Compile(text)
	require.NoError(t, err)
	require.NoError(t, s.Select(scope, new(selector.Limit), func(m selector.Match) bool {
		all = append(all, m)
		return true
	}))
	return all
}

// shown gives elements by their ids, and other matches by their values.
func shown(matches []selector.Match) string {
	var parts []string
	for _, m := range matches {
		switch {
		case m.Node == nil || m.Attribute != "":
			parts = append(parts, m.Value)
		case m.Node.Type == html.TextNode:
			parts = append(parts, strings.TrimSpace(m.Node.Data))
		default:
			parts = append(parts, m.Node.Attr[0].Val)
		}
	}
	return strings.Join(parts, " ")
}

func TestSelectorsFromAScope(t *testing.T) {
	root := parse(t, page)
	for _, c := range []struct{ scope, selector, want string }{
		{"", ":is(h2, h1)", "h"},
		{"", ":WHERE(dl, #au) > :is(dd:last-child, li)", "i d3"},
		{"", "li:has(> ul) > b", "ab"},
		{"", "li:has(:scope > b)", "a i"},
		{"", "li:has(ul b)", "a"},
		{"", "li:not(:has(> b, ~ li))", "c"},
		{"", "dt:has(+ dd > b)", "t1"},
		{"", "ul:haschild(#i)", "au"},
		{"", "b:not(:is(ul) ul *, dl b)", "ab"},
		{"", `dt:contains("size") ~ dd`, "d2 d3"},
		{"", `b:matches(t's .in), [title#=^a.,]`, "ib ci"},
		{"", `[title="a], b"], .x\:y`, "c ci"},
		{"", "h1/* a, b */+ul", "u"},
		{"", "linearGradient, [viewBox]", "s g"},
		{"", `fb\:like`, "f"},
		{"", "fb|like", "f"},
		{"", ":scope", "root"},
		{"", "> body > h1", "h"},
		{"#a", "b", "ab ib"},
		{"#a", "> b", "ab"},
		{"#a", ":scope > b, > ul > li", "ab i"},
		{"#a", ":scope", "a"},
		{"#a", ":scope li b", "ib"},
		{"#a", "body b", "ab ib"},
		{"#t1", "+ dd", "d1"},
		{"#t1", "+ dd b", "db"},
		{"#t1", "+ dd + dt", "t2"},
		{"#t2", ":scope ~ dd", "d2 d3"},
		{"#a", "b, + li", "ab ib c"},

		{"#l", "xpath:dt[.='Price']/following-sibling::dd[1]", "d1"},
		{"#l", "xpath://h1", "h"},
		{"#l", "xpath:.//b", "db"},
		{"#l", "xpath:.", "l"},
		{"#d3", "xpath:preceding-sibling::dt[1]", "t2"},
		{"#d3", "xpath:preceding-sibling::dt", "t1 t2"},
		{"#ib", "xpath:ancestor::li", "a i"},
		{"", "xpath://dd | //h1", "h d1 d2 d3"},
		{"", "xpath://ul//b", "ab ib"},
		{"", "xpath://li", "a i c"},
		{"", "xpath://ul/li", "a i c"},
		{"", "xpath:(//dd)[last()]/@id", "d3"},
		{"", "xpath://dd[1]/text()", "EUR"},
		{"", "xpath://fb:like", "f"},
		{"", "xpath:count(//li)", "3"},
		{"", "xpath:boolean(//h2)", "false"},
		{"", "xpath:substring-before(normalize-space(//dd), ' ')", "9"},
	} {
		scope := root
		if c.scope != "" {
			scope = cascadia.Query(root, cascadia.MustCompile(c.scope))
		}
		assert.Equal(t, c.want, shown(selectAll(t, c.selector, scope)), "%s in %q", c.selector, c.scope)
	}
}

func TestMistakesAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"": "too soon", "a,": "too soon", "a >": "too soon", "a > > b": "unexpected", ":is(a": "too soon", ":is(> a)": "unexpected", "a)": "unexpected",
		"a.": "unexpected", "a[": "a[", "a:nope": "nope", "a$": "unexpected", "//a": "xpath:", "a::text": "@NAME", "dc:creator": "dc|creator",
		strings.Repeat(":is(", 99): "too deeply",
		"xpath:":                   "XPath", "xpath://a[": "XPath", "xpath://a b": "XPath", "xpath:nope(a)": "XPath", "xpath:$x": "XPath",
	} {
		_, err := selector.Compile(text)
		assert.ErrorContains(t, err, want, text)
	}
}

func TestCSSAgreesWithCascadia(t *testing.T) {
	tags := rapid.SliceOfN(rapid.SampledFrom([]string{"<div>", "<div class=a>", "<span>", "<span class=a>", "</div>", "</span>", "x", "<br>"}), 5, 40)
	compound := rapid.SampledFrom([]string{"div", "span", ".a", "div.a", "span:not(.a)", "div:has(br)", "span:first-child", "br"})
	combinator := rapid.SampledFrom([]string{" ", " ", ">", " + ", "~", ", "})
	rapid.Check(t, func(t *rapid.T) {
		root, text := parse(t, strings.Join(tags.Draw(t, "tags"), "")), compound.Draw(t, "compound")
		for range rapid.IntRange(0, 4).Draw(t, "length") {
			text += combinator.Draw(t, "combinator") + compound.Draw(t, "compound")
		}
		same := func(m selector.Match, n *html.Node) bool { return m.Node == n }
		require.True(t, slices.EqualFunc(selectAll(t, text, root), cascadia.QueryAll(root, cascadia.MustCompile(text)), same), text)
	})
}

func TestASearchEndsAtItsLimit(t *testing.T) {
	root := parse(t, strings.Repeat("<div>", 400))
	for _, text := range []string{"div:has(div div div div p)", "xpath://div[.//div[.//div[.//div[.//p]]]]"} {
		s, err := selector.Compile(text)
		require.NoError(t, err)
		limit := selector.Limit{Deadline: time.Unix(1, 0)}
		assert.ErrorIs(t, s.Select(root, &limit, func(selector.Match) bool { return true }), selector.ErrLate, text)
	}
	assert.Empty(t, selectAll(t, "p div div div div div div", root), "ancestors are not tried in every combination")
}

func TestXPathMayBeUsedConcurrently(t *testing.T) {
	root := parse(t, page)
	s, err := selector.Compile("xpath:count(//li[b])")
	require.NoError(t, err)
	var all sync.WaitGroup
	for range 200 {
		all.Go(func() {
			assert.NoError(t, s.Select(root, new(selector.Limit), func(m selector.Match) bool { return assert.Equal(t, "2", m.Value) }))
		})
	}
	all.Wait()
}

func FuzzCompile(f *testing.F) {
	for _, text := range []string{`li:has(> b) ~ :is(a, [b="]"])`, "xpath://li[b]/@id", `a\3a b:matches([a])`} {
		f.Add(text)
	}
	root := parse(f, page)
	f.Fuzz(func(t *testing.T, text string) {
		if s, err := selector.Compile(text); err == nil {
			_ = s.Select(root, &selector.Limit{Deadline: time.Now().Add(time.Second)}, func(m selector.Match) bool {
				require.True(t, m.Node != nil || m.Attribute == "")
				return true
			})
		}
	})
}

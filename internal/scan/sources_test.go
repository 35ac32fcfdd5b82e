package scan

import (
	"html"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/internal/urls"
)

// described lists links, with '+' before an asset and '~' before a related page.
func described(links []Link) string {
	var found []string
	for _, link := range links {
		found = append(found, [...]string{Page: "", Asset: "+", Related: "~"}[link.Kind]+string(link.Value))
	}
	return strings.Join(found, " ")
}

func framed(doc string) string { return `<iframe srcdoc="` + html.EscapeString(doc) + `"></iframe>` }

var sourcesOfLinks = map[string]struct{ body, want string }{
	"template":             {`<template><a href=no><template></template><img src=no><script>"</template>"</script><a href=no></TEMPLATE ><a href=1>`, "1"},
	"unclosed template":    {`<a href=1></template><template/><a href=no>`, "1"},
	"template in svg":      {`<svg><template><a href=1 /></template></svg><template><svg></template><area href=2>`, "1 2"},
	"shadow root":          {`<template shadowrootmode=OPEN><a href=1><template><a href=no></template><img src=2></template><template shadowrootmode=x><a href=no>`, "1 +2"},
	"shadow in a template": {`<template><template shadowrootmode=closed><a href=no></template><a href=no></template><a href=1>`, "1"},
	"srcdoc":               {framed(`<a href="1?a&amp;b"><a href=#top><img src=2>`+framed(`<a href=3>`)) + `<a href=4>`, "1?a&b +2 3 4"},
	"srcdoc with a base":   {framed(`<base href=//h/d/p?q><a href=1><a href=/2><a href=?3><a href=https://4>`) + framed(`<base href=d/><a href=5><a href=/6>`), "//h/d/1 //h/2 //h/d/p?3 https://4 d/5 /6"},
	"previews":             {`<meta property=og:image content=1><meta content=2 name=Twitter:Image><meta property=og:image:width content=no>`, "+1 +2"},
	"lazy pictures":        {`<img DATA-SRC=/1 data-lazy-srcset="/2 1x, /3 2x" data-original='4.png'><source data-srcset=/5><video data-poster=/6>`, "+/1 +/2 +/3 +4.png +/5 +/6"},
	"lazy frame":           {`<iframe data-src=/1></iframe>`, "/1"},
	"lazy backgrounds":     {`<div data-bg=/1><p data-background-image="url('2')"><p data-bg="rgba(0,0,0,.5)"><p data-bg=dark><p data-src=3.JPG?x>`, "+/1 +2 +3.JPG?x"},
	"other data":           {`<img data-lazy=true data-src="/{width}.png" data-id=/no><div data-src=/no>`, ""},
	"relations": {`<link rel=author href=1><link rel="shortcut icon" href=2><link rel=apple-touch-icon href=3><link rel=pingback href=no>` +
		`<link rel=modulepreload href=4><link rel="license" href=5>`, "~1 +2 +3 +4 ~5"},
}

func TestSourcesOfLinks(t *testing.T) {
	for name, c := range sourcesOfLinks {
		assert.Equal(t, c.want, described(scanBothWays(t, []byte(c.body), Options{}).Links), name)
	}
}

func TestATemplateSaysNothingOfItsPage(t *testing.T) {
	r := scanHTML(`<template id=a><title>no</title><base href=no><meta name=robots content=none><p id=no></template><title>t</title>`, Options{Anchors: true})
	assert.Equal(t, Result{Title: "t", Anchors: [][]byte{[]byte("a")}, EncodingName: "utf-8"}, *r)
}

func TestLinksInAFrameSayWhereTheyWereWritten(t *testing.T) {
	body := framed(`<p>é<a href="a&amp;b">`)
	assert.Equal(t, []string{"a&amp;amp;b"}, sources(body, scanHTML(body, Options{})))
	apart := scanHTML(body, Options{FramesApart: true})
	assert.Empty(t, apart.Links)
	assert.Equal(t, `+<p>é<a href="a&amp;b">`, described(apart.Frames))
}

var headerFields = []struct{ name, value, want string }{
	{"Refresh", "0; url=/caf\xe9", "/caf%E9"},
	{"Refresh", "5", ""},
	{"Link", `</1>; rel="next", </2,x>;rel=preload;as=style , <3> ; title="a, <no>; rel=\"next" ; REL = "x prev"`, "/1 +/2,x 3"},
	{"Link", `<no>; rel=preconnect; rel=next, <no>, <1>; rel=author, <no`, "~1"},
}

func TestHeader(t *testing.T) {
	for _, f := range headerFields {
		assert.Equal(t, f.want, described(Header(map[string][]string{f.name: {f.value}}, Options{Assets: true})), f.value)
	}
}

func FuzzHeader(f *testing.F) {
	for _, field := range headerFields {
		f.Add(field.value)
	}
	f.Fuzz(func(t *testing.T, value string) {
		for _, link := range Header(map[string][]string{"Link": {value}, "Refresh": {value}}, Options{Assets: true}) {
			require.NotEmpty(t, link.Value)
			require.Contains(t, string(urls.EscapeHighBytes(value)), string(link.Value))
		}
	})
}

var scripts = map[string]string{
	`import"1";import a,{b as c}from'2';export*from"3";export{d}from/**/"4";import j from"5"with{type:"json"}`: "+1 +2 +3 +4 +5",
	"import('1');await import(`2`,{});import('no'+x);import(`${no}`);a.import('no');Array.from('no')":          "+1 +2",
	"// import 'no'\n/* import 'no' */x='import \"no\"';y=`import 'no' ${import('1')}`":                        "+1",
	`a=/import"no"/;if(b)/'/.test(c);d=(e)/2;import("1");f=g.in/2;import("2");return/"/,import("3")`:           "+1 +2 +3",
	`new URL("1",import.meta.url);new URL("no",location);new URL("./",import.meta.url);import".\/\u0032"`:      "+1 +./2",
	"#!/bin/node\n@decorated class A{};import '1';#":                                                           "+1",
}

func TestImports(t *testing.T) {
	for script, want := range scripts {
		assert.Equal(t, want, described(new(Scanner).JS([]byte(script)).Links), script)
		page := "<script type=module>" + script + "</script><script type=text/plain>import 'no'</script>"
		assert.Equal(t, want, described(scanHTML(page, Options{Assets: true, Scripts: true}).Links), script)
		assert.Empty(t, scanHTML(page, Options{Assets: true}).Links)
	}
	assert.True(t, new(Scanner).JS([]byte("import(page)")).ComputesImport)
	assert.False(t, new(Scanner).JS([]byte("import('page')")).ComputesImport)
}

func FuzzJS(f *testing.F) {
	for script := range scripts {
		f.Add([]byte(script))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		before := string(body)
		checkRanges(t, body, new(Scanner).JS(body))
		require.Equal(t, before, string(body))
	})
}

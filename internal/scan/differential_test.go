package scan

import (
	"bytes"
	"flag"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	// Defaults, which the command line can override.
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "2000")
	os.Exit(m.Run())
}

// findings is the part of a result that x/net/html can vouch for.
type findings struct {
	Links, Anchors []string
	Title, Base    []string // the first, if any
}

var linkAttributes = map[string][]string{
	"a": {"href"}, "area": {"href"}, "frame": {"src"}, "iframe": {"src"}, "img": {"src"}, "image": {"src"},
	"source": {"src"}, "script": {"src"}, "audio": {"src"}, "track": {"src"}, "embed": {"src"},
	"video": {"src", "poster"}, "object": {"data"}, "svg a": {"href"}, "svg image": {"href"}, "svg script": {"href"},
}

func (f *findings) addElement(namespace, name string, attributes []html.Attribute) {
	qualified := strings.TrimSpace(namespace + " " + name)
	for _, a := range attributes {
		switch {
		case qualified == "base" && a.Key == "href" && f.Base == nil:
			f.Base = []string{a.Val}
		case a.Val == "":
		case a.Key == "id" || a.Key == "name" && name == "a":
			f.Anchors = append(f.Anchors, a.Val)
		case slices.Contains(linkAttributes[qualified], a.Key):
			f.Links = append(f.Links, a.Val)
		}
	}
}

func (f *findings) addTitle(text string) {
	if f.Title == nil {
		f.Title = []string{strings.Join(strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(whiteSpace, r) }), " ")}
	}
}

// normalized drops order and repeats, which tree construction changes.
func (f findings) normalized() findings {
	f.addTitle("")
	f.Links = slices.Compact(slices.Sorted(slices.Values(f.Links)))
	f.Anchors = slices.Compact(slices.Sorted(slices.Values(f.Anchors)))
	return f
}

func byScanner(r *Result) findings {
	f := findings{Title: []string{r.Title}}
	for _, link := range r.Links {
		if link.Syntax == Attribute && linkAttributes[link.Tag] != nil {
			f.Links = append(f.Links, string(link.Value))
		}
	}
	for _, anchor := range r.Anchors {
		f.Anchors = append(f.Anchors, string(anchor))
	}
	if r.Base != nil {
		f.Base = []string{string(r.Base.Value)}
	}
	return f.normalized()
}

func byTokenizer(text []byte) findings {
	var f findings
	z := html.NewTokenizer(bytes.NewReader(text))
	for inTitle := false; z.Next() != html.ErrorToken; {
		token := z.Token()
		if inTitle && token.Type == html.TextToken {
			f.addTitle(token.Data)
		} else if inTitle {
			f.addTitle("")
		}
		opens := token.Type == html.StartTagToken || token.Type == html.SelfClosingTagToken
		if inTitle = opens && token.Data == "title"; opens {
			f.addElement("", token.Data, token.Attr)
		}
		if opens && token.Data == "noscript" {
			z.NextIsNotRawText()
		}
	}
	return f.normalized()
}

func byParser(t require.TestingT, text []byte) findings {
	root, err := html.ParseWithOptions(bytes.NewReader(text), html.ParseOptionEnableScripting(false))
	require.NoError(t, err)
	var f findings
	for n := range root.Descendants() {
		if n.Type != html.ElementNode {
			continue
		}
		f.addElement(n.Namespace, n.Data, n.Attr)
		if n.Data == "title" && n.Namespace == "" {
			if n.FirstChild != nil {
				f.addTitle(n.FirstChild.Data)
			}
			f.addTitle("")
		}
	}
	return f.normalized()
}

func checkRanges(t require.TestingT, body []byte, r *Result) {
	end := 0
	for _, link := range r.Links {
		ordered := end <= link.Start && link.TagStart <= link.Start && link.Start < link.End && link.End <= len(body)
		require.True(t, ordered && utf8.Valid(link.Value), "%+v", link)
		end = link.End
	}
}

// scanBothWays checks that asking for assets and anchors changes nothing else, and returns the full result.
func scanBothWays(t require.TestingT, body []byte, o Options) *Result {
	skimmed := *new(Scanner).HTML(body, o)
	o.Assets, o.Anchors = true, true
	full := new(Scanner).HTML(body, o)
	checkRanges(t, body, full)
	require.True(t, utf8.ValidString(full.Title))

	want := *full
	want.Links, want.Anchors = nil, nil
	for _, link := range full.Links {
		if link.Kind == Page {
			want.Links = append(want.Links, link)
		}
	}
	require.Equal(t, want, skimmed)
	return full
}

// beyondTokenizer matches pages that need the tree builder, and those where x/net/html departs
// from the standard: a stray '<' ends its script escape.
var beyondTokenizer = regexp.MustCompile(`(?is)<svg|<math|<template|srcdoc|data-|<script.*<!--.*<(?:[^a-z/]|ſ|\x{212A}).*<script`)

func checkAgainstTokenizer(t require.TestingT, body []byte, o Options) {
	r := scanBothWays(t, body, o)
	text := validUTF8(body)
	if r.Encoding != nil {
		_, markLen := byteOrderMark(body)
		var err error
		text, err = r.Encoding.NewDecoder().Bytes(body[markLen:])
		require.NoError(t, err)
	}
	if !o.XML && !beyondTokenizer.Match(text) {
		require.Equal(t, byTokenizer(text), byScanner(r))
	}
}

var fragments = []string{
	"<a href=", "<A HREF='", `<a href="`, "<a href=x>", "<img src=", "<base href=", "<p ", "<span class=", "</p ", "<li>", "<strong>",
	` class="`, ` href="`, " id=", " ID =", "<b id=i>", " name=", " href=", ` title="`, " title='", "<", ">", ">", "/>", "/", "=", `"`, `">`, "'", "'>", " ", "\r\n", "\x00", "x", "é", "\xff",
	"<!--", "-->", "--!>", "-", "<!", "<?", "</", "<![CDATA[", "]]>", "&amp;", "&copy", "&#x41", "&#9", "&not", ";", "&",
	"<script>", "</script>", "<script ", "</SCRIPT ", "<title>", "</title>", "<style>", "</style>", "<textarea>", "</textarea>",
	"<iframe src=i>", "</iframe>", "<noscript>", "<xmp>", "</xmp>", strings.Repeat("text ", 15),
}

func TestTagSoupAgreesWithTheTokenizer(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		body := strings.Join(rapid.SliceOfN(rapid.SampledFrom(fragments), 10, 80).Draw(t, "fragments"), "")
		checkAgainstTokenizer(t, []byte(body), Options{Charset: "utf-8"})
	})
}

// drawTree writes nested elements whose meaning depends on their namespace.
func drawTree(t *rapid.T, depth int) string {
	var page string
	for range rapid.IntRange(1, 3).Draw(t, "children") {
		n := rapid.StringMatching("[a-z]{3}").Draw(t, "value")
		if depth == 0 || rapid.Bool().Draw(t, "leaf") {
			page += strings.ReplaceAll(rapid.SampledFrom([]string{
				"<a href=N></a>", "<area href=N />", "<image href=N src=N2 />", "<![CDATA[><area href=N id=N />]]>",
				"<style><g id=N></g></style>", "<title>N</title>", "<script src=N></script>", "<svg><title/></svg>", "<svg/>",
				"<svg><g><img src=N>", "<math><font size=1 id=N></font>",
			}).Draw(t, "markup"), "N", n)
			continue
		}
		tags := rapid.SampledFrom([][2]string{
			{"<svg><foreignObject>", "</foreignObject></svg>"}, {"<svg><desc>", "</desc></svg>"}, {"<math><mi>", "</mi></math>"},
			{"<math><annotation-xml encoding=text/html>", "</annotation-xml></math>"}, {"<div>", "</div>"},
			{"<div><svg><g>", "</div>"}, {"<div><math>", "</div>"},
		}).Draw(t, "parent")
		if strings.HasPrefix(tags[0], "<div><") {
			page += tags[0] + drawTree(t, 0) + tags[1]
		} else {
			page += "<div>" + tags[0] + "<div>" + drawTree(t, depth-1) + "</div>" + tags[1] + "</div>"
		}
	}
	return page
}

func TestForeignContentAgreesWithTheParser(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		body := []byte(drawTree(t, 3))
		require.Equal(t, byParser(t, body), byScanner(scanBothWays(t, body, Options{})), "%s", body)
	})
}

func TestRealPagesAgreeWithTheParser(t *testing.T) {
	paths := realPages(t)
	if paths == nil {
		t.Skip("CRAWL_BENCH_SITES is not set")
	}
	for _, path := range paths {
		body := readFile(t, path)
		require.Equal(t, byParser(t, validUTF8(body)), byScanner(scanBothWays(t, body, Options{Charset: "utf-8"})), path)
	}
}

func FuzzHTML(f *testing.F) {
	f.Add(generatedPage(1), uint8(1), false)
	for i := range fragments {
		f.Add([]byte(strings.Join(fragments[i:min(i+8, len(fragments))], "")+"<a href=z>"), uint8(0), false)
	}
	for _, c := range sourcesOfLinks {
		f.Add([]byte(c.body), uint8(0), false)
	}
	for i := range labels {
		f.Add([]byte(`<meta http-equiv=refresh content="0;url='a&lt;'"><img srcset="é 1x,b (c)" style="a:url(\61)"><svg><desc>`+
			`<p></p></desc><style><![CDATA[@import "a"]]></style></svg><title><![CDATA[a]]></title><style>url(b)</style>`), uint8(i), i%2 == 0)
	}
	f.Fuzz(func(t *testing.T, body []byte, label uint8, xml bool) {
		before, o := string(body), Options{Charset: labels[int(label)%len(labels)], XML: xml}
		checkAgainstTokenizer(t, body, o)
		r := new(Scanner).HTML(body, o)
		for _, link := range r.Links {
			require.True(t, utf8.ValidString(Text(body, r.Encoding, link.TagStart)))
			if start, end, ok := Attr(body, link.TagStart, "href"); link.Tag == "area" && link.Syntax == Attribute && r.Encoding == nil && !beyondTokenizer.Match(body) {
				require.True(t, ok && start < link.Start && link.End <= end)
			}
		}
		require.Equal(t, before, string(body))
	})
}

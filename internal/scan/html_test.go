package scan

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func values(r *Result) (found []string) {
	for _, link := range r.Links {
		found = append(found, string(link.Value))
	}
	return found
}

func sources(body string, r *Result) (found []string) {
	for _, link := range r.Links {
		found = append(found, body[link.Start:link.End])
	}
	return found
}

func scanHTML(body string, o Options) *Result { return new(Scanner).HTML([]byte(body), o) }

func TestPageLinks(t *testing.T) {
	for name, c := range map[string]struct{ body, want string }{
		"sloppy markup":         {"<A HREF=/1>1<a\nhref = '/2'><a title='x>y' href=\"/3\" href=\"/no\"><a href=/4/><a/href=5>", "/1 /2 /3 /4/ 5"},
		"references":            {`<a href="?a&amp;b&#38;c&copy=2&copy;&copyx&notit;&#x41&copy">`, "?a&b&c&copy=2©&copyx&notit;A©"},
		"odd references":        {`<a href="&semi;&fjlig;&nLt;&#;&#x;&#0;&;&">`, ";fj≪⃒&#;&#x;\uFFFD&;&"},
		"frames and maps":       {`<iframe src=1><a href=no></iframe><area href=2><frame src=3>`, "1 2 3"},
		"link relations":        {`<link rel="NEXT" href=1><link href=2 rel="x canonical"><link rel="alternate stylesheet" href=no><link href=no>`, "1 2"},
		"comments":              {`<!--><a href=1><!---><a href=2><!--!><a href=no>--!><a href=3><?<a href=no></ <a href=no><!-- <a href=no>`, "1 2 3"},
		"raw text":              {`<textarea></textareas><a href=no></TEXTAREA ><a href=1><xmp><a href=no></xmp><plaintext></plaintext><a href=no>`, "1"},
		"script escapes":        {`<script><!-- 1 < 2 <script></script><a href=no>--></script><a href=1><script><!--</script><a href=2>`, "1 2"},
		"self-closed script":    {`<script/><a href=no></script><a href=1>`, "1"},
		"tag inside a value":    {`<p title="><a href=no>"><p title = '"><a href=no>'></p x="><a href=no>"><p <a href=no><a href=1>`, "1"},
		"noscript":              {`<noscript><a href=1></noscript>`, "1"},
		"svg":                   {`<svg><title/><style/><a xlink:href=1 /><![CDATA[><a href=no>]]><link rel=next href=no></svg><![CDATA[><a href=2>]]>`, "1 2"},
		"html within svg":       {`<svg><foreignObject><style><a href=no></style><area href=1></foreignObject><area href=no></svg>`, "1"},
		"unclosed svg":          {`<div><svg></div><script>"<a href=no>"</script><svg><p><iframe src=1>`, "1"},
		"cut-off tag":           {`<a href=1><a href="no"`, "1"},
		"empty links":           {`<a href><a href=""><a>`, ""},
		"malformed UTF-8":       {"<meta charset=utf-8><a href='\xff\xe2\x82'>", "\uFFFD\uFFFD"},
		"deep nesting":          {strings.Repeat("<div>", 5000) + strings.Repeat("<svg>", 5000) + "<a href=1>", "1"},
		"refresh":               {`<meta content="0;url=1" http-equiv=refresh><meta http-equiv=Refresh content="1.5 , URL = '2' x"><meta http-equiv=refresh content="0 urn ">`, "1 2 urn"},
		"refresh without a URL": {`<meta http-equiv=refresh content=5><meta http-equiv=refresh content="url=no"><meta http-equiv=refresh content="5no">`, ""},
	} {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, c.want, strings.Join(values(scanHTML(c.body, Options{})), " "))
			assert.Equal(t, c.want, strings.Join(values(scanHTML(c.body, Options{Anchors: true})), " "), "with anchors")
		})
	}
}

func TestAssets(t *testing.T) {
	for body, want := range map[string]string{
		`<link rel=stylesheet href=1><link rel=preconnect href=no><link rel=dns-prefetch href=no><script src=2></script>`: "1 2",
		`<img srcset="a,1 1x,b 2x, c,, d (x,y) 3x,e" style="x:url(f)" src=g>`:                                             "a,1 b c d e f g",
		`<video poster=1 src=2><source src=3 srcset=4><track src=5></video><audio src=6><object data=7><embed src=8>`:     "1 2 3 4 5 6 7 8",
		`<input type=IMAGE src=1><input src=no><td background=2><p background=no><link rel=preload imagesrcset="3 1x">`:   "1 2 3",
		`<style>/* url(no) */ b{x:URL("a&amp;")}</style><x-y style="b:url(&quot;2&quot;)">`:                               "a&amp; 2",
		`<svg><image href=1 xlink:href=no /><use xlink:href=2 /><style>a{b:url(3&amp;)}<![CDATA[c{d:url(4)}]]></style>`:   "1 2 3& 4",
	} {
		r := scanHTML(body, Options{Assets: true})
		assert.Equal(t, want, strings.Join(values(r), " "), body)
		for _, link := range r.Links {
			assert.Equal(t, Asset, link.Kind, body)
		}
		assert.Empty(t, scanHTML(body, Options{}).Links, body)
	}
}

func TestLinksSayWhereAndHowTheyWereWritten(t *testing.T) {
	body := "\uFEFF<A href='a&amp;b'><img srcset='c&amp;d&#32;1x,\r\ne'><p style='x:url(&quot;f\\29 &quot;)'>" +
		"<meta http-equiv=refresh content='0&semi;url=g&lt;'><style>@import 'h';</style><svg><use href=i>"
	r := scanHTML(body, Options{Assets: true})
	assert.Equal(t, []string{"a&b", "c&d", "e", "f)", "g<", "h", "i"}, values(r))
	require.Equal(t, []string{"a&amp;b", "c&amp;d", "e", `f\29 `, "g&lt;", "h", "i"}, sources(body, r))
	syntaxes := []Syntax{Attribute, Srcset, Srcset, StyleAttribute, Refresh, CSS, Attribute}
	for i, tag := range []string{"a", "img", "img", "p", "meta", "style", "use"} {
		assert.Equal(t, tag, r.Links[i].Tag)
		assert.Equal(t, syntaxes[i], r.Links[i].Syntax)
		assert.Equal(t, strings.Index(strings.ToLower(body), "<"+tag), r.Links[i].TagStart)
	}
}

func TestXHTML(t *testing.T) {
	r := scanHTML(`<title/><script src="1"/><![CDATA[><a href="no">]]><style><![CDATA[a{b:url(2)}]]></style><a href="3"/>`,
		Options{XML: true, Assets: true})
	assert.Equal(t, []string{"1", "2", "3"}, values(r))
	assert.Equal(t, "a &amp; b & c", scanHTML(`<title><![CDATA[a &amp; b]]> &amp; c</title>`, Options{XML: true}).Title)
}

func TestTitleBaseAndAnchors(t *testing.T) {
	r := scanHTML("<svg><title>icon</title></svg><title>\n Fish &amp;\t<b>chips\x00\n</title><title>2</title>"+
		`<base target=x><base href="/a&amp;"><base href=/b><p id="c&lt;" name=no><a name=d id=e><p id="">`, Options{Anchors: true})
	assert.Equal(t, "Fish & <b>chips\uFFFD", r.Title)
	assert.Equal(t, "/a&", string(r.Base.Value))
	assert.Equal(t, [][]byte{[]byte("c<"), []byte("e"), []byte("d")}, r.Anchors)
}

func TestNoFollow(t *testing.T) {
	for attributes, want := range map[string]bool{
		`name=ROBOTS content="noindex,NoFollow"`:            true,
		`name=mybot content=none`:                           true,
		`name=robots content="max-snippet:5, none"`:         true,
		`name=robots content="max-image-preview: none"`:     false,
		`name=robots content="noindex, follow, nofollower"`: false,
		`name=otherbot content=nofollow`:                    false,
		`content=nofollow`:                                  false,
	} {
		assert.Equal(t, want, scanHTML("<meta "+attributes+"><meta name=robots content=all>", Options{Agent: "MyBot"}).NoFollow, attributes)
	}
}

func TestOnlyTheTitleIsAllocated(t *testing.T) {
	var s Scanner
	page := append(generatedPage(20), `<style>a{b:rgb(0 0 0)}</style><img srcset="a 1x, b 2x">`...)
	for _, o := range []Options{{}, {Charset: "UTF-8", Assets: true, Anchors: true}} {
		assert.Equal(t, 1.0, testing.AllocsPerRun(5, func() { s.HTML(page, o) }), "%+v", o)
	}
}

func TestAttributeSlotsDoNotCollide(t *testing.T) {
	for a := attrOther + 1; a < attrCount; a++ {
		if a != attrDataset {
			assert.Equal(t, a, attrsBySlot[attrSlot([]byte(strings.ToUpper(attrNames[a])))], attrNames[a])
		}
	}
}

func TestAttr(t *testing.T) {
	body := `x<link title="integrity=no" INTEGRITY = 'a>b' integrity=2 async href=c><p id=no>`
	for name, want := range map[string]string{"integrity": `INTEGRITY = 'a>b'`, "async": "async", "href": "href=c", "id": ""} {
		for _, label := range []string{"utf-8", "utf-16le", "utf-16be"} {
			start, end, ok := Attr([]byte(encode(t, label, body)), len(encode(t, label, "x")), name)
			assert.Equal(t, want != "", ok)
			assert.Equal(t, encode(t, label, want), encode(t, label, body)[start:end])
		}
	}
}

func TestText(t *testing.T) {
	for body, want := range map[string]string{
		"<a href=x> the \n <b>man</b>ual<!-- no --> &amp;<br>more </a> no": "the manual & more",
		`<a href=x> <img alt=""><img alt=" a &lt; b "></a><img alt=no>`:    "a < b",
		`<a href=x><img alt=no>text<script>no</script><a href=y>no`:        "text",
		`<a href=x><svg><style>no</style></svg>cell</td><td>no`:            "cell",
		`<a href=x>unclosed <b class="cut off`:                             "unclosed",
		`<img src=x alt=photo>no`:                                          "photo",
		`<link href=x>no`:                                                  "",
		"<a href=x>a" + strings.Repeat("é", 20000):                         "a" + strings.Repeat("é", 127) + "…",
	} {
		assert.Equal(t, want, Text([]byte("no"+body), nil, 2))
	}
	assert.Empty(t, Text([]byte("<a>"), nil, 9))
}

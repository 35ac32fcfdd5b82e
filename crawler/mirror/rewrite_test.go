package mirror

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/crawl/crawl/internal/filename"
	"github.com/crawl/crawl/internal/scan"
	"github.com/crawl/crawl/internal/urls"
)

func newRewriter() *rewriter {
	c := newCatalogue()
	for _, url := range []string{"https://a/", "https://a/d/p.html", "https://a/d/q.html", "https://a/s.css", "https://a/s.js", "https://cdn/i.png"} {
		c.add(entry{kind: savedFile, url: url, to: filename.For(url, strings.Replace(ending(url, ""), ".bin", ".html", 1))})
	}
	c.add(entry{kind: savedFile, url: "https://a/d/%C3%A9", to: "a/d/é.html"})
	for from, to := range map[string]string{"/old": "/older", "/older": "/d/q.html", "/part": "/d/q.html#part", "/loop": "/loop", "/away": "/gone", "/": "/old"} {
		c.add(entry{kind: redirect, url: "https://a" + from, to: "https://a" + to})
	}
	return &rewriter{catalogue: c}
}

func rewritten(t testing.TB, r *rewriter, k kind, charset, body string) string {
	content, err := r.rewrite(&entry{kind: k, url: "https://a/d/p.html", to: "a/d/p.html", charset: charset}, []byte(body))
	require.NoError(t, err)
	return string(content)
}

func TestPagesThatNeedNoChange(t *testing.T) {
	for _, body := range []string{
		"", `<A HREF=q.html#%61><a href=" ./q.html "><a href='../d/q.html'><a href="#top"><a href="">`,
		`<a href="mailto:x@a"><img src="data:,x"><a href="http://[bad"><a href="https://b/a b">`,
		`<script src="https://b/s.js" integrity="x" crossorigin></script><!-- <a href="/"> --><p style="fill:url(#g)">`,
		`<meta charset=utf-8>é`, "\uFEFFé", "<p>Content-Security-Policy",
	} {
		assert.Equal(t, body, rewritten(t, newRewriter(), htmlPage, "", body))
	}
}

func TestRewriting(t *testing.T) {
	r := newRewriter()
	for _, c := range []struct {
		name                string
		kind                kind
		charset, body, want string
	}{
		{"saved", htmlPage, "", `<a href=/#x><a href="/d/%71.html"><a href=é>`, `<meta charset="utf-8"><a href=../index.html#x><a href="q.html"><a href=%C3%A9.html>`},
		{"above the root", htmlPage, "", `<a href="../../d/q.html">`, `<a href="q.html">`},
		{"not saved", htmlPage, "", `<a href="x?a=1&amp;b#c"><a href=//b/it's>`, `<a href="https://a/d/x?a=1&amp;b#c"><a href=https://b/it&#39;s>`},
		{"redirects", htmlPage, "", `<a href="/old#x"><a href="/part#x"><a href="/loop"><a href="/away">`,
			`<a href="q.html#x"><a href="q.html#part"><a href="https://a/loop"><a href="https://a/away">`},
		{"srcset", htmlPage, "", `<img crossorigin srcset="//cdn/i.png 1x,x.png 2x" src=//cdn/i.png>`,
			`<img  srcset="../../cdn/i.png 1x,https://a/d/x.png 2x" src=../../cdn/i.png>`},
		{"refresh", htmlPage, "", `<meta http-equiv=refresh content="0; url='/old'">`, `<meta http-equiv=refresh content="0; url='q.html'">`},
		{"styles", htmlPage, "", `<style>@import "/s.css";</style><p style="background:url('x(1)')">`,
			`<style>@import "../s.css";</style><p style="background:url('https://a/d/x\0000281\000029')">`},
		{"base", htmlPage, "", `<base href=/ target=_top><a href="d/q.html"><a href="q.html"><a href="#x">`,
			`<base href=p.html target=_top><a href="q.html"><a href="https://a/q.html"><a href="../index.html#x">`},
		{"integrity", htmlPage, "", `<link integrity="sha256-x" rel=stylesheet href="../s.css" CrossOrigin=anonymous>`, `<link  rel=stylesheet href="../s.css" >`},
		{"policy", htmlPage, "", `<meta http-equiv="Content-Security-Policy" content="img-src cdn">`, `<meta  content="img-src cdn">`},
		{"sheet", sheet, "", `a{b:url( //cdn/i.png );c:url("x?a&b");d:url(#g)}`, `a{b:url( ../../cdn/i.png );c:url("https://a/d/x?a&b");d:url(#g)}`},
		{"charset in the header", htmlPage, "latin1", "<!--c--><!doctype html>\n<html lang=fr><head id=h><meta charset=utf-8>\xe9<a href=\xe9>",
			"<!--c--><!doctype html>\n<html lang=fr><head id=h><meta charset=\"windows-1252\"><meta charset=utf-8>\xe9<a href=%C3%A9.html>"},
		{"charset with no head", htmlPage, "utf-8", "<!doctype html>é", `<!doctype html><meta charset="utf-8">é`},
		{"charset for scripts", htmlPage, "utf-8", "<script src=../s.js></script>", `<meta charset="utf-8"><script src=../s.js></script>`},
		{"charset of a sheet", sheet, "koi8-r", "a{content:'\xc1'}", "@charset \"koi8-r\";a{content:'\xc1'}"},
		{"charset of XHTML", xhtmlPage, "koi8-r", "<?xml version='1.0'?><p>\xc1</p>", "<?xml version=\"1.0\" encoding=\"koi8-r\"?><p>\xc1</p>"},
	} {
		assert.Equal(t, c.want, rewritten(t, r, c.kind, c.charset, c.body), c.name)
	}
}

func TestUTF16StaysUTF16(t *testing.T) {
	for charset, order := range map[string]unicode.Endianness{"utf-16le": unicode.LittleEndian, "utf-16be": unicode.BigEndian} {
		encoder := unicode.UTF16(order, unicode.IgnoreBOM).NewEncoder()
		body, _ := encoder.String(`語<img src="//cdn/i.png" crossorigin>`)
		want, _ := encoder.String("\uFEFF" + `語<img src="../../cdn/i.png" >`)
		assert.Equal(t, want, rewritten(t, newRewriter(), htmlPage, charset, body))
	}
}

func TestAnEscapedLinkReadsTheSameInEveryPlace(t *testing.T) {
	places := []string{`<a href=%s>`, `<a href='%s'>`, `<a href="%s">`, `<img srcset='%s 2x'>`, `<p style=a:url(%s)>`,
		`<p style="a:url('%s')">`, `<style>a{b:url(%s)}</style>`, `<svg><style>@import "%s";</style></svg>`}
	pieces := []string{"'", `"`, "(", ")", `\`, "&", "amp;", "&#39;", ",", "a", "1", "?", "#", "/", "%20", "=", "`"}
	random := rand.New(rand.NewPCG(1, 2))
	var scanner scan.Scanner
	for range 5000 {
		url, place := "http://a/", places[random.IntN(len(places))]
		for range random.IntN(8) {
			url += pieces[random.IntN(len(pieces))]
		}
		url += "z"
		syntax := scanner.HTML(fmt.Appendf(nil, place, "x"), scan.Options{Assets: true}).Links[0].Syntax
		page := fmt.Appendf(nil, place, appendEscaped(nil, []byte(url), syntax, true))
		links := scanner.HTML(page, scan.Options{Assets: true}).Links
		require.Len(t, links, 1, "%s", page)
		require.Equal(t, url, string(links[0].Value), "%s", page)
	}
}

func TestALongBaseCannotMultiplyAPage(t *testing.T) {
	body := `<base href="/` + strings.Repeat("x", urls.MaxLength) + `/">` + strings.Repeat("<a href=a>", 50_000)
	content, err := newRewriter().rewrite(&entry{kind: htmlPage, url: "https://a/", to: "a/index.html"}, []byte(body))
	require.ErrorIs(t, err, errTooManyLinks)
	assert.Less(t, len(content), maxLinkBytes+len(body))
}

func BenchmarkRewrite(b *testing.B) {
	body := []byte("<meta charset=utf-8>" + strings.Repeat(`<p class="text">Some words about <a href="q.html#x">this</a>, `+
		`<a href="/old">that</a> and <a href="../missing">the other</a>.</p>`, 300))
	r, e := newRewriter(), &entry{kind: htmlPage, url: "https://a/d/p.html", to: "a/d/p.html"}
	b.SetBytes(int64(len(body)))
	b.ReportAllocs()
	for b.Loop() {
		_, _ = r.rewrite(e, body)
	}
}

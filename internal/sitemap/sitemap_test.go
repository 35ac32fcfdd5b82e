package sitemap

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

// read marks an index's entries with a leading '>'.
func read(r io.Reader) (locs []string, err error) {
	err = Read(r, func(loc []byte, isSitemap bool) {
		if isSitemap {
			loc = append([]byte(">"), loc...)
		}
		locs = append(locs, string(loc))
	})
	return locs, err
}

func urlset(locs ...string) string {
	return `<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"><url><loc>` +
		strings.Join(locs, "</loc></url>\n<url><loc>") + "</loc></url></urlset>"
}

func zipped(s string) string {
	var out bytes.Buffer
	w, _ := gzip.NewWriterLevel(&out, gzip.BestSpeed)
	_, _ = io.WriteString(w, s)
	_ = w.Close()
	return out.String()
}

func utf16(s string) string {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s)
	return wide
}

const richEntries = `<url><image:image><image:loc>/i</image:loc></image:image><image xmlns="i"><loc>/j</loc></image>
	<!-- <loc>/c</loc> --><image:loc>/k</image:loc><xhtml:link title="a>b" href="/l"/><loc >/a?x&amp;<![CDATA[y<]]>z</loc ></url>`

var forms = map[string]struct{ text, want string }{
	"urlset":            {"\n <?xml version='1.0'?><?xml-stylesheet href='s'?><!-- c --><!DOCTYPE urlset>" + urlset("\n /a ", "", "/b"), "/a /b"},
	"empty urlset":      {"<urlset/>", ""},
	"index":             {"<sitemapindex><sitemap><loc>/s</loc><lastmod>1</lastmod></sitemap></sitemapindex>", ">/s"},
	"prefixes":          {"<s:urlset><s:url><s:loc>/a</s:loc></s:url></s:urlset>", "/a"},
	"extensions":        {"<urlset>" + richEntries + "</urlset>", "/a?x&y<z"},
	"references":        {urlset("/?a&amp;amp;&#38;&#xe9;&apos;", "/?a&copy=2;&b&"), "/?a&amp;&é' /?a&copy=2;&b&"},
	"unclosed elements": {"<urlset><url><loc>/a</loc><br><url><loc>/b</loc></url></urlset>", "/a /b"},
	"bad bytes nearby":  {"<urlset><url><t>\xe9\x0b</t><loc>/a</loc></url></urlset>\x00", "/a"},
	"latin-1":           {`<?xml version="1.0" encoding="ISO-8859-1"?>` + urlset("/caf\xe9"), "/café"},
	"utf-16":            {utf16(`<?xml version="1.0" encoding="UTF-16"?>` + urlset("/é")), "/é"},
	"falsely utf-16":    {`<?xml version="1.0" encoding="UTF-16"?>` + urlset("/é"), "/é"},
	"byte order mark":   {"\ufeff" + urlset("/a"), "/a"},
	"translations":      {`<urlset><url><x:link rel="alternate" hreflang="de" href="/de?a&amp;b"/><loc>/en</loc><link href='/fr' hreflang='fr' rel='alternate'></link></url></urlset>`, "/de?a&b /en /fr"},
	"RSS": {`<rss><channel><link>/no</link><atom:link rel="next" href="/2"/><image><url>/no</url></image><item><guid>http://no</guid><link><![CDATA[/a]]></link></item>` +
		`<item><guid>http://b</guid></item><item><guid isPermaLink="false">http://no</guid></item></channel></rss>`, ">/2 /a http://b"},
	"RSS 1.0": {`<rdf:RDF><channel><link>/no</link></channel><item rdf:about="/no"><link>/a</link></item></rdf:RDF>`, "/a"},
	"Atom": {`<feed><link rel="self" href="/no"/><entry><link rel="edit" href="/no"/><link href="/a"/><source><link href="/no"/></source></entry>` +
		`<entry><link rel="alternate" href="b"/></entry></feed>`, "/a b"},
	"gzip":       {zipped(urlset("/a")), "/a"},
	"gzip twice": {zipped(zipped(urlset("/a"))), "/a"},
	"text":       {"\ufeff\r\nhttp://a/?x&amp;\r\n\r\nnote\n HTTPS://b/ \rhttp://c/", "http://a/?x&amp; HTTPS://b/ http://c/"},
}

func TestForms(t *testing.T) {
	for name, form := range forms {
		locs, err := read(iotest.OneByteReader(strings.NewReader(form.text)))
		require.NoError(t, err, name)
		assert.Equal(t, form.want, strings.Join(locs, " "), name)
	}
}

const llmsTxt = "\ufeff# Tea\r\n\n> See [home](/).\n\n## Docs\n- [A (b)](https://a/x_(y).md \"title\"): notes, ![no](/no.png) `[no](/no)`\n" +
	"- [c][d] <http://e/?f&g>\n\n```\n[no](/no)\n```\n[d]: c.md?x&amp;y\n"

func TestMarkdown(t *testing.T) {
	var locs []string
	each := func(loc []byte, _ bool) { locs = append(locs, string(loc)) }
	require.NoError(t, ReadWithMarkdown(strings.NewReader(llmsTxt), each))
	assert.Equal(t, []string{"/", "https://a/x_(y).md", "http://e/?f&g", "c.md?x&y"}, locs)
	assert.ErrorIs(t, Read(strings.NewReader(llmsTxt), each), ErrNotSitemap)
	assert.ErrorIs(t, ReadWithMarkdown(strings.NewReader("Not found"), each), ErrNotSitemap)
}

func TestTranslationsDoNotCountAsEntries(t *testing.T) {
	entry := `<url><loc>/a</loc><x:link rel="alternate" href="/b"/></url>`
	locs, err := read(strings.NewReader("<urlset>" + strings.Repeat(entry, MaxURLs) + "</urlset>"))
	require.NoError(t, err)
	assert.Len(t, locs, 2*MaxURLs)
}

func TestAWindowMayEndAnywhere(t *testing.T) {
	for shift := range len(richEntries) + 30 {
		locs, err := read(strings.NewReader("<urlset>" + strings.Repeat(" ", maxLine-shift) + richEntries + "</urlset>"))
		require.NoError(t, err, shift)
		require.Equal(t, []string{"/a?x&y<z"}, locs, shift)
	}
}

func TestOtherFilesAreRefusedFromTheirStart(t *testing.T) {
	for _, start := range []string{"<!doctype html>", "<!DOCTYPE html><html>", "<?xml version='1.0'?><svg>", "Not found", "{", "\x89PNG", "<\x00"} {
		r := strings.NewReader(start + strings.Repeat("x", 1<<20))
		_, err := read(r)
		require.ErrorIs(t, err, ErrNotSitemap, start)
		assert.Greater(t, r.Len(), 3<<18)
	}
	for _, text := range []string{"", " \n", "<", "<!-- -->"} {
		_, err := read(strings.NewReader(text))
		assert.ErrorIs(t, err, ErrNotSitemap, text)
	}
}

func TestWhatComesBeforeAnErrorIsDelivered(t *testing.T) {
	const start = "<urlset><url><loc>/a</loc></url>"
	errBroken := errors.New("broken")
	for name, c := range map[string]struct {
		r     io.Reader
		count int
		want  error
	}{
		"most URLs":     {strings.NewReader(strings.Repeat("http://a/\n", MaxURLs)), MaxURLs, nil},
		"too many":      {strings.NewReader("<urlset>" + strings.Repeat("<url><loc>/a</loc></url>", MaxURLs+1)), MaxURLs, errTooManyURLs},
		"bomb":          {strings.NewReader(zipped(start) + strings.Repeat(zipped(strings.Repeat(" ", 1<<20)+"<a/>"), 60)), 1, errTooManyBytes},
		"endless token": {strings.NewReader(start + "<!--" + strings.Repeat(" ", 2*maxToken)), 1, errLongToken},
		"endless line":  {strings.NewReader("http://a/\nhttp://" + strings.Repeat("b", maxLine)), 1, errLongLine},
		"cut short":     {strings.NewReader(start + "<url><loc>/hal"), 1, errCutShort},
		"broken list":   {io.MultiReader(strings.NewReader("http://a/\nhttp://b/hal"), iotest.ErrReader(errBroken)), 1, errBroken},
	} {
		locs, err := read(c.r)
		assert.ErrorIs(t, err, c.want, name)
		assert.Equal(t, c.count, len(locs), name)
	}
}

func FuzzRead(f *testing.F) {
	for _, form := range forms {
		f.Add(form.text, uint8(20))
	}
	f.Add(llmsTxt, uint8(0))
	f.Fuzz(func(t *testing.T, text string, shift uint8) {
		_ = ReadWithMarkdown(strings.NewReader(text), func(loc []byte, _ bool) { require.NotEmpty(t, loc) })
		locs, _ := read(strings.NewReader(text))
		require.NotContains(t, locs, "")

		// Where a window ends must make no difference.
		whole := "<urlset>" + strings.ReplaceAll(text, "\x00", "")
		cut := min(int(shift), len(whole))
		require.Equal(t, lexInWindows(whole, len(whole)), lexInWindows(whole, cut))
	})
}

func lexInWindows(text string, cut int) (locs []string) {
	doc := document{out: &output{each: func(loc []byte, _ bool) { locs = append(locs, string(loc)) }}}
	used, _ := doc.lex([]byte(text[:cut]))
	_, _ = doc.lex([]byte(text[used:]))
	return locs
}

func BenchmarkRead(b *testing.B) {
	text := []byte("<urlset>")
	for i := range MaxURLs {
		text = fmt.Appendf(text, "<url><loc>https://example.com/p/%d?a&amp;b</loc><lastmod>2026-01-01</lastmod></url>\n", i)
	}
	text = append(text, "</urlset>"...)
	b.SetBytes(int64(len(text)))
	b.ReportAllocs()
	for b.Loop() {
		require.NoError(b, Read(bytes.NewReader(text), func([]byte, bool) {}))
	}
}

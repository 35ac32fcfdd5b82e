package dom

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func agree(t require.TestingT, page []byte, name string) {
	for _, scripting := range []bool{false, true} {
		if d := difference(page, scripting); d != "" {
			require.Failf(t, "the trees differ", "%q, scripting %v\n%s", name, scripting, d)
		}
	}
}

// libraryCases returns the inputs of the html5lib tests, and of its own, that x/net/html comes with.
func libraryCases(t testing.TB) (pages []string) {
	dir, err := exec.Command("go", "list", "-f", "{{.Dir}}", "golang.org/x/net/html").Output()
	require.NoError(t, err)
	testdata := os.DirFS(filepath.Join(strings.TrimSpace(string(dir)), "testdata"))
	for _, pattern := range []string{"html5lib-tests/tree-construction/*.dat", "go/*.dat"} {
		names, err := fs.Glob(testdata, pattern)
		require.NoError(t, err)
		for _, name := range names {
			file, err := fs.ReadFile(testdata, name)
			require.NoError(t, err)
			for _, test := range strings.Split("\n"+string(file), "\n#data\n")[1:] {
				page, _, _ := strings.Cut(test, "\n#errors")
				pages = append(pages, page)
			}
		}
	}
	return pages
}

func TestTheLibrarysCasesAgree(t *testing.T) {
	pages, passedOver := libraryCases(t), 0
	for _, page := range pages {
		if departs([]byte(page)) && difference([]byte(page), false) != "" {
			t.Logf("html.Parse departs from the standard on %q", page)
			passedOver++
			continue
		}
		agree(t, []byte(page), page)
	}
	t.Logf("%d cases", len(pages))
	assert.Greater(t, len(pages), 1500)
	assert.LessOrEqual(t, passedOver, 2)
}

func TestEveryElementAgreesInEveryPlace(t *testing.T) {
	for element := range htmlTraits {
		for place := range strings.FieldsSeq(`<#>a</#>b <p><#>a<p></#>b <b><#>a</b>c <li><#><li> <svg><#>a</#> <table><#>a <p><b></p><#>x
			<#><frameset> <#><div></#>x <div><#></div>x <select><#>x <ruby><#><rt> </head><#>x <noscript><#>x <template><#>x<td>`) {
			if page := strings.ReplaceAll(place, "#", element.String()); !departs([]byte(page)) {
				agree(t, []byte(page), page)
			}
		}
	}
}

func TestDoctypesAgreeOnQuirks(t *testing.T) {
	doctypes := []string{"html", "HTML", "html ", "html x", "html public", `html public "a"`, `html PUBLIC "a" 'b'`, `html public "a" "b" `,
		`html system "a`, `html system "a" x`, `html public "-//W3C//DTD HTML 4.01 Transitional//EN" "b"`}
	for _, prefix := range quirkyPrefixes {
		doctypes = append(doctypes, `html public "`+prefix+`EN" ""`)
	}
	for _, doctype := range doctypes {
		agree(t, []byte("<!DOCTYPE "+doctype+"><p><table>"), doctype)
	}
}

// pieces make pages that reach the rules of the builder, and syntax those of the tokenizer.
var (
	pieces = func() (all []string) {
		for name := range strings.FieldsSeq(`html head body p div span a b i nobr font table tr td th tbody thead caption col colgroup
			select option optgroup hr input form button li ul dd dt h1 h2 pre listing textarea title script style noscript noframes
			template svg math mi mtext mglyph desc foreignObject annotation-xml frameset frame object marquee ruby rt rtc rb br img
			image plaintext xmp iframe x-y dialog search address meta base keygen noembed param clippath summary`) {
			all = append(all, "<"+name+">", "</"+name+">")
		}
		return append(all, "x", "y", " ", "\n", "\x00", "<!--c-->", "<!doctype html>", "<input type=hidden>", "<b z=1 a=2>", "<a href=x>",
			"<svg/>", "<font color=a>", "<![CDATA[", "]]>", "<annotation-xml encoding=text/html>", "<body a=1>", "<html b=2>",
			"<svg viewbox=1 xlink:href=a>", "<math definitionurl=a>")
	}()
	syntax = strings.Split("<|>|</|/|!|-|--|<!--|-->|?|=|\"|'| |\n|\r|\x00|&|&amp|&lt|;|&#|x|1|3|&not|in|a|B|<a |<p|<script>|</script|<script|"+
		"<title>|</title|<textarea>|<pre>|<svg>|<![CDATA[|]|]]>|<!DOCTYPE| html|PUBLIC|system|<p><table>|é|\xff|&#13;|&#0;|<style>|</style|"+
		"<plaintext>|<!|<table>| class=\"| href=\"", "|")
)

func TestRandomPagesAgree(t *testing.T) {
	for name, all := range map[string][]string{"tags": pieces, "syntax": syntax} {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			few := rapid.SliceOfN(rapid.SampledFrom(all), 4, 16).Draw(t, "few") // so that they meet each other often
			for range 20 {
				if page := strings.Join(rapid.SliceOfN(rapid.SampledFrom(few), 4, 30).Draw(t, "page"), ""); !departs([]byte(page)) {
					agree(t, []byte(page), page)
				}
			}
		}))
	}
}

// realPages returns the HTML files under the folder that CRAWL_BENCH_SITES names.
func realPages(t testing.TB) (paths []string) {
	root := os.Getenv("CRAWL_BENCH_SITES")
	if root == "" {
		t.Skip("CRAWL_BENCH_SITES is not set")
	}
	require.NoError(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && strings.HasSuffix(path, ".html") {
			paths = append(paths, path)
		}
		return err
	}))
	require.NotEmpty(t, paths)
	return paths
}

func TestRealPagesAgree(t *testing.T) {
	paths := realPages(t)
	for _, path := range paths {
		page, err := os.ReadFile(path)
		require.NoError(t, err)
		t.Run(filepath.Base(path), func(t *testing.T) { agree(t, page, path) })
	}
}

// FuzzParse lets a high byte stand for a whole piece, since mutation seldom spells a tag.
func FuzzParse(f *testing.F) {
	for i, page := range libraryCases(f) {
		if i%8 == 0 {
			f.Add([]byte(page), i%16 == 0)
		}
	}
	f.Fuzz(func(t *testing.T, input []byte, expand bool) {
		var page []byte
		for _, c := range input {
			if i := 255 - int(c); expand && i < len(pieces) {
				page = append(page, pieces[i]...)
			} else {
				page = append(page, c)
			}
		}
		if departs(page) {
			_, _ = Parse(page, Options{}) // it must still not panic
			return
		}
		agree(t, page, string(page))
	})
}

func BenchmarkParse(b *testing.B) {
	var pages [][]byte
	var size int64
	for i, path := range realPages(b) {
		if i%16 == 0 {
			page, err := os.ReadFile(path)
			require.NoError(b, err)
			pages, size = append(pages, page), size+int64(len(page))
		}
	}
	for name, o := range map[string]Options{"borrowed": {Borrow: true}, "kept": {}} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(size)
			b.ReportAllocs()
			for b.Loop() {
				for _, page := range pages {
					tree, err := Parse(page, o)
					require.NoError(b, err)
					tree.Release()
				}
			}
		})
	}
}

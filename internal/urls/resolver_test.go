package urls

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	whatwg "github.com/nlnwa/whatwg-url/url"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"pgregory.net/rapid"
)

const testBase = "https://example.com/a/b/c.html?q=/1"

// href puts a Ref back together.
func href(ref Ref) string {
	s := string(ref.URL)
	if len(ref.Userinfo) > 0 {
		s = strings.Replace(s, "://", "://"+string(ref.Userinfo)+"@", 1)
	}
	if ref.HasFragment {
		s += "#" + string(ref.Fragment)
	}
	return s
}

func resolve(base, link string, enc encoding.Encoding) (Ref, error) {
	var r Resolver
	r.Reset(base, enc)
	return r.Resolve([]byte(link))
}

var plainLinks = map[string]string{
	"":                           testBase,
	"#a b":                       testBase + "#a%20b",
	"?x='é'#":                    "https://example.com/a/b/c.html?x=%27%C3%A9%27#",
	"d.html":                     "https://example.com/a/b/d.html",
	"./d/./e/..":                 "https://example.com/a/b/d/",
	"../../../../.x":             "https://example.com/.x",
	" \n/two words/café ":        "https://example.com/two%20words/caf%C3%A9",
	"/100%/a%2fb":                "https://example.com/100%/a%2fb",
	"//cdn.example.org":          "https://cdn.example.org/",
	"https://example.com:443?":   "https://example.com/?",
	"http://127.0.0.1:8080/x/..": "http://127.0.0.1:8080/",
}

func TestPlainLinksResolveWithoutAllocating(t *testing.T) {
	var r Resolver
	for link, want := range plainLinks {
		ref, err := resolve(testBase, link, nil)
		require.NoError(t, err, link)
		assert.Equal(t, want, href(ref))
		text := []byte(link)
		assert.Zero(t, testing.AllocsPerRun(5, func() {
			r.Reset(testBase, charmap.Windows1252)
			r.Reset(testBase, nil)
			_, _ = r.Resolve(text)
		}), link)
	}
}

func TestOtherSchemesAreRefusedWithoutAllocating(t *testing.T) {
	var r Resolver
	for _, link := range []string{"mailto:a@b.c", " JavaScript:go()", "data:,x", "tel:+1", "ftp://a/"} {
		var err error
		text := []byte(link)
		assert.Zero(t, testing.AllocsPerRun(5, func() { _, err = r.Resolve(text) }), link)
		assert.ErrorIs(t, err, ErrScheme)
	}
}

func TestCredentialsAreKeptApart(t *testing.T) {
	ref, err := resolve("", "HTTP://me:p@ss@Bücher.example:81\\x#top", nil)
	require.NoError(t, err)
	assert.Equal(t, "http://xn--bcher-kva.example:81/x", string(ref.URL))
	assert.Equal(t, "xn--bcher-kva.example:81", string(ref.Host))
	assert.Equal(t, "me:p%40ss", string(ref.Userinfo))
	assert.Equal(t, "top", string(ref.Fragment))
}

func TestOnlyTheQueryTakesThePagesEncoding(t *testing.T) {
	for label, want := range map[string]string{
		"windows-1251": "%E4%26%2326085%3B",
		"shift_jis":    "%84t%93%FA",
		"iso-2022-jp":  "%1B$B%27UF|%1B(B",
		"utf-16le":     "%D0%B4%E6%97%A5",
		"utf-8":        "%D0%B4%E6%97%A5",
	} {
		enc, _ := charset.Lookup(label)
		for _, link := range []string{"/д?q=д日#д", `\д?q=д日#д`} {
			ref, err := resolve(testBase, link, enc)
			require.NoError(t, err)
			assert.Equal(t, "https://example.com/%D0%B4?q="+want+"#%D0%B4", href(ref), label)
		}
	}
	ref, err := resolve(testBase, "/?é日", charmap.Windows1252)
	require.NoError(t, err)
	assert.Equal(t, "https://example.com/?%E9%26%2326085%3B", href(ref))
}

func TestHugeInputIsRefusedBeforeItIsWorkedOn(t *testing.T) {
	huge := strings.Repeat("a", 1<<20)
	for _, c := range []struct {
		base, link string
		want       error
	}{
		{testBase, "http://" + huge + "@a/", ErrTooLong},
		{testBase, `\\` + huge[:2000] + "@a/", errLongAuthority},
		{"https://a/" + huge + "/", "x", ErrTooLong},
		{"https://a/" + huge + "/", `\x`, ErrTooLong},
		{"https://a/" + huge + "/", "/x", nil},
		{testBase, "/" + huge, nil}, // left for Trap, which gives it a record
	} {
		_, err := resolve(c.base, c.link, nil)
		assert.ErrorIs(t, err, c.want)
	}
}

// agreesWithLibrary resolves link both ways, and checks what else must hold of a canonical URL.
func agreesWithLibrary(t require.TestingT, base, link string) {
	ref, err := resolve(base, link, nil)
	want, wantErr := whatwg.ParseRef(base, link)
	if wantErr != nil {
		require.Error(t, err)
		return
	}
	if want.Scheme() != "http" && want.Scheme() != "https" {
		require.ErrorIs(t, err, ErrScheme)
		return
	}
	require.NoError(t, err)
	require.Equal(t, want.String(), href(ref))
	require.Equal(t, want.Host(), string(ref.Host))

	canonical := string(ref.URL)
	require.Equal(t, want.Host(), Host(canonical))
	require.Equal(t, Key(ref.URL), Key(canonical))
	fillsFaithfully(t, canonical)
}

var testBases = []string{"", testBase, "http://example.com/", "http://127.0.0.1:8080//a//?", "https://[::1]:80/%2F/x", "http://xn--bcher-kva.example:443/a/"}

// awkwardLinks makes links of up to so many of the pieces that parsers get wrong.
func awkwardLinks(most int) *rapid.Generator[string] {
	starts := []string{"", "", "", "/", "//", "http://", "https://", "http:", "HTTPS://", "https://example.com", "http://127.0.0.1"}
	pieces := strings.Split("/ / / . .. ./ ../ ? # : @ \\ % %2e %2E %2F %41 a b.c Z 0 1 08 0x 255 256 1.2.3.4 :80 :443 :8080 :65536 - _ xn-- "+
		"example.com [ ] [::1] | ^ ' \" ` { < é \xff \xc3 \x00 \x7f \t \n mailto:", " ")
	return rapid.Custom(func(t *rapid.T) string {
		rest := rapid.SliceOfN(rapid.SampledFrom(append(pieces, " ")), 0, most).Draw(t, "pieces")
		return rapid.SampledFrom(starts).Draw(t, "start") + strings.Join(rest, "")
	})
}

func TestResolverAgreesWithTheLibrary(t *testing.T) {
	links := awkwardLinks(8)
	for seed := range 20_000 {
		agreesWithLibrary(t, testBases[seed%len(testBases)], links.Example(seed))
	}
}

func FuzzResolve(f *testing.F) {
	for link := range plainLinks {
		f.Add(testBase, link)
	}
	for _, base := range testBases {
		f.Add(base, "http://u:p@A.b:80\\%2e./c\t?d#e")
	}
	f.Fuzz(func(t *testing.T, base, link string) {
		if len(base)+len(link) > maxAuthority/4 {
			t.Skip()
		}
		ref, _ := resolve("", base, nil)
		if _, err := whatwg.Parse(string(ref.URL)); err != nil {
			ref.URL = nil
		}
		agreesWithLibrary(t, string(ref.URL), link)
	})
}

func TestWebPlatformVectors(t *testing.T) {
	folder := os.Getenv("CRAWL_VECTORS")
	if folder == "" {
		t.Skip("set CRAWL_VECTORS to a folder that holds urltestdata.json")
	}
	data, err := os.ReadFile(filepath.Join(folder, "urltestdata.json"))
	require.NoError(t, err)
	var items []json.RawMessage
	require.NoError(t, json.Unmarshal(data, &items))

	total, missed := 0, []string{}
	for _, item := range items {
		var c struct {
			Input, Base, Href string
			Failure           bool
		}
		if item[0] == '"' {
			continue // a comment
		}
		require.NoError(t, json.Unmarshal(item, &c))
		if !strings.HasPrefix(c.Href, "http:") && !strings.HasPrefix(c.Href, "https:") && (!c.Failure || !isHTTPFailure(c.Input, c.Base)) {
			continue
		}
		total++
		// A canonical base has no credentials for a relative link to inherit, so they are put back.
		base, _ := resolve("", c.Base, nil)
		ref, err := resolve(string(base.URL), c.Input, nil)
		if _, alone := resolve("", c.Input, nil); alone != nil && len(ref.Userinfo) == 0 && string(ref.Host) == string(base.Host) {
			ref.Userinfo = base.Userinfo
		}
		if c.Failure != (err != nil) || err == nil && href(ref) != c.Href {
			missed = append(missed, c.Input)
			t.Logf("%q against %q: got %q, %v; want %q", c.Input, c.Base, href(ref), err, c.Href)
		}
	}
	t.Logf("%d of %d", total-len(missed), total)
	assert.GreaterOrEqual(t, total-len(missed), 438)
	assert.ElementsMatch(t, vectorExceptions, missed)
}

func isHTTPFailure(input, base string) bool {
	if schemeLength([]byte(input)) == 0 {
		input = base
	}
	return strings.HasPrefix(strings.ToLower(input), "http")
}

// vectorExceptions have an "xn--" label that is not valid punycode. The
// standard now lets such a name through, and the library does not.
var vectorExceptions = []string{
	"http://a.b.c.xn--pokxncvks", "http://a.b.c.XN--pokxncvks", "http://a.b.c.Xn--pokxncvks",
	"http://10.0.0.xn--pokxncvks", "http://10.0.0.XN--pokxncvks", "http://10.0.0.xN--pokxncvks",
	"https://xn--/",
}

func BenchmarkResolve(b *testing.B) {
	for name, link := range map[string]string{
		"relative": "../library/functions.html#print",
		"fragment": "#section-2",
		"absolute": "https://docs.example.org/3/library/os.html?highlight=path",
		"odd":      `HTTP://Example.org\a`,
	} {
		b.Run(name, func(b *testing.B) {
			var r Resolver
			r.Reset(testBase, nil)
			text := []byte(link)
			b.ReportAllocs()
			for b.Loop() {
				ref, _ := r.Resolve(text)
				Key(ref.URL)
			}
		})
	}
}

package urls

import (
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestParts(t *testing.T) {
	const canonical = "https://[::1]:8/a?b=/c"
	assert.Equal(t, "[::1]:8", Host(canonical))
	assert.Equal(t, "https://[::1]:8", Origin(canonical))
	assert.Equal(t, "/a?b=/c", Target(canonical))
	assert.Empty(t, Host("")+Origin("")+Target(""))
}

// fillsFaithfully holds Fill to net/url's own reading of the request line.
func fillsFaithfully(t require.TestingT, canonical string) {
	var u url.URL
	Fill(&u, canonical)
	path, _, _ := strings.Cut(Target(canonical), "?")
	require.Equal(t, spellForNetURL(path)+Target(canonical)[len(path):], u.RequestURI())
	received, err := url.ParseRequestURI(u.RequestURI())
	require.NoError(t, err)
	require.Equal(t, received.Path, u.Path)
}

func TestFill(t *testing.T) {
	for _, c := range []struct{ target, path, wire string }{
		{target: "/a/b?c=%20|^&d", path: "/a/b"},
		{target: "/a?", path: "/a"},
		{target: "//a//", path: "//a//"},
		{target: "/a[1](*)!'", path: "/a[1](*)!'"},
		{target: "/caf%c3%a9/a%2Fb%252F", path: "/café/a/b%2F"},
		{target: "/a%2F|^", path: "/a/|^", wire: "/a%2F%7C%5E"},
		{target: "/100%?%", path: "/100%", wire: "/100%25?%"},
	} {
		if c.wire == "" {
			c.wire = c.target
		}
		u := url.URL{Fragment: "stale"}
		Fill(&u, "http://a:81"+c.target)
		assert.Equal(t, c.path, u.Path)
		assert.Equal(t, c.wire, u.RequestURI())
		assert.Equal(t, "http://a:81"+c.wire, u.String())
	}
}

func TestKey(t *testing.T) {
	for _, same := range [][2]string{{"/caf%c3%a9", "/caf%C3%A9"}, {"/%7e%41%2D", "/~A-"}, {"/1%/%61", "/1%/a"}} {
		assert.Equal(t, Key(same[0]), Key([]byte(same[1])), same)
	}
	seen := map[uint64]string{}
	for s := range strings.FieldsSeq("/a/b /a%2Fb /a%252Fb /a%%32Fb /a%2%46b /A/b /a/b/ /a/b? /?a&b /?b&a /?a%26b /?a+b /?a%2Bb /% /%25") {
		assert.Empty(t, seen[Key(s)], s)
		seen[Key(s)] = s
	}
	assert.Equal(t, Key(strings.Repeat("a", 2000)), Key(strings.Repeat("%61", 2000)))
}

func TestTrap(t *testing.T) {
	for target, want := range map[string]error{
		"/" + strings.Repeat("x/", 8):            nil,
		"/" + strings.Repeat("x/", 9):            errRepeatedSegment,
		"/" + strings.Repeat("x/y/", 9):          errRepeatedSegment,
		"/a/b/c/d/e/f/g/h/i/j/k?page=1500":       nil,
		"/?u=" + strings.Repeat("x/", 20):        nil,
		"/?" + strings.Repeat("k=1&", 8):         nil,
		"/?k=1" + strings.Repeat("&k=1", 8):      errRepeatedPair,
		"/?k=1&k=2&k=3&k=4&k=5&k=6&k=7&k=8&k=9":  nil,
		"/" + strings.Repeat("x", MaxLength-9):   nil,
		"/" + strings.Repeat("x", MaxLength-9+1): ErrTooLong,
	} {
		assert.Equal(t, want, Trap("http://a"+target), target)
	}
}

func TestOrdinaryURLsCostNoAllocation(t *testing.T) {
	var u url.URL
	escaped := []byte("https://example.com/caf%c3%a9")
	assert.Zero(t, testing.AllocsPerRun(5, func() {
		Key(escaped)
		Key(testBase)
		Fill(&u, "https://example.com/wiki/Go_(game)?a=%20")
		_ = Trap("https://example.com/a/b/c/d/e/f/g/h/i/j/k")
	}))
}

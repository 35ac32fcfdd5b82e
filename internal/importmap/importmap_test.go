package importmap

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/internal/urls"
)

const sample = `{"imports": {"lit": "./lit.js", "lib/": "/lib/", "lib/deep/": "//cdn/", "/a.js": "/a-1.js", "bad": 1, "bare": "x", "none": null},
	"scopes": {"/old/": {"lit": "/lit-1.js"}}}`

func read(texts ...string) (*Map, *urls.Resolver) {
	m, base := new(Map), new(urls.Resolver)
	base.Reset("https://a/d/", nil)
	for _, text := range texts {
		m.Add([]byte(text), base)
	}
	return m, base
}

func TestResolve(t *testing.T) {
	m, base := read(sample, `{"imports": {"lit": "/later.js"}}`, "not JSON")
	for specifier, want := range map[string]string{
		"lit": "https://a/d/lit.js", "lib/x/y.js": "https://a/lib/x/y.js", "lib/deep/z.js": "https://cdn/z.js",
		"../a.js": "https://a/a-1.js", "./b.js": "https://a/d/b.js", "bad": "", "bare": "", "none": "", "b.js": "",
	} {
		assert.Equal(t, want, m.Resolve(specifier, "https://a/d/", base), specifier)
	}
	assert.Equal(t, "https://a/lit-1.js", m.Resolve("lit", "https://a/old/x/m.js", base))
	assert.Equal(t, []string{"https://a/a-1.js", "https://a/d/lit.js", "https://a/lit-1.js"}, m.Modules())
}

func FuzzMap(f *testing.F) {
	f.Add(sample, "lib/x")
	f.Fuzz(func(t *testing.T, text, specifier string) {
		m, base := read(text)
		require.NotContains(t, m.Modules(), "")
		if url := m.Resolve(specifier, "https://a/old/m.js", base); IsURL(specifier) {
			require.NotEmpty(t, url)
		}
	})
}

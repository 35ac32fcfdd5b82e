package sitemap_test

import (
	"encoding/xml"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/crawler/sitemap"
)

// stored returns the sitemap of a list that earlier runs have filled.
func stored(t *testing.T, count int) *sitemap.Sitemap {
	var lines strings.Builder
	for i := range count {
		fmt.Fprintf(&lines, "<url><loc>https://a/%d</loc></url>\n", i)
	}
	path := filepath.Join(t.TempDir(), "list")
	require.NoError(t, os.WriteFile(path, []byte(lines.String()), 0o600))
	s, err := sitemap.NewList(path).Sitemap()
	require.NoError(t, err)
	return s
}

func read(t *testing.T, dir, name string) (file struct {
	URLs  []string `xml:"url>loc"`
	Parts []string `xml:"sitemap>loc"`
}) {
	text, err := os.ReadFile(filepath.Join(dir, name))
	require.NoError(t, err)
	require.NoError(t, xml.Unmarshal(text, &file))
	return file
}

func TestALongSitemapIsAnIndexAndParts(t *testing.T) {
	require.NoError(t, stored(t, 50_000).Write(io.Discard))

	s, dir := stored(t, 50_001), t.TempDir()
	require.ErrorIs(t, s.Write(io.Discard), sitemap.ErrTooLong)
	parts, err := s.Save(filepath.Join(dir, "my map.xml"), s.Root())
	require.NoError(t, err)
	assert.Equal(t, 2, parts)
	assert.Equal(t, []string{"https://a/my%20map-1.xml", "https://a/my%20map-2.xml"}, read(t, dir, "my map.xml").Parts)
	assert.Len(t, read(t, dir, "my map-1.xml").URLs, 50_000)
	assert.Equal(t, []string{"https://a/9999"}, read(t, dir, "my map-2.xml").URLs)
}

func TestPartsThatAreNoLongerNeededAreRemoved(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "a & b-4.xml"), []byte("the user's own"), 0o600))
	for _, step := range []struct {
		pages int
		files []string
	}{
		{100_001, []string{"a & b-1.xml", "a & b-2.xml", "a & b-3.xml", "a & b-4.xml", "a & b.xml"}},
		{50_001, []string{"a & b-1.xml", "a & b-2.xml", "a & b-4.xml", "a & b.xml"}},
		{1, []string{"a & b-4.xml", "a & b.xml"}},
	} {
		_, err := stored(t, step.pages).Save(filepath.Join(dir, "a & b.xml"), "https://a/")
		require.NoError(t, err)
		files, err := fs.Glob(os.DirFS(dir), "*")
		require.NoError(t, err)
		assert.Equal(t, step.files, files, step.pages)
	}
}

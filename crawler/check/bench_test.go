package check

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/crawler/folder"
)

// BenchmarkFolder checks the folder that CRAWL_BENCH_FOLDER names, or else 500 pages of 200 links.
func BenchmarkFolder(b *testing.B) {
	dir := os.Getenv("CRAWL_BENCH_FOLDER")
	if dir == "" {
		dir = b.TempDir()
		for page := range 500 {
			var body strings.Builder
			for link := range 200 {
				fmt.Fprintf(&body, "<p id=s%d>See <a href='%d.html#s%d'>section %[3]d</a>.\n", link, (page+link*link)%501, link%20)
			}
			require.NoError(b, os.WriteFile(filepath.Join(dir, fmt.Sprint(page, ".html")), []byte(body.String()), 0o644))
		}
	}
	site, err := folder.Open(dir, "")
	require.NoError(b, err)
	defer site.Close()
	b.ReportAllocs()
	for b.Loop() {
		files, err := NewFolder(site, nil, nil)
		require.NoError(b, err)
		checker := New(Options{Folder: files, Offline: true})
		c := crawler.Crawler{Plugins: []crawler.Plugin{site.Plugin(), checker.Plugin()}}
		_, err = c.Run(b.Context(), nil, files.Seeds...)
		require.NoError(b, err)
		require.NoError(b, checker.Result().Write(io.Discard, Format{Name: "jsonl"}))
	}
}

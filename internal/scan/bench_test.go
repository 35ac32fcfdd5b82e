package scan

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"
)

// realPages returns the HTML files below the folder that CRAWL_BENCH_SITES names, if it is set.
func realPages(tb testing.TB) (paths []string) {
	root := os.Getenv("CRAWL_BENCH_SITES")
	if root == "" {
		return nil
	}
	require.NoError(tb, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && filepath.Ext(path) == ".html" {
			paths = append(paths, path)
		}
		return err
	}))
	require.NotEmpty(tb, paths, "no pages in %s", root)
	return paths
}

func readFile(tb testing.TB, path string) []byte {
	body, err := os.ReadFile(path)
	require.NoError(tb, err)
	return body
}

// generatedPage resembles a reference manual, with a link in each section.
func generatedPage(sections int) []byte {
	page := []byte(`<!DOCTYPE html><meta charset="utf-8"><title>Manual</title><link rel="stylesheet" href="s.css">`)
	for i := range sections {
		page = fmt.Appendf(page, `<div class="entry" id="s%d"><p style="margin:0">It's described in <a class="reference" `+
			`href="../library/page%[1]d.html?a=1&amp;b=2&#38;c">the café</a>, along with the rest.</p><pre><span class="k">return</span> `+
			`<span class="n">value</span><span class="p">(</span><span class="mi">%[1]d</span><span class="p">)</span></pre></div>`+"\n", i)
	}
	return page
}

func benchmarkPages(b *testing.B, read func(page []byte)) {
	var pages [][]byte
	for _, path := range realPages(b) {
		pages = append(pages, readFile(b, path))
	}
	if pages == nil {
		pages = append(pages, generatedPage(120))
	}
	size := 0
	for _, page := range pages {
		size += len(page)
	}
	b.SetBytes(int64(size))
	b.ReportAllocs()
	for b.Loop() {
		for _, page := range pages {
			read(page)
		}
	}
}

func BenchmarkLinks(b *testing.B) {
	var s Scanner
	benchmarkPages(b, func(page []byte) { s.HTML(page, Options{}) })
}

func BenchmarkAssetsAndAnchors(b *testing.B) {
	var s Scanner
	benchmarkPages(b, func(page []byte) { s.HTML(page, Options{Assets: true, Anchors: true}) })
}

func BenchmarkParse(b *testing.B) {
	benchmarkPages(b, func(page []byte) {
		_, err := html.Parse(bytes.NewReader(page))
		require.NoError(b, err)
	})
}

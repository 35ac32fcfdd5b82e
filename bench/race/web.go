package main

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"mime"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// A web is what the hosts serve. It gives nil for a path that is not there.
type web struct {
	hosts int
	pages int // on each host, if generated
	file  func(host int, path string) *file
	paths func(host int) []string // of its pages
}

type file struct {
	contentType string
	body        []byte
	gzipped     func() []byte
}

func newFile(contentType string, body []byte) *file {
	return &file{contentType, body, sync.OnceValue(func() []byte {
		var packed bytes.Buffer
		w, _ := gzip.NewWriterLevel(&packed, 4)
		_, _ = w.Write(body)
		_ = w.Close()
		return packed.Bytes()
	})}
}

func siteFolders() []string {
	folders, _ := filepath.Glob(filepath.Join(*sitesDir, "*"))
	return folders
}

// realSites serves each folder under -sites as a host.
var realSites = sync.OnceValues(func() (web, error) {
	var sites []map[string]*file
	for _, folder := range siteFolders() {
		site, files := map[string]*file{}, os.DirFS(folder)
		err := fs.WalkDir(files, ".", func(name string, d fs.DirEntry, err error) error {
			if err != nil || !d.Type().IsRegular() {
				return err
			}
			body, err := fs.ReadFile(files, name)
			site["/"+name] = newFile(mime.TypeByExtension(path.Ext(name)), body)
			return err
		})
		if err != nil {
			return web{}, err
		}
		sites = append(sites, site)
	}
	return web{len(sites), 0, func(host int, path string) *file {
		if strings.HasSuffix(path, "/") {
			path += "index.html"
		}
		return sites[host][path]
	}, func(host int) []string {
		return slices.DeleteFunc(slices.Sorted(maps.Keys(sites[host])), func(name string) bool { return path.Ext(name) != ".html" })
	}}, nil
})

// generated gives every host the same tree of pages, ten children to a page,
// with a menu, links across the site and one that robots.txt forbids.
func generated(hosts, pages, size int) func() (web, error) {
	return sync.OnceValues(func() (web, error) {
		files := make(map[string]*file, pages)
		for n := range pages {
			files[pagePath(n)] = newFile("text/html; charset=utf-8", page(n, pages, size))
		}
		return web{hosts, pages, func(host int, path string) *file {
			if path == "/sitemap.xml" {
				return newFile("application/xml", sitemap(host, pages))
			}
			return files[path]
		}, func(int) []string { return slices.Sorted(maps.Keys(files)) }}, nil
	})
}

func sitemap(host, pages int) []byte {
	b := []byte(`<?xml version="1.0"?><urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">`)
	for n := range pages {
		b = fmt.Appendf(b, "<url><loc>http://%s%s</loc><lastmod>2020-01-01</lastmod></url>\n", address(host), pagePath(n))
	}
	return append(b, "</urlset>"...)
}

var words = strings.Fields("amber birch cedar dune ember fjord glade heath inlet juniper kelp loam marsh nettle osier pine")

func pagePath(n int) string {
	if n == 0 {
		return "/"
	}
	return fmt.Sprintf("/%s/%s-%d.html", words[n%7], words[n%len(words)], n)
}

func page(n, pages, size int) []byte {
	random := rand.New(rand.NewPCG(uint64(n), 0))
	word := func() string { return words[random.IntN(len(words))] }
	b := fmt.Appendf(nil, "<!doctype html>\n<html><head><meta charset=\"utf-8\"><title>Page %d</title></head>\n<body><ul>\n", n)
	link := func(href string) {
		b = fmt.Appendf(b, "<li class=\"entry\"><a href=\"%s\">%s</a></li>\n", href, word())
	}
	for child := 10*n + 1; child <= 10*n+10 && child < pages; child++ {
		link(pagePath(child))
	}
	link(fmt.Sprint("/private/", n%10))
	for i := range size / 1000 {
		link(pagePath(i % pages))
		link(pagePath(random.IntN(pages)) + "#main")
	}
	b = fmt.Appendf(b, "</ul><main id=\"main\"><h1>Page %d</h1>\n", n)
	for len(b) < size {
		b = fmt.Appendf(b, "<section class=\"%s\" data-id=\"%d\"><p>%s %s <em class=\"%s\">%s</em> %s &amp; %s %s.</p></section>\n",
			word(), random.IntN(1000), word(), word(), word(), word(), word(), word(), word())
	}
	return append(b, "</main></body></html>\n"...)
}

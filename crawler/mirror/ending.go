package mirror

import (
	"path"
	"slices"
	"strings"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/internal/filename"
	"github.com/crawl/crawl/internal/urls"
)

const xhtmlType = "application/xhtml+xml"

func nameOf(p *crawler.Page) string { return filename.For(p.URL, ending(p.URL, p.ContentType)) }

// ending returns what a file must end with for a browser to know its type, or "" if the URL's own ending will do.
func ending(url, contentType string) string {
	target, _, _ := strings.Cut(urls.Target(url), "?")
	own := strings.ToLower(path.Ext(target))
	if known := strings.Fields(endingsOf(contentType)); len(known) > 0 {
		return known[max(0, slices.Index(known, own))]
	}
	switch own {
	case "", ".html", ".htm", ".shtml", ".xhtml", ".php", ".asp", ".aspx", ".jsp", ".cgi": // these would mislead
		if strings.HasPrefix(contentType, "text/") {
			return ".txt"
		}
		return ".bin"
	}
	return ""
}

// endingsOf lists a type's endings, the usual one first. Package mime would give other names on other machines.
func endingsOf(contentType string) string {
	switch contentType {
	case "text/html":
		return ".html .htm"
	case xhtmlType:
		return ".xhtml"
	case "text/javascript", "application/javascript", "application/x-javascript":
		return ".js .mjs"
	case "text/xml", "application/xml", "application/rss+xml", "application/atom+xml":
		return ".xml .xsl .xslt .xsd .rss .atom .rdf"
	case "application/json":
		return ".json .map .webmanifest"
	case "image/jpeg":
		return ".jpg .jpeg"
	case "image/svg+xml":
		return ".svg"
	case "image/x-icon", "image/vnd.microsoft.icon":
		return ".ico .cur"
	case "audio/mpeg":
		return ".mp3"
	case "video/mp4":
		return ".mp4 .m4v"
	case "text/css", "text/csv", "text/vtt", "application/pdf", "application/wasm",
		"image/png", "image/gif", "image/webp", "image/avif", "image/bmp", "audio/wav", "video/webm",
		"font/woff", "font/woff2", "font/ttf", "font/otf":
		return "." + path.Base(contentType)
	}
	return ""
}

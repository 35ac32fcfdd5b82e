package mirror

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"unicode/utf8"

	"golang.org/x/net/html"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/internal/scan"
	"github.com/crawl/crawl/internal/urls"
)

// This file makes up for what a page loses with its origin and its headers.

const (
	byteOrderMark = "\uFEFF"
	// headBytes is how far into a page its policy is looked for.
	headBytes = 32 << 10
)

// freeAsset removes the checks that a file cannot pass: it has no origin to
// grant CORS, which integrity also needs, and a sheet's hash has changed besides.
func (r *rewriter) freeAsset(link *scan.Link) {
	for _, name := range [...]string{"integrity", "crossorigin"} {
		if start, end, ok := scan.Attr(r.body, link.TagStart, name); ok {
			r.replace(start, end, "")
		}
	}
}

func containsLower(text []byte, lower string) bool {
	return bytes.Contains(bytes.ToLower(text), []byte(lower))
}

// dropPolicy disarms a Content-Security-Policy, which names hosts that the assets no longer come from.
func (r *rewriter) dropPolicy() {
	head := r.body[:min(len(r.body), headBytes)]
	for _, spelling := range [...]string{"y-Policy", "y-policy", "Y-POLICY"} {
		before := bytes.SplitAfter(head, []byte(spelling))
		at := 0
		for _, part := range before[:len(before)-1] {
			if open := bytes.LastIndexByte(part, '<'); open >= 0 {
				start, end, _ := scan.Attr(head, at+open, "http-equiv")
				if containsLower(head[start:end], "content-security-policy") {
					r.replace(start, end, "")
				}
			}
			at += len(part)
		}
	}
}

// declareEncoding has the body name an encoding that only the header did. An
// earlier declaration overrides a wrong one. UTF-16 gets its mark in apply.
func (r *rewriter) declareEncoding() {
	name := r.found.EncodingName
	guessed := r.entry.charset == "" && name != "utf-8" // a browser's own guess may be better
	if r.found.DeclaresEncoding || guessed || r.isWide() || !r.needsEncoding() {
		return
	}
	switch r.entry.kind {
	case sheet:
		r.replace(0, 0, `@charset "`+name+`";`)
	case xhtmlPage:
		end := 0
		if bytes.HasPrefix(r.body, []byte("<?xml ")) {
			end = bytes.IndexByte(r.body, '>') + 1
		}
		r.replace(0, end, `<?xml version="1.0" encoding="`+name+`"?>`)
	default:
		at := startOfHead(r.body)
		r.replace(at, at, `<meta charset="`+name+`">`)
	}
}

// needsEncoding reports whether the body has more than ASCII, or scripts that take their encoding from it.
func (r *rewriter) needsEncoding() bool {
	const escape = 0x1b // with which ISO-2022-JP leaves ASCII
	return slices.ContainsFunc(r.body, func(c byte) bool { return c >= utf8.RuneSelf || c == escape }) ||
		r.entry.charset != "" && slices.ContainsFunc(r.found.Links, func(l scan.Link) bool { return l.Tag == "script" })
}

// withRefresh returns a page's body, with a meta element in place of any Refresh header.
func withRefresh(p *crawler.Page) []byte {
	seconds, target := scan.ParseRefresh(p.Header.Get("Refresh"))
	if isUTF16 := bytes.IndexByte(p.Body[:min(len(p.Body), 4)], 0) >= 0; target == "" || isUTF16 {
		return p.Body
	}
	var resolver urls.Resolver
	resolver.Reset(p.URL, nil)
	ref, err := resolver.Resolve([]byte(target))
	if err != nil {
		return p.Body
	}
	if target = string(ref.URL); ref.HasFragment {
		target += "#" + string(ref.Fragment)
	}
	at := startOfHead(p.Body)
	meta := fmt.Appendf(nil, `<meta http-equiv="refresh" content="%s; url=%s"/>`, cmp.Or(seconds, "0"), html.EscapeString(target))
	return slices.Concat(p.Body[:at], meta, p.Body[at:])
}

// startOfHead returns the first offset where an element leaves the doctype and the outer tags as they are.
func startOfHead(page []byte) (at int) {
	if bytes.HasPrefix(page, []byte(byteOrderMark)) {
		at = len(byteOrderMark)
	}
	for z, read := html.NewTokenizer(bytes.NewReader(page[at:])), at; ; {
		token := z.Next()
		read += len(z.Raw())
		switch name, _ := z.TagName(); {
		case string(name) == "head" && token == html.StartTagToken:
			return read
		case string(name) == "html", token == html.DoctypeToken:
			at = read
		case token == html.CommentToken, token == html.TextToken && len(bytes.TrimSpace(z.Raw())) == 0:
		default:
			return at
		}
	}
}

package trap

import (
	"bytes"
	"iter"
	"net/url"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/crawl/crawl/internal/scan"
	"github.com/crawl/crawl/internal/urls"
)

// media are the tags whose source may be all that a page has to show.
var media = [...]string{"<img", "<video", "<audio", "<source", "<iframe"}

// blocksOf yields a hash for each image or recording of a page, and for each piece of text between two tags.
func blocksOf(body []byte, own *ownWords) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		var scratch []byte
		for rest := body; len(rest) > 0; {
			text, _, _ := bytes.Cut(rest, []byte("<"))
			rest = rest[len(text):]
			if text = bytes.TrimSpace(text); len(text) > 0 {
				if scratch = own.appendWords(scratch[:0], text); len(scratch) > 0 && !yield(xxh3.Hash(scratch)) {
					return
				}
			}
			if slices.ContainsFunc(media[:], func(tag string) bool { return hasPrefixFold(rest, tag) }) {
				src, _ := scan.AttrValue(rest, 0, "src")
				if path, _, _ := bytes.Cut(src, []byte("?")); !yield(xxh3.Hash(path)) {
					return
				}
			}
			rest = skipMarkup(rest)
		}
	}
}

// skipMarkup passes a tag, a comment, or a whole script or style.
func skipMarkup(markup []byte) []byte {
	for _, hidden := range [...][2]string{{"<script", "</script"}, {"<style", "</style"}, {"<!--", "--"}} {
		if hasPrefixFold(markup, hidden[0]) {
			if _, rest, closed := bytes.Cut(markup[len(hidden[0]):], []byte(hidden[1])); closed {
				markup = rest
			}
			break
		}
	}
	_, rest, _ := bytes.Cut(markup, []byte(">"))
	return rest
}

func hasPrefixFold(b []byte, prefix string) bool {
	return len(b) >= len(prefix) && b[1]|0x20 == prefix[1]|0x20 && bytes.EqualFold(b[:len(prefix)], []byte(prefix))
}

// listsFolder reports whether a page is a server's list of a folder: its title is its path, and it leads further in.
// The lists of an archive that is filed by date are all alike, and there may be thousands before the first file.
func listsFolder(p *Page, links []string) bool {
	if !strings.HasSuffix(p.URL, "/") || strings.Contains(p.URL, "?") || repeatsAFolder(urls.Target(p.URL)) {
		return false
	}
	path, _ := url.PathUnescape(strings.TrimSuffix(urls.Target(p.URL), "/"))
	_, title, _ := bytes.Cut(p.Body, []byte("<title>"))
	title, _, _ = bytes.Cut(title, []byte("<"))
	return path != "" && bytes.Contains(title, []byte(path)) &&
		slices.ContainsFunc(links, func(link string) bool {
			return strings.HasPrefix(link, p.URL) && strings.HasSuffix(link[len(p.URL):], "/")
		})
}

// Package filename gives each URL a file of its own, and writes files whole.
//
// A name depends on nothing but the URL and the ending, so it holds across runs.
// Names cannot clash, even where the file system ignores case or normalises
// Unicode: either the URL can be read back from the name, or the name carries
// the URL's key. A tilde, which is otherwise kept only at the start, marks both
// that key and the small changes that can be undone:
//
//	https://example.com/             example.com/index.html
//	https://example.com/index.html   example.com/index~.html
//	https://example.com/a.html       example.com/a.html
//	https://example.com/a            example.com/a~.html
//	https://example.com/a.html/b.css example.com/a.html~/b.css
//	https://example.com/A.html?p=2   example.com/A_p=2~KEY.html
//	http://example.com/              example.com+80/index.html
package filename

import (
	"cmp"
	"path"
	"strconv"
	"strings"

	"github.com/crawl/crawl/internal/urls"
)

const (
	// MaxLength bounds a name in bytes, which leaves some of Windows's 260 for the folder that holds it.
	MaxLength = 200

	maxPart   = 80 // a host, a folder, or a file without its ending
	maxEnding = 12
	keyDigits = 13 // 64 bits in base 36
	maxKey    = len(mark) + keyDigits
	minStem   = 24 // what folders must leave for the file

	mark  = "~"
	index = "index"
	// Markdown is made from pages, whose URLs lack its ending, so there it is the added one that needs no mark.
	markdown = ".md"
)

// For returns a slash-separated name for a canonical URL, in a folder for its host.
// The ending, such as ".html", is added if the URL lacks it; "" keeps the URL's own.
// Outside ASCII a name holds only letters, marks and digits; within it, nothing
// that needs escaping in a URL, HTML or CSS.
func For(url, ending string) string {
	target, query, hasQuery := strings.Cut(urls.Target(url), "?")
	folders, file := path.Split(target)

	n := namer{name: make([]byte, 0, MaxLength), lossy: hasQuery}
	n.addHost(url)
	if len(folders) > len("/") {
		for folder := range strings.SplitSeq(folders[1:len(folders)-1], "/") {
			n.addFolder(folder)
		}
	}
	stem, ending, marked := n.splitFile(n.unescape(file), ending)
	if query != "" {
		stem += "_" + n.unescape(query)
	}
	n.name = append(n.name, n.clean(stem, min(maxPart, MaxLength-len(n.name)-maxKey-len(ending)))...)
	switch {
	case n.lossy:
		key := strconv.FormatUint(urls.Key(url), 36)
		n.name = append(n.name, mark+strings.Repeat("0", keyDigits-len(key))+key...)
	case marked:
		n.name = append(n.name, mark...)
	}
	return string(append(n.name, ending...))
}

// A namer builds a name, and notes whether the URL could still be read back from it.
type namer struct {
	name  []byte
	lossy bool
}

func (n *namer) addHost(url string) {
	host, port := urls.Host(url), ""
	if colon := strings.LastIndexByte(host, ':'); colon > strings.LastIndexByte(host, ']') {
		host, port = host[:colon], host[colon+1:]
	}
	n.lossy = n.lossy || strings.Contains(host, "+")
	n.name = append(n.name, n.clean(host, maxPart)...)
	switch {
	case !strings.HasPrefix(url, "https:"):
		n.name = append(n.name, "+"+cmp.Or(port, "80")...)
	case port != "":
		n.name = append(n.name, "+"+port+"s"...)
	}
	n.name = append(n.name, '/')
}

func (n *namer) addFolder(segment string) {
	// In lower case, so that the copy has the same folders on every file system.
	folder := strings.ToLower(n.clean(n.unescape(segment), maxPart))
	if endingOf(folder) != "" {
		folder += mark // every file has an ending or a key, and no folder has
	}
	if len(n.name)+len(folder)+len("/") > MaxLength-minStem-maxKey-maxEnding {
		n.lossy = true
		return
	}
	n.name = append(append(n.name, folder...), '/')
}

// splitFile parts the last segment of a path, and reports whether a mark must
// keep it apart from the URL that has the better claim to the plain name.
func (n *namer) splitFile(file, wanted string) (stem, ending string, marked bool) {
	own := endingOf(file)
	if ending = cmp.Or(wanted, strings.ToLower(own)); ending == "" || ending == markdown && wanted == "" {
		n.lossy = true
	}
	switch {
	case file == "":
		return index, ending, false
	case wanted != markdown && strings.EqualFold(own, ending):
		stem = strings.TrimSuffix(file, own)
		n.lossy = n.lossy || own != ending
		return stem, ending, stem == index
	}
	n.lossy = n.lossy || file == index
	return file, ending, wanted != markdown
}

// endingOf returns a name's last dot and the ASCII letters and digits after it. A version's ".2" is no ending.
func endingOf(name string) string {
	ending := path.Ext(name)
	if len(ending) > maxEnding || strings.Trim(ending, ".0123456789") == "" ||
		strings.ContainsFunc(ending[1:], func(r rune) bool { return !isAlphanumeric(r) }) {
		return ""
	}
	return ending
}

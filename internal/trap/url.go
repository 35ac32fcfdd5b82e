package trap

import (
	"iter"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/zeebo/xxh3"

	"github.com/crawl/crawl/internal/urls"
)

// maxEscapes bounds the layers of escapes that are taken off a URL, as each nested return address adds one.
const maxEscapes = 32

var digits = regexp.MustCompile(`[0-9]+`)

// FamilyOf names a URL's family.
func FamilyOf(link string) string {
	path, _, hasQuery := strings.Cut(urls.Target(link), "?")
	family := "/*"
	if repeatsAFolder(path) { // as relative links do on a site that answers every path
		family = "/**"
	} else if folder, _, ok := strings.Cut(path[1:], "/"); ok {
		family = "/" + blankNumbers(folder[:min(len(folder), 64)]) + "/*"
	}
	if hasQuery {
		family += "?"
	}
	return family
}

func repeatsAFolder(path string) bool {
	for folder, rest, more := strings.Cut(path[1:], "/"); more; folder, rest, more = strings.Cut(rest, "/") {
		if strings.ContainsFunc(folder, unicode.IsLetter) && strings.Contains("/"+rest, "/"+folder+"/") {
			return true
		}
	}
	return false
}

// ShapeOf returns a URL's path with N for each number, and a question mark if it has a query.
func ShapeOf(link string) string {
	path, _, hasQuery := strings.Cut(urls.Target(link), "?")
	if hasQuery {
		return blankNumbers(path) + "?"
	}
	return blankNumbers(path)
}

func blankNumbers(text string) string {
	if !strings.ContainsAny(text, "0123456789") {
		return text
	}
	return digits.ReplaceAllString(text, "N")
}

// wordsOf yields the words and numbers of a part of a URL, in lower case.
func wordsOf(escaped string) iter.Seq[string] {
	for range maxEscapes {
		plain, err := url.QueryUnescape(escaped)
		if err != nil || plain == escaped {
			break
		}
		escaped = plain
	}
	return strings.FieldsFuncSeq(strings.ToLower(escaped), func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) })
}

// looksRandom is true of a session id or a time stamp, which is new every time and so says nothing.
func looksRandom(word string) bool {
	return len(word) >= 8 && strings.ContainsAny(word, "0123456789")
}

// termsOf returns a hash for each word of a URL in its place: behind the word before it in the path, or in its parameter.
func termsOf(link string) (terms []uint64) {
	path, query, _ := strings.Cut(urls.Target(link), "?")
	add := func(place uint64, word string) uint64 {
		if looksRandom(word) {
			return place
		}
		terms = append(terms, xxh3.HashStringSeed(word, place))
		return xxh3.HashString(word)
	}
	var place uint64
	for word := range wordsOf(path) {
		if next := add(place, word); !unicode.IsDigit(rune(word[0])) {
			place = next
		}
	}
	for pair := range strings.SplitSeq(query, "&") {
		name, value, _ := strings.Cut(pair, "=")
		add(place, name)
		for word := range wordsOf(value) {
			add(xxh3.HashStringSeed(name, place), word)
		}
	}
	return terms
}

// ParamsOf returns the names of a URL's parameters.
func ParamsOf(link string) (names []string) {
	_, query, _ := strings.Cut(link, "?")
	for pair := range strings.SplitSeq(query, "&") {
		if name, _, _ := strings.Cut(pair, "="); name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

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

const (
	// maxEscapes bounds the layers of escapes that are taken off a URL, as each nested return address adds one.
	maxEscapes = 32
	// shortestID is the length from which a word with a digit is taken for an id.
	shortestID = 8
)

var digits = regexp.MustCompile(`[0-9]+`)

// FamilyOf names a URL's family.
func FamilyOf(link string) string {
	path, _, hasQuery := strings.Cut(urls.Target(link), "?")
	family := "/*"
	if repeatsAFolder(path) { // as relative links do on a site that answers every path
		family = "/**"
	} else if folder, _, ok := strings.Cut(path[1:], "/"); ok {
		family = "/" + nameOf(folder) + "/*"
	}
	if hasQuery {
		family += "?"
	}
	return family
}

// nameOf blanks what may differ within a family: a folder's numbers, or all of it if it holds a session id.
func nameOf(folder string) string {
	if len(folder) >= shortestID && (isBase64(folder) || hasRandomWord(folder)) {
		return "*"
	}
	return blankNumbers(folder[:min(len(folder), 64)])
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

// wordsOf yields the words and numbers of a part of a URL, in lower case. It passes over base64, whose pieces would be new every time.
func wordsOf(escaped string) iter.Seq[string] {
	for range maxEscapes {
		plain, err := url.QueryUnescape(escaped)
		if err != nil || plain == escaped {
			break
		}
		escaped = plain
	}
	return func(yield func(string) bool) {
		for part := range strings.FieldsFuncSeq(escaped, func(c rune) bool { return !isWordRune(c) && c != '-' && c != '_' }) {
			if isBase64(part) {
				continue
			}
			for word := range strings.FieldsFuncSeq(strings.ToLower(part), func(c rune) bool { return !isWordRune(c) }) {
				if !yield(word) {
					return
				}
			}
		}
	}
}

func isWordRune(c rune) bool { return unicode.IsLetter(c) || unicode.IsDigit(c) }

// isBase64 goes by how often a capital stands within a word.
func isBase64(text string) bool {
	const shortest, oneIn = 16, 8
	inner := 0
	for i := 1; i < len(text); i++ {
		if 'A' <= text[i] && text[i] <= 'Z' && text[i-1] != '-' && text[i-1] != '_' {
			inner++
		}
	}
	return len(text) >= shortest && oneIn*inner >= len(text) && text != strings.ToUpper(text)
}

func hasRandomWord(text string) bool {
	for word := range wordsOf(text) {
		if looksRandom(word) {
			return true
		}
	}
	return false
}

// looksRandom is true of a session id or a time stamp, which is new every time and so says nothing.
func looksRandom(word string) bool {
	return len(word) >= shortestID && strings.ContainsAny(word, "0123456789")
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

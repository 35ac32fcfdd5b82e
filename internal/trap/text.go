package trap

import (
	"bytes"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/crawl/crawl/internal/scan"
	"github.com/crawl/crawl/internal/urls"
)

const (
	// near is how far from a number in its URL a page counts, as in "next: 2027" or a row of page numbers.
	near = 10
	// shortBlock is the most bytes of a block that is read word by word. A longer one is prose, which stands as it is.
	shortBlock = 200
)

var (
	dateWords = strings.Fields(`january february march april may june july august september october november december
		jan feb mar apr jun jul aug sep sept oct nov dec monday tuesday wednesday thursday friday saturday sunday mon tue wed thu fri sat sun`)
	// clockWords mark a block whose numbers change with each request.
	clockWords = strings.Fields(`generated rendered served loaded seconds sec secs ms queries visitor visitors visits hits views online utc gmt`)
)

// ownWords are those of a page's URL, which are no news on that page.
type ownWords struct {
	words   []string
	numbers []int
}

func ownWordsOf(link string) (own ownWords) {
	for word := range wordsOf(urls.Target(link)) {
		if n, err := strconv.Atoi(word); err == nil {
			own.numbers = append(own.numbers, n)
		}
		if !slices.Contains(own.words, word) {
			own.words = append(own.words, word)
		}
	}
	return own
}

func (own *ownWords) has(word []byte) bool {
	if isDigit(word[0]) {
		n, err := strconv.Atoi(string(word))
		if err == nil && slices.ContainsFunc(own.numbers, func(m int) bool { return n >= m-near && n <= m+near }) {
			return true
		}
	}
	return among(own.words, word)
}

func among(words []string, word []byte) bool {
	return slices.ContainsFunc(words, func(w string) bool { return w == string(word) })
}

// blocksOf yields a hash for each image of a page, and for each piece of text between two tags.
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
			if hasPrefixFold(rest, "<img") {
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

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWordByte(c byte) bool { return c >= 0x80 || isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z' }

// appendWords appends the words of a block that could be news.
func (own *ownWords) appendWords(kept, text []byte) []byte {
	if len(text) > shortBlock && !bytes.ContainsAny(text, "%=/") { // but not if it may quote a URL
		return append(kept, text...)
	}
	isClock := false
	for i := 0; i < len(text); i++ {
		start := len(kept)
		for ; i < len(text) && isWordByte(text[i]); i++ {
			kept = append(kept, text[i]|0x20)
		}
		if text[min(i, len(text)-1)] == '%' {
			i += len("3F")
		}
		word := kept[start:]
		if len(word) == 0 {
			continue
		}
		isClock = isClock || among(clockWords, word) || isDigit(word[0]) && i+1 < len(text) && text[i] == ':' && isDigit(text[i+1])
		if own.has(word) || among(dateWords, word) {
			kept = kept[:start]
		}
	}
	if isClock {
		return slices.DeleteFunc(kept, isDigit)
	}
	return kept
}

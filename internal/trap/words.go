package trap

import (
	"bytes"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/crawl/crawl/internal/urls"
)

const (
	// near is how far from a number in its URL a page counts, as in "next: 2027" or a row of page numbers.
	near = 10
	// shortBlock is the most bytes of a block that is read word by word. A longer one is prose, which stands as it is.
	shortBlock = 200
	// shortestToken is the length from which a mix of letters and digits is taken for a request's id.
	shortestToken = 12
)

var (
	// dateWords are no news, and nor is a year beside one. They are the months of seven languages, English days, and the sign for a year.
	dateWords = setOf(`january february march april may june july august september october november december
		jan feb mar apr jun jul aug sep sept oct nov dec monday tuesday wednesday thursday friday saturday sunday mon tue wed thu fri sat sun
		januar februar märz mai juni juli oktober dezember januari februari maart mei augustus
		janvier février mars avril juin juillet août septembre octobre novembre décembre
		enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre
		gennaio febbraio aprile maggio giugno luglio settembre ottobre dicembre
		janeiro fevereiro março maio junho julho setembro outubro novembro dezembro 年 년`)
	// counterWords mark a block whose numbers change with each request, or with each page of a list.
	counterWords = setOf(`generated rendered served loaded seconds sec secs ms queries visitor visitors visits hits views online utc gmt
		showing displaying viewing results`)
	restOfDate = regexp.MustCompile(`^[./-]\d\d?[./-]\d`)
)

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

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
	return slices.ContainsFunc(own.words, func(w string) bool { return w == string(word) })
}

// appendWords appends the words of a block that could be news.
func (own *ownWords) appendWords(kept, text []byte) []byte {
	if len(text) > shortBlock && !bytes.ContainsAny(text, "%=/") { // but not if it may quote a URL
		return append(kept, text...)
	}
	text = bytes.ToLower(text)
	var counts, dated bool
	for word, after := range wordsIn(text) {
		isTime := isDigit(word[0]) && len(after) > 1 && after[0] == ':' && isDigit(after[1])
		counts = counts || isTime || counterWords[string(word)]
		dated = dated || dateWords[string(word)] || isDigit(word[0]) && restOfDate.Match(after)
	}
	for word, after := range wordsIn(text) {
		isYear := dated && len(word) == len("2000") && isDigit(word[0])
		isTally := isDigit(word[0]) && string(after) == ")" // as in a filter's "Red (12)"
		if !isYear && !isTally && !isToken(word) && !dateWords[string(word)] && !own.has(word) {
			kept = append(kept, word...)
		}
	}
	if counts {
		return slices.DeleteFunc(kept, isDigit)
	}
	return kept
}

// wordsIn yields each word of a text, with all that follows it. A number ends where a script without spaces begins.
func wordsIn(text []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(word, after []byte) bool) {
		for rest := text; len(rest) > 0; {
			end := 0
			for last := rune(0); end < len(rest); {
				c, size := utf8.DecodeRune(rest[end:])
				if !isWordRune(c) || last != 0 && min(c, last) <= '9' && max(c, last) >= utf8.RuneSelf {
					break
				}
				end, last = end+size, c
			}
			switch {
			case end > 0 && !yield(rest[:end], rest[end:]):
				return
			case end > 0:
			case rest[0] == '%':
				end = min(len("%3F"), len(rest))
			default:
				_, end = utf8.DecodeRune(rest)
			}
			rest = rest[end:]
		}
	}
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isToken(word []byte) bool {
	return len(word) >= shortestToken && slices.ContainsFunc(word, isDigit) && slices.ContainsFunc(word, func(c byte) bool { return !isDigit(c) })
}

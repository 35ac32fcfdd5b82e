package extract

import (
	"cmp"
	"regexp"
	"strings"
	"unicode"
)

var titleSeparator = regexp.MustCompile(` (?:[-|–—·•»«/~:]|::|--) |[|｜]`)

// headlineOf prefers a heading that the page's titles bear out, since a title
// is written for search engines, and a heading may be only the site's name.
func headlineOf(title string, t *tags, all things) string {
	site := t.meta("og:site_name", "application-name")
	declared := all.first(articleRank, func(one *thing) string { return one.Headline.String() })
	shared := t.meta("og:title", "twitter:title", "citation_title")
	known := wordsOf(title + " " + declared + " " + shared)
	best, most := "", 0
	for _, heading := range t.h1 {
		count := 0
		for word := range wordsOf(heading) {
			if known[word] {
				count++
			}
		}
		if count > most && !strings.EqualFold(heading, site) && !isSiteName(heading, title) {
			best, most = heading, count
		}
	}
	return cmp.Or(strings.TrimRight(best, " ¶\u200b"), withoutSite(cmp.Or(declared, shared, title), site), t.meta("title"))
}

// isSiteName reports whether text is the short last part of a title.
func isSiteName(text, title string) bool {
	parts := titleSeparator.Split(title, maxTitleParts)
	return len(parts) > 1 && len(text) < len(parts[0]) && strings.EqualFold(text, strings.TrimSpace(parts[len(parts)-1]))
}

const maxTitleParts = 16

func withoutSite(title, site string) string {
	separators := titleSeparator.FindAllStringIndex(title, maxTitleParts)
	if len(separators) == 0 {
		return strings.Clone(title)
	}
	first, last := separators[0], separators[len(separators)-1]
	if strings.EqualFold(strings.TrimSpace(title[:first[0]]), site) {
		return collapse(title[first[1]:])
	}
	if end := strings.TrimSpace(title[last[1]:]); strings.EqualFold(end, site) || len(strings.Fields(end)) <= 4 {
		title = title[:last[0]]
	}
	return collapse(title)
}

func wordsOf(text string) map[string]bool {
	words := map[string]bool{}
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) }) {
		words[word] = true
	}
	return words
}

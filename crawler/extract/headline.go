package extract

import (
	"cmp"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/crawl/crawl/internal/content"
)

var titleSeparator = lazyRegexp(` (?:[-|–—·•»«/~:]|::|--) |[|｜]`)

// headlineOf prefers a heading that the page's titles bear out, since a title
// is written for search engines, and a heading may be only the site's name.
// The node is the page's main heading, or nil, even if the text is from elsewhere.
func headlineOf(title string, t *tags, all things) heading {
	site := t.siteName(all)
	declared := all.first(articleRank, func(one *thing) string { return one.Headline.String() })
	shared := t.meta("og:title", "twitter:title", "citation_title")
	named := withoutSite(cmp.Or(declared, shared, title), site)
	known, wanted := wordsOf(title+" "+declared+" "+shared), len(wordsOf(named))
	var best heading
	var first *html.Node
	most := 0.0
	for _, h := range t.headings[:min(len(t.headings), maxHeadings)] {
		if strings.EqualFold(h.text, site) || isSiteName(h.text, title) {
			continue
		}
		needed := 0.9
		if h.node.DataAtom == atom.H1 {
			first, needed = cmp.Or(first, h.node), 0.4
		}
		if margin := likeness(wordsOf(h.text), known, wanted) - needed; margin > most {
			best, most = h, margin
		}
	}
	if best.text = cmp.Or(strings.TrimRight(best.text, " ¶\u200b"), named); best.text == "" && first != nil {
		best.text = content.Text(first)
	}
	best.node = cmp.Or(best.node, first)
	return best
}

// likeness is from 0 to 1. It is high if words are all known, and there are about as many as wanted.
func likeness(words, known map[string]bool, wanted int) float64 {
	count := 0
	for word := range words {
		if known[word] {
			count++
		}
	}
	return 2 * float64(count) / float64(len(words)+max(count, wanted, 1))
}

func (t *tags) siteName(all things) string {
	return cmp.Or(t.meta("og:site_name", "application-name"), all.first(asideRank, func(one *thing) string {
		if one.Type.String() != "WebSite" {
			return ""
		}
		return one.Name.String()
	}))
}

// isSiteName reports whether text is the short last part of a title.
func isSiteName(text, title string) bool {
	parts := titleSeparator().Split(title, maxTitleParts)
	return len(parts) > 1 && len(text) < len(parts[0]) && strings.EqualFold(text, strings.TrimSpace(parts[len(parts)-1]))
}

const (
	maxTitleParts = 16
	maxHeadings   = 100
)

func withoutSite(title, site string) string {
	separators := titleSeparator().FindAllStringIndex(title, maxTitleParts)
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

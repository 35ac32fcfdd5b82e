package seeds

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/crawl/crawl/internal/urls"
)

var (
	errNotUTF8 = errors.New("the line is not UTF-8 text: save the file as UTF-8")
	errTwoURLs = errors.New("the line has more than one URL: give each a line of its own")
)

// check reports why a cell is not a seed.
func check(cell string) error {
	if !utf8.ValidString(cell) || strings.IndexByte(cell, 0) >= 0 {
		return errNotUTF8
	}
	canonical, _, err := urls.ParseSeed(cell)
	switch {
	case err != nil:
		return err
	case len(canonical) > urls.MaxLength:
		return urls.ErrTooLong
	case strings.Contains(cell, " http://") || strings.Contains(cell, " https://") || strings.Contains(cell, "\n"):
		return errTwoURLs
	}
	// In a list, a lone word is far more often a title or "N/A" than a host.
	if host := urls.Host(canonical); !strings.ContainsAny(host, ".:") && host != "localhost" && !strings.Contains(cell, ":") {
		return fmt.Errorf("%.100q is not a URL: if it is a host name, put https:// before it", cell)
	}
	return nil
}

// plainCell returns the seed on a line of a plain list, without a remark after it.
func plainCell(line string) string {
	line = trim(line)
	if isComment(line) {
		return line
	}
	if strings.Contains(line, "\t") {
		// No URL has a tab, so these are cells pasted from a spreadsheet.
		cells := strings.Split(line, "\t")
		line = cells[max(0, slices.IndexFunc(cells, func(cell string) bool { return seedWeight(clean(cell)) > 0 }))]
	}
	line, _, _ = strings.Cut(line, " #")
	return clean(line)
}

var quotePairs = [...][2]string{{`"`, `"`}, {"'", "'"}, {"“", "”"}, {"‘", "’"}, {"<", ">"}}

// clean removes white space and quotes, and a comma after the quotes.
func clean(cell string) string {
	cell = trim(cell)
	for _, pair := range quotePairs {
		if inner, ok := strings.CutPrefix(cell, pair[0]); ok {
			if inner, ok = strings.CutSuffix(strings.TrimRight(inner, ",; "), pair[1]); ok {
				return trim(strings.ReplaceAll(inner, `""`, `"`))
			}
		}
	}
	return cell
}

// trim also removes what cannot be seen: a byte order mark where files were
// joined, zero-width marks from a web page, and DOS's end-of-file mark.
func trim(s string) string {
	return strings.TrimFunc(s, func(c rune) bool {
		return c <= ' ' || c >= utf8.RuneSelf && (unicode.IsSpace(c) || unicode.Is(unicode.Cf, c))
	})
}

func isComment(cell string) bool { return strings.HasPrefix(cell, "#") }

// isBlank is also true of an empty row's delimiters, the rule under a header and a Markdown fence.
func isBlank(cells ...string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return strings.TrimLeft(cell, ",;|\"-=` \t") != "" })
}

// seedWeight says how strongly a cell suggests a column of seeds. A bare host
// counts for less, since "index.html" and "Node.js" look like one.
func seedWeight(cell string) int {
	switch {
	case cell == "" || check(cell) != nil:
		return 0
	case strings.Contains(cell, "://"):
		return 3
	}
	return 1
}

// How surely a header names the column of seeds.
const (
	rankMention = 1 + iota // "Image URL"
	rankSynonym            // "Website"
	rankURL                // "URL"
)

var synonyms = []string{"link", "href", "address", "website", "site", "page", "homepage", "webpage", "domain", "host", "hostname", "loc"}

// headerRank returns 0 for a cell that does not name a column of URLs.
func headerRank(cell string) int {
	if len(cell) > 40 || strings.ContainsAny(cell, delimiters+"/.#") {
		return 0
	}
	words := strings.FieldsFunc(strings.ToLower(cell), func(c rune) bool { return !unicode.IsLetter(c) })
	rank := 0
	for _, word := range words {
		for _, singular := range []string{word, strings.TrimSuffix(word, "s")} {
			switch {
			case singular == "url" || singular == "uri" || singular == "seed":
				rank = rankURL
			case slices.Contains(synonyms, singular) || strings.HasSuffix(singular, "url"):
				rank = max(rank, rankSynonym)
			}
		}
	}
	if len(words) > 1 {
		return min(rank, rankMention)
	}
	return rank
}

package extract

import (
	"regexp"
	"slices"
	"strings"
)

const (
	maxAuthors   = 50
	maxNameBytes = 200
)

var authorMetas = []string{"citation_author", "author", "article:author", "dc.creator", "dcterms.creator", "parsely-author", "sailthru.author", "byl"}

func authorOf(t *tags, all things) string {
	if names := all.first(otherRank, func(one *thing) string { return joinNames(one.Author.names(all)) }); names != "" {
		return names
	}
	for _, name := range authorMetas {
		if names := joinNames(t.metas[name]); names != "" {
			return names
		}
	}
	return ""
}

var bylineStart = regexp.MustCompile(`(?i)^(?:(?:written|posted|published|words|story|article) )?(?:by:? |authors?: ?)`)

// joinNames leaves out repeats, and the addresses of profiles.
func joinNames(names []string) string {
	var kept []string
	for _, name := range names[:min(len(names), maxAuthors)] {
		name = strings.Trim(bylineStart.ReplaceAllString(collapse(name), ""), " ,|·•-–—")
		if name != "" && len(name) <= maxNameBytes && !strings.Contains(name, "://") && !slices.Contains(kept, name) {
			kept = append(kept, name)
		}
	}
	return strings.Join(kept, ", ")
}

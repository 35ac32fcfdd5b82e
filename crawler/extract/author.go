package extract

import (
	"cmp"
	"slices"
	"strings"
)

const (
	maxAuthors   = 50
	maxNameBytes = 200
)

var authorMetas = []string{"citation_author", "author", "article:author", "dc.creator", "dcterms.creator", "parsely-author", "sailthru.author", "byl"}

// authorOf keeps apart an author that is the site or a company, since the page may still show a person's name.
func authorOf(t *tags, all things) (person, organization string) {
	site := t.siteName(all)
	person = all.first(otherRank, func(one *thing) string {
		names := joinNames(one.Author.names(all))
		if names != "" && (one.Author[0].Type.String() == "Organization" || strings.EqualFold(names, site)) {
			organization = cmp.Or(organization, names)
			return ""
		}
		return names
	})
	for _, name := range authorMetas {
		if names := joinNames(t.metas[name]); strings.EqualFold(names, site) {
			organization = cmp.Or(organization, names)
		} else {
			person = cmp.Or(person, names)
		}
	}
	return person, organization
}

var (
	authorLabel = lazyRegexp(`(?i)^(?:(?:(?:written|posted|published|words|story|article|started|authored) )?by|(?:about )?(?:the )?authors?)(?:: ?| |$)`)
	// surnameFirst is how scholarly pages write a name. Its comma would make two of it.
	surnameFirst = lazyRegexp(`^([^ ,]+), ([^ ,]+(?: \pL\.?)*)$`)
	placeholders = []string{"", "undefined", "null", "unknown"}
)

// joinNames leaves out repeats, and the addresses of profiles.
func joinNames(names []string) string {
	var kept []string
	for _, name := range names[:min(len(names), maxAuthors)] {
		name = strings.Trim(authorLabel().ReplaceAllString(collapse(name), ""), " ,|·•-–—")
		if len(names) > 1 {
			name = surnameFirst().ReplaceAllString(name, "$2 $1")
		}
		if !slices.Contains(placeholders, strings.ToLower(name)) && len(name) <= maxNameBytes && !strings.Contains(name, "://") && !slices.Contains(kept, name) {
			kept = append(kept, name)
		}
	}
	return strings.Join(kept, ", ")
}

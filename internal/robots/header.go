package robots

import (
	"strings"
	"unicode"
)

// NoFollow reports whether X-Robots-Tag values forbid agent to follow a
// page's links. A prefix such as "otherbot:" holds until the next one, or the
// end of its value.
func NoFollow(headerValues []string, agent string) bool {
	return forbids(headerValues, agent, "nofollow")
}

// NoIndex is [NoFollow] for listing the page in a search engine.
func NoIndex(headerValues []string, agent string) bool {
	return forbids(headerValues, agent, "noindex")
}

func forbids(headerValues []string, agent, directive string) bool {
	for _, value := range headerValues {
		applies := true
		for item := range strings.SplitSeq(value, ",") {
			if name, rest, found := strings.Cut(item, ":"); found && isAgent(name) {
				name = strings.TrimSpace(name)
				applies, item = name == "*" || strings.EqualFold(name, "robots") || names(name, agent), rest
			}
			if applies && hasDirective(item, directive) {
				return true
			}
		}
	}
	return false
}

// isAgent tells an agent's name from the other things that come before a
// colon: a directive that takes a value, or the hour in its date.
func isAgent(name string) bool {
	name = strings.ToLower(strings.TrimSpace(name))
	return !strings.HasPrefix(name, "max-") && name != "unavailable_after" && !strings.Contains(name, " ")
}

func hasDirective(item, directive string) bool {
	// What follows a colon is a value, as in "max-image-preview: none".
	item, _, _ = strings.Cut(item, ":")
	for word := range strings.FieldsFuncSeq(item, func(c rune) bool { return c == ';' || unicode.IsSpace(c) }) {
		if strings.EqualFold(word, directive) || strings.EqualFold(word, "none") {
			return true
		}
	}
	return false
}

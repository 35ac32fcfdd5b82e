package check

import (
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/crawl/crawl/internal/urls"
)

// userContent is what GitHub and its like put before the ids in a rendered
// README. Their scripts then scroll to the fragment that lacks it.
const userContent = "user-content-"

// An anchorSet is the sorted hashes of a page's anchors.
type anchorSet []uint64

func newAnchorSet(anchors []string, outside bool) anchorSet {
	set := make(anchorSet, 0, len(anchors))
	for _, anchor := range anchors {
		set = append(set, xxh3.HashString(anchor))
		if bare, ok := strings.CutPrefix(anchor, userContent); ok && outside {
			set = append(set, xxh3.HashString(bare))
		}
	}
	slices.Sort(set)
	return set
}

// has looks a fragment up as browsers do: as it stands, and then decoded.
func (s anchorSet) has(fragment string) bool {
	return s.hasName(fragment) || s.hasName(decode(fragment))
}

func (s anchorSet) hasName(name string) bool {
	_, found := slices.BinarySearch(s, xxh3.HashString(name))
	return found
}

// namesAnchor reports whether a fragment needs an element to scroll to. The
// others are the top of the page, a script's routes, and text fragments.
func namesAnchor(fragment string) bool {
	return fragment != "" && fragment[0] != '/' && fragment[0] != '!' &&
		!strings.Contains(fragment, ":~:") && !strings.EqualFold(decode(fragment), "top")
}

// decode keeps a stray percent sign, where url.PathUnescape would fail.
func decode(fragment string) string {
	if !strings.Contains(fragment, "%") {
		return fragment
	}
	decoded := make([]byte, 0, len(fragment))
	for i := 0; i < len(fragment); i++ {
		c := fragment[i]
		if escaped, ok := urls.Unescape(fragment[i:]); ok {
			c, i = escaped, i+2
		}
		decoded = append(decoded, c)
	}
	return string(decoded)
}

package check

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/crawl/crawl/internal/urls"
)

// userContent is what GitHub and its like put before the ids in a rendered
// README. Their scripts then scroll to the fragment that lacks it.
const userContent = "user-content-"

// An anchorSet is the sorted hashes of a page's anchors.
type anchorSet []uint32

func newAnchorSet(anchors [][]byte, outside bool) anchorSet {
	set := make(anchorSet, 0, len(anchors))
	for _, anchor := range anchors {
		set = append(set, uint32(xxh3.Hash(anchor)))
		if outside && bytes.HasPrefix(anchor, []byte(userContent)) {
			set = append(set, uint32(xxh3.Hash(anchor[len(userContent):])))
		}
	}
	slices.Sort(set)
	return set
}

// has looks a fragment up as browsers do: as it stands, and then decoded.
func (s anchorSet) has(fragment string) bool {
	return s.hasName(fragment) || strings.Contains(fragment, "%") && s.hasName(decode(fragment))
}

func (s anchorSet) hasName(name string) bool {
	_, found := slices.BinarySearch(s, uint32(xxh3.HashString(name)))
	return found
}

// namesAnchor reports whether a fragment needs an element to scroll to. The
// others are the top of the page, a script's routes, and text fragments.
func namesAnchor(fragment string) bool {
	return fragment != "" && fragment[0] != '/' && fragment[0] != '!' &&
		!strings.Contains(fragment, ":~:") && !strings.EqualFold(decode(fragment), "top")
}

// scriptState matches a fragment that is a script's input: settings as in gid=7, a route as
// in inbox/42, lines of a file as in L12-L30, or a comment or diff that a code host loads later.
var scriptState = regexp.MustCompile(`[=&/?{]|^(?:L|lines?-|cl-)\d+(?:C\d+)?(?:[-:,]L?\d+(?:C\d+)?)*$|` +
	`^(?:issuecomment-|discussion_r|discussioncomment-|pullrequestreview-|commitcomment-|event-|note_)\d+$|^(?:diff-|file-)\S+$`)

func isForScript(fragment string) bool { return scriptState.MatchString(decode(fragment)) }

var mountPoint = regexp.MustCompile(`(?i)<div id=["']?(?:root|app|__next|__nuxt)["']?>\s*</div>|<app-root>\s*</app-root>`)

// isAppShell reports whether a page is an empty frame that a script fills, anchors and all.
func isAppShell(body []byte) bool { return len(body) <= glanceBytes && mountPoint.Match(body) }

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

package fetch

import (
	"strings"

	"github.com/crawl/crawl/internal/urls"
)

// Referer returns what a request for one canonical URL may say of the page that led to it, or "".
// The policy is the browsers' default, strict-origin-when-cross-origin.
func Referer(from, to string) string {
	origin := urls.Origin(from)
	switch {
	case origin == urls.Origin(to):
		page, _, _ := strings.Cut(from, "#")
		return page
	case !strings.HasPrefix(from, "http"), strings.HasPrefix(from, "https:") && strings.HasPrefix(to, "http:"):
		return ""
	case strings.HasSuffix(origin, ".invalid"): // a local folder with no address of its own
		return ""
	}
	return origin + "/"
}

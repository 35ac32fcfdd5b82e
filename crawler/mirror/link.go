package mirror

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/crawl/crawl/internal/scan"
	"github.com/crawl/crawl/internal/urls"
)

// appendRelative appends the shortest link from one file to another.
func appendRelative(link []byte, from, to string) []byte {
	shared := 0
	for i := 0; i < min(len(from), len(to)) && from[i] == to[i]; i++ {
		if from[i] == '/' {
			shared = i + 1
		}
	}
	for range strings.Count(from[shared:], "/") {
		link = append(link, "../"...)
	}
	for i := shared; i < len(to); i++ {
		if c := to[i]; c < utf8.RuneSelf {
			link = append(link, c)
		} else {
			link = urls.AppendEscape(link, c)
		}
	}
	return link
}

// appendEscaped appends a serialised URL, which has no spaces, controls or angle
// brackets, so that it reads the same in its place whether that is quoted or not.
func appendEscaped(out, url []byte, syntax scan.Syntax, inPage bool) []byte {
	inCSS := syntax == scan.CSS || syntax == scan.StyleAttribute
	for i, c := range url {
		switch quote := c == '\'' || c == '"'; {
		case c > ',' && c != '\\': // nearly all
			out = append(out, c)
		case syntax == scan.Refresh && quote, syntax == scan.Srcset && c == ',' && i == len(url)-1:
			out = urls.AppendEscape(out, c) // these have no escapes of their own
		case inCSS && (quote || c == '(' || c == ')' || c == '\\' || c == '&' && inPage):
			out = fmt.Appendf(out, `\%06x`, c) // which HTML and XML leave alone
		case !inCSS && c == '&':
			out = append(out, "&amp;"...)
		case quote:
			out = fmt.Appendf(out, "&#%d;", c)
		default:
			out = append(out, c)
		}
	}
	return out
}

package mirror

import (
	"fmt"
	"strings"
	"unicode/utf16"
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
	inScript := syntax == scan.Specifier || syntax == scan.ScriptURL
	for i, c := range url {
		switch quote := c == '\'' || c == '"'; {
		case inScript && (quote || c == '`' || c == '$' || c == '\\' || c == '&'):
			out = escapeForScript(out, rune(c))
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

// escapeBeyondASCII spells a text so that it reads the same in any encoding.
func escapeBeyondASCII(text string, escape func(out []byte, c rune) []byte) string {
	out := make([]byte, 0, len(text))
	for _, c := range text {
		if c < utf8.RuneSelf {
			out = append(out, byte(c))
		} else {
			out = escape(out, c)
		}
	}
	return string(out)
}

func escapeForMarkup(out []byte, c rune) []byte { return fmt.Appendf(out, "&#%d;", c) }

func escapeForScript(out []byte, c rune) []byte {
	for _, unit := range utf16.AppendRune(nil, c) {
		out = fmt.Appendf(out, `\u%04x`, unit)
	}
	return out
}

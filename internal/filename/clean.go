package filename

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/crawl/crawl/internal/urls"
)

// unescape decodes percent-escapes. To a server "%40" and "@" may differ, and "%61" and "a" may not.
func (n *namer) unescape(s string) string {
	if !strings.Contains(s, "%") {
		return s
	}
	decoded := make([]byte, 0, len(s))
	for s != "" {
		if c, ok := urls.Unescape(s); ok {
			n.lossy = n.lossy || !urls.IsUnreserved(c)
			decoded, s = append(decoded, c), s[3:]
		} else {
			decoded, s = append(decoded, s[0]), s[1:]
		}
	}
	return norm.NFC.String(string(decoded))
}

// clean makes text into one part of a name that every system accepts, of at most limit bytes.
func (n *namer) clean(text string, limit int) string {
	part := strings.Map(func(r rune) rune {
		switch {
		case r >= utf8.RuneSelf && unicode.In(r, unicode.L, unicode.M, unicode.Nd), 'A' <= r && r <= 'Z':
			n.lossy = true // some file system takes it for another
		case !isAlphanumeric(r) && !strings.ContainsRune("-_.+@=", r):
			return '_'
		}
		return r
	}, text)
	switch {
	case strings.HasPrefix(text, mark) && text != mark:
		part = mark + part[1:] // a home page
	case part == "", part[0] == '.', isDevice(part):
		part = "_" + part // a site must not plant a ".git"
	}
	if len(part) > limit {
		part = strings.ToValidUTF8(part[:limit], "")
	}
	if strings.HasSuffix(part, ".") { // Windows would drop it
		part = part[:len(part)-1] + "_"
	}
	n.lossy = n.lossy || part != text
	return part
}

// isDevice reports whether Windows reserves the name, which it does with any ending.
func isDevice(name string) bool {
	name, _, _ = strings.Cut(name, ".")
	if len(name) > len("com1") {
		return false
	}
	switch strings.ToLower(strings.TrimRight(name, "0123456789")) {
	case "con", "prn", "aux", "nul":
		return len(name) == len("con")
	case "com", "lpt":
		return len(name) == len("com1")
	}
	return false
}

func isAlphanumeric(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
}

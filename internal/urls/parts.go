package urls

import (
	"net/url"
	"strings"
)

// Host returns the lower-case name and any non-default port.
func Host(canonical string) string {
	hostAt, pathAt := hostBounds(canonical)
	return canonical[hostAt:pathAt]
}

// Origin returns the scheme and host, with no slash after them.
func Origin(canonical string) string {
	_, pathAt := hostBounds(canonical)
	return canonical[:pathAt]
}

// Target returns the path and query.
func Target(canonical string) string {
	_, pathAt := hostBounds(canonical)
	return WithoutRoute(canonical[pathAt:])
}

func hostBounds(canonical string) (hostAt, pathAt int) {
	hostAt = len("http://")
	if strings.HasPrefix(canonical, "https") {
		hostAt++
	}
	hostAt = min(hostAt, len(canonical))
	if n := strings.IndexByte(canonical[hostAt:], '/'); n >= 0 {
		return hostAt, hostAt + n
	}
	return hostAt, len(canonical)
}

// Fill sets *u to a canonical URL. It allocates only for a path that has
// escapes or one of the characters below.
//
// u.String and u.RequestURI give the canonical text back, with one exception:
// net/url cannot hold '|', '^' or a stray '%' in a path, so they are spelt
// %7C, %5E and %25, which a server decodes to the same path. The rest of such
// a path, %2F included, is left as it is. (Opaque would be exact on the wire,
// but breaks either String or requests through a proxy.)
func Fill(u *url.URL, canonical string) {
	hostAt, pathAt := hostBounds(canonical)
	path, query, hasQuery := strings.Cut(WithoutRoute(canonical[pathAt:]), "?")
	*u = url.URL{
		Scheme:     canonical[:max(0, hostAt-len("://"))],
		Host:       canonical[hostAt:pathAt],
		Path:       path,
		RawQuery:   query,
		ForceQuery: hasQuery && query == "",
	}
	for i := range len(path) {
		if c := path[i]; c != '/' && !IsUnreserved(c) {
			u.RawPath = spellForNetURL(path)
			u.Path = decode(u.RawPath)
			return
		}
	}
}

// spellForNetURL escapes what net/url would refuse in an escaped path.
func spellForNetURL(s string) string {
	var spelt []byte
	from := 0
	for i := range len(s) {
		c := s[i]
		if c != '%' && c != '|' && c != '^' {
			continue
		}
		if _, isEscape := Unescape(s[i:]); !isEscape {
			spelt, from = AppendEscape(append(spelt, s[from:i]...), c), i+1
		}
	}
	if spelt == nil {
		return s
	}
	return string(spelt) + s[from:]
}

// decode decodes the result of spellForNetURL, which has no bad escape to fail on.
func decode(spelt string) string {
	decoded, _ := url.PathUnescape(spelt)
	return decoded
}

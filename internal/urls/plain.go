package urls

import (
	"bytes"
	"errors"
)

// errNotPlain sends a link to the library.
var errNotPlain = errors.New("not a plain link")

// resolvePlain is the fast path. It sets ref only if it succeeds.
func (r *Resolver) resolvePlain(ref *Ref, link []byte) error {
	buf, hostAt, pathAt := r.buf[:0], r.hostAt, r.pathAt
	scheme, rest, err := r.cutScheme(link)
	if err != nil {
		return err
	}
	keep := 0 // how much of the base stays
	switch {
	case scheme != "":
		hostAt = len(scheme)
		if buf, rest = r.appendAuthority(append(buf, scheme...), rest); buf == nil {
			return errNotPlain
		}
		pathAt = len(buf)
		buf, rest = append(buf, '/'), bytes.TrimPrefix(rest, []byte("/"))
	case r.base == "":
		return errNotPlain
	case len(rest) == 0 || rest[0] == '#':
		keep = len(r.base)
	case rest[0] == '?':
		keep = r.pathEnd
	case rest[0] == '/':
		keep, rest = r.pathAt+1, rest[1:]
	default:
		keep = r.folderEnd
	}
	if keep > maxRework {
		return ErrTooLong
	}
	if buf, rest = appendPath(append(buf, r.base[:keep]...), pathAt, rest); buf == nil {
		return errNotPlain
	}
	if len(rest) > 0 && hasTabOrNewline(rest) {
		return errNotPlain
	}
	r.finish(ref, buf, hostAt, pathAt, rest)
	return nil
}

// cutScheme returns "http://" or "https://" and what follows it, if link
// names a host, and otherwise "" and link.
func (r *Resolver) cutScheme(link []byte) (scheme string, rest []byte, err error) {
	switch {
	case hasPrefix(link, "https://"):
		return "https://", link[len("https://"):], nil
	case hasPrefix(link, "http://"):
		return "http://", link[len("http://"):], nil
	case hasPrefix(link, "//"):
		return r.base[:r.hostAt], link[len("//"):], nil
	}
	switch name := link[:schemeLength(link)]; {
	case len(name) == 0:
		return "", link, nil
	case bytes.EqualFold(name, []byte("http")) || bytes.EqualFold(name, []byte("https")):
		return "", nil, errNotPlain
	}
	return "", nil, ErrScheme
}

// schemeLength returns the length of the scheme that s starts with, or 0.
func schemeLength(s []byte) int {
	if len(s) == 0 || !isLetter(s[0]) {
		return 0
	}
	if n := span(s, notInScheme); n < len(s) && s[n] == ':' {
		return n
	}
	return 0
}

// appendAuthority appends the host and port at the start of s to buf, which
// holds the scheme. It returns a nil buf unless they are plain.
func (r *Resolver) appendAuthority(buf, s []byte) (_, rest []byte) {
	// Most absolute links stay on the base's origin, which is known to be sound.
	if own := r.base[r.hostAt:r.pathAt]; len(buf) == r.hostAt && hasPrefix(s, own) && endsPart(s, len(own)) {
		return append(buf, own...), s[len(own):]
	}
	defaultPort := "80"
	if len(buf) == len("https://") {
		defaultPort = "443"
	}
	n := span(s, notInHost)
	if !isPlainHost(s[:n]) {
		return nil, nil
	}
	buf, s = append(buf, s[:n]...), s[n:]
	if hasPrefix(s, ":") {
		n = decimalLength(s[1:], 65535)
		if n == 0 {
			return nil, nil
		}
		if string(s[1:1+n]) != defaultPort {
			buf = append(buf, s[:1+n]...)
		}
		s = s[1+n:]
	}
	if !endsPart(s, 0) {
		return nil, nil
	}
	return buf, s
}

// isPlainHost reports whether a name made of host characters is its own
// serialisation: no punycode to check and no number to rewrite.
func isPlainHost(name []byte) bool {
	const longestName = 253
	last := name[bytes.LastIndexByte(name, '.')+1:]
	if len(last) == 0 || len(name) > longestName {
		return false
	}
	if isLetter(last[0]) {
		return bytes.IndexByte(name, '-') < 0 || !bytes.Contains(name, []byte("xn--"))
	}
	for range 3 {
		n := decimalLength(name, 255)
		if n == 0 || !hasPrefix(name[n:], ".") {
			return false
		}
		name = name[n+1:]
	}
	return decimalLength(name, 255) == len(name)
}

// decimalLength returns the length of the number at the start of s, or 0 if
// there is none, it has a leading zero or it is above limit.
func decimalLength(s []byte, limit int) int {
	n, value := 0, 0
	for ; n < len(s) && isDigit(s[n]); n++ {
		value = value*10 + int(s[n]-'0')
		if value > limit || n > 0 && s[0] == '0' {
			return 0
		}
	}
	return n
}

// appendPath appends the relative path at the start of s to buf, whose own
// path starts at pathAt, and returns the query and fragment that remain.
// It returns a nil buf unless the path is plain.
func appendPath(buf []byte, pathAt int, s []byte) (_, tail []byte) {
	from, i := 0, 0 // s[from:i] is still to be copied as it is
	for {
		if i += span(s[i:], stopInPath); i == len(s) {
			return append(buf, s[from:]...), nil
		}
		switch s[i] {
		case '?', '#':
			return append(buf, s[from:i]...), s[i:]
		case '\\', '\t', '\n', '\r':
			return nil, nil
		case '%':
			if i+2 < len(s) && s[i+1] == '2' && s[i+2]|0x20 == 'e' {
				return nil, nil // an escaped dot may be part of a dot segment
			}
			i++
		case '.':
			dots := dotSegmentLength(s, i)
			if dots == 0 {
				i++
				continue
			}
			buf = append(buf, s[from:i]...)
			if dots == 2 && len(buf) > pathAt+1 {
				buf = buf[:bytes.LastIndexByte(buf[:len(buf)-1], '/')+1]
			}
			if i += dots; i < len(s) && s[i] == '/' {
				i++
			}
			from = i
		default:
			var size int
			buf, size = appendEscapedRune(append(buf, s[from:i]...), s[i:])
			i += size
			from = i
		}
	}
}

// dotSegmentLength returns 1 or 2 if the dot at s[i] starts a segment "." or "..", or else 0.
func dotSegmentLength(s []byte, i int) int {
	switch {
	case i > 0 && s[i-1] != '/':
		return 0
	case endsPart(s, i+1):
		return 1
	case s[i+1] == '.' && endsPart(s, i+2):
		return 2
	}
	return 0
}

// endsPart reports whether a host or a path segment ends before s[i].
func endsPart(s []byte, i int) bool {
	return i == len(s) || s[i] == '/' || s[i] == '?' || s[i] == '#'
}

func hasPrefix(s []byte, prefix string) bool {
	return len(s) >= len(prefix) && string(s[:len(prefix)]) == prefix
}

func hasTabOrNewline(s []byte) bool {
	return span(s, tabOrNewline) < len(s)
}

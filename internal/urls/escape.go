package urls

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
)

// class is a set of facts about a byte.
type class uint8

const (
	stopInPath class = 1 << iota // needs escaping, or may mean more than itself
	escapeInQuery
	escapeInFragment
	notInScheme
	notInHost // not part of a plain, lower-case host name
	tabOrNewline
	unreserved // means the same escaped or not (RFC 3986)
)

var classes = func() (table [256]class) {
	for i := range table {
		c := byte(i)
		among := func(set string) bool { return strings.IndexByte(set, c) >= 0 }
		unprintable, alphanumeric := c <= ' ' || c > '~', isLetter(c) || isDigit(c)
		for fact, holds := range map[class]bool{
			stopInPath:       unprintable || among("\"<>`{}?#\\%."),
			escapeInQuery:    unprintable || among("\"<>'#"),
			escapeInFragment: unprintable || among("\"<>`"),
			notInScheme:      !alphanumeric && !among("+-."),
			notInHost:        !alphanumeric && !among("-._") || 'A' <= c && c <= 'Z',
			tabOrNewline:     among("\t\n\r"),
			unreserved:       alphanumeric || among("-._~"),
		} {
			if holds {
				table[c] |= fact
			}
		}
	}
	return table
}()

// span returns the length of the start of s that has no byte of class stop.
func span(s []byte, stop class) int {
	for i, c := range s {
		if classes[c]&stop != 0 {
			return i
		}
	}
	return len(s)
}

func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }
func isDigit(c byte) bool  { return c-'0' < 10 }

// AppendEscape appends the percent-escape of c.
func AppendEscape(buf []byte, c byte) []byte {
	const digits = "0123456789ABCDEF"
	return append(buf, '%', digits[c>>4], digits[c&15])
}

// Unescape returns the byte that the percent-escape at the start of s stands for.
func Unescape(s string) (c byte, ok bool) {
	if len(s) < 3 || s[0] != '%' {
		return 0, false
	}
	high, low := hexValue(s[1]), hexValue(s[2])
	return high<<4 | low, high|low < 16
}

// IsUnreserved reports whether c means the same in a URL escaped or not.
func IsUnreserved(c byte) bool { return classes[c]&unreserved != 0 }

// hexValue returns 16 for a byte that is no hex digit.
func hexValue(c byte) byte {
	switch {
	case isDigit(c):
		return c - '0'
	case (c|0x20)-'a' < 6:
		return (c | 0x20) - 'a' + 10
	}
	return 16
}

// appendEscapedRune escapes the first character of s, and returns its size in s.
func appendEscapedRune(buf, s []byte) (_ []byte, size int) {
	char, size := utf8.DecodeRune(s)
	if char == utf8.RuneError {
		return append(buf, "%EF%BF%BD"...), size
	}
	for _, c := range s[:size] {
		buf = AppendEscape(buf, c)
	}
	return buf, size
}

// appendEscaped appends the UTF-8 text s with the characters in set escaped.
func appendEscaped(buf, s []byte, set class) []byte {
	for {
		n := span(s, set)
		if buf, s = append(buf, s[:n]...), s[n:]; len(s) == 0 {
			return buf
		}
		buf, n = appendEscapedRune(buf, s)
		s = s[n:]
	}
}

// appendQuery appends the query at the start of s, and returns the fragment that remains.
func (r *Resolver) appendQuery(buf, s []byte) (_, fragment []byte) {
	if i := bytes.IndexByte(s, '#'); i >= 0 {
		s, fragment = s[:i], s[i:]
	}
	// A query far past the length limit will not be fetched, so it is not worth converting.
	if r.enc != nil && len(s) <= maxRework && bytes.ContainsFunc(s, func(c rune) bool { return c >= utf8.RuneSelf }) {
		if encoded, ok := encodeQuery(s, r.enc.NewEncoder()); ok {
			for _, c := range encoded {
				if classes[c]&escapeInQuery != 0 {
					buf = AppendEscape(buf, c)
				} else {
					buf = append(buf, c)
				}
			}
			return buf, fragment
		}
	}
	return appendEscaped(buf, s, escapeInQuery), fragment
}

// encodeQuery converts a query to a page's encoding, in which a character
// that does not exist becomes an escaped "&#123;". It declines UTF-16, as
// browsers then use UTF-8.
func encodeQuery(query []byte, encoder *encoding.Encoder) (encoded []byte, ok bool) {
	if ascii, _ := encoder.String("?"); ascii != "?" {
		return nil, false
	}
	var encodable []byte
	for _, char := range string(query) {
		if char >= utf8.RuneSelf {
			// Encoders from x/net/html/charset write a reference where others fail.
			if out, err := encoder.String(string(char)); err != nil || strings.HasPrefix(out, "&#") {
				encodable = fmt.Appendf(encodable, "%%26%%23%d%%3B", char)
				continue
			}
		}
		encodable = utf8.AppendRune(encodable, char)
	}
	encoded, err := encoder.Bytes(encodable)
	return encoded, err == nil
}

// EscapeHighBytes keeps the bytes of a URL from a header as they came, whatever their charset, as browsers do.
func EscapeHighBytes(value string) []byte {
	escaped := make([]byte, 0, len(value))
	for _, c := range []byte(value) {
		if c < utf8.RuneSelf {
			escaped = append(escaped, c)
		} else {
			escaped = AppendEscape(escaped, c)
		}
	}
	return escaped
}

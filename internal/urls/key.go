package urls

import (
	"bytes"
	"strings"
	"unsafe"

	"github.com/zeebo/xxh3"
)

// Key hashes a canonical URL for the seen set. Spellings that differ only in
// the case of hex digits, or in escaping unreserved characters, share a key.
func Key[T string | []byte](canonical T) uint64 {
	// A slice header starts as a string header does. The view ends with this call.
	s := *(*string)(unsafe.Pointer(&canonical))
	if strings.IndexByte(s, '%') < 0 {
		return xxh3.HashString(s)
	}
	return escapedKey(s)
}

// IsKeySpelling reports whether a canonical URL is the very spelling that [Key] hashes. Only one has each key.
func IsKeySpelling(canonical []byte) bool {
	return bytes.IndexByte(canonical, '%') < 0 || Key(canonical) == xxh3.Hash(canonical)
}

func escapedKey(s string) uint64 {
	key := make([]byte, 0, 512)
	for {
		i := strings.IndexByte(s, '%')
		if i < 0 {
			return xxh3.Hash(append(key, s...))
		}
		key, s = append(key, s[:i]...), s[i:]
		c, ok := Unescape(s)
		switch {
		case !ok:
			key, s = append(key, '%'), s[1:]
		case IsUnreserved(c) && (hexValue(c) > 15 || !endsInOpenEscape(key)):
			key, s = append(key, c), s[3:]
		default:
			key, s = AppendEscape(key, c), s[3:]
		}
	}
}

// endsInOpenEscape reports whether a hex digit could turn a stray
// percent sign into an escape, and so "%%32F" into "%2F".
func endsInOpenEscape(key []byte) bool {
	n := len(key)
	return n > 0 && key[n-1] == '%' || n > 1 && key[n-2] == '%' && hexValue(key[n-1]) < 16
}

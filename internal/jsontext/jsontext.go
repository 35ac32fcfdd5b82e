// Package jsontext writes JSON strings quickly, and safely for a terminal.
package jsontext

import (
	"slices"
	"unicode/utf8"
)

// AppendStrings appends a JSON array.
func AppendStrings(b []byte, values []string) []byte {
	b = append(b, '[')
	for i, value := range values {
		if i > 0 {
			b = append(b, ',')
		}
		b = AppendString(b, value)
	}
	return append(b, ']')
}

var plain = func() (table [256]bool) {
	for c := ' '; c < 0x7f; c++ {
		table[c] = c != '"' && c != '\\'
	}
	return table
}()

// AppendString appends a JSON string. It also escapes the C1 controls and line separators,
// which JSON allows but which terminals and some readers of lines would act on.
func AppendString(b []byte, s string) []byte {
	if len(s) > longString {
		b = slices.Grow(b, escapedLength(s)+roomAfter)
	}
	return append(appendEscaped(append(b, '"'), s), '"')
}

const (
	// longString is measured first, since growing by steps would leave five times its size as garbage.
	longString = 1 << 20
	// roomAfter spares another copy for the quotes and the short fields that follow.
	roomAfter = 4 << 10
)

// escapedLength may be a little over, where a piece ends within a character.
func escapedLength(s string) (n int) {
	var piece []byte
	for start := 0; start < len(s); start += longString {
		piece = appendEscaped(piece[:0], s[start:min(start+longString, len(s))])
		n += len(piece)
	}
	return n
}

func appendEscaped(b []byte, s string) []byte {
	const digits = "0123456789abcdef"
	start := 0
	for i := 0; i < len(s); {
		if plain[s[i]] {
			i++
			continue
		}
		c, size := utf8.DecodeRuneInString(s[i:])
		if c >= 0xa0 && size > 1 && c != '\u2028' && c != '\u2029' {
			i += size
			continue
		}
		b = append(b, s[start:i]...)
		switch c {
		case '"', '\\':
			b = append(b, '\\', byte(c))
		case '\n':
			b = append(b, `\n`...)
		case '\t':
			b = append(b, `\t`...)
		default:
			b = append(b, '\\', 'u', digits[c>>12], digits[c>>8&15], digits[c>>4&15], digits[c&15])
		}
		i += size
		start = i
	}
	return append(b, s[start:]...)
}

package scan

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
)

// span is a range of bytes.
type span struct{ start, end int }

func (s span) of(b []byte) []byte { return b[s.start:s.end:s.end] }

// class is a set of roles that a byte can have.
type class uint8

const (
	space class = 1 << iota
	slash
	closer
	equals
	letter
	digit
	hexDigit
	escape // may stand for something else in an attribute value

	endsTagName  = space | slash | closer
	endsAttrName = endsTagName | equals
)

const whiteSpace = " \t\n\f\r"

var classes = func() (table [256]class) {
	for c, members := range map[class]string{
		space: whiteSpace, slash: "/", closer: ">", equals: "=", escape: "&\r\x00",
		letter:   "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ",
		digit:    "0123456789",
		hexDigit: "0123456789abcdefABCDEF",
	} {
		for _, member := range []byte(members) {
			table[member] |= c
		}
	}
	return table
}()

// is reports whether b has a byte of class c at i. The unsigned test spares a bounds check.
func is(b []byte, i int, c class) bool {
	return uint(i) < uint(len(b)) && classes[b[i]]&c != 0
}

func isByte(b []byte, i int, c byte) bool { return uint(i) < uint(len(b)) && b[i] == c }

// skip returns the first offset from i whose byte is not of class c, or len(b).
func skip(b []byte, i int, c class) int {
	for uint(i) < uint(len(b)) && classes[b[i]]&c != 0 {
		i++
	}
	return i
}

// until returns the first offset from i whose byte is of class c, or len(b).
func until(b []byte, i int, c class) int {
	for uint(i) < uint(len(b)) && classes[b[i]]&c == 0 {
		i++
	}
	return i
}

// find returns the first offset of c from i, or len(b).
func find(b []byte, i int, c byte) int {
	if n := bytes.IndexByte(b[i:], c); n >= 0 {
		return i + n
	}
	return len(b)
}

func trimSpace(b []byte) []byte {
	b = b[skip(b, 0, space):]
	for is(b, len(b)-1, space) {
		b = b[:len(b)-1]
	}
	return b
}

// cutWord returns the first run of b that holds no white space, and what follows it.
func cutWord(b []byte) (word, rest []byte) {
	start := skip(b, 0, space)
	end := until(b, start, space)
	return b[start:end], b[end:]
}

func lower(c byte) byte {
	if c-'A' < 26 {
		return c | 0x20
	}
	return c
}

// equalFold compares without ASCII case. Unicode folding would take "ſcript" for "script".
func equalFold[T string | []byte](b []byte, s T) bool {
	if len(b) != len(s) {
		return false
	}
	for i, c := range b {
		if c != s[i] && lower(c) != lower(s[i]) {
			return false
		}
	}
	return true
}

// isOneOf reports whether b is among the words, in any case.
func isOneOf(b []byte, words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return equalFold(b, word) })
}

func hasPrefixFold(b []byte, s string) bool { return len(b) >= len(s) && equalFold(b[:len(s)], s) }

func hasPrefix(b []byte, s string) bool { return len(b) >= len(s) && string(b[:len(s)]) == s }

// For testing the eight bytes of a word at once.
const (
	lowBits  = 0x0101010101010101
	highBits = 0x8080808080808080
)

func word(b []byte) uint64 { return binary.LittleEndian.Uint64(b) }

// matches sets the high bit of each byte of w that equals c, an ASCII byte.
// A borrow may also mark the bytes straight after a true match.
func matches(w uint64, c byte) uint64 {
	return (w ^ lowBits*uint64(c) - lowBits) &^ w & highBits
}

// findLast returns the last offset in b of the ASCII byte c, or -1. The bits of ignored, which
// c must have set, are left out of the comparison.
func findLast(b []byte, c, ignored byte) int {
	i := len(b)
	for ; i >= 8; i -= 8 {
		// Read backwards, the last match is the lowest, which no borrow can fake.
		if m := matches(binary.BigEndian.Uint64(b[i-8:i])|lowBits*uint64(ignored), c); m != 0 {
			return i - 1 - bits.TrailingZeros64(m)/8
		}
	}
	for i--; i >= 0 && b[i]|ignored != c; i-- {
	}
	return i
}

// asciiPrefix returns the offset of the first byte that is not ASCII, or len(b).
func asciiPrefix(b []byte) int {
	i := 0
	for ; i+8 <= len(b); i += 8 {
		if high := word(b[i:]) & highBits; high != 0 {
			return i + bits.TrailingZeros64(high)/8
		}
	}
	for i < len(b) && b[i] < 0x80 {
		i++
	}
	return i
}

// Package display writes numbers and a page's text for people to read.
package display

import (
	"strings"
	"unicode"

	"github.com/dustin/go-humanize"
)

// Plain replaces what a terminal would act on: control codes, invalid UTF-8, and marks that reorder text.
func Plain(text string) string {
	return strings.Map(func(c rune) rune {
		switch {
		case ' ' <= c && c <= '~':
		case c == '\n', c == '\t', c == '\r':
			return ' '
		case unicode.IsControl(c), '\u202a' <= c && c <= '\u202e', '\u2066' <= c && c <= '\u2069':
			return unicode.ReplacementChar
		}
		return c
	}, text)
}

// Count writes a count with its thousands separated.
func Count(n int64) string { return humanize.Comma(n) }

// Plural writes a count and a noun that takes a plain s.
func Plural(n int64, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return Count(n) + " " + noun + "s"
}

// Size writes a number of bytes for people.
func Size(bytes int64) string { return humanize.Bytes(uint64(bytes)) }

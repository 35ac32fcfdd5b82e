package urls

import (
	"fmt"
	"slices"
	"strings"
)

const (
	// MaxLength is the length in bytes of the longest URL that is fetched.
	MaxLength = 4096
	// MaxRepeats is how often one path segment or query pair may occur in a URL.
	MaxRepeats = 8
)

var (
	errRepeatedSegment = fmt.Errorf("a path segment is repeated more than the limit of %d times", MaxRepeats)
	errRepeatedPair    = fmt.Errorf("a query pair is repeated more than the limit of %d times", MaxRepeats)
)

// Trap returns an error that names the limit, if a URL looks like one of an endless series.
func Trap(canonical string) error {
	if len(canonical) > MaxLength {
		return ErrTooLong
	}
	path, query, _ := strings.Cut(Target(canonical), "?")
	if repeats(strings.TrimPrefix(path, "/"), "/") {
		return errRepeatedSegment
	}
	if repeats(query, "&") {
		return errRepeatedPair
	}
	return nil
}

// repeats reports whether any part of s occurs more than MaxRepeats times.
func repeats(s, separator string) bool {
	if len(s) < MaxRepeats || strings.Count(s, separator) < MaxRepeats {
		return false
	}
	parts := make([]string, 0, 32)
	for part := range strings.SplitSeq(s, separator) {
		parts = append(parts, part)
	}
	slices.Sort(parts)
	for i := MaxRepeats; i < len(parts); i++ {
		if parts[i] == parts[i-MaxRepeats] {
			return true
		}
	}
	return false
}

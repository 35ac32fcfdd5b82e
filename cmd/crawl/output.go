package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// isStdout reports whether an -o means standard output.
func isStdout(path string) bool { return path == "" || path == "-" }

// misleadingEndings promise a kind of file that no format is.
var misleadingEndings = []string{".gz", ".bz2", ".xz", ".zst", ".zip", ".tsv", ".xls", ".xlsx", ".ods", ".parquet"}

func endingOf(path string) string { return strings.ToLower(filepath.Ext(path)) }

// checkEnding refuses an -o that would not hold what its name says, unless the format was named.
func checkEnding(path string, format *string) error {
	if format != nil || !slices.Contains(misleadingEndings, endingOf(path)) {
		return nil
	}
	return usageError{fmt.Errorf("-o %s: there is no %s format; use .jsonl or .csv, or pipe standard output through a compressor", path, endingOf(path))}
}

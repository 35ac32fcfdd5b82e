package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// isStdout reports whether an -o means standard output.
func isStdout(path string) bool { return path == "" || path == "-" }

// knownEndings promise a kind of file. Any other ending promises nothing.
var knownEndings = strings.Fields(`.json .jsonl .ndjson .csv .txt .urls .xml .html .htm .xhtml .warc .wacz .har
	.gz .tgz .tar .bz2 .xz .zst .br .zip .7z .rar .tsv .xls .xlsx .ods .parquet .db .sqlite .sqlite3 .sql
	.md .markdown .mdx .rst .pdf .doc .docx .odt .rtf .epub .ppt .pptx .yaml .yml .toml .ini .rss .atom .sarif
	.png .jpg .jpeg .gif .webp .avif .svg .ico .mp3 .mp4 .css .js .mjs .ts .php .py .go .rb .sh .exe`)

var jsonEndings = []string{".json", ".jsonl", ".ndjson"}

func endingOf(path string) string { return strings.ToLower(filepath.Ext(path)) }

// checkEnding refuses a file that would not hold what its name says.
func checkEnding(flag, path string, written ...string) error {
	ending := endingOf(path)
	if slices.Contains(written, ending) || !slices.Contains(knownEndings, ending) {
		return nil
	}
	return usageError{fmt.Errorf("%s %s: there is no %s format here; end the name with one of %s", flag, path, ending, strings.Join(written, ", "))}
}

const devStdout = "/dev/stdout"

// descriptorPath matches a name for a file that the shell has opened, and that may be a log to add to.
var descriptorPath = regexp.MustCompile(`^/(dev/std(out|err)|(dev|proc/self)/fd/\d+)$`)

// openOutput empties a file, unless the shell has opened it and so made that choice already.
func openOutput(path string) (*os.File, error) {
	if descriptorPath.MatchString(path) {
		return os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	}
	return os.Create(path)
}

func writeFile(path string, content []byte) error {
	file, err := openOutput(path)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}

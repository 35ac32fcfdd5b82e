package job

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/crawl/crawl/journal"
)

// isStdout reports whether an -o means standard output.
func isStdout(path string) bool { return path == "" || path == "-" }

// knownEndings promise a kind of file. Any other ending promises nothing.
var knownEndings = strings.Fields(`.json .jsonl .ndjson .csv .txt .urls .xml .html .htm .xhtml .warc .wacz .har
	.gz .tgz .tar .bz2 .xz .zst .br .zip .7z .rar .tsv .xls .xlsx .ods .parquet .db .sqlite .sqlite3 .sql
	.md .markdown .mdx .rst .pdf .doc .docx .odt .rtf .epub .ppt .pptx .yaml .yml .toml .ini .rss .atom .sarif
	.png .jpg .jpeg .gif .webp .avif .svg .ico .mp3 .mp4 .css .js .mjs .ts .php .py .go .rb .sh .exe`)

func endingOf(path string) string { return strings.ToLower(filepath.Ext(path)) }

// checkEnding refuses a file that would not hold what its name says.
func checkEnding(flag, path string, written ...string) error {
	ending := endingOf(path)
	if slices.Contains(written, ending) || !slices.Contains(knownEndings, ending) {
		return nil
	}
	return fmt.Errorf("%s %s: there is no %s format here; end the name with one of %s", flag, path, ending, strings.Join(written, ", "))
}

// checkFormat is checkEnding for an -o, which may have any ending if its format is named.
func checkFormat(path, format string, byEnding map[string]string) error {
	if format != "" {
		return nil
	}
	return checkEnding("-o", path, slices.Sorted(maps.Keys(byEnding))...)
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

// reads protects a file from being named as an output.
func (j *job) reads(path string) { j.files = append(j.files, path) }

// checkNotNamed refuses an output that is one of the job's other files.
func checkNotNamed(path string, others []string) error {
	if slices.ContainsFunc(others, func(other string) bool { return sameFile(path, other) }) {
		return UsageError{fmt.Errorf("%s is named twice, and writing it would destroy the other: choose another output file", path)}
	}
	return nil
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA != nil || errB != nil {
		return filepath.Clean(a) == filepath.Clean(b)
	}
	return os.SameFile(infoA, infoB) && infoA.Mode().IsRegular()
}

// output returns a file for a plugin to write, which is closed with the job.
func (j *job) output(name, path string) (*journal.File, error) {
	out, goingTo := journal.Stream(name, j.Stdout), "standard output"
	if !isStdout(path) {
		if err := checkNotNamed(path, j.files); err != nil {
			return nil, err
		}
		j.files, goingTo = append(j.files, path), "a file"
	}
	switch {
	case isStdout(path), path == devStdout:
	case descriptorPath.MatchString(path):
		file, err := openOutput(path)
		if err != nil {
			return nil, err
		}
		j.onClose(file.Close)
		out = journal.Stream(name, file)
	default:
		out = journal.New(name, path)
	}
	j.settings.Settings[name+" going to"] = goingTo
	j.onClose(out.Close)
	return out, nil
}

package config

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/alecthomas/kong"
)

// namesPath matches the placeholders of flags that take a path, such as FILE, DIR|URL and OLD.jsonl.
var namesPath = regexp.MustCompile(`^(FILE|DIR|PATH)\b|\.[a-z]+$`)

// resolve makes a path in a value relative to the file. A flag whose value only may
// end in a path has a "path" tag with the mark that comes before one, as in NAME=@FILE.
// NAME=@@TEXT is no path.
func (f *File) resolve(option *kong.Value, text string) string {
	if mark := option.Tag.Get("path"); mark != "" {
		if name, path, ok := strings.Cut(text, mark); ok && !strings.Contains(name, mark[:1]) && !strings.HasPrefix(path, mark[1:]) {
			return name + mark + f.absolute(path)
		}
		return text
	}
	switch {
	case option.Flag == nil && option.Name == "seed" && !f.isFolder(text):
		return text
	case option.Flag == nil: // it is shown in findings, so it stays short
		return f.beside(text)
	case option.Flag.PlaceHolder == "PATH" && filepath.Base(text) == text: // a program to look for
		return text
	case namesPath.MatchString(option.Flag.PlaceHolder):
		return f.absolute(text)
	}
	return text
}

// isFolder tells a seed that is a path from a host name. One that is only in the
// working folder counts too, so that it is reported missing rather than crawled by mistake.
func (f *File) isFolder(seed string) bool {
	top, _, _ := strings.Cut(filepath.ToSlash(seed), "/")
	if strings.HasPrefix(seed, ".") || top == "~" {
		return true
	}
	return !strings.ContainsAny(top, ".:") && (exists(f.beside(seed)) || exists(seed))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func isPath(text string) bool { return text != "" && text != "-" && !strings.Contains(text, "://") }

// beside gives a path that cannot be taken for a host name.
func (f *File) beside(path string) string {
	if !isPath(path) || filepath.IsAbs(path) {
		return path
	}
	if strings.HasPrefix(path, "~/") { // no shell has seen it
		return kong.ExpandPath(path)
	}
	if path = filepath.Join(filepath.Dir(f.name), path); filepath.IsAbs(path) || strings.HasPrefix(path, ".") {
		return path
	}
	return "." + string(filepath.Separator) + path
}

// absolute gives the same path from any working folder, which a stored crawl needs in order to resume.
func (f *File) absolute(path string) string {
	if !isPath(path) {
		return path
	}
	return kong.ExpandPath(f.beside(path))
}

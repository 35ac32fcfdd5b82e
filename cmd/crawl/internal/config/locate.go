package config

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Locate puts FILE:LINE before each line of an error that is about one of the file's settings.
// Values are judged where they are used, and those errors name the flag or repeat the value.
func (f *File) Locate(err error) error {
	var located []error
	for line := range strings.SplitSeq(err.Error(), "\n") {
		problem := errors.New(line)
		if w, ok := f.subjectOf(line); ok {
			problem = f.errorAt(w, problem)
		}
		located = append(located, problem)
	}
	return errors.Join(located...)
}

// subjectOf prefers a value that the message repeats along with its flag, then the first flag named, then a value alone.
func (f *File) subjectOf(message string) (subject word, found bool) {
	words := strings.FieldsFunc(message, func(c rune) bool { return unicode.IsSpace(c) || strings.ContainsRune(",;:", c) })
	for _, name := range words {
		for _, s := range f.applied {
			if s.isNamed(name) {
				if w, ok := f.repeated(s, message); ok {
					return w, true
				}
				if !found {
					subject, found = s.key(), true
				}
			}
		}
	}
	for _, s := range f.applied {
		if !found {
			subject, found = f.repeated(s, message)
		}
	}
	return subject, found
}

func (s setting) isNamed(name string) bool {
	flag := s.option.Flag
	return flag != nil && (name == "--"+flag.Name || flag.Short != 0 && name == "-"+string(flag.Short))
}

// repeated finds the value that stands in a message as a whole: in quotes, or as a word that is not one of the language's.
func (f *File) repeated(s setting, message string) (word, bool) {
	i := slices.IndexFunc(s.values, func(w word) bool {
		text := f.resolve(s.option, w.text)
		return strings.Contains(message, strconv.Quote(text)) ||
			strings.ContainsAny(text, `/\=.`) && (strings.Contains(" "+message+" ", " "+text+" ") || strings.Contains(" "+message, " "+text+":"))
	})
	if i < 0 {
		return word{}, false
	}
	return s.values[i], true
}

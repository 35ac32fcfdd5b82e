package mcpserver

import (
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"unicode/utf8"
)

const (
	longestAnswer = 8 << 20
	longestError  = 1000
	// keptAnswers is how many answers with further parts are remembered.
	keptAnswers = 16
)

// An answer is all that a call found. It has one writer at a time, and is only read after that.
type answer struct {
	id, tool string
	// leftOut says what limits kept from the answer. Every part repeats it.
	leftOut []string

	text []byte
	full atomic.Bool
}

// Write keeps what fits, and never fails.
func (a *answer) Write(text []byte) (int, error) {
	a.add(string(text))
	return len(text), nil
}

func (a *answer) add(text string) {
	if a.full.Load() {
		return
	}
	kept := head(text, longestAnswer-len(a.text))
	if a.text = append(a.text, kept...); len(kept) < len(text) {
		a.full.Store(true)
		a.leftOut = append(a.leftOut, fmt.Sprintf("the answer reached its limit of %d MiB, and the rest is left out", longestAnswer>>20))
	}
}

// head returns at most n bytes of text. It ends at a paragraph or a line if one is near, and never within a character.
func head(text string, n int) string {
	if len(text) <= n {
		return text
	}
	for _, end := range []string{"\n\n", "\n", " "} {
		if i := strings.LastIndex(text[:n], end); i > n/2 {
			return text[:i+len(end)]
		}
	}
	for least := max(0, n-utf8.UTFMax); n > least && !utf8.RuneStart(text[n]); {
		n--
	}
	return text[:n]
}

func shorten(text string, n int) string {
	if len(text) <= n {
		return text
	}
	return head(text, n) + "…"
}

// answers remembers the long answers that were read last, so that their parts fit together and cost no requests.
type answers struct {
	mu     sync.Mutex
	recent []*answer // the oldest first
}

var errCursor = errors.New("this cursor is not one of this tool's, or its answer has been forgotten: call the tool again without it")

// part returns the part of an answer that the cursor names or, with no cursor, the first of a new one.
func (all *answers) part(tool string, t Target, work func() (*answer, error)) (string, error) {
	a, from, err := all.find(tool, t.Cursor)
	if t.Cursor == "" {
		if a, err = work(); err == nil {
			a.id, a.tool = rand.Text()[:8], tool
		}
	}
	if err != nil {
		return "", err
	}
	// One byte more lets head see that the text goes on.
	text := head(string(a.text[from:min(len(a.text), from+t.MaxChars+1)]), t.MaxChars)
	end := from + len(text)
	for _, note := range a.leftOut {
		text += "\n\n[Incomplete: " + note + ".]"
	}
	if end < len(a.text) {
		all.keep(a)
		text += fmt.Sprintf("\n\n[%d%% so far. For the next part, call %s with the same url and cursor \"%s-%d\".]", 100*end/len(a.text), tool, a.id, end)
	}
	return text, nil
}

func (all *answers) find(tool, cursor string) (*answer, int, error) {
	all.mu.Lock()
	defer all.mu.Unlock()
	id, place, _ := strings.Cut(cursor, "-")
	from, err := strconv.Atoi(place)
	for _, a := range all.recent {
		if a.id == id && a.tool == tool && err == nil && from >= 0 && from < len(a.text) {
			return a, from, nil
		}
	}
	return nil, 0, errCursor
}

func (all *answers) keep(a *answer) {
	all.mu.Lock()
	defer all.mu.Unlock()
	all.recent = append(slices.DeleteFunc(all.recent, func(other *answer) bool { return other == a }), a)
	all.recent = slices.Delete(all.recent, 0, max(0, len(all.recent)-keptAnswers))
}

package content

import (
	"bytes"
	"unicode"
	"unicode/utf8"
)

// An encoder writes runs as Markdown. Delimiters must touch the text that they
// enclose, so the spaces at a run's edges are written outside them.
type encoder struct {
	out, text []byte
	done      int // how much of text has been written
	inCell    bool
	lineStart bool
}

// trim narrows a range to leave out its outer spaces, and what has been cut from the end of the text.
func (e *encoder) trim(start, end int) (int, int) {
	end = min(end, len(e.text))
	for start < end && e.text[start] == ' ' {
		start++
	}
	for start < end && e.text[end-1] == ' ' {
		end--
	}
	return start, end
}

// upTo writes the unmarked text before an offset.
func (e *encoder) upTo(offset int) {
	e.escape(e.text[e.done:offset])
	e.done = offset
}

func (e *encoder) runs(runs []run) {
	for len(runs) > 0 {
		n, link := 1, runs[0].link
		for n < len(runs) && runs[n].link == link {
			n++
		}
		start, end := e.trim(runs[0].start, runs[n-1].end)
		linked := link != "" && start < end
		// Code is not escaped, and could make a paragraph's first link read as a definition.
		ambiguous := linked && start == 0 && bytes.Contains(e.text[:end], []byte("]:"))
		if linked {
			if e.upTo(start); bytes.HasSuffix(e.out, []byte("!")) {
				e.out = append(e.out[:len(e.out)-1], `\!`...)
			}
			e.out, e.lineStart = append(e.out, '['), false
		}
		for i, r := range runs[:n] {
			if ambiguous {
				r.mark = ""
			}
			e.run(r, linked && i == n-1)
		}
		if linked {
			e.upTo(end)
			e.destination(link)
		}
		runs = runs[n:]
	}
	e.upTo(len(e.text))
}

func (e *encoder) run(r run, endsLink bool) {
	start, end := e.trim(r.start, r.end)
	if start >= end || r.mark == "" && r.image == "" {
		return
	}
	if r.image == "" && r.mark != codeMark && r.mark != verbatim && !e.canMark(start, end, endsLink) {
		return
	}
	e.upTo(start)
	switch {
	case r.image != "":
		e.out, e.lineStart = append(e.out, "!["...), false
		e.escape(bytes.TrimSpace(e.text[start+1 : end-1]))
		e.destination(r.image)
	case r.mark == verbatim:
		e.out, e.lineStart = append(e.out, e.text[start:end]...), false
	case r.mark == codeMark:
		e.codeSpan(e.text[start:end])
	default:
		e.out, e.lineStart = append(e.out, r.mark...), false
		e.escape(e.text[start:end])
		e.out = append(e.out, r.mark...)
	}
	e.done = end
}

// canMark applies CommonMark's rule that a delimiter may not stand between
// punctuation inside and a letter outside. Such emphasis is dropped, or its stars would show.
func (e *encoder) canMark(start, end int, endsLink bool) bool {
	before, _ := utf8.DecodeLastRune(e.out)
	if e.done < start {
		before, _ = utf8.DecodeLastRune(e.text[:start])
	}
	first, _ := utf8.DecodeRune(e.text[start:])
	last, _ := utf8.DecodeLastRune(e.text[:end])
	after, _ := utf8.DecodeRune(e.text[end:])
	opens := start == 0 || isWordy(first) || isEdge(before)
	closes := end == len(e.text) || isWordy(last) || isEdge(after) || endsLink
	return opens && closes && before != '*' && before != '~' && last != '~' && first != '~'
}

func isWordy(c rune) bool { return unicode.IsLetter(c) || unicode.IsDigit(c) }

func isEdge(c rune) bool {
	return c == ' ' || c == '\n' || unicode.IsPunct(c) || c < utf8.RuneSelf && unicode.IsSymbol(c)
}

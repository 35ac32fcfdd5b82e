package dom

import (
	"bytes"
	"strings"

	"github.com/crawl/crawl/internal/scan"
)

const replacement = "\uFFFD"

// A textKind says how a stretch of the page is decoded. Line ends always become "\n".
type textKind uint8

const (
	bodyText       textKind = iota // references are decoded, and NULs left for the builder
	escapableText                  // references are decoded, and NULs replaced
	rawText                        // NULs are replaced
	attributeValue                 // as escapableText, with stricter references
)

// A source gives out the strings of a page. They must be asked for in order.
type source struct {
	page    []byte
	memory  *arena
	decoder scan.Decoder
	// These are the next offsets of the bytes that may need decoding, and the least of them.
	// Finding each ahead of time is far cheaper than looking through every string.
	ampersand, carriageReturn, nul, escape int
}

func (s *source) start(page []byte, memory *arena) {
	s.page, s.memory = page, memory
	s.ampersand, s.carriageReturn, s.nul = -1, -1, -1
	s.findEscape(0)
}

func (s *source) findEscape(from int) {
	if s.ampersand < from {
		s.ampersand = scan.Find(s.page, from, '&')
	}
	if s.carriageReturn < from {
		s.carriageReturn = scan.Find(s.page, from, '\r')
	}
	if s.nul < from {
		s.nul = scan.Find(s.page, from, 0)
	}
	s.escape = min(s.ampersand, s.carriageReturn, s.nul)
}

func (s *source) text(start, end int, kind textKind) string {
	if end <= s.escape {
		return asString(s.page[start:end])
	}
	return s.decode(start, end, kind)
}

func (s *source) decode(start, end int, kind textKind) string {
	if kind == rawText && s.ampersand < end {
		s.ampersand = scan.Find(s.page, end, '&')
	}
	if s.findEscape(start); end <= s.escape {
		return asString(s.page[start:end])
	}
	room := end - start
	if s.nul < end {
		room = replacedLength(s.page[start:end])
	}
	text := s.memory.textRoom(room)
	for s.escape < end {
		text = append(text, s.page[start:s.escape]...)
		var meaning string
		var n int
		switch rest := s.page[s.escape:end]; {
		case rest[0] == 0 && kind == bodyText:
			meaning, n = "\x00", 1
		case kind == attributeValue:
			meaning, n = s.decoder.InAttribute(rest)
		default:
			meaning, n = s.decoder.InText(rest)
		}
		text, start = append(text, meaning...), s.escape+n
		s.findEscape(start)
	}
	return s.memory.keepText(append(text, s.page[start:end]...))
}

// replacedLength is how long b is once its NULs are replaced.
func replacedLength(b []byte) int { return len(b) + bytes.Count(b, []byte{0})*(len(replacement)-1) }

func trimLeadingSpace(s string) string {
	for s != "" && isSpace(s[0]) {
		s = s[1:]
	}
	return s
}

func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\t' || c == '\r' || c == '\f' }

func isBlank(s string) bool { return trimLeadingSpace(s) == "" }

func onlySpace(s string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(scan.WhiteSpace, r) {
			return r
		}
		return -1
	}, s)
}

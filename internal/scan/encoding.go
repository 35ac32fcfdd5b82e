package scan

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	"golang.org/x/text/transform"
)

// namedEncoding is an encoding with its WHATWG name. The zero value means that none is known.
type namedEncoding struct {
	encoding encoding.Encoding // nil for UTF-8
	name     string
}

var utf8Encoding = namedEncoding{name: "utf-8"}

func named(e encoding.Encoding, name string) namedEncoding {
	if name == utf8Encoding.name {
		return utf8Encoding
	}
	return namedEncoding{e, name}
}

func lookupEncoding[T string | []byte](label T) namedEncoding {
	switch {
	case len(label) == 0:
		return namedEncoding{}
	case equalFold([]byte("utf-8"), label): // charset.Lookup allocates
		return utf8Encoding
	}
	return named(charset.Lookup(string(label)))
}

func (e namedEncoding) isUTF16() bool { return strings.HasPrefix(e.name, "utf-16") }

// declaredAs looks up a label that was legible as ASCII, and so cannot truly be UTF-16.
func declaredAs(label []byte) namedEncoding {
	switch e := lookupEncoding(label); {
	case e.isUTF16():
		return utf8Encoding
	case e.name == "x-user-defined":
		return lookupEncoding("windows-1252")
	default:
		return e
	}
}

func declaredInProlog(b []byte) namedEncoding {
	if !hasPrefix(b, "<?xml") {
		return namedEncoding{}
	}
	return declaredAs(parameter(b[:find(b, 0, '>')], "encoding"))
}

// byteOrderMark returns the encoding that the body's mark names, and the mark's length.
func byteOrderMark(body []byte) (namedEncoding, int) {
	for _, bom := range [...]struct{ mark, label string }{
		{"\xEF\xBB\xBF", "utf-8"}, {"\xFF\xFE", "utf-16le"}, {"\xFE\xFF", "utf-16be"},
	} {
		if hasPrefix(body, bom.mark) {
			return lookupEncoding(bom.label), len(bom.mark)
		}
	}
	return namedEncoding{}, 0
}

// undeclared leaves the choice to the library. That reads only 1024 bytes, so it is shown the
// place where the choice first matters.
func (s *Scanner) undeclared(body []byte) namedEncoding {
	rest := body[asciiPrefix(body):]
	if len(rest) == 0 {
		return utf8Encoding
	}
	// The spaces keep it from finding a mark at the start, or dropping a character at the end.
	s.scratch = append(append(append(s.scratch[:0], ' '), rest[:min(len(rest), 1024)]...), ' ')
	e, name, _ := charset.DetermineEncoding(s.scratch, "")
	return named(e, name)
}

// reader scans UTF-8 text and returns the encoding that the text declares.
type reader func(*Scanner, []byte) namedEncoding

// scan reads a body in the encoding given by its mark, else its header, else its own text.
// A declaration can come anywhere, so it is found by scanning as UTF-8, which is usually right.
func (s *Scanner) scan(body []byte, o Options, read reader) *Result {
	s.options = o
	used, markLen := byteOrderMark(body)
	if markLen == 0 {
		used = lookupEncoding(o.Charset)
	}
	declared := s.readAs(used, body, markLen, read)
	if used.name == "" {
		if used = declared; used.name == "" {
			used = s.undeclared(body)
		}
		if used.changes(body) {
			s.readAs(used, body, 0, read)
		}
	}
	r := &s.result
	r.Encoding, r.EncodingName = used.encoding, used.name
	r.DeclaresEncoding = markLen > 0 || declared.name == used.name
	return r
}

// changes reports whether decoding b could give anything but b.
func (e namedEncoding) changes(b []byte) bool {
	return e.encoding != nil && (e.isUTF16() || e.name == iso2022JP || e.name == "replacement" || asciiPrefix(b) < len(b))
}

const (
	iso2022JP = "iso-2022-jp"
	// measuredBody is the size from which a body's text is measured before it is converted.
	measuredBody = 512 << 10
	decodingStep = 64 << 10
)

func (s *Scanner) readAs(e namedEncoding, body []byte, markLen int, read reader) (declared namedEncoding) {
	s.reset()
	if !e.changes(body) {
		declared = read(s, body[markLen:])
		if markLen > 0 {
			for _, offset := range s.collectOffsets() {
				*offset += markLen
			}
		}
		return declared
	}
	decoder := e.encoding.NewDecoder()
	if len(body) > measuredBody { // growing as it goes would leave twice the text as garbage
		size, _ := io.Copy(io.Discard, decoder.Reader(bytes.NewReader(body[markLen:])))
		s.converted = slices.Grow(s.converted[:0], int(size)+utf8.UTFMax)
	}
	s.converted, _, _ = transform.Append(decoder, s.converted[:0], body[markLen:]) // replaces, never fails
	declared = read(s, s.converted)
	s.restoreOffsets(decoder, body, markLen)
	if e.name == iso2022JP {
		// The shift out of ASCII belongs to the link that it precedes, as the shift back does.
		s.eachLink(func(link *Link) {
			if isByte(body, link.Start-3, '\x1b') {
				link.Start -= 3
			}
		})
	}
	return declared
}

// restoreOffsets turns offsets in the converted text into offsets in the body. It decodes once
// more, each time leaving the decoder just enough room to reach the next offset.
func (s *Scanner) restoreOffsets(decoder *encoding.Decoder, body []byte, consumed int) {
	offsets := s.collectOffsets()
	slices.SortFunc(offsets, func(a, b *int) int { return *a - *b })
	s.scratch = slices.Grow(s.scratch[:0], min(len(s.converted), decodingStep))
	decoder.Reset()
	produced := 0
	for _, offset := range offsets {
		for far := true; far; {
			room := min(*offset-produced, decodingStep)
			out, in, _ := decoder.Transform(s.scratch[:room], body[consumed:], true)
			produced, consumed, far = produced+out, consumed+in, room == decodingStep && out > 0
		}
		*offset = consumed
	}
}

// collectOffsets lists every offset in the result.
func (s *Scanner) collectOffsets() []*int {
	s.offsets = s.offsets[:0]
	s.eachLink(func(link *Link) {
		s.offsets = append(s.offsets, &link.Start, &link.End)
		if inPage := s.tokens.tag.name.end > 0; inPage {
			s.offsets = append(s.offsets, &link.TagStart)
		}
	})
	return s.offsets
}

func (s *Scanner) eachLink(visit func(*Link)) {
	if s.result.Base != nil {
		visit(s.result.Base)
	}
	for _, links := range [...][]Link{s.result.Links, s.result.Frames, s.result.ImportMaps} {
		for i := range links {
			visit(&links[i])
		}
	}
}

package scan

import (
	"bytes"

	"golang.org/x/net/html/atom"
)

// attr is an attribute that the scanner reads.
type attr uint8

const (
	attrOther attr = iota
	attrAlt
	attrBackground
	attrCharset
	attrColor
	attrContent
	attrData
	attrDataset // stands for every data-* attribute, and has no name
	attrEncoding
	attrFace
	attrHref
	attrHTTPEquiv
	attrID
	attrImageSrcset
	attrName
	attrPoster
	attrProperty
	attrRel
	attrShadowRootMode
	attrSize
	attrSrc
	attrSrcdoc
	attrSrcset
	attrStyle
	attrType
	attrXlinkHref
	attrCount
)

var attrNames = [attrCount]string{
	attrAlt: "alt", attrBackground: "background", attrCharset: "charset", attrColor: "color",
	attrContent: "content", attrData: "data", attrEncoding: "encoding", attrFace: "face",
	attrHref: "href", attrHTTPEquiv: "http-equiv", attrID: "id", attrImageSrcset: "imagesrcset",
	attrName: "name", attrPoster: "poster", attrRel: "rel", attrSize: "size", attrSrc: "src",
	attrSrcset: "srcset", attrStyle: "style", attrType: "type", attrXlinkHref: "xlink:href",
	attrProperty: "property", attrShadowRootMode: "shadowrootmode", attrSrcdoc: "srcdoc",
}

// attrSlot is a hash that ignores case and under which no two of attrNames collide.
func attrSlot(name []byte) int { return len(name)&15<<5 | int(name[0]+name[1]+name[len(name)-1])&31 }

var attrsBySlot = func() (table [512]attr) {
	for a := attrOther + 1; a < attrCount; a++ {
		if name := attrNames[a]; name != "" {
			table[attrSlot([]byte(name))] = a
		}
	}
	return table
}()

// tag is a start or end tag.
type tag struct {
	name        span
	namespace   namespace
	selfClosing bool
	present     uint32 // a bit for each attr in values
	values      [attrCount]span
}

func (t *tag) has(a attr) bool { return t.present&(1<<(a&31)) != 0 }

// value returns an attribute's undecoded value, or nil if the tag lacks it.
func (t *tag) value(b []byte, a attr) []byte {
	if !t.has(a) {
		return nil
	}
	return t.values[a].of(b)
}

// set keeps the first value of each attribute.
func (t *tag) set(a attr, value span) {
	if a != attrOther && !t.has(a) {
		t.present |= 1 << (a & 31)
		t.values[a] = value
	}
}

// commonAttribute recognizes, in one comparison each, the spellings that most attributes have.
// It returns where the double-quoted value starts, or zero.
func commonAttribute(b []byte, i int) (a attr, valueStart int) {
	if i+8 > len(b) {
		return attrOther, 0
	}
	switch next := b[i : i+8]; {
	case string(next) == ` class="`, string(next) == ` title="`:
		return attrOther, i + 8
	case string(next[:7]) == ` href="`:
		return attrHref, i + 7
	}
	return attrOther, 0
}

// read parses the tag whose name starts at i. It returns the offset past the tag, or -1 if the
// input ends first.
func (t *tag) read(b []byte, i int) int {
	t.name = span{i, until(b, i+1, endsTagName)}
	t.present, t.selfClosing = 0, false
	for i = t.name.end; ; {
		if isByte(b, i, '>') {
			return i + 1
		}
		if a, start := commonAttribute(b, i); start > 0 {
			n := bytes.IndexByte(b[start:], '"')
			if n < 0 {
				return -1
			}
			t.set(a, span{start, start + n})
			i = start + n + 1
			continue
		}
		start := skip(b, i, space|slash)
		if uint(start) >= uint(len(b)) {
			return -1
		}
		if b[start] == '>' {
			t.selfClosing = start > i && b[start-1] == '/'
			return start + 1
		}
		nameEnd, value, end := readAttribute(b, start)
		if name := b[start:nameEnd]; len(name) >= 2 {
			if a := attrsBySlot[attrSlot(name)]; equalFold(name, attrNames[a]) {
				t.set(a, value)
			} else if isByte(name, len("data"), '-') && hasPrefixFold(name, "data") {
				t.set(attrDataset, value)
			}
		}
		i = end
	}
}

// readAttribute parses the attribute that starts at i. Its end includes any closing quote.
func readAttribute(b []byte, i int) (nameEnd int, value span, end int) {
	nameEnd = until(b, i+1, endsAttrName)
	if i = skip(b, nameEnd, space); !isByte(b, i, '=') {
		return nameEnd, span{nameEnd, nameEnd}, nameEnd
	}
	if i = skip(b, i+1, space); !isByte(b, i, '"') && !isByte(b, i, '\'') {
		end = until(b, i, space|closer)
		return nameEnd, span{i, end}, end
	}
	end = find(b, i+1, b[i])
	return nameEnd, span{i + 1, end}, min(end+1, len(b))
}

// lookupElement returns the atom for a tag name in any case, or zero.
func lookupElement(name []byte) atom.Atom {
	var folded [len("annotation-xml")]byte
	if len(name) > len(folded) {
		return 0
	}
	for i, c := range name {
		folded[i] = lower(c)
	}
	return atom.Lookup(folded[:len(name)])
}

// Attr returns the range of the named attribute, from its name through its closing quote, in
// the start tag at tagStart. Of repeated attributes it finds the first, which is the one in force.
func Attr(body []byte, tagStart int, name string) (start, end int, ok bool) {
	if tagStart < 0 || tagStart+1 >= len(body) {
		return 0, 0, false
	}
	b, width := body[tagStart:], 1
	if b[0] == 0 || b[1] == 0 {
		b, width = narrowUTF16(b[:min(len(b), lookAhead)]), 2
	}
	if !isByte(b, 0, '<') {
		return 0, 0, false
	}
	for i := until(b, 1, endsTagName); ; i = end {
		if start = skip(b, i, space|slash); start == len(b) || b[start] == '>' {
			return 0, 0, false
		}
		var nameEnd int
		if nameEnd, _, end = readAttribute(b, start); equalFold(b[start:nameEnd], name) {
			return tagStart + start*width, tagStart + end*width, true
		}
	}
}

// narrowUTF16 returns a byte for each code unit of a tag, so that offsets simply double.
func narrowUTF16(b []byte) []byte {
	low := 0
	if b[0] == 0 {
		low = 1
	}
	narrow := make([]byte, len(b)/2)
	for i := range narrow {
		if narrow[i] = b[2*i+low]; b[2*i+1-low] != 0 {
			narrow[i] = 0xFF
		}
	}
	return narrow
}

// AttrValue returns the value of the attribute that [Attr] finds, without its quotes.
// It is for ASCII keywords: character references stay as they are.
func AttrValue(body []byte, tagStart int, name string) (value []byte, ok bool) {
	start, end, ok := Attr(body, tagStart, name)
	_, value, _ = bytes.Cut(body[start:end], []byte("="))
	return bytes.Trim(bytes.ReplaceAll(value, []byte{0}, nil), whiteSpace+`"'`), ok
}

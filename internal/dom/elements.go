package dom

import (
	"encoding/binary"
	"strings"

	"golang.org/x/net/html/atom"
)

// traits is a set of the standard's categories of element.
type traits uint32

const (
	special         traits = 1 << iota
	formatting             // reopened when something else closes it
	block                  // its start tag closes a paragraph, and has no other rule
	container              // its end tag closes whatever is open inside it, and has no other rule
	heading                // h1 to h6
	metadata               // follows the rules of the head wherever it is
	impliedEnd             // needs no end tag
	tablePart              // only a table may hold it
	tableSection           // tbody, thead and tfoot
	cell                   // td and th
	fostering              // what does not belong in it goes before the table
	ownRule                // in the body, its start tag has a rule though it is in none of these categories
	endsScope              // tags inside it cannot close elements outside it
	endsListScope          // the same, for </li>
	endsButtonScope        // the same, for closing a paragraph
	endsTableScope         // the same, for the tags of tables
	foreign                // SVG or MathML
	holdsHTML              // an HTML integration point
	holdsMathText          // a MathML text integration point

	// An element with none of these is opened and closed with no more ado.
	anyRule = special | formatting | block | ownRule
)

var htmlTraits = func() map[atom.Atom]traits {
	const (
		blocks   = "address article aside blockquote center details dir div dl fieldset figcaption figure footer header hgroup main menu nav ol section summary ul "
		headings = "h1 h2 h3 h4 h5 h6 "
		heads    = "base basefont bgsound link meta noframes script style template title "
		parts    = "caption col colgroup tbody td tfoot th thead tr "
	)
	table := map[atom.Atom]traits{}
	for trait, names := range map[traits]string{
		special: blocks + headings + heads + parts + "applet area body br button dd dt embed form frame frameset head hr html iframe img " +
			"input keygen li listing marquee noembed noscript object p param plaintext pre select source textarea track wbr xmp",
		formatting:      "a b big code em font i nobr s small strike strong tt u",
		block:           blocks + "dialog p search",
		container:       blocks + "button dd dialog dt listing pre search select",
		heading:         headings,
		metadata:        heads,
		impliedEnd:      "dd dt li optgroup option p rb rp rt rtc",
		tablePart:       parts,
		tableSection:    "tbody tfoot thead",
		cell:            "td th",
		fostering:       "table tbody tfoot thead tr",
		ownRule:         "image math optgroup option rb rp rt rtc svg",
		endsScope:       "applet caption html marquee object select table td template th",
		endsListScope:   "ol ul",
		endsButtonScope: "button",
		endsTableScope:  "html table template",
	} {
		for name := range strings.FieldsSeq(names) {
			table[atom.Lookup([]byte(name))] |= trait
		}
	}
	table[atom.Table] |= special
	return table
}()

// A tagName is a name in lower case, with what it means in HTML.
type tagName struct {
	name   string
	atom   atom.Atom
	traits traits
}

func nameOf(element atom.Atom) tagName {
	return tagName{element.String(), element, htmlTraits[element]}
}

// A nameCache remembers known tag names of up to eight bytes, by those bytes as a number.
type nameCache [256]struct {
	spelling uint64
	tagName
}

// lookup returns the name that is page[start:end].
func (c *nameCache) lookup(page []byte, start, end int) tagName {
	if end-start > 8 || start+8 > len(page) {
		return lookupName(page[start:end])
	}
	spelling := binary.LittleEndian.Uint64(page[start:]) << (uint(8-(end-start)) * 8 & 63)
	entry := &c[spelling*0x9E3779B97F4A7C15>>56]
	if entry.spelling != spelling {
		name := lookupName(page[start:end])
		if name.atom == 0 {
			return name // its string is part of this page
		}
		entry.spelling, entry.tagName = spelling, name
	}
	return entry.tagName
}

func lookupName(spelling []byte) tagName {
	spelling = foldName(spelling)
	if element := atom.Lookup(spelling); element != 0 {
		return nameOf(element)
	}
	return tagName{name: asString(spelling)}
}

// foldName returns a tag's or an attribute's name in ASCII lower case, with NULs replaced.
func foldName(name []byte) []byte {
	for _, c := range name {
		if c-'A' < 26 || c == 0 {
			return appendFolded(make([]byte, 0, replacedLength(name)), name)
		}
	}
	return name
}

func appendFolded(dst, name []byte) []byte {
	for _, c := range name {
		switch {
		case c == 0:
			dst = append(dst, replacement...)
		case c-'A' < 26:
			dst = append(dst, c|0x20)
		default:
			dst = append(dst, c)
		}
	}
	return dst
}

func lowerASCII(s string) string { return asString(foldName([]byte(s))) }

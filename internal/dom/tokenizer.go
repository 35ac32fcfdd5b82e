package dom

import (
	"bytes"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/crawl/crawl/internal/scan"
)

type tokenKind uint8

const (
	endOfInput tokenKind = iota
	text
	startTag
	endTag
	comment
	doctype
)

type token struct {
	kind tokenKind
	// data is for text, comments and doctypes, and the rest for tags.
	data string
	tagName
	attributes  []html.Attribute
	selfClosing bool
}

// attribute returns the value of an attribute of a start tag.
func (t *token) attribute(name string) (value string, ok bool) {
	for _, a := range t.attributes {
		if a.Key == name {
			return a.Val, true
		}
	}
	return "", false
}

// A tokenizer cuts a page into tokens. A text token is all that lies between two others.
type tokenizer struct {
	source
	pos    int
	token  token
	budget *budget
	names  nameCache
}

// next reads a token. CDATA sections exist only in foreign content.
func (z *tokenizer) next(inForeign bool) {
	page, start := z.page, z.pos
	if end := nextMarkup(page, start); end > start {
		z.token.kind, z.token.data, z.pos = text, z.text(start, end, bodyText), end
		return
	}
	switch {
	case start == len(page):
		z.token.kind = endOfInput
	case scan.IsLetter(page, start+1):
		z.readTag(startTag, start+len("<"))
	case page[start+1] == '/' && scan.IsLetter(page, start+2):
		z.readTag(endTag, start+len("</"))
	case string(page[start:]) == "</":
		z.token.kind, z.token.data, z.pos = text, "</", len(page)
	default:
		z.readDeclaration(inForeign)
	}
}

// nextMarkup returns the first offset from i of a '<' that is not text, or len(page).
func nextMarkup(page []byte, i int) int {
	for ; ; i++ {
		if i < len(page) && page[i] != '<' {
			i = scan.Find(page, i, '<')
		}
		if i+1 >= len(page) {
			return len(page)
		}
		if c := page[i+1]; c|0x20-'a' < 26 || c == '/' || c == '!' || c == '?' {
			return i
		}
	}
}

// readTag reads the tag whose name starts at i. One that the input cuts off is dropped.
func (z *tokenizer) readTag(kind tokenKind, i int) {
	page, t := z.page, &z.token
	end := scan.TagNameEnd(page, i)
	t.kind, t.tagName, t.attributes, t.selfClosing = kind, z.names.lookup(page, i, end), nil, false
	if end < len(page) && page[end] == '>' {
		z.pos = end + 1
		return
	}
	z.readAttributes(end)
}

// readAttributes reads the rest of a tag, from the end of its name.
func (z *tokenizer) readAttributes(i int) {
	page, t := z.page, &z.token
	list := z.memory.attributeRoom()
	for i < len(page) && page[i] != '>' && z.budget.steps <= maxSteps {
		var name []byte
		var valueStart, valueEnd int
		if valueStart = scan.CommonAttribute(page, i); valueStart > 0 {
			name, valueEnd = page[i+len(" "):valueStart-len(`="`)], scan.Find(page, valueStart, '"')
			i = valueEnd + 1
		} else {
			start := scan.NextAttribute(page, i)
			if start == len(page) || page[start] == '>' {
				t.selfClosing, i = page[start-1] == '/', start
				break
			}
			var nameEnd int
			nameEnd, valueStart, valueEnd, i = scan.ReadAttribute(page, start)
			name = foldName(page[start:nameEnd])
		}
		if key := asString(name); t.kind == startTag && !z.budget.hasAttribute(list, key) {
			list = append(list, html.Attribute{Key: key, Val: z.text(valueStart, valueEnd, attributeValue)})
		}
	}
	if i >= len(page) || page[i] != '>' {
		t.kind, z.pos = endOfInput, len(page)
		return
	}
	z.budget.size += len(list)
	t.attributes, z.pos = z.memory.keepAttributes(list), i+1
}

func (b *budget) hasAttribute(list []html.Attribute, name string) bool {
	b.steps += len(list) * (2 + len(name)/bytesPerStep)
	for i := range list {
		if list[i].Key == name {
			return true
		}
	}
	return false
}

// readDeclaration reads markup that is not a tag.
func (z *tokenizer) readDeclaration(inForeign bool) {
	page, start, t := z.page, z.pos, &z.token
	if bytes.HasPrefix(page[start:], []byte("<!--")) {
		z.readComment(start + len("<!--"))
		return
	}
	if inForeign {
		if from, to, end, ok := scan.ReadCDATA(page, start); ok {
			t.kind, t.data, z.pos = text, z.text(from, to, escapableText), end
			return
		}
	}
	end := scan.Find(page, start, '>')
	t.kind, z.pos = comment, min(end+1, len(page))
	switch {
	case scan.HasPrefixFold(page[start:], "<!doctype"):
		rest := trimLeadingSpace(asString(page[start+len("<!doctype") : end]))
		t.kind, t.data = doctype, z.text(end-len(rest), end, bodyText)
		return
	case page[start+1] == '?':
		start += len("<")
	default:
		start += len("<!")
	}
	t.data = z.text(start, end, escapableText)
}

// readComment decodes references, which the standard does not, because [html.Render] writes them.
func (z *tokenizer) readComment(start int) {
	z.pos = scan.CommentEnd(z.page, start)
	inside := asString(z.page[start:z.pos])
	if inside == ">" || inside == "->" {
		inside = ""
	}
	for _, closer := range [...]string{"-->", "--!>", "--!", "--", "-"} { // the input may end within it
		if before, ok := strings.CutSuffix(inside, closer); ok {
			inside = before
			break
		}
	}
	z.token.kind, z.token.data = comment, z.text(start, start+len(inside), escapableText)
}

// startsRawText reports whether the token opens an element that holds only text.
func (t *token) startsRawText() bool {
	switch t.atom {
	case atom.Iframe, atom.Noembed, atom.Noframes, atom.Noscript, atom.Plaintext, atom.Script, atom.Style, atom.Textarea, atom.Title, atom.Xmp:
		return t.kind == startTag
	}
	return false
}

// readRawText returns the content of the element just opened, which holds only text, and passes its end tag.
func (z *tokenizer) readRawText() string {
	element, start := z.token.atom, z.pos
	z.pos = scan.RawTextEnd(z.page, start, element)
	kind := rawText
	if element == atom.Title || element == atom.Textarea {
		kind = escapableText
	}
	content := z.text(start, z.pos, kind)
	if z.pos < len(z.page) {
		z.readTag(endTag, z.pos+len("</"))
	}
	return content
}

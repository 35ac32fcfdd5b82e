package extract

import (
	"bytes"
	"encoding/json"
	"fmt"
	"html"
	"slices"
	"strings"

	"github.com/crawl/crawl/internal/jsontext"
)

// maxNesting keeps a record within what readers of JSON accept.
const maxNesting = 64

var scriptWrappers = []string{"<!--", "-->", "<![CDATA[", "]]>", "//", "/*", "*/", ";"}

// parseJSONLD returns a script's values. It forgives what templates commonly get
// wrong: a wrapper meant for XHTML, and line breaks within a string.
func parseJSONLD(script string) []json.RawMessage {
	for before := ""; script != before; {
		before = script
		for _, wrapper := range scriptWrappers {
			script = strings.TrimSpace(strings.TrimSuffix(strings.TrimPrefix(script, wrapper), wrapper))
		}
	}
	var compact bytes.Buffer
	if json.Compact(&compact, requote(script)) != nil {
		return nil
	}
	var items []json.RawMessage
	if value := compact.Bytes(); value[0] != '[' || json.Unmarshal(value, &items) != nil {
		return []json.RawMessage{value}
	}
	return items
}

// requote writes each string in a JSON text as records do, which is safe for a terminal. It returns nil if it cannot.
func requote(text string) []byte {
	b, depth := make([]byte, 0, len(text)), 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '{', '[':
			if depth++; depth > maxNesting {
				return nil
			}
		case '}', ']':
			depth--
		case '"':
			value, size := unquote(text[i:])
			if size == 0 {
				return nil
			}
			b, i = jsontext.AppendString(b, value), i+size-1
			continue
		}
		b = append(b, text[i])
	}
	return b
}

// unquote reads the string that text starts with. Its size is zero if it is malformed.
func unquote(text string) (value string, size int) {
	end := 1
	for ; end < len(text) && text[end] != '"'; end++ {
		if text[end] == '\\' {
			end++
		}
	}
	if end >= len(text) {
		return "", 0
	}
	if value = text[1:end]; !strings.Contains(value, `\`) {
		return value, end + 1
	}
	literal := make([]byte, 0, end+1)
	for _, c := range []byte(text[:end+1]) {
		if c < ' ' {
			literal = fmt.Appendf(literal, `\u%04x`, c)
		} else {
			literal = append(literal, c)
		}
	}
	if json.Unmarshal(literal, &value) != nil {
		return "", 0
	}
	return value, end + 1
}

// A thing is the little that is read of an item of schema.org's. A plain string is its name.
type thing struct {
	text       string
	ID         string `json:"@id"`
	Type       things `json:"@type"`
	Graph      things `json:"@graph"`
	MainEntity things `json:"mainEntity"`
	Name       things `json:"name"`
	Headline   things `json:"headline"`
	Author     things `json:"author"`
	Published  things `json:"datePublished"`
	Created    things `json:"dateCreated"`
	Value      string `json:"@value"`
}

// things is a property's value, which may be one thing or a list.
type things []thing

// UnmarshalJSON passes over values of the wrong type, since pages have many.
func (t *things) UnmarshalJSON(data []byte) error {
	var one thing
	switch data[0] {
	case '[':
		var list []things
		_ = json.Unmarshal(data, &list)
		*t = append(*t, slices.Concat(list...)...)
		return nil
	case '"':
		_ = json.Unmarshal(data, &one.text)
	case '{':
		_ = json.Unmarshal(data, &one)
	default:
		return nil
	}
	*t = append(*t, one)
	return nil
}

// maxThingBytes bounds the JSON that is searched for an author, as a thing is far larger than its text.
const maxThingBytes = 256 << 10

// thingsOf returns what a page's JSON-LD describes, with articles first. It leaves out
// what those things only hold or mention, such as comments and related pages.
func thingsOf(values []json.RawMessage) (all things) {
	size := 0
	for _, value := range values {
		if size+len(value) <= maxThingBytes {
			size += len(value)
			_ = all.UnmarshalJSON(value)
		}
	}
	for i := 0; i < len(all); i++ {
		all = append(append(all, all[i].Graph...), all[i].MainEntity...)
	}
	slices.SortStableFunc(all, func(a, b thing) int { return a.rank() - b.rank() })
	return all
}

const (
	articleRank = iota
	pageRank
	otherRank
	// asideRank is for what has an author and a date that are not the page's.
	asideRank
)

func (t *thing) rank() int {
	switch kind := t.Type.String(); {
	case strings.HasSuffix(kind, "Article"), strings.HasSuffix(kind, "Posting") && kind != "JobPosting", kind == "Recipe", kind == "Report":
		return articleRank
	case strings.HasSuffix(kind, "Page"):
		return pageRank
	case slices.Contains([]string{"Comment", "Answer", "ImageObject", "WebSite", "Organization", "Person"}, kind):
		return asideRank
	}
	return otherRank
}

// String returns the first value as text. Templates often escape it as HTML.
func (t things) String() string {
	if len(t) == 0 {
		return ""
	}
	if text := t[0].text + t[0].Value; text != "" {
		return collapse(html.UnescapeString(text))
	}
	return t[0].Name.String()
}

// first returns the first answer that a thing up to the rank gives.
func (t things) first(rank int, answer func(*thing) string) string {
	for i := range t {
		if t[i].rank() <= rank {
			if text := answer(&t[i]); text != "" {
				return text
			}
		}
	}
	return ""
}

// names returns each thing's name. One that is only an @id has it from the thing in all with that id.
func (t things) names(all things) (names []string) {
	for i, one := range t {
		name := t[i : i+1].String()
		if name == "" && one.ID != "" {
			name = all.first(asideRank, func(other *thing) string {
				if other.ID != one.ID {
					return ""
				}
				return other.Name.String()
			})
		}
		if names = append(names, name); len(names) == maxAuthors {
			break
		}
	}
	return names
}

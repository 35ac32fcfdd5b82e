package record

import (
	"encoding/json"
	"reflect"
	"strings"
	"unicode/utf8"
)

// A Digest stands for what one visit extracted from a page. It has the visit's
// recipe and a hash of each part, which is empty for a part that the visit lacked.
type Digest struct {
	Recipe   string `json:"recipe,omitempty"`
	Title    string `json:"title,omitempty"`
	Text     string `json:"text,omitempty"`
	Markdown string `json:"markdown,omitempty"`
	// Content is the record's ContentHash.
	Content  string `json:"content,omitempty"`
	Metadata string `json:"metadata,omitempty"`
	// Data is of all the rows, in order.
	Data string `json:"data,omitempty"`
}

// DigestOf returns the digest of a visit's records or, if the visit failed, its LastExtract. It is nil if there is no extract.
func DigestOf(visit []Record) *Digest {
	switch {
	case len(visit) == 0 || !visit[0].HasExtract():
		return nil
	case visit[0].LastExtract != nil:
		return visit[0].LastExtract
	}
	r := &visit[0]
	d := &Digest{Recipe: r.Recipe, Title: hashOfText(r.Title), Text: hashOfText(r.Text), Markdown: hashOfText(r.Markdown), Content: r.ContentHash}
	if r.Metadata != nil {
		d.Metadata = hashOfJSON(appendObject(nil, reflect.ValueOf(r.Metadata).Elem(), metadataFields))
	}
	var rows strings.Builder
	for i := range visit {
		rows.WriteString(hashOfJSON(visit[i].Data))
	}
	d.Data = hashOfText(rows.String())
	return d
}

func (d *Digest) hasContent() bool { return d.Text != "" || d.Markdown != "" || d.Content != "" }

// matches reports whether a later visit has the same in each part that d has.
func (d *Digest) matches(visit []Record) bool {
	now := DigestOf(visit)
	same := func(before, after string) bool { return before == "" || before == after }
	return now != nil && visit[0].LastExtract == nil && d.Recipe == now.Recipe && d.Data == now.Data &&
		same(d.Text, now.Text) && same(d.Markdown, now.Markdown) && same(d.Content, now.Content) &&
		(!d.hasContent() || d.Title == now.Title) && (now.Metadata == "" || same(d.Metadata, now.Metadata))
}

// hashOfText first replaces each byte that is not UTF-8, as writing a record does.
func hashOfText(text string) string {
	if text == "" {
		return ""
	}
	if !utf8.ValidString(text) {
		text = string([]rune(text))
	}
	return hashOf([]byte(text))
}

// hashOfJSON goes by the value, since another program may have rewritten the old file's text.
func hashOfJSON(text []byte) string {
	var value any
	if json.Unmarshal(text, &value) != nil {
		return hashOfText(string(text))
	}
	text, _ = json.Marshal(value) // it has just been read
	return hashOf(text)
}

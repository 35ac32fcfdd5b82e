package record_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/crawl/crawl/crawler/record"
	"github.com/crawl/crawl/internal/jsontext"
)

func TestJSONAgreesWithTheStandardLibrary(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := func() string {
			return rapid.OneOf(rapid.String(), rapid.Map(rapid.SliceOf(rapid.Byte()), func(b []byte) string { return string(b) })).Draw(t, "text")
		}
		number := func() int { return rapid.IntRange(0, 1<<30).Draw(t, "number") }
		r := record.Record{
			URL: text(), Status: number(), ContentType: text(), Bytes: int64(number()), Depth: number(), Referrer: text(),
			Title: text(), Location: text(), ETag: text(), LastModified: text(), Hash: text(),
			FetchedAt: time.UnixMilli(int64(number())).UTC(), ElapsedMS: float64(number()) / 1000,
			Error: text(), ErrorKind: text(), Links: []string{text(), text()}, Headers: map[string]string{"a": text(), "b": text()},
			Change: text(), Recipe: text(), Data: jsontext.AppendStrings(nil, []string{text()}), MarkdownFile: text(), Body: text(), Text: text(), Markdown: text(),
		}
		want, err := json.Marshal(r)
		require.NoError(t, err)
		got, isLine := strings.CutSuffix(string(r.AppendJSON(nil)), "\n")
		assert.True(t, isLine)
		assert.JSONEq(t, string(want), got)
		assert.False(t, strings.ContainsFunc(got, unicode.IsControl))
	})
}

func TestEmptyFieldsAreLeftOutButDepthStands(t *testing.T) {
	r := record.Record{URL: "http://a/?x&y"}
	assert.Equal(t, `{"url":"http://a/?x&y","depth":0}`+"\n", string(r.AppendJSON(nil)))
}

func TestTextShowsWhatMatters(t *testing.T) {
	for want, r := range map[string]record.Record{
		"200 http://a/  \ufffd[2Jhi\n":      {URL: "http://a/", Status: 200, Title: "\x1b[2Jhi"},
		"404 gone      http://a/\n":         {URL: "http://a/", Status: 404, Change: "gone"},
		"301 http://a/  -> http://b/\n":     {URL: "http://a/", Status: 301, Location: "http://b/"},
		"--- http://a/  robots: no entry\n": {URL: "http://a/", ErrorKind: "robots", Error: "no entry"},
	} {
		assert.Equal(t, want, string(r.AppendText(nil)))
	}
}

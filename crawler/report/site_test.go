package report

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/crawl/crawl/crawler/record"
)

func siteOf(records ...record.Record) *Site {
	var s Site
	for i := range records {
		s.Add(&records[i])
	}
	return &s
}

func page(path, title, hash string, links ...string) record.Record {
	r := record.Record{URL: "http://a" + path, Status: 200, ContentType: "text/html", Bytes: 100, ElapsedMS: 5, Title: title, Hash: hash}
	for _, link := range links {
		r.Links = append(r.Links, "http://a"+link)
	}
	return r
}

func moved(from, to string) record.Record {
	return record.Record{URL: "http://a" + from, Status: 301, Location: "http://a" + to}
}

// largeSite has pages in folders of 100, each with links to 10 pages that all share, and to 10 others.
func largeSite(n int) []record.Record {
	path := func(i int) string { return fmt.Sprintf("/f%d/p%d", i/100, i) }
	records := make([]record.Record, n)
	for i := range records {
		var links []string
		for j := range 10 {
			links = append(links, path(j), path((i*31+j*977)%n))
		}
		records[i] = page(path(i), fmt.Sprint("Page ", i), fmt.Sprint(i), links...)
		records[i].Bytes, records[i].ElapsedMS, records[i].Depth = int64(i), float64(i%2000), i%15
	}
	return records
}

func TestFilesAreReadHoweverTheyWereSaved(t *testing.T) {
	const clean = `{"url":"http://a/","status":200,"title":"é","data":{"x":[1]},"later":1}` + "\n" + `{"url":"http://a/x","status":404}` + "\n"
	read := func(text string) (*columns, int) {
		var s Site
		torn, err := s.Read(strings.NewReader(text), "f")
		require.NoError(t, err)
		return s.columns(), torn
	}
	want, _ := read(clean)
	require.Equal(t, []string{"é", ""}, want.Title)
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	for name, text := range map[string]string{
		"BOM": "\ufeff" + clean, "CRLF": strings.ReplaceAll(clean, "\n", "\r\n"), "UTF-16": utf16, "no last newline": strings.TrimSpace(clean),
		"joined": clean + "\n\ufeff" + clean, "padded by a crash": clean + "\x00\x00",
	} {
		got, torn := read(text)
		assert.Equal(t, want, got, name)
		assert.Zero(t, torn, name)
	}
	const last = `{"url":"http://a/\u00e9","elapsed_ms":1.5,"links":["é"]}`
	for length := 1; length < len(last); length++ {
		got, torn := read(clean + last[:length])
		assert.Equal(t, want, got, last[:length])
		assert.Equal(t, 3, torn)
	}
}

func TestABadLineIsNamed(t *testing.T) {
	const good = `{"url":"http://a/"}` + "\n"
	for bad, want := range map[string]string{
		"url,status": "f:2: this is not a record", `{"title":"x"}`: "f:2: this is not a record",
		`{"url":"http`: "f:2: the record is cut off", `{"url":1}`: "f:2: json: cannot unmarshal", `{url}`: "f:2: invalid character",
	} {
		_, err := new(Site).Read(strings.NewReader(good+bad+"\n"+good), "f")
		assert.ErrorContains(t, err, want)
	}
}

func TestAURLWithSeveralRecordsCountsOnce(t *testing.T) {
	c := siteOf(moved("/", "/x"), page("/x", "X", "1", "/", "/x"), page("/", "Home", "2", "/%78", "/x"), page("/", "Home", "2", "/x")).columns()
	assert.Equal(t, []int{200, 200}, c.Status)
	assert.Equal(t, []int{1, 1}, c.LinksIn)
	assert.Empty(t, c.SameContent)
	assert.Empty(t, c.Chains)
}

func TestOutcomes(t *testing.T) {
	for want, all := range map[outcome][]details{
		ok:         {{status: 200}, {status: 304}},
		redirected: {{status: 302}},
		blocked:    {{status: 403}, {errorKind: "robots"}, {status: 200, errorKind: "too_large"}},
		broken:     {{status: 404}, {status: 500}, {errorKind: "dns"}, {status: 302, errorKind: "redirect_loop"}},
	} {
		for _, d := range all {
			assert.Equal(t, want, d.outcome(), d)
		}
	}
}

func TestRedirectChains(t *testing.T) {
	c := siteOf(moved("/2", "/3"), moved("/1", "/2"), page("/3", "", ""), moved("/x", "/y"), moved("/y", "/x"), moved("/out", "/unseen")).columns()
	assert.Equal(t, [][]int{{1, 0, 2}, {3, 4, 3}, {5, 6}}, c.Chains)
	assert.Equal(t, "http://a/unseen", c.URL[6])
	assert.Equal(t, []outcome{redirected, redirected, ok, broken, broken, redirected}, c.Outcome)
}

func TestDuplicatesAndTitlesAreOfPagesThatWereRead(t *testing.T) {
	gone, image := page("/gone", "A", "1"), page("/image", "", "3")
	gone.Status, image.ContentType = 404, "image/png"
	c := siteOf(page("/0", "A", "1"), page("/1", "A", "2"), page("/2", "", "1"), page("/3", "", ""), page("/4", "B", ""), gone, image).columns()
	assert.Equal(t, [][]int{{0, 2}}, c.SameContent)
	assert.Equal(t, [][]int{{0, 1}}, c.SameTitle)
	assert.Equal(t, []int{2}, c.Untitled)
}

func BenchmarkReport(b *testing.B) {
	var lines []byte
	for _, r := range largeSite(100_000) {
		lines = r.AppendJSON(lines)
	}
	b.SetBytes(int64(len(lines)))
	b.ReportAllocs()
	for b.Loop() {
		var s Site
		_, err := s.Read(bytes.NewReader(lines), "records")
		require.NoError(b, err)
		html, err := s.Page()
		require.NoError(b, err)
		b.ReportMetric(float64(len(html))/1e6, "page-MB")
	}
}

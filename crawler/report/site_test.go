package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/crawl/crawl/crawler/extract"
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

// written is the part of a page's data that these tests look at.
type written struct {
	About                     about
	URL, Title, Phrases       []string
	Status, Outcome, Referrer []int
	Links                     [][]byte
	Chains                    [][]int
	Findings                  [][8]int
	Rules                     [][5]string
	Selected                  []struct{ Values map[string]string }
}

func dataOf(t *testing.T, s *Site) (w written) {
	html, err := s.Page()
	require.NoError(t, err)
	_, data, _ := bytes.Cut(html, []byte(`type="application/json">`))
	data, _, _ = bytes.Cut(data, []byte("</script>"))
	require.NoError(t, json.Unmarshal(data, &w))
	return w
}

// found gives each finding as "rule page url".
func (w written) found() (all []string) {
	for _, f := range w.Findings {
		text := w.Rules[f[0]][0] + " " + w.URL[f[1]]
		if f[2] >= 0 {
			text += " " + w.URL[f[2]]
		}
		all = append(all, strings.ReplaceAll(text, "http://a", ""))
	}
	return all
}

func failed(path string, status int, referrer string) record.Record {
	r := record.Record{URL: "http://a" + path, Status: status}
	if referrer != "" {
		r.Referrer, r.Depth = "http://a"+referrer, 1
	}
	return r
}

func TestFilesAreReadHoweverTheyWereSaved(t *testing.T) {
	const clean = `{"url":"http://a/","status":200,"title":"é","data":{"x":"1"},"later":1}` + "\n" + `{"url":"http://a/x","status":404}` + "\n"
	read := func(text string) (written, int) {
		var s Site
		torn, err := s.Read(strings.NewReader(text), "f")
		require.NoError(t, err)
		return dataOf(t, &s), torn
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

func TestFindingsFromRecords(t *testing.T) {
	with := func(r record.Record, m extract.Metadata) record.Record {
		r.Metadata = &m
		return r
	}
	gone, image := failed("/gone", 404, "/"), page("/image", "", "9")
	image.ContentType = "image/png"
	for name, c := range map[string]struct {
		records []record.Record
		want    []string
	}{
		"each page that links to a 404": {[]record.Record{page("/", "A", "1", "/gone", "/%67one"), page("/b", "B", "2", "/gone"), gone},
			[]string{"broken_link / /gone", "broken_link /b /gone"}},
		"the referrer, where there are no links": {[]record.Record{page("/", "A", "1"), gone}, []string{"broken_link / /gone"}},
		"a referrer with no record":              {[]record.Record{gone}, []string{"broken_link / /gone"}},
		"the pages that lead to a 404 by a redirect": {
			[]record.Record{page("/", "A", "1", "/old"), page("/b", "B", "2", "/old"), moved("/old", "/gone"), failed("/gone", 404, "/old")},
			[]string{"broken_link / /old", "broken_link /b /old"}},
		"a seed that fails, once":       {[]record.Record{moved("/", "/gone"), failed("/gone", 500, "")}, []string{"broken_link / /"}},
		"a refusal is no broken link":   {[]record.Record{page("/", "A", "1"), failed("/x", 403, "/")}, []string{"blocked_link / /x"}},
		"two redirects, and not one":    {[]record.Record{page("/", "A", "1", "/1", "/2"), moved("/1", "/2"), moved("/2", "/")}, []string{"redirect_chain / /1"}},
		"a loop":                        {[]record.Record{page("/", "A", "1", "/1"), moved("/1", "/2"), moved("/2", "/1")}, []string{"broken_link / /1"}},
		"a later record's links stand":  {[]record.Record{page("/", "A", "1", "/gone"), gone, failed("/new", 404, "/"), page("/", "A", "2", "/new")}, []string{"broken_link / /new"}},
		"even if it has none":           {[]record.Record{page("/", "A", "1", "/gone"), gone, page("/", "A", "2")}, nil},
		"unless its bytes are the same": {[]record.Record{page("/", "A", "1", "/gone"), gone, page("/", "A", "1")}, []string{"broken_link / /gone"}},
		"a referrer that has gone too":  {[]record.Record{failed("/", 404, ""), gone}, []string{"broken_link / /"}},
		"a pingback endpoint":           {[]record.Record{page("/", "A", "1"), failed("/xmlrpc.php", 405, "/")}, nil},
		"a query that keeps the title, with no metadata to go by": {[]record.Record{page("/", "A", "1"), page("/?replytocom=4", "A", "2"),
			page("/?p=1", "B", "3"), page("/?p=2", "B", "4")}, []string{"title_duplicate /?p=1", "title_duplicate /?p=2"}},
		"a URL that was mended": {[]record.Record{page("/", "A", "1", "/gone"), gone, page("/gone", "B", "2")}, nil},
		"titles of pages that were read": {[]record.Record{page("/0", "A", "1"), page("/1", "A", "2"), page("/2", "", "3"), page("/3", "", ""), image},
			[]string{"title_duplicate /0", "title_duplicate /1", "title_missing /2"}},
		"a copy is not also a duplicate title": {[]record.Record{page("/0", "A", "1"), page("/1", "A", "1")}, []string{"duplicate_content /1 /0"}},
		"pages that are not to be indexed": {[]record.Record{with(page("/0", "A", "1"), extract.Metadata{Canonical: "http://a/0"}),
			with(page("/0?reply=1", "A", "2"), extract.Metadata{Canonical: "http://a/0"}), with(page("/1", "A", "1"), extract.Metadata{NoIndex: true})}, nil},
	} {
		assert.ElementsMatch(t, c.want, dataOf(t, siteOf(c.records...)).found(), name)
	}
}

func TestMatchesOfOneVisitAddUpAndALaterVisitReplacesThem(t *testing.T) {
	match := func(hash, name string, links ...string) record.Record {
		r := page("/", "A", hash, links...)
		r.Data = json.RawMessage(`{"name":"` + name + `"}`)
		return r
	}
	w := dataOf(t, siteOf(match("1", "old"), match("2", "tea", "/gone"), match("2", "</script>"), failed("/gone", 404, "")))
	require.Len(t, w.Selected, 2)
	assert.Equal(t, []string{"tea", "</script>"}, []string{w.Selected[0].Values["name"], w.Selected[1].Values["name"]})
	assert.Equal(t, []string{"broken_link / /gone"}, w.found())
}

func TestAnAuditsFindingsStandAlone(t *testing.T) {
	s := &Site{Folder: "site/public/"}
	var adding sync.WaitGroup
	for _, r := range []record.Record{page("/", "", "1", "/gone"), failed("/gone", 404, "/")} {
		adding.Go(func() { s.Add(&r) })
	}
	adding.Wait()
	s.Audit = &Audit{Rules: []Rule{{Name: "orphan"}}, Findings: slices.Values([]Finding{
		{Rule: "orphan", Page: "http://a/"}, {Rule: "unlisted", Page: "http://a/unfetched", URL: "http://a/#x"}})}
	w := dataOf(t, s)
	assert.Equal(t, []string{"orphan /", "unlisted /unfetched /#x"}, w.found())
	assert.Equal(t, about{Folder: "public", IsAudit: true, HasLinks: true}, w.About)
}

func TestAReportDoesNotTellWhereItsFolderLies(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "public")
	w := dataOf(t, &Site{Folder: dir, Audit: &Audit{Findings: slices.Values([]Finding{{Page: "http://a/", File: filepath.Join(dir, "index.html")}})}})
	assert.Equal(t, []string{"", filepath.Join("public", "index.html")}, w.Phrases)
}

func TestAFindingMayBeMilderThanItsRule(t *testing.T) {
	mild := Finding{Rule: "broken_link", Severity: "warning", Page: "http://a/"}
	w := dataOf(t, &Site{Audit: &Audit{Rules: []Rule{{"broken_link", "Broken", "error", "Why", "Fix"}},
		Findings: slices.Values([]Finding{mild, {Rule: "broken_link", Page: "http://a/"}, mild})}})
	assert.Equal(t, [5]string{"broken_link", "Broken", "warning", "Why", "Fix"}, w.Rules[1])
	assert.Equal(t, []int{1, 0, 1}, []int{w.Findings[0][0], w.Findings[1][0], w.Findings[2][0]})
}

func TestOutcomes(t *testing.T) {
	for want, all := range map[outcome][]record.Record{
		ok:         {{Status: 200}, {Status: 304}},
		redirected: {{Status: 302}},
		blocked:    {{Status: 403}, {ErrorKind: "robots"}, {Status: 200, ErrorKind: "too_large"}},
		broken:     {{Status: 404}, {Status: 500}, {ErrorKind: "dns"}, {Status: 302, ErrorKind: "redirect_loop"}, {ErrorKind: "of_a_later_version"}},
	} {
		for _, r := range all {
			assert.Equal(t, want, outcomeOf(&r), r)
			assert.NotContains(t, statusOf(&r), "_")
		}
	}
}

func TestRedirectChains(t *testing.T) {
	w := dataOf(t, siteOf(moved("/2", "/3"), moved("/1", "/2"), page("/3", "", ""), moved("/x", "/y"), moved("/y", "/x"), moved("/out", "/unseen")))
	assert.Equal(t, [][]int{{1, 0, 2}, {3, 4, 3}, {5, 6}}, w.Chains)
	assert.Equal(t, "http://a/unseen", w.URL[6])
	assert.Equal(t, []int{1, 1, 0, 3, 3, 1}, w.Outcome)
}

func TestAWriteThatFailsIsReported(t *testing.T) {
	reader, writer := io.Pipe()
	require.NoError(t, reader.Close())
	_, err := siteOf(page("/", "A", "1")).WriteTo(writer)
	assert.ErrorIs(t, err, io.ErrClosedPipe)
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
		size, err := s.WriteTo(io.Discard)
		require.NoError(b, err)
		b.ReportMetric(float64(size)/1e6, "page-MB")
	}
}

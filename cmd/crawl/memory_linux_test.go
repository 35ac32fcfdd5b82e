package main

import (
	"bufio"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

const (
	// mostMemory is what no page within --max-body may take the process past.
	mostMemory = 600e6
	// fullPage is just within the default --max-body.
	fullPage = 32<<20 - 4<<10
)

// A costlyPage is an opening and then a unit, so many times or else until the page is full. A unit's "@" is its number.
type costlyPage struct {
	name, opening, unit string
	times               int
}

// write writes the page, or one of so many equal shares of it.
func (p costlyPage) write(w io.Writer, shares int) {
	out := bufio.NewWriterSize(w, 64<<10)
	size, _ := out.WriteString(p.opening)
	before, after, numbered := strings.Cut(p.unit, "@")
	for i := 0; (p.times == 0 || i*shares < p.times) && size+len(p.unit) < fullPage/shares; i++ {
		unit := p.unit
		if numbered {
			unit = before + strconv.Itoa(i) + after
		}
		size += len(unit)
		_, _ = out.WriteString(unit)
	}
	_, _ = out.WriteString("'>") // it ends any tag that is open
	_ = out.Flush()              // the crawler may have had enough
}

func (p costlyPage) handler(shares int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		w.Header().Set("Content-Encoding", "gzip")
		packer, _ := gzip.NewWriterLevel(w, gzip.BestSpeed) // the level is valid
		p.write(packer, shares)
		_ = packer.Close()
	}
}

func costlyPages() []costlyPage {
	const utf8, latin = "<meta charset=utf-8>", "<meta charset=windows-1252>"
	r := strings.Repeat
	return []costlyPage{
		{"text", "", r("word ", 100), 0},
		{"paragraphs", "", "<p>" + r("word ", 12), 495_000},
		{"paragraphs of entities", "", "<p>" + r("a&amp;b ", 8), 495_000},
		{"paragraphs that grow as UTF-8", latin, "<p>" + r("\x80", 62), 495_000},
		{"paragraphs that are judged", "", "<p>@" + r(" a b", 52), 149_000},
		{"judged paragraphs that grow", latin, "<p>@" + r("\xe9 ", 100), 149_000},
		{"named boxes", "", `<div class="` + r("ab ", 60) + `">@ words, and more.</div>`, 149_000},
		{"headings", "<title>a</title>", "<h1>a@</h1>", 149_000},
		{"breaks", "", "a<br>", 495_000},
		{"emphasis", "<p>", "<b>" + r("a", 25) + "</b><i>" + r("b", 25) + "</i>", 245_000},
		{"links", "<ul>", "<li><a href=/" + r("x", 90) + "@>a</a>", 245_000},
		{"links under a long base", "<base href=/" + r("x", 4000) + "/>", "<a href=@>a</a> ", 300_000},
		{"images", "<p>a", "<img src=" + r("x", 50) + "@>", 495_000},
		{"a long address", "<a href='/", r("\xff", 100), 0},
		{"a long alt", "<p>a<img src=i alt=", r("*", 100), 300_000},
		{"cells", "<table>", "<tr><td>" + r("1", 70) + "<td>" + r("2", 70), 198_000},
		{"one cell", "<table><tr><th>a<th>b<tr><td>a<td>", r("|", 100), 0},
		{"one row", "<table><tr>", "<th>" + r("a", 60), 495_000},
		{"cells that span rows", "<table><tr>" + r("<th rowspan=65534>"+r("*", 190), 30), "<tr><td>a", 300_000},
		{"deep quotes", r("<blockquote>", 500), "<p>" + r("a", 60), 495_000},
		{"deep lists of code", r("<ol start=99999999><li>", 200) + "<pre>", r("a\n", 100), 0},
		{"code", "<pre>", r("x = 1\n", 100), 0},
		{"code of backticks", "<pre>", r("`", 100), 0},
		{"code of controls", "<pre>a", r("\x01", 100), 0},
		{"code that grows as UTF-8", latin + "<pre>", r("\x80", 100), 0},
		{"inline code of backticks", "<code>", r("`", 100), 0},
		{"stars", "<p>", r("*", 100), 0},
		{"angle brackets", "<p>", r("< ", 100), 0},
		{"quotation marks", "<p>", r(`"`, 100), 0},
		{"controls", "<p>a", r("\x01", 100), 0},
		{"bad UTF-8", utf8 + "<p>", r("\xff", 100), 0},
		{"text that grows as UTF-8", latin + "<p>", r("\x80", 100), 0},
		{"growing text with entities", latin + "<p>", r("\x80", 100) + "&amp;\r", 0},
		{"entities that grow", "<p>", r("&nGt;", 100), 0},
		{"zeros in a text area", "<textarea>", r("\x00", 100), 0},
		{"zeros in an attribute", "<p title='", r("\x00", 100), 0},
		{"a long title", latin + "<title>", r("\x80", 100), 0},
		{"a long heading", latin + "<title>a</title><h1>", r("\x80", 100), 0},
		{"text between stray tags", "", r("x", 30) + "</x>", 0},
		{"a formula", latin + "<math><mi>", r("\x80", 100), 0},
		{"nested fractions", "<math>" + r("<mfrac><mi>a</mi>", 400) + "<mi>", r("x", 100), 0},
		{"a drawing", latin + "<svg><text>", r("\x80", 100), 0},
		{"tabs", "", "<b role=tab id=t@>a</b><div role=tabpanel hidden>" + r("b", 200) + "</div>", 120_000},
		{"controlled ids", "<p>a", "<b aria-controls='@" + r(" a", 20) + "'></b>", 495_000},
		{"one control of many ids", "<p>a<b aria-controls='", "@ ", 4_000_000},
		{"streamed segments", "", "<template id=B:@></template><div hidden id=S:1>a</div>", 160_000},
		{"slots", "<x-a><template shadowrootmode=open><slot></slot></template>", "<p slot=s@>a", 330_000},
		{"reopened formatting", "<p><a href=" + r("x", 2000) + ">", "<p>x", 300_000},
		{"too many nodes", "", "<p>a", 0},
	}
}

// BenchmarkPeakMemory gives the most that the command holds for each costly page: alone, twelve at once
// on four hosts, 48 of an eighth the size on eight hosts, and alone with text as well as Markdown.
//
//	go test ./cmd/crawl -run '^$' -bench PeakMemory -benchtime 1x
func BenchmarkPeakMemory(b *testing.B) {
	for _, load := range []struct {
		name                 string
		hosts, pages, shares int
		with                 string
	}{{"one", 1, 1, 1, "markdown"}, {"twelve", 4, 3, 1, "markdown"}, {"many smaller", 8, 6, 8, "markdown"}, {"with text", 1, 1, 1, "text,markdown"}} {
		for _, page := range costlyPages() {
			b.Run(load.name+"/"+page.name, func(b *testing.B) {
				args := []string{"-q", "--depth", "0", "--ignore-robots", "--with", load.with}
				for range load.hosts {
					server := httptest.NewServer(page.handler(load.shares))
					b.Cleanup(server.Close)
					for i := range load.pages {
						args = append(args, fmt.Sprint(server.URL, "/", i))
					}
				}
				var peak float64
				for b.Loop() {
					peak = max(peak, peakMemory(b, args))
				}
				b.ReportMetric(peak/1e6, "peak-MB")
				if peak > mostMemory {
					b.Errorf("it took %.0f MB", peak/1e6)
				}
			})
		}
	}
}

func peakMemory(b *testing.B, args []string) float64 {
	self, err := os.Executable()
	require.NoError(b, err)
	cmd := exec.CommandContext(b.Context(), self, args...)
	cmd.Env = append(os.Environ(), asCommand+"=1")
	_ = cmd.Run() // a page that is refused makes it exit 1
	require.Contains(b, []int{0, 1}, cmd.ProcessState.ExitCode())
	usage, ok := cmd.ProcessState.SysUsage().(*syscall.Rusage)
	require.True(b, ok)
	return float64(usage.Maxrss) * 1024
}

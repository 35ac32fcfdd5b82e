package crawler_test

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"context"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/crawler"
	. "github.com/crawl/crawl/internal/testweb"
)

var compressors = map[string]func(io.Writer) io.WriteCloser{
	"gzip":        func(w io.Writer) io.WriteCloser { return gzip.NewWriter(w) },
	"deflate":     func(w io.Writer) io.WriteCloser { return zlib.NewWriter(w) },
	"raw deflate": func(w io.Writer) io.WriteCloser { z, _ := flate.NewWriter(w, 1); return z },
	"br":          func(w io.Writer) io.WriteCloser { return brotli.NewWriterLevel(w, 1) },
	"zstd":        func(w io.Writer) io.WriteCloser { z, _ := zstd.NewWriter(w, zstd.WithEncoderConcurrency(1)); return z },
}

func compress(t *testing.T, coding, text string) string {
	var buf bytes.Buffer
	w := compressors[coding](&buf)
	_, err := io.WriteString(w, text)
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return buf.String()
}

func encoded(coding, body string) http.HandlerFunc {
	return Reply(200, body, "Content-Type", "text/html", "Content-Encoding", strings.TrimPrefix(coding, "raw "))
}

func TestEveryContentEncoding(t *testing.T) {
	small, large := "<title>small</title>"+strings.Repeat("text ", 100), "<title>large</title>"+strings.Repeat(" ", 3<<20)
	for coding := range compressors {
		t.Run(coding, func(t *testing.T) {
			packed := compress(t, coding, small)
			o := simulate(t, crawler.Crawler{MaxBody: 4 << 20}, Site{
				"/small": encoded(coding, packed), "/large": encoded(coding, compress(t, coding, large)), "/empty": encoded(coding, ""),
				"/bomb": encoded(coding, compress(t, coding, large+large)), "/cut": encoded(coding, packed[:len(packed)/2]),
			}, paths("a", "/small", "/large", "/empty", "/bomb", "/cut")...)
			assert.Equal(t, small, string(o.pages["http://a/small"].Body))
			assert.True(t, large == string(o.pages["http://a/large"].Body))
			require.NoError(t, o.pages["http://a/empty"].Err)
			assert.Equal(t, crawler.ErrTooLarge, o.kind("http://a/bomb"))
			assert.Equal(t, crawler.ErrBadResponse, o.kind("http://a/cut"))
		})
	}
}

func TestOddEncodings(t *testing.T) {
	const page = "<title>ok</title>"
	for coding, body := range map[string]string{
		"none":     page,
		"gzip, br": compress(t, "br", compress(t, "gzip", page)),
		"GZIP":     compress(t, "gzip", page) + "\n<!-- cached -->",
		"x-gzip":   compress(t, "gzip", page[:9]) + compress(t, "gzip", page[9:]),
	} {
		p := simulate(t, crawler.Crawler{}, Site{"/": encoded(coding, body)}).pages["http://a/"]
		require.NoError(t, p.Err, coding)
		assert.Equal(t, "ok", p.Title, coding)
	}
}

func TestOnlyBodiesThatAreNeededAreRead(t *testing.T) {
	big := strings.Repeat("x", 2000)
	typed := func(mediaType, body string) http.HandlerFunc { return Reply(200, body, "Content-Type", mediaType) }
	site := Site{"/json": typed("application/json", "{}"), "/png": typed("image/png", "pixels"), "/log": typed("text/plain", big),
		"/html": HTML(big), "/untyped": typed("", "<a href=/found>")}
	seeds := paths("a", "/json", "/png", "/log", "/html", "/untyped")
	site["/"] = Links(seeds...)
	o := simulate(t, crawler.Crawler{MaxBody: 1000}, site)
	assert.Equal(t, "{}", string(o.pages["http://a/json"].Body))
	assert.Nil(t, o.pages["http://a/png"].Body)
	assert.Nil(t, o.pages["http://a/log"].Body)
	assert.Equal(t, map[crawler.ErrorKind]int64{crawler.ErrTooLarge: 1}, o.stats.Errors)
	assert.Contains(t, o.pages, "http://a/found")

	o = simulate(t, crawler.Crawler{MaxBody: 1000, OnHeaders: func(p *crawler.Page) {
		if p.IsHTML() {
			p.SkipBody()
		} else {
			p.KeepBody()
		}
	}}, site, seeds...)
	assert.Equal(t, "pixels", string(o.pages["http://a/png"].Body))
	assert.Equal(t, crawler.ErrTooLarge, o.kind("http://a/log"))
	assert.NotContains(t, o.pages, "http://a/found")
}

// A drip is a body that yields a byte after each pause, until its request ends.
type drip struct {
	ctx    context.Context
	pauses []time.Duration
}

func (d *drip) RoundTrip(r *http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {"text/html"}}, ContentLength: -1,
		Body: io.NopCloser(&drip{r.Context(), d.pauses})}, nil
}

func (d *drip) Read(p []byte) (int, error) {
	if len(d.pauses) == 0 {
		return 0, io.EOF
	}
	select {
	case <-time.After(d.pauses[0]):
		d.pauses = d.pauses[1:]
		return copy(p, "x"), nil
	case <-d.ctx.Done():
		return 0, d.ctx.Err()
	}
}

func TestAStreamedBodyTimesOutOnlyOnAStall(t *testing.T) {
	slow, stalled := []time.Duration{50 * second, 50 * second, 50 * second}, []time.Duration{second, time.Hour}
	stream := func(p *crawler.Page) {
		p.StreamBody(func(body io.Reader) error { _, err := io.Copy(io.Discard, body); return err })
	}
	page := func(pauses []time.Duration, onHeaders func(*crawler.Page)) *crawler.Page {
		return simulate(t, crawler.Crawler{IgnoreRobots: true, MaxBody: 2, OnHeaders: onHeaders,
			Wrap: func(http.RoundTripper) http.RoundTripper { return &drip{pauses: pauses} }}, nil).pages["http://a/"]
	}
	require.ErrorIs(t, page(slow, nil).Err, crawler.ErrTimeout)
	require.ErrorIs(t, page(stalled, stream).Err, crawler.ErrTimeout)
	streamed := page(slow, stream)
	require.NoError(t, streamed.Err)
	assert.EqualValues(t, 3, streamed.Size)
}

func TestAStreamsOwnErrorEndsTheCrawl(t *testing.T) {
	c := crawler.Crawler{Transport: New(Site{"/": Links()}), OnHeaders: func(p *crawler.Page) {
		p.StreamBody(func(io.Reader) error { return errMine })
	}}
	_, err := c.Run(t.Context(), nil, "http://a/")
	require.ErrorIs(t, err, errMine)
}

func TestCharsetsReachTitlesAndLinks(t *testing.T) {
	const cyrillic = "<title>\xe4\xee\xec</title><a href='/\xe4?\xe4'>"
	for _, page := range []http.HandlerFunc{
		Reply(200, cyrillic, "Content-Type", `TEXT/HTML;Charset="windows-1251";;`),
		HTML("<!--" + strings.Repeat(" ", 2000) + "--><meta charset=windows-1251>" + cyrillic),
	} {
		o := simulate(t, crawler.Crawler{}, Site{"/": page})
		assert.Equal(t, "дом", o.pages["http://a/"].Title)
		assert.Contains(t, o.pages, "http://a/%D0%B4?%E4")
	}
}

package warc_test

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha1"
	"encoding/base32"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/nlnwa/gowarc/v3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/crawler/warc"
	web "github.com/crawl/crawl/internal/testweb"
	"github.com/crawl/crawl/journal"
)

// An exchange is a response record and the request record after it.
type exchange struct {
	*http.Response
	payload, truncated, request string
}

func archive(ctx context.Context, t testing.TB, c crawler.Crawler, o warc.Options, seed string) (string, crawler.Stats, error) {
	path := filepath.Join(t.TempDir(), "test.warc")
	out := journal.New("WARC file", path)
	c.Outputs, c.Wrap = []*journal.File{out}, warc.New(&c, out, o).Layer
	stats, err := c.Run(ctx, nil, seed)
	_ = out.Close() // it repeats the crawl's error
	return path, stats, err
}

// read validates a file strictly, and returns its exchanges by target.
func read(t *testing.T, path string) map[string][]exchange {
	t.Helper()
	reader, err := gowarc.NewWarcFileReader(path, 0, gowarc.WithStrictValidation(), gowarc.WithFixDigest(false), gowarc.WithFixContentLength(false))
	require.NoError(t, err)
	defer reader.Close()
	exchanges, responseID := map[string][]exchange{}, ""
	for record, err := range reader.Records() {
		require.NoError(t, err)
		require.Empty(t, record.Validation)
		fields := record.WarcRecord.WarcHeader()
		raw, err := record.WarcRecord.Block().RawBytes()
		require.NoError(t, err)
		block, err := io.ReadAll(raw)
		require.NoError(t, err)
		require.Equal(t, digest(block), fields.Get("WARC-Block-Digest"))
		require.Equal(t, record.Offset == 0, fields.Get("WARC-Type") == "warcinfo")

		_, target, _ := strings.Cut(strings.TrimPrefix(fields.Get("WARC-Target-URI"), "http://"), "/")
		switch target = "/" + target; fields.Get("WARC-Type") {
		case "response":
			rest := bufio.NewReader(bytes.NewReader(block))
			resp, err := http.ReadResponse(rest, nil)
			require.NoError(t, err)
			payload, err := io.ReadAll(resp.Body)
			require.NoError(t, err)
			require.NoError(t, resp.Body.Close())
			require.True(t, bytes.HasSuffix(block, append([]byte("\r\n\r\n"), payload...)), "the headers disagree with the payload")
			require.Equal(t, digest(payload), fields.Get("WARC-Payload-Digest"))
			exchanges[target] = append(exchanges[target], exchange{resp, string(payload), fields.Get("WARC-Truncated"), ""})
			responseID = fields.Get("WARC-Record-ID")
		case "request":
			require.Equal(t, responseID, fields.Get("WARC-Concurrent-To"))
			exchanges[target][len(exchanges[target])-1].request = string(block)
		}
		require.NoError(t, record.Close())
	}
	return exchanges
}

func digest(data []byte) string {
	sum := sha1.Sum(data)
	return "sha1:" + base32.StdEncoding.EncodeToString(sum[:])
}

func noise(n int) string {
	data := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return string(data)
}

func TestARequestIsStoredWithItsBodyUnlessThatIsSecret(t *testing.T) {
	c := crawler.Crawler{Transport: web.New(web.Site{"*": web.Text("answer")}), Requests: []crawler.Request{
		{Method: http.MethodPost, URL: "http://a/api", Body: []byte(`{"page":2}`), Header: http.Header{"Authorization": {"hunter2"}}},
		{Method: http.MethodPost, URL: "http://a/api", Body: []byte("password=hunter2"), Secret: true}}}
	path, _, err := archive(t.Context(), t, c, warc.Options{}, "http://a/")
	require.NoError(t, err)
	stored := read(t, path)["/api"]
	require.Len(t, stored, 2)
	assert.NotContains(t, stored[0].request+stored[1].request, "hunter2")

	sent, err := http.ReadRequest(bufio.NewReader(strings.NewReader(stored[0].request)))
	require.NoError(t, err)
	body, err := io.ReadAll(sent.Body)
	require.NoError(t, err)
	assert.Equal(t, `POST {"page":2} answer`, sent.Method+" "+string(body)+" "+stored[0].payload)
}

func TestEveryResponseIsStoredAsReceived(t *testing.T) {
	var zipped bytes.Buffer
	z := gzip.NewWriter(&zipped)
	_, _ = io.WriteString(z, "<p>zipped")
	require.NoError(t, z.Close())
	video, text := noise(700_000), strings.Repeat("text ", 100_000)

	for _, o := range []warc.Options{{}, {Uncompressed: true}} {
		origin := web.New(web.Site{
			"/":      web.Links("/zipped", "/video", "/text", "/old", "/missing", "/busy", "/empty"),
			"/video": web.Reply(200, video, "Content-Type", "video/mp4"), "/text": web.Text(text),
			"/zipped": web.Reply(200, zipped.String(), "Content-Type", "text/html", "Content-Encoding", "gzip"),
			"/old":    web.Redirect("/", "Set-Cookie", "id=s3cret"), "/empty": web.Reply(204, ""),
			"/busy": web.InTurn(web.Reply(503, "later"), web.HTML("now")),
		}).Serve(t)
		c := crawler.Crawler{MaxBody: 100_000, Header: http.Header{"Authorization": {"Bearer s3cret"}}}
		path, stats, err := archive(t.Context(), t, c, o, origin)
		require.NoError(t, err)
		assert.Zero(t, stats.Failed)

		got := read(t, path)
		assert.Len(t, got, 9)
		assert.Equal(t, 404, got["/robots.txt"][0].StatusCode)
		assert.Equal(t, zipped.String(), got["/zipped"][0].payload)
		assert.Equal(t, "gzip", got["/zipped"][0].Header.Get("Content-Encoding"))
		assert.True(t, video == got["/video"][0].payload, "a body that the crawl has no use for")
		assert.True(t, text == got["/text"][0].payload, "a body that the crawl gave up on")
		assert.Empty(t, got["/video"][0].TransferEncoding)
		assert.Equal(t, "/", got["/old"][0].Header.Get("Location"))
		assert.Equal(t, "now", got["/busy"][0].payload, "a try that failed must not replay")
		for target, exchanges := range got {
			assert.Empty(t, exchanges[0].truncated, target)
			assert.True(t, strings.HasPrefix(exchanges[0].request, "GET "+target+" HTTP/1.1\r\nHost: 127.0.0.1:"), target)
			assert.NotContains(t, fmt.Sprint(exchanges[0].request, exchanges[0].Header), "s3cret", target)
		}
	}
}

// A stream answers every request with a video that comes from body.
type stream struct {
	length int64
	body   func(context.Context) io.Reader
}

func (s stream) RoundTrip(req *http.Request) (*http.Response, error) {
	header := http.Header{"Content-Type": {"video/mp4"}}
	if s.length >= 0 {
		header.Set("Content-Length", fmt.Sprint(s.length))
	}
	return &http.Response{StatusCode: http.StatusOK, Header: header, ContentLength: s.length, Body: io.NopCloser(s.body(req.Context()))}, nil
}

// A drip gives size bytes after each wait, without end.
type drip struct {
	ctx  context.Context
	wait time.Duration
	size int
}

func (d drip) Read(p []byte) (int, error) {
	select {
	case <-time.After(d.wait):
		return min(len(p), d.size), nil
	case <-d.ctx.Done():
		return 0, d.ctx.Err()
	}
}

func TestBodiesThatAreSlowCutOrEndless(t *testing.T) {
	dripping := func(wait time.Duration, size int, total int64) func(context.Context) io.Reader {
		return func(ctx context.Context) io.Reader { return io.LimitReader(drip{ctx, wait, size}, total) }
	}
	for name, c := range map[string]struct {
		stream
		truncated string
		stored    int
	}{
		"slow for an hour":  {stream{3_600_000, dripping(time.Second, 1000, 3_600_000)}, "", 3_600_000},
		"stalled":           {stream{10, dripping(time.Hour, 1, 10)}, "time", 0},
		"endless and slow":  {stream{-1, dripping(45*time.Second, 1, 1<<60)}, "time", 14},
		"endless and fast":  {stream{-1, dripping(0, 1<<20, 1<<60)}, "length", 1 << 20},
		"announced as vast": {stream{1 << 60, dripping(0, 1<<20, 1<<60)}, "length", 1 << 20},
		"cut": {stream{10, func(context.Context) io.Reader {
			return io.MultiReader(strings.NewReader("half"), iotest.ErrReader(io.ErrUnexpectedEOF))
		}}, "disconnect", 4},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				path, _, err := archive(t.Context(), t, crawler.Crawler{Transport: c.stream, IgnoreRobots: true}, warc.Options{MaxBody: 4 << 20}, "http://a/")
				require.NoError(t, err)
				got := read(t, path)["/"]
				require.Len(t, got, 1)
				assert.Equal(t, c.truncated, got[0].truncated)
				assert.Equal(t, c.stored, len(got[0].payload))
				if c.truncated != "" && c.length > 0 {
					assert.Equal(t, fmt.Sprint(c.length), got[0].Header.Get("X-Crawler-Content-Length"))
				}
			})
		})
	}
}

func TestAStopLeavesAHalfArchivedURLQueued(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		slow := stream{1 << 20, func(ctx context.Context) io.Reader { return drip{ctx, time.Second, 1000} }}
		path, stats, err := archive(t.Context(), t, crawler.Crawler{Transport: slow, IgnoreRobots: true, MaxTime: time.Minute}, warc.Options{}, "http://a/")
		require.NoError(t, err)
		assert.EqualValues(t, 1, stats.Queued)
		assert.Empty(t, read(t, path))
	})
}

func TestTroubleWithATemporaryFileEndsTheCrawl(t *testing.T) {
	missing := filepath.Join(t.TempDir(), "missing")
	t.Setenv("TMPDIR", missing)
	t.Setenv("TMP", missing)
	site := web.New(web.Site{"/": web.Reply(200, noise(1<<20), "Content-Type", "video/mp4")})
	path, _, err := archive(t.Context(), t, crawler.Crawler{Transport: site}, warc.Options{}, "http://a/")
	require.ErrorContains(t, err, "keeping http://a/ in a temporary file")
	assert.NotContains(t, read(t, path), "/")
}

func TestRepairKeepsExactlyTheWholeRecords(t *testing.T) {
	for _, o := range []warc.Options{{}, {Uncompressed: true}} {
		path, _, err := archive(t.Context(), t, crawler.Crawler{Transport: web.New(web.Site{"*": web.Tree(2)})}, o, "http://a/")
		require.NoError(t, err)
		whole, err := os.ReadFile(path)
		require.NoError(t, err)
		reader, err := gowarc.NewWarcFileReaderFromStream(bytes.NewReader(whole), 0)
		require.NoError(t, err)
		var starts []int64
		for record, err := range reader.Records() {
			require.NoError(t, err)
			starts = append(starts, record.Offset)
			require.NoError(t, record.Close())
		}
		require.Len(t, starts, 7)

		for length := int64(len(whole)); length >= starts[5]; length-- {
			require.NoError(t, os.WriteFile(path, whole[:length], 0o666))
			require.NoError(t, warc.Repair(path, o), length)
			info, err := os.Stat(path)
			require.NoError(t, err)
			want := starts[5]
			for _, end := range []int64{starts[6], int64(len(whole))} {
				if end <= length {
					want = end
				}
			}
			require.Equal(t, want, info.Size(), length)
		}

		writer := journal.New("WARC file", path)
		require.NoError(t, writer.Extend())
		require.ErrorContains(t, warc.Repair(path, o), "another crawl")
		require.NoError(t, writer.Close())

		require.NoError(t, os.WriteFile(path, []byte("someone's notes, which are not an archive"), 0o666))
		require.ErrorContains(t, warc.Repair(path, o), "cannot be added to")
	}
}

func BenchmarkArchive(b *testing.B) {
	const pages = 500
	var text strings.Builder
	for random := rand.New(rand.NewPCG(1, 1)); text.Len() < 30_000; {
		fmt.Fprintf(&text, "<p class=text>Line %d of a page", random.IntN(10_000))
	}
	site := web.Site{"*": func(w http.ResponseWriter, r *http.Request) {
		web.Tree(pages)(w, r)
		_, _ = io.WriteString(w, text.String())
	}}
	b.SetBytes(int64(pages * text.Len()))
	for b.Loop() {
		_, _, err := archive(b.Context(), b, crawler.Crawler{Transport: web.New(site)}, warc.Options{}, "http://a/")
		require.NoError(b, err)
	}
}

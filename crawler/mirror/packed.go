package mirror

import (
	"bufio"
	"bytes"
	"io"
	"net/http"
	"path"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/internal/fetch"
	"github.com/crawl/crawl/internal/filename"
)

// keepPacked is a layer that keeps a download such as a.tar.gz from being unpacked, where
// its server gives the file's own compression as a content coding. It would then belie its name.
type keepPacked struct{ next http.RoundTripper }

func (k keepPacked) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := k.next.RoundTrip(req)
	if err != nil || !labelledGzip(resp.Header) || !isGzipFile(crawler.PageOf(req), resp.Header) {
		return resp, err
	}
	buffered := bufio.NewReader(resp.Body)
	start, err := buffered.Peek(buffered.Size())
	rest := io.Reader(buffered)
	if err != nil {
		rest = io.MultiReader(buffered, failing{err})
	}
	if !packedTwice(start) {
		resp.Header.Del("Content-Encoding")
	}
	resp.Body = struct {
		io.Reader
		io.Closer
	}{rest, resp.Body}
	return resp, nil
}

func labelledGzip(header http.Header) bool {
	codings := header["Content-Encoding"]
	return len(codings) == 1 && strings.TrimPrefix(strings.ToLower(codings[0]), "x-") == "gzip"
}

// isGzipFile goes by the name that the file will have, so a page at changes.html.gz is not one.
func isGzipFile(p *crawler.Page, header http.Header) bool {
	if p == nil || p.Kind == crawler.KindRobots {
		return false
	}
	contentType, _ := fetch.ContentType(header)
	end := path.Ext(filename.For(p.URL, ending(p.URL, contentType)))
	return end == ".gz" || end == ".tgz" || strings.HasSuffix(contentType, "gzip")
}

// packedTwice reports whether the server has truly compressed the file again.
func packedTwice(start []byte) bool {
	inner, err := gzip.NewReader(bytes.NewReader(start))
	if err != nil {
		return false
	}
	var magic [2]byte
	_, _ = io.ReadFull(inner, magic[:]) // too little is no gzip file
	return string(magic[:]) == "\x1f\x8b"
}

// failing repeats the error that ended a look ahead.
type failing struct{ err error }

func (f failing) Read([]byte) (int, error) { return 0, f.err }

package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/crawler"
)

const teaPage = `<img src="/logo.png"><figure><img src="//cdn.example.net/1.png"><figcaption>../Green tea</figcaption></figure>`

// A Page is plain data, so a test can make one and see what the processor asks for.
func TestAPageLeadsToItsPictures(t *testing.T) {
	p := &crawler.Page{URL: "https://example.com/", StatusCode: http.StatusOK, ContentType: "text/html", Body: []byte(teaPage)}
	require.NoError(t, savePictures(t.TempDir())(t.Context(), p))
	assert.Equal(t, []crawler.Request{{Method: http.MethodGet, URL: "https://cdn.example.net/1.png", Data: []byte("../Green tea")}}, p.Followed())
}

func TestAPageInPlaceOfAPictureIsAskedForAgain(t *testing.T) {
	p := &crawler.Page{URL: "https://cdn.example.net/1.png", Kind: crawler.KindAsset, StatusCode: http.StatusOK, ContentType: "text/html"}
	require.NoError(t, savePictures(t.TempDir())(t.Context(), p))
	assert.True(t, p.Retrying())
}

// inMemory answers a crawl's requests from a handler.
type inMemory struct{ http.Handler }

func (h inMemory) RoundTrip(req *http.Request) (*http.Response, error) {
	answer := httptest.NewRecorder()
	h.ServeHTTP(answer, req)
	return answer.Result(), nil
}

// A whole crawl needs no network either, if it is given a Transport.
func TestACrawlSavesPicturesFromAnotherHost(t *testing.T) {
	const picture = "\x89PNG\r\n\x1a\n"
	web := http.NewServeMux()
	for pattern, body := range map[string]string{"example.com/{$}": "<html>" + teaPage, "cdn.example.net/1.png": picture} {
		web.HandleFunc(pattern, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(body)) })
	}
	dir, c := t.TempDir(), crawler.Crawler{Transport: inMemory{web}}
	_, err := c.Run(t.Context(), savePictures(dir), "https://example.com/")
	require.NoError(t, err)

	names, err := filepath.Glob(filepath.Join(dir, "Green-tea-*.png"))
	require.NoError(t, err)
	require.Len(t, names, 1)
	saved, err := os.ReadFile(names[0])
	require.NoError(t, err)
	assert.Equal(t, picture, string(saved))
}

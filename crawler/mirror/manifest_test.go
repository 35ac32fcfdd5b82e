package mirror

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestADamagedManifestIsRefused(t *testing.T) {
	whole := manifestHeader + string(entry{kind: htmlPage, url: "https://a/", to: "a/index.html", charset: "odd\tlabel"}.line(4)) + "body"
	c, err := readCatalogue(strings.NewReader(whole))
	require.NoError(t, err)
	assert.Equal(t, "odd\tlabel", c.entries[0].charset)
	for length := len(manifestHeader) + 1; length < len(whole); length++ {
		_, err := readCatalogue(strings.NewReader(whole[:length]))
		require.ErrorContains(t, err, "damaged at byte 24")
	}
	_, err = readCatalogue(strings.NewReader("crawl mirror manifest 2\n"))
	require.ErrorContains(t, err, "this version")
}

func TestEndingsFollowTheType(t *testing.T) {
	for _, c := range [][3]string{
		{"/a.php", "text/html", ".html"}, {"/a.HTM", "text/html", ".htm"}, {"/a.jpeg?x.y", "image/jpeg", ".jpeg"},
		{"/a.jpg", "image/webp", ".webp"}, {"/css?family=x", "text/css", ".css"}, {"/a.py", "text/plain", ""},
		{"/a.html", "text/plain", ".txt"}, {"/get", "application/octet-stream", ".bin"}, {"/a.iso", "application/octet-stream", ""},
	} {
		assert.Equal(t, c[2], ending("https://a"+c[0], c[1]), c)
	}
}

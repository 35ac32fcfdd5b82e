package folder

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAFolderIsServedAsStaticHostsServeIt(t *testing.T) {
	dir := t.TempDir()
	write := func(name, content string) {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
	}
	for name := range strings.FieldsSeq("index.html a.html v1.2.html both.html both/x.html dir/index.html kept.html forced.html app/index.html") {
		write(name, name)
	}
	write("_redirects", "\ufeff# moved\r\n/old/  /dir/  302 # why\r\n/kept /a\n/forced /a 301!\n/blog/:year/:slug /posts/:slug?y=:year\n"+
		"/docs/* /manual/:splat\n/app/* /app/index.html 200\n/gone /404.html 410\n/store id=:id /item/:id\n/de /a 302 Country=de\n"+
		"https://other.invalid/* /a 301!\n/caf%C3%A9 /a\n/api/* https://api.invalid:8443/:splat 200\n/lonely\n")
	site, err := Open(dir, "")
	require.NoError(t, err)
	defer site.Close()

	for path, want := range map[string]string{
		"/a": "200 a.html", "/a.html": "200 a.html", "/a/": "404", "/v1.2": "200 v1.2.html", "/both": "200 both.html", "/dir": "301 /dir/",
		"/old": "302 /dir/", "/old/?q=1": "302 /dir/?q=1", "/older": "404", "/kept": "200 kept.html", "/forced": "301 /a",
		"/blog/2020/tea": "301 /posts/tea?y=2020", "/blog/2020": "404", "/docs/a%20b/c/": "301 /manual/a%20b/c/", "/docs": "301 /manual/",
		"/app/users/7": "200 app/index.html", "/gone": "410", "/store?id=7": "301 /item/7", "/store": "404", "/de": "404",
		"/caf%c3%a9": "301 /a", "/api/v1": "302 https://api.invalid:8443/v1", "/lonely": "404",
	} {
		resp, err := layer{Site: site}.RoundTrip(httptest.NewRequest(http.MethodGet, "http://site.invalid"+path, nil))
		require.NoError(t, err)
		body, err := io.ReadAll(resp.Body)
		require.NoError(t, err)
		require.NoError(t, resp.Body.Close())
		assert.Equal(t, want, strings.TrimSpace(fmt.Sprint(resp.StatusCode, " ", resp.Header.Get("Location"), string(body))), path)
	}
}

package main

import (
	"encoding/binary"
	"io"
	"log"
	"maps"
	"net"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/crawl/crawl/internal/testweb"
)

const sampleSite = "../../testdata/site"

func TestTheSampleSite(t *testing.T) {
	r := succeed(t, sampleSite)
	records := recordsByURL(t, r.stdout)
	assert.Len(t, records, 11)
	page := records["http://site.invalid/guide/brewing.html"]
	assert.Equal(t, "Brewing tea", page.Title)
	assert.Equal(t, "http://site.invalid/", page.Referrer)
	assert.Equal(t, "text/html", page.ContentType)
	assert.EqualValues(t, len(contentsOf(t, sampleSite+"/guide/brewing.html")), page.Bytes)
	assert.Len(t, page.Hash, 16)
	for _, want := range []string{"11 URLs", "200 (10), 404 (1)", "out of scope (1)", "example.com (1)"} {
		assert.Contains(t, r.stderr, want)
	}

	assert.Len(t, recordsByURL(t, succeed(t, "--assets", sampleSite).stdout), 13)
	assert.Empty(t, succeed(t, "--quiet", sampleSite).stderr)
	assert.Contains(t, succeed(t, "--verbose", sampleSite).stderr, `reason="out of scope" url=https://example.com/`)
}

func TestFormats(t *testing.T) {
	assert.Equal(t, "http://site.invalid/\n", succeed(t, "--depth=0", "--format=urls", sampleSite).stdout)
	path := filepath.Join(t.TempDir(), "out.txt")
	succeed(t, "--depth=0", "-o", path, sampleSite)
	assert.Equal(t, "200 http://site.invalid/  The Tea Shed\n", contentsOf(t, path))

	root := recordsByURL(t, succeed(t, "--depth=0", "--with=links,headers", sampleSite).stdout)["http://site.invalid/"]
	assert.Contains(t, root.Links, "http://site.invalid/guide/brewing.html")
	assert.Equal(t, "text/html", root.Headers["content-type"])
}

func TestAFolderIsServedAtItsOwnAddressAndConfined(t *testing.T) {
	dir := folderOf(t, map[string]string{
		"site/index.html": `<link rel=canonical href="https://example.com/docs/index.html"><a href=guide></a><a href=/elsewhere></a>` +
			`<a href=..%2Fsecret.html></a><a href=escape.html></a><a href=empty/></a><a href="caf%C3%A9 1.html"></a>`,
		"site/guide/index.html": "", "site/empty/file": "", "site/café 1.html": "", "site/robots.txt": "User-agent: *\nDisallow: /", "secret.html": "",
	})
	require.NoError(t, os.Symlink("../secret.html", filepath.Join(dir, "site/escape.html")))
	r := succeed(t, filepath.Join(dir, "site"))
	statuses := map[string]int{}
	for url, record := range recordsByURL(t, r.stdout) {
		statuses[strings.TrimPrefix(url, "https://example.com/docs/")] = record.Status
	}
	assert.Equal(t, map[string]int{"": 200, "index.html": 200, "guide": 301, "guide/": 200, "caf%C3%A9%201.html": 200,
		"..%2Fsecret.html": 404, "escape.html": 404, "empty/": 404}, statuses)
	assert.Contains(t, r.stderr, "as https://example.com/docs/")
}

func TestUsageErrorsNameTheirCause(t *testing.T) {
	t.Chdir(folderOf(t, map[string]string{"list.txt": "http://127.0.0.1:1/", "empty.txt": "# none", "example.com/index.html": "", "bare/x": ""}))
	for args, want := range map[string]string{
		"":                        "give a URL",
		"--depth many x.test":     "--depth",
		"--max-pages 0 x.test":    "--max-pages must be at least 1",
		"--scope wide x.test":     "host, domain, path, any",
		"--exclude ( x.test":      "missing closing )",
		"--max-body lots x.test":  "not a size",
		"-H s3cret x.test":        "Name: value",
		"--proxy ftp://s3cret@p/": "--proxy",
		"ftp://u:s3cret@x.test/":  "bad seed",
		"./missing":               "no folder",
		"list.txt":                "-i list.txt",
		"example.com":             "both a folder and a host name",
		"bare":                    "no index.html",
		"bare x.test":             "only seed",
		"-i empty.txt":            "no seed was found in empty.txt",
		"-i list.txt -o list.txt": "named twice",
		"--cookies none x.test":   "--cookies",
	} {
		r := crawl(t, strings.Fields(args)...)
		assert.Equal(t, exitUsage, r.status, args)
		assert.Contains(t, r.stderr, want, args)
		assert.NotContains(t, r.stderr, "s3cret")
		assert.Empty(t, r.stdout)
	}
}

func TestHelpAndVersion(t *testing.T) {
	assert.Regexp(t, `(?s)crawl check .*Examples:.*Politeness:.*--delay D`, succeed(t, "--help").stdout)
	assert.Contains(t, succeed(t, "status", "--help").stdout, "Usage: crawl status")
	assert.Regexp(t, `^crawl \S+\n$`, succeed(t, "--version").stdout)
}

func TestARunThatFetchesNothingFailsAndSparesTheOldOutput(t *testing.T) {
	path := filepath.Join(folderOf(t, map[string]string{"out": "yesterday's records\n"}), "out")
	r := crawl(t, "--quiet", "-o", path, New(Site{"/robots.txt": Text("User-agent: *\nDisallow: /")}).Serve(t))
	assert.Equal(t, exitFailed, r.status)
	assert.Contains(t, r.stderr, "robots.txt forbids")
	assert.Equal(t, "yesterday's records\n", contentsOf(t, path))
}

func TestABadLineInASeedListIsNamedAndTheRestCrawled(t *testing.T) {
	origin := New(Site{"*": Links()}).Serve(t)
	r := crawlWithInput(t, "\ufeffURL\r\n"+origin+"/1\r\nhttp://[oops\r\n\""+origin+"/2?a,b\"\r\n", "-i", "-")
	assert.Zero(t, r.status)
	assert.Equal(t, []string{origin + "/1", origin + "/2?a,b"}, slices.Sorted(maps.Keys(recordsByURL(t, r.stdout))))
	assert.Contains(t, r.stderr, "standard input:3")
}

func TestHeadersAndCookiesAreSentAndNeverShown(t *testing.T) {
	web := New(Site{"/": Reply(200, "", "Set-Cookie", "fresh=s3cret")})
	origin := web.Serve(t)
	cookies := filepath.Join(folderOf(t, map[string]string{"c": "127.0.0.1\tFALSE\t/\tFALSE\t0\tsid\t{\"s3cret\":1}\n"}), "c")
	r := succeed(t, "--verbose", "--with=headers", "--cookies", cookies, "-H", "X-List: s3cret, b", strings.Replace(origin, "//", "//me:s3cret@", 1))
	sent := web.Hits(origin + "/")[0].Header
	assert.Equal(t, `sid={"s3cret":1}`, sent.Get("Cookie"))
	assert.Equal(t, "s3cret, b", sent.Get("X-List"))
	assert.NotEmpty(t, sent.Get("Authorization"))
	assert.NotContains(t, r.stdout+r.stderr, "s3cret")
}

func TestInsecure(t *testing.T) {
	server := httptest.NewUnstartedServer(New(Site{"/": Links()}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	assert.Contains(t, crawl(t, server.URL).stdout, `"error_kind":"tls"`)
	assert.Contains(t, succeed(t, "--insecure", server.URL).stdout, `"status":200`)
}

// socksProxy accepts one SOCKS5 connection, and joins it to address whatever name was asked for.
func socksProxy(t *testing.T, address string) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		client, err := listener.Accept()
		if !assert.NoError(t, err) {
			return
		}
		defer client.Close()
		read := func(n byte) []byte {
			data := make([]byte, n)
			_, _ = io.ReadFull(client, data)
			return data
		}
		read(read(2)[1])
		_, _ = client.Write([]byte{5, 0})
		assert.Equal(t, "site.test", string(read(read(5)[4])))
		assert.EqualValues(t, 80, binary.BigEndian.Uint16(read(2)))
		_, _ = client.Write([]byte{5, 0, 0, 1, 0, 0, 0, 0, 0, 0})
		server, err := net.Dial("tcp", address)
		if assert.NoError(t, err) {
			defer server.Close()
			go func() { _, _ = io.Copy(client, server) }()
			_, _ = io.Copy(server, client)
		}
	}()
	return "socks5://" + listener.Addr().String()
}

func TestProxies(t *testing.T) {
	server := New(Site{"site.test*": Tree(3)}).Serve(t)
	for _, proxy := range []string{server, socksProxy(t, strings.TrimPrefix(server, "http://"))} {
		assert.Equal(t, 3, strings.Count(succeed(t, "--proxy", proxy, "http://site.test/").stdout, `"status":200`))
	}
	t.Setenv("HTTP_PROXY", server)
	t.Setenv("http_proxy", server)
	assert.Equal(t, 3, strings.Count(succeed(t, "http://site.test/").stdout, `"status":200`))
}

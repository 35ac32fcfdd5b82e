package warc

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSURT(t *testing.T) {
	for url, want := range map[string]string{
		"https://www.example.com/A?c&b": "com,example)/a?b&c", "http://localhost:8081/": "localhost:8081)/", "http://[::1]/x?": "[::1])/x",
	} {
		assert.Equal(t, want, surt(url))
	}
}

func exchange(method, response string) []byte {
	var file bytes.Buffer
	for _, r := range [][2]string{{"response", response}, {"request", method + " / HTTP/1.1\r\n\r\n"}} {
		member := gzip.NewWriter(&file)
		fmt.Fprintf(member, "WARC/1.1\r\nWARC-Type: %s\r\nWARC-Target-URI: http://a/\r\nContent-Length: %d\r\n\r\n%s\r\n\r\n", r[0], len(r[1]), r[1])
		_ = member.Close()
	}
	return file.Bytes()
}

func FuzzIndex(f *testing.F) {
	f.Add("HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n<title>t</title>")
	f.Add("HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\nContent-Type: text/html\r\n\r\nnot gzip")
	f.Fuzz(func(t *testing.T, response string) {
		x, err := readIndex(bytes.NewReader(append(exchange("POST", response), exchange("GET", response)...)))
		require.NoError(t, err)
		lines, err := io.ReadAll(x.cdxj())
		require.NoError(t, err)
		require.Equal(t, 1, strings.Count(string(lines), "\n"), "whatever a server sent is found, for a GET alone")
	})
}

package transport

import (
	"bufio"
	"io"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/http/httpguts"
)

const (
	okLine = "HTTP/1.1 200 OK\r\n"
	sized  = "Content-Length: 4\r\n\r\nbody"
	chunks = "\r\n4\r\nbody\r\n0\r\n\r\n"
)

// Each of these is a 200 whose body is "body", and whose X header is "y".
var sloppyResponses = map[string]string{
	"a stray line":               okLine + "stray\r\nX: y\r\n" + sized,
	"a second status line":       okLine + okLine + "X: y\r\n" + sized,
	"an indented first field":    okLine + " A: b\r\nX: y\r\n" + sized,
	"bad names":                  okLine + "a(b): c\r\n: d\r\nü: e\r\n folded\r\nX: y\r\n" + sized,
	"a space before the colon":   okLine + "X : y\r\nContent-Length : 4\r\n\r\nbodymore",
	"a tab before the colon":     okLine + "X\t: y\r\n" + sized,
	"control bytes":              okLine + "A: \x00\x7f\r\nX: y\x01\r\n" + sized,
	"a bare CR":                  okLine + "A: b\rX: y\r\n" + sized,
	"a folded field":             okLine + "stray\r\nX:\r\n y\r\n" + sized,
	"blank lines first":          "\r\n\r\n\n" + okLine + "X: y\r\n" + sized,
	"a byte order mark":          "\ufeff" + okLine + "X: y\r\n" + sized,
	"lower case":                 "http/1.1 200 ok\r\nX: y\r\n" + sized,
	"no version":                 "HTTP 200\r\nX: y\r\n" + sized,
	"version 2":                  "HTTP/2 200\r\nX: y\r\n" + sized,
	"no code":                    "HTTP/1.1\r\nX: y\r\n" + sized,
	"no space after the code":    "HTTP/1.1 200OK\r\nX: y\r\n" + sized,
	"after a clean interim":      "HTTP/1.1 100 Continue\r\n\r\n" + okLine + "stray\r\nX: y\r\n" + sized,
	"after a sloppy interim":     "HTTP/1.1 103 Hints\r\nstray\r\n\r\n" + okLine + "X: y\r\n" + sized,
	"a long head":                okLine + "A: " + strings.Repeat("a", 40_000) + "\r\nstray\r\nX: y\r\n" + sized,
	"chunked twice":              okLine + "X: y\r\nTransfer-Encoding: chunked\r\nTransfer-Encoding: Chunked\r\n" + chunks,
	"chunked in a list":          okLine + "X: y\r\nTransfer-Encoding: identity, chunked\r\n" + chunks,
	"chunked with two lengths":   okLine + "X: y\r\nContent-Length: 1\r\nContent-Length: 2\r\nTransfer-Encoding: chunked\r\n" + chunks,
	"a forbidden trailer":        okLine + "X: y\r\nTrailer: Content-Length\r\nTransfer-Encoding: chunked\r\n" + chunks,
	"an unknown coding":          okLine + "X: y\r\nTransfer-Encoding: identity\r\n" + sized + "more",
	"a length said twice":        okLine + "X: y\r\nContent-Length: 4, 4\r\n\r\nbodymore",
	"a length that is no number": okLine + "X: y\r\nContent-Length: none\r\n\r\nbody",
	"a negative length":          okLine + "X: y\r\nContent-Length: -1\r\n\r\nbody",
	"an empty length":            okLine + "X: y\r\nContent-Length:\r\n\r\nbody",
	"a length with a tail":       okLine + "X: y\r\nContent-Length: 2 words\r\n\r\nbody",
}

// scriptedStream reads from a script, and ignores what is written.
type scriptedStream struct {
	net.Conn
	script io.Reader
}

func (s scriptedStream) Read(p []byte) (int, error) { return s.script.Read(p) }
func (scriptedStream) Write(p []byte) (int, error)  { return len(p), nil }

func receive(wire io.Reader) (_ http.Response, content string, _ error) {
	req, _ := http.NewRequest(http.MethodGet, "http://a/", nil)
	resp, err := newConn(nil, origin{}, netip.Addr{}, nil, scriptedStream{script: wire}).exchange(req, nil)
	if err != nil {
		return http.Response{}, "", err
	}
	defer resp.Body.Close()
	read, err := io.ReadAll(resp.Body)
	return *resp, string(read), err
}

func TestSloppyHeadsAreReadAndEndTheirConnection(t *testing.T) {
	for name, raw := range sloppyResponses {
		t.Run(name, func(t *testing.T) {
			for _, wire := range []io.Reader{strings.NewReader(raw), iotest.OneByteReader(strings.NewReader(raw))} {
				resp, content, err := receive(wire)
				require.NoError(t, err)
				assert.Equal(t, http.StatusOK, resp.StatusCode)
				assert.Equal(t, "y", resp.Header.Get("X"))
				assert.Equal(t, "body", content)
				assert.True(t, resp.Close)
			}
		})
	}
}

func TestControlBytesCostACookieButNotARedirect(t *testing.T) {
	resp, _, err := receive(strings.NewReader("HTTP/1.1 302 Found\r\nLocation: /a\x01\xe9\r\nSet-Cookie: a=\x01\r\nSet-Cookie: b=2\r\n" + sized))
	require.NoError(t, err)
	assert.Equal(t, "/a%01\xe9", resp.Header.Get("Location"))
	assert.Equal(t, []string{"b=2"}, resp.Header["Set-Cookie"])
}

func TestASloppyResponseThatIsCutOrAmbiguousFails(t *testing.T) {
	for raw, want := range map[string]error{
		okLine + "stray\r\nContent-Length: 9\r\n\r\nbody":                   io.ErrUnexpectedEOF,
		okLine + "Content-Length: 9, 9\r\n\r\nbody":                         io.ErrUnexpectedEOF,
		okLine + "Content-Length: +9\r\n\r\nbody":                           io.ErrUnexpectedEOF,
		okLine + "Content-Length: 9 bytes\r\n\r\nbody":                      io.ErrUnexpectedEOF,
		okLine + "Content-Length : 9\r\n\r\nbody":                           io.ErrUnexpectedEOF,
		okLine + "Transfer-Encoding: chunked, chunked\r\n\r\n4\r\nbody\r\n": io.ErrUnexpectedEOF,
		okLine + "stray\r\nContent-Ty":                                      io.ErrUnexpectedEOF,
		okLine + "Content-Length: 2\r\n" + sized:                            errLengths,
		okLine + "stray\r\n" + strings.Repeat("A: b\r\n", MaxHeaderBytes/6): ErrHeadersTooLarge,
		strings.Repeat("\n", MaxHeaderBytes+1):                              ErrHeadersTooLarge,
		"<html>the rest of the last page</html>" + okLine + sized:           errNotHTTP,
	} {
		_, _, err := receive(strings.NewReader(raw))
		assert.ErrorIs(t, err, want, "%.80q", raw)
	}
}

// What net/http reads by itself must read the same once it is cleaned, and what is cleaned must be valid.
func FuzzSloppyHead(f *testing.F) {
	for _, raw := range sloppyResponses {
		f.Add(raw[:min(len(raw), 200)])
	}
	f.Add(okLine + sized)
	f.Fuzz(func(t *testing.T, raw string) {
		resp, err := readSloppy(strings.NewReader(raw), nil)
		if err != nil {
			return
		}
		defer resp.Body.Close()
		for name, values := range resp.Header {
			require.True(t, httpguts.ValidHeaderFieldName(name) && httpguts.ValidHeaderFieldValue(strings.Join(values, "")))
		}
		content, err := io.ReadAll(resp.Body)
		strict, strictErr := http.ReadResponse(bufio.NewReader(strings.NewReader(raw)), nil)
		if strictErr != nil {
			return
		}
		defer strict.Body.Close()
		if isInterim(strict) || hasPaddedName(strict.Header) || !strings.HasPrefix(raw, "HTTP/1.1 200 OK\r\n") {
			return
		}
		if want, strictErr := io.ReadAll(strict.Body); strictErr == nil && !strings.Contains(strings.ReplaceAll(raw, "\r\n", ""), "\r") {
			require.NoError(t, err)
			require.Equal(t, want, content)
		}
	})
}

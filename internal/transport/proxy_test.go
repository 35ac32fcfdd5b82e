package transport

import (
	"bufio"
	"bytes"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// sloppyAt answers one path with a head that net/http refuses.
func sloppyAt(t *testing.T, path string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != path {
			hello(w, r)
		} else if socket, _, err := http.NewResponseController(w).Hijack(); assert.NoError(t, err) {
			_, _ = io.WriteString(socket, okLine+"a stray line\r\n"+sized)
			_ = socket.Close()
		}
	}
}

// tunnelling is a proxy that wants a password. It tunnels to one address, and answers plain requests itself.
func tunnelling(t *testing.T, address string, tunnels *atomic.Int64) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Proxy-Authorization") != "Basic dTpw":
			w.WriteHeader(http.StatusProxyAuthRequired)
		case r.Method != http.MethodConnect:
			assert.Equal(t, "example.com", r.URL.Host)
			sloppyAt(t, "/sloppy")(w, r)
		default:
			tunnels.Add(1)
			assert.Equal(t, "example.com:443", r.RequestURI)
			server, err := net.Dial("tcp", address)
			client, _, hijackErr := http.NewResponseController(w).Hijack()
			if assert.NoError(t, err) && assert.NoError(t, hijackErr) {
				defer server.Close()
				defer client.Close()
				_, _ = io.WriteString(client, okLine+"\r\n")
				go func() { _, _ = io.Copy(server, client) }()
				_, _ = io.Copy(client, server)
			}
		}
	}
}

func TestAProxyChangesNothingAboutWhatCanBeRead(t *testing.T) {
	site := serveTLS(t, nil, func(w http.ResponseWriter, r *http.Request) {
		assert.Empty(t, r.Header["Proxy-Authorization"])
		sloppyAt(t, "/sloppy")(w, r)
	})
	var tunnels atomic.Int64
	handler := tunnelling(t, site.Listener.Addr().String(), &tunnels)
	plain := httptest.NewServer(handler)
	t.Cleanup(plain.Close)
	for _, proxy := range []*httptest.Server{plain, serveTLS(t, nil, handler)} {
		through := func(password string) *Transport {
			via, err := url.Parse(proxy.URL)
			require.NoError(t, err)
			via.User = url.UserPassword("u", password)
			return trusting(t, site.Certificate(), NewDialer(Network{}, allowAll), http.ProxyURL(via))
		}
		for _, origin := range []string{"http://example.com", "https://example.com"} {
			transport := through("p")
			for _, step := range [][2]string{{"/", "hello"}, {"/sloppy", "body"}} {
				content, err := get(t, transport, origin+step[0])
				require.NoError(t, err)
				assert.Equal(t, step[1], content)
			}
			_, err := get(t, through("wrong"), origin)
			require.ErrorIs(t, err, ErrProxyAuth)
		}
		assert.EqualValues(t, 1, tunnels.Swap(0), "a tunnel is kept")
	}
}

func TestARequestSaysWhatNetHTTPWouldSay(t *testing.T) {
	parse := func(wire *bytes.Buffer) []string {
		req, err := http.ReadRequest(bufio.NewReader(wire))
		require.NoError(t, err)
		var header strings.Builder
		require.NoError(t, req.Header.Write(&header))
		return []string{req.Method, req.RequestURI, req.Host, header.String()}
	}
	for _, host := range []string{"", "other.test:81", "bücher.test"} {
		req := httptest.NewRequest(http.MethodGet, "http://a.test/a%20b?c=d", nil)
		req.Host, req.Body = host, nil
		req.Header = http.Header{"User-Agent": {"u"}, "Host": {"x"}, "Content-Length": {"5"}, "X": {"1\r\nY: 2", "3"}, "Bad name": {"4"}}
		var ours, theirs bytes.Buffer
		require.NoError(t, writeRequest(&ours, req, nil))
		require.NoError(t, req.Write(&theirs))
		assert.Equal(t, parse(&theirs), parse(&ours))
	}
}

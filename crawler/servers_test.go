package crawler_test

import (
	"bufio"
	"context"
	"crypto/tls"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/crawler"
	. "github.com/crawl/crawl/internal/testweb"
)

// rawServer answers each request on a connection with what reply writes, and hangs up when that returns false.
func rawServer(t *testing.T, reply func(w io.Writer, path string) bool) (origin string, connections *atomic.Int64) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	connections = new(atomic.Int64)
	var serving sync.WaitGroup
	serving.Go(func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			connections.Add(1)
			serving.Go(func() {
				defer conn.Close()
				for reader := bufio.NewReader(conn); ; {
					if r, err := http.ReadRequest(reader); err != nil || !reply(conn, r.URL.Path) {
						return
					}
				}
			})
		}
	})
	t.Cleanup(func() {
		assert.NoError(t, listener.Close())
		serving.Wait() // which shows that the crawl closed its connections
	})
	return "http://" + listener.Addr().String(), connections
}

const (
	htmlHead = "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n"
	okPage   = htmlHead + "Content-Length: 17\r\n\r\n<title>ok</title>"
)

func TestOneBadResponseCostsOnlyItsOwnURL(t *testing.T) {
	for name, c := range map[string]struct {
		start, forever string
		want           crawler.ErrorKind
	}{
		"nothing":              {want: crawler.ErrBadResponse},
		"not HTTP":             {start: "\x00\x01 hello\r\n\r\n", want: crawler.ErrBadResponse},
		"a cut body":           {start: htmlHead + "Content-Length: 99\r\n\r\n<p>", want: crawler.ErrBadResponse},
		"a cut chunk":          {start: htmlHead + "Transfer-Encoding: chunked\r\n\r\n9\r\n<p>", want: crawler.ErrBadResponse},
		"endless headers":      {start: htmlHead, forever: "X: y\r\n", want: crawler.ErrTooLarge},
		"one endless header":   {start: htmlHead + "X: ", forever: "y", want: crawler.ErrTooLarge},
		"endless interims":     {forever: "HTTP/1.1 100 Continue\r\n\r\n", want: crawler.ErrTooLarge},
		"an endless body":      {start: htmlHead + "\r\n", forever: "x", want: crawler.ErrTooLarge},
		"an announced giant":   {start: htmlHead + "Content-Length: 99999999999\r\n\r\n", want: crawler.ErrTooLarge},
		"an endless download":  {start: "HTTP/1.1 200 OK\r\nContent-Type: video/mp4\r\n\r\n", forever: "x"},
		"early hints":          {start: "HTTP/1.1 103 Early Hints\r\nLink: </s>\r\n\r\n" + okPage},
		"a body ended by EOF":  {start: "HTTP/1.0 200 OK\nContent-Type: text/html\n\n<p>"},
		"more than it claimed": {start: okPage + htmlHead + "Content-Length: 0\r\n\r\n"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			origin, _ := rawServer(t, func(w io.Writer, path string) bool {
				if path != "/bad" {
					_, err := io.WriteString(w, okPage)
					return err == nil
				}
				_, err := io.WriteString(w, c.start)
				for block := strings.Repeat(c.forever, 4096); err == nil && block != ""; {
					_, err = io.WriteString(w, block)
				}
				return false
			})
			o := collect(t, crawler.Crawler{Retries: crawler.NoRetries, MaxBody: 1 << 20}, nil, origin+"/1", origin+"/bad", origin+"/2")
			assert.Equal(t, c.want, o.kind(origin+"/bad"))
			assert.Equal(t, "ok", o.pages[origin+"/2"].Title)
		})
	}
}

func TestAConnectionIsKeptAndOneFoundClosedCostsNoRetry(t *testing.T) {
	for name, c := range map[string]struct {
		reply       string
		keep        bool
		connections int64
	}{
		"kept":              {okPage, true, 1},
		"closed in silence": {okPage, false, 4},
		"closed with a 408": {okPage + "HTTP/1.1 408 Timeout\r\n\r\n", false, 4},
		"asked to close":    {strings.Replace(okPage, "\r\n", "\r\nConnection: close\r\n", 1), true, 4},
	} {
		t.Run(name, func(t *testing.T) {
			origin, connections := rawServer(t, func(w io.Writer, _ string) bool {
				_, err := io.WriteString(w, c.reply)
				return c.keep && err == nil
			})
			o := collect(t, crawler.Crawler{Retries: crawler.NoRetries}, nil, origin+"/1", origin+"/2", origin+"/3")
			assert.Equal(t, map[int]int64{200: 3}, o.stats.Statuses)
			assert.Equal(t, c.connections, connections.Load())
		})
	}
}

func TestHTTPS(t *testing.T) {
	var resumed atomic.Bool
	server := httptest.NewUnstartedServer(New(Site{"*": func(w http.ResponseWriter, r *http.Request) {
		resumed.Store(r.TLS.DidResume)
		w.Header().Set("Connection", "close")
		Tree(3)(w, r)
	}}))
	server.Config.ErrorLog, server.EnableHTTP2 = log.New(io.Discard, "", 0), true
	server.TLS = &tls.Config{NextProtos: []string{"h2", "http/1.1"}}
	server.StartTLS()
	defer server.Close()

	assert.Equal(t, crawler.ErrTLS, collect(t, crawler.Crawler{}, nil, server.URL).kind(server.URL+"/"))
	o := collect(t, crawler.Crawler{TLS: server.Client().Transport.(*http.Transport).TLSClientConfig}, nil, server.URL)
	assert.Equal(t, map[int]int64{200: 3}, o.stats.Statuses)
	assert.True(t, resumed.Load(), "a new connection resumes the session")
}

func TestStoppingEndsARequestInFlight(t *testing.T) {
	hanging := make(chan struct{})
	origin := New(Site{"/hang": func(_ http.ResponseWriter, r *http.Request) {
		close(hanging)
		<-r.Context().Done()
	}}).Serve(t)
	stats, err := new(crawler.Crawler).Run(t.Context(), func(context.Context, *crawler.Page) error {
		<-hanging
		return crawler.ErrStop
	}, origin+"/", origin+"/hang")
	require.NoError(t, err)
	assert.EqualValues(t, 1, stats.Queued)
}

package transport

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"math"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"sync"
	"sync/atomic"
	"time"
)

// readBuffer lets most small responses arrive in one system call. TLS has a buffer of its own.
const (
	readBuffer    = 16 << 10
	tlsReadBuffer = 2 << 10
)

// buffers hold a request, and then the start of its response.
var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// An origin is what requests must share to share a connection.
type origin struct {
	host, proxy string
	secure      bool
}

func originOf(u, via *url.URL) origin {
	switch {
	case via == nil:
		return origin{host: u.Host, secure: u.Scheme == "https"}
	case relays(via, u):
		return origin{proxy: via.String()}
	}
	return origin{host: u.Host, proxy: via.String(), secure: u.Scheme == "https"}
}

type conn struct {
	t       *connections
	to      origin
	address netip.Addr
	socket  *wire
	stream  net.Conn // the socket, or TLS over it
	reader  *bufio.Reader
	close   func()
	closed  atomic.Bool

	// While a head is read:
	quota    int64         // bytes that may still come
	received *bytes.Buffer // those that have, in case net/http refuses them
	failure  error         // of a read, other than the end of the stream

	idleSince    time.Time
	older, newer *conn
}

func newConn(t *connections, to origin, address netip.Addr, socket *wire, stream net.Conn) *conn {
	c := &conn{t: t, to: to, address: address, socket: socket, stream: stream}
	size := readBuffer
	if stream != socket {
		size = tlsReadBuffer
	}
	c.reader = bufio.NewReaderSize(c, size)
	// Closing the socket, not the TLS layer, cannot block on a peer that has stopped reading.
	c.close = func() {
		if !c.closed.Swap(true) {
			_ = socket.Close()
			t.open.Add(-1)
		}
	}
	return c
}

func (c *conn) Read(p []byte) (int, error) {
	if c.quota <= 0 {
		c.failure = ErrHeadersTooLarge
		return 0, c.failure
	}
	n, err := c.stream.Read(p[:min(int64(len(p)), c.quota)])
	c.quota -= int64(n)
	if c.received != nil {
		if c.received.Write(p[:n]); !errors.Is(err, io.EOF) {
			c.failure = err
		}
	}
	return n, err
}

func (c *conn) roundTrip(req *http.Request, relay *url.URL) (*http.Response, error) {
	ctx := req.Context()
	unwatch := context.AfterFunc(ctx, c.close)
	resp, err := c.exchange(req, relay)
	if err != nil {
		unwatch()
		c.close()
		return nil, blame(ctx, err)
	}
	resp.Body = &body{
		ctx: ctx, conn: c, unwatch: unwatch, resp: resp, content: resp.Body,
		ended:    resp.Body == http.NoBody,
		reusable: !req.Close && resp.StatusCode != http.StatusSwitchingProtocols,
	}
	return resp, nil
}

func (c *conn) exchange(req *http.Request, relay *url.URL) (*http.Response, error) {
	buf := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(buf)
	buf.Reset()
	if err := writeRequest(buf, req, relay); err != nil {
		return nil, err
	}
	if _, err := c.stream.Write(buf.Bytes()); err != nil {
		return nil, err
	}

	buf.Reset()
	c.quota, c.received, c.failure = MaxHeaderBytes, buf, nil
	resp, err := readResponse(c.reader, req)
	for err == nil && isInterim(resp) {
		resp, err = readResponse(c.reader, req)
	}
	c.received = nil
	if err != nil && c.failure != nil {
		err = c.failure // and not a complaint about the line that it cut short
	} else if err != nil || hasPaddedName(resp.Header) {
		resp, err = readSloppy(io.MultiReader(bytes.NewReader(bytes.Clone(buf.Bytes())), c), req)
	}
	c.quota = math.MaxInt64
	return resp, err
}

// blame replaces the error of a connection that we closed with the reason that we closed it.
func blame(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// A body gives its connection back when it is closed, if it was read to the end.
type body struct {
	ctx             context.Context
	conn            *conn
	unwatch         func() bool
	resp            *http.Response
	content         io.Reader
	ended, reusable bool
}

func (b *body) Read(p []byte) (int, error) {
	if b.conn == nil {
		return 0, http.ErrBodyReadAfterClose
	}
	n, err := b.content.Read(p)
	switch {
	case errors.Is(err, io.EOF):
		b.ended = true
	case err != nil:
		b.reusable, err = false, blame(b.ctx, err)
	}
	return n, err
}

// Close never drains the content, which may be endless.
func (b *body) Close() error {
	c := b.conn
	if c == nil {
		return nil
	}
	b.conn = nil
	// Bytes past the end of a response would be taken for the next one.
	if b.unwatch() && b.ended && b.reusable && !b.resp.Close && c.reader.Buffered() == 0 && !c.closed.Load() {
		c.t.idle.put(c)
	} else {
		c.close()
	}
	return nil
}

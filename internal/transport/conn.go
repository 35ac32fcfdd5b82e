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
	"sync"
	"sync/atomic"
	"time"
)

// readBuffer lets most small responses arrive in one system call. TLS has a buffer of its own.
const (
	readBuffer    = 16 << 10
	tlsReadBuffer = 2 << 10
)

var requestBuffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

type origin struct {
	host   string
	secure bool
}

type conn struct {
	t       *connections
	to      origin
	address netip.Addr
	socket  net.Conn
	stream  net.Conn // the socket, or TLS over it
	reader  *bufio.Reader
	quota   int64 // bytes that may still be read for the current headers
	close   func()
	closed  atomic.Bool

	idleSince    time.Time
	older, newer *conn
}

func newConn(t *connections, to origin, address netip.Addr, socket, stream net.Conn) *conn {
	c := &conn{t: t, to: to, address: address, socket: socket, stream: stream}
	size := readBuffer
	if to.secure {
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
		return 0, ErrHeadersTooLarge
	}
	n, err := c.stream.Read(p[:min(int64(len(p)), c.quota)])
	c.quota -= int64(n)
	return n, err
}

func (c *conn) roundTrip(req *http.Request) (*http.Response, error) {
	ctx := req.Context()
	unwatch := context.AfterFunc(ctx, c.close)
	resp, err := c.exchange(req)
	if err != nil {
		unwatch()
		c.close()
		return nil, blame(ctx, err)
	}
	resp.Body = &body{
		ctx: ctx, conn: c, unwatch: unwatch, content: resp.Body,
		ended:    resp.Body == http.NoBody,
		reusable: !resp.Close && !req.Close && resp.StatusCode != http.StatusSwitchingProtocols,
	}
	return resp, nil
}

func (c *conn) exchange(req *http.Request) (*http.Response, error) {
	buf := requestBuffers.Get().(*bytes.Buffer)
	buf.Reset()
	err := req.Write(buf)
	if err == nil {
		_, err = c.stream.Write(buf.Bytes())
	}
	requestBuffers.Put(buf)
	if err != nil {
		return nil, err
	}

	c.quota = MaxHeaderBytes
	for {
		resp, err := http.ReadResponse(c.reader, req)
		switch {
		case err != nil && c.quota <= 0:
			return nil, ErrHeadersTooLarge
		case err != nil:
			return nil, err
		case resp.StatusCode >= http.StatusOK || resp.StatusCode == http.StatusSwitchingProtocols:
			c.quota = math.MaxInt64
			return resp, nil
		}
	}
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
	if b.unwatch() && b.ended && b.reusable && c.reader.Buffered() == 0 && !c.closed.Load() {
		c.t.idle.put(c)
	} else {
		c.close()
	}
	return nil
}

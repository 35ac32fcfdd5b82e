package transport

import (
	"errors"
	"net"
	"os"
	"time"
)

// justNow is so short that the time until a request's answer is as likely to bring stray bytes.
const justNow = 200 * time.Microsecond

// A wire is a socket, beneath any TLS, that can tell whether something has come between requests.
type wire struct {
	net.Conn
	emptiedAt time.Time // when a read left nothing in the socket, if the last one did
	// shut makes a read time out at once, so that TLS gives only the bytes that it holds already.
	shut bool
}

func (w *wire) Read(p []byte) (int, error) {
	if w.shut {
		return 0, os.ErrDeadlineExceeded
	}
	n, err := w.Conn.Read(p)
	if w.emptiedAt = (time.Time{}); n < len(p) {
		w.emptiedAt = time.Now()
	}
	return n, err
}

// An idleState is what is known of a connection between requests.
type idleState uint8

const (
	unknown idleState = iota
	quiet
	// A disturbed connection was closed, or was sent something that would be taken for the next answer.
	disturbed
)

// isQuiet reports whether a request may go on the stream, which is the wire or TLS over it. One that
// may be sent again needs less certainty, since a connection that proves closed costs it nothing.
func (w *wire) isQuiet(stream net.Conn, mayResend bool) bool {
	if stream != w {
		w.shut = true
		_, err := stream.Read(make([]byte, 1))
		if w.shut = false; !errors.Is(err, os.ErrDeadlineExceeded) {
			return false
		}
	}
	if mayResend && time.Since(w.emptiedAt) < justNow { // a look would cost a system call, and tell nothing new
		return true
	}
	state := peek(w.Conn)
	return state == quiet || state == unknown && mayResend
}

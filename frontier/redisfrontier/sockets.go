package redisfrontier

import (
	"context"
	"crypto/tls"
	"net"
	"strings"
	"sync"
)

// sockets are a client's connections. The client keeps one to a server that has become
// a replica, but makes a new one if that is closed under it. Nil has none.
type sockets struct {
	mu   sync.Mutex
	open map[string]net.Conn // the latest to each address
}

func (s *sockets) dial(ctx context.Context, address string, dialer *net.Dialer, config *tls.Config) (conn net.Conn, err error) {
	switch {
	case config != nil:
		conn, err = (&tls.Dialer{NetDialer: dialer, Config: config}).DialContext(ctx, "tcp", address)
	case strings.HasPrefix(address, "/"):
		conn, err = dialer.DialContext(ctx, "unix", address)
	default:
		conn, err = dialer.DialContext(ctx, "tcp", address)
	}
	if err == nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.open[address] = conn
	}
	return conn, err
}

func (s *sockets) closeAll() {
	if s == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for address, conn := range s.open {
		_ = conn.Close() // it may have broken already
		delete(s.open, address)
	}
}

package transport

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"sync/atomic"
)

// MaxHeaderBytes bounds a response's headers, interim responses included.
const MaxHeaderBytes = 256 << 10

// ErrHeadersTooLarge refuses a response whose headers pass [MaxHeaderBytes].
var ErrHeadersTooLarge = errors.New("the response headers are over 256 KiB")

// A ReachError means that the request was never sent.
type ReachError struct {
	Stage Stage
	Err   error
}

// A Stage is a step on the way to a connection.
type Stage uint8

// The stages, in order.
const (
	Resolve Stage = iota
	Connect
	Handshake
)

func (e *ReachError) Error() string { return e.Err.Error() }
func (e *ReachError) Unwrap() error { return e.Err }

// A Transport is an [http.RoundTripper]. It never decodes a body or follows a redirect.
type Transport struct {
	dialer *Dialer
	*connections
}

// connections are what transports with different guards can share.
type connections struct {
	tls     *tls.Config
	chains  chains
	idle    idlePool
	open    atomic.Int64
	maxOpen int64
	proxy   proxy
}

// New returns a transport that closes idle connections to stay within maxOpen.
// The TLS configuration and the proxy function may be nil.
func New(d *Dialer, maxOpen int, config *tls.Config, proxyFor func(*http.Request) (*url.URL, error)) *Transport {
	return &Transport{d, &connections{tls: clientConfig(config), chains: newChains(), maxOpen: int64(maxOpen), proxy: proxy{choose: proxyFor}}}
}

// WithGuard returns a transport that shares t's connections and DNS answers, under another guard.
func (t *Transport) WithGuard(guard Guard) *Transport {
	dialer := *t.dialer
	dialer.guard = guard
	return &Transport{&dialer, t.connections}
}

// Lookup resolves a name as a request would.
func (t *Transport) Lookup(ctx context.Context, name string) ([]netip.Addr, error) {
	return t.dialer.Lookup(ctx, name)
}

// RoundTrip implements [http.RoundTripper].
func (t *Transport) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := t.send(req)
	for tries := 0; err != nil && tries < leavesPerHost; tries++ {
		presented := lacksIssuer(err)
		if presented == nil {
			break
		}
		if why := t.completeChain(req, presented); why != nil {
			return nil, blame(req.Context(), fmt.Errorf("%w, and fetching its issuer did not help: %s", err, why.Error()))
		}
		resp, err = t.send(req)
	}
	return resp, err
}

func (t *Transport) send(req *http.Request) (*http.Response, error) {
	via, err := t.proxy.via(req, t.dialer.guard)
	if err != nil {
		return nil, &ReachError{Connect, err}
	}
	resp, err := t.sendVia(via, req)
	if err == nil && relays(via, req.URL) {
		if err = t.proxy.ownAnswer(req, resp); err != nil {
			_ = resp.Body.Close()
			return nil, err
		}
	}
	return resp, err
}

// sendVia uses a kept connection if there is one. The proxy may be nil.
func (t *Transport) sendVia(via *url.URL, req *http.Request) (*http.Response, error) {
	to, mayResend := originOf(req.URL, via), canResend(req)
	var relay *url.URL
	if relays(via, req.URL) {
		relay = via
	}
	if c := t.reuse(req.Context(), to, mayResend); c != nil {
		resp, err := c.roundTrip(req, relay)
		switch {
		case !mayResend:
			return resp, err
		case err == nil && resp.StatusCode == http.StatusRequestTimeout:
			c.close() // the server's farewell to an idle connection, not its answer
			_ = resp.Body.Close()
		case err == nil, errors.Is(err, ErrHeadersTooLarge), req.Context().Err() != nil:
			return resp, err
		}
	}
	c, err := t.connect(req.Context(), to, req.URL, via)
	if err != nil {
		return nil, err
	}
	return c.roundTrip(req, relay)
}

// reuse returns a kept connection that this transport's guard allows, or nil.
func (t *Transport) reuse(ctx context.Context, to origin, mayResend bool) *conn {
	c := t.idle.take(to)
	if c == nil {
		return nil
	}
	if to.proxy == "" && t.dialer.guard(ctx, to.host, c.address) != nil {
		t.idle.put(c)
		return nil
	}
	if c.socket.isQuiet(c.stream, mayResend) {
		return c
	}
	c.close()
	return nil
}

type onceKey struct{}

// SendOnce returns a context whose request is never sent a second time, as one to a host with a delay must not be.
func SendOnce(ctx context.Context) context.Context { return context.WithValue(ctx, onceKey{}, true) }

// canResend reports whether a request may go again at once, if the kept connection proves to be closed.
// The server may have acted on it all the same.
func canResend(req *http.Request) bool {
	safe := req.Method == http.MethodGet || req.Method == http.MethodHead
	return safe && (req.Body == nil || req.Body == http.NoBody) && req.Context().Value(onceKey{}) == nil
}

func (t *Transport) connect(ctx context.Context, to origin, u, via *url.URL) (*conn, error) {
	for t.open.Load() >= t.maxOpen && t.idle.closeOldest() {
	}
	socket, address, err := t.dialer.dialVia(ctx, via, u)
	for OutOfFiles(err) && t.idle.closeOldest() {
		socket, address, err = t.dialer.dialVia(ctx, via, u)
	}
	if err != nil {
		return nil, err
	}
	w := &wire{Conn: withRawCalls(socket)}
	var stream net.Conn = w
	if via != nil {
		stream, err = t.throughProxy(ctx, w, via, u)
	}
	if err == nil && u.Scheme == "https" {
		if stream, err = t.handshake(ctx, stream, u.Hostname()); err != nil {
			err = &ReachError{Handshake, err}
		}
	}
	if err != nil {
		_ = socket.Close()
		return nil, err
	}
	t.open.Add(1)
	return newConn(t.connections, to, address, w, stream), nil
}

// CloseIdle closes every connection that is not in use.
func (t *Transport) CloseIdle() {
	for t.idle.closeOldest() {
	}
}

package transport

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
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
	proxy   *proxy
}

// New returns a transport that closes idle connections to stay within maxOpen.
// The TLS configuration and the proxy function may be nil.
func New(d *Dialer, maxOpen int, config *tls.Config, proxyFor func(*http.Request) (*url.URL, error)) *Transport {
	config = clientConfig(config)
	t := &Transport{d, &connections{tls: config, chains: newChains(), maxOpen: int64(maxOpen)}}
	if proxyFor != nil {
		t.proxy = newProxy(d, maxOpen, config, t.chains, proxyFor)
	}
	return t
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
	if t.proxy != nil {
		if resp, err := t.proxy.roundTrip(req, t.dialer.guard); !errors.Is(err, errDirect) {
			return resp, err
		}
	}
	to := origin{host: req.URL.Host, secure: req.URL.Scheme == "https"}
	mayResend := canResend(req)
	if c := t.reuse(req.Context(), to, mayResend); c != nil {
		resp, err := c.roundTrip(req)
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
	c, err := t.connect(req.Context(), to, req.URL)
	if err != nil {
		return nil, err
	}
	return c.roundTrip(req)
}

// reuse returns a kept connection that this transport's guard allows, or nil.
func (t *Transport) reuse(ctx context.Context, to origin, mayResend bool) *conn {
	c := t.idle.take(to)
	if c == nil {
		return nil
	}
	if t.dialer.guard(ctx, to.host, c.address) != nil {
		t.idle.put(c)
		return nil
	}
	if state := c.state(); state == quiet || state == unknown && mayResend {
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

func (t *Transport) connect(ctx context.Context, to origin, u *url.URL) (*conn, error) {
	for t.open.Load() >= t.maxOpen && t.idle.closeOldest() {
	}
	socket, address, err := t.dialer.Dial(ctx, u)
	for OutOfFiles(err) && t.idle.closeOldest() {
		socket, address, err = t.dialer.Dial(ctx, u)
	}
	if err != nil {
		return nil, err
	}
	socket = withRawCalls(socket)
	stream := socket
	if to.secure {
		if stream, err = t.handshake(ctx, socket, u.Hostname()); err != nil {
			_ = socket.Close()
			return nil, &ReachError{Handshake, err}
		}
	}
	t.open.Add(1)
	return newConn(t.connections, to, address, socket, stream), nil
}

// CloseIdle closes every connection that is not in use.
func (t *Transport) CloseIdle() {
	for t.idle.closeOldest() {
	}
	if t.proxy != nil {
		t.proxy.general.CloseIdleConnections()
	}
}

package transport

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/netip"
	"net/url"
	"strings"
	"sync/atomic"
)

var errDirect = errors.New("no proxy serves this request")

// A proxy sends requests through http.Transport, which speaks CONNECT and SOCKS5.
type proxy struct {
	dialer  *Dialer
	choose  func(*http.Request) (*url.URL, error)
	general *http.Transport
}

func newProxy(d *Dialer, maxOpen int, config *tls.Config, choose func(*http.Request) (*url.URL, error)) *proxy {
	return &proxy{dialer: d, choose: choose, general: &http.Transport{
		Proxy: choose,
		DialContext: func(ctx context.Context, _, address string) (net.Conn, error) {
			name, port, err := net.SplitHostPort(address)
			if err != nil {
				return nil, err
			}
			return d.dial(ctx, name, port, func(netip.Addr) error { return nil }) // the user chose this address
		},
		TLSClientConfig:        config,
		DisableCompression:     true,
		MaxIdleConns:           max(1, maxOpen/3),
		MaxIdleConnsPerHost:    max(1, maxOpen/3), // plain requests to every host share the proxy's connections
		IdleConnTimeout:        maxIdle,
		MaxResponseHeaderBytes: MaxHeaderBytes,
	}}
}

func (p *proxy) roundTrip(req *http.Request) (*http.Response, error) {
	switch via, err := p.choose(req); {
	case err != nil:
		return nil, &ReachError{Connect, err}
	case via == nil:
		return nil, errDirect
	}
	if err := p.guardLiteral(req); err != nil {
		return nil, &ReachError{Connect, err}
	}

	var connected, shookHands atomic.Bool
	trace := &httptrace.ClientTrace{
		GotConn:           func(httptrace.GotConnInfo) { connected.Store(true) },
		TLSHandshakeStart: func() { shookHands.Store(true) },
	}
	resp, err := p.general.RoundTrip(req.WithContext(httptrace.WithClientTrace(req.Context(), trace)))
	switch {
	case err == nil:
		return resp, nil
	case strings.Contains(err.Error(), "server response headers exceeded"):
		return nil, ErrHeadersTooLarge
	case connected.Load():
		return nil, err
	case shookHands.Load():
		return nil, &ReachError{Handshake, err}
	}
	return nil, &ReachError{Connect, err}
}

// guardLiteral checks what can be known here: the proxy, not we, resolves names.
func (p *proxy) guardLiteral(req *http.Request) error {
	name := strings.TrimSuffix(req.URL.Hostname(), ".")
	if name == "localhost" || strings.HasSuffix(name, ".localhost") {
		name = "127.0.0.1"
	}
	if address, err := netip.ParseAddr(name); err == nil {
		return p.dialer.guard(req.Context(), req.URL.Host, address)
	}
	return nil
}

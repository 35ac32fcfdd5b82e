package transport

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/netip"
	"net/url"
	"strings"
	"sync/atomic"
)

// ErrProxyAuth means that the proxy wants other credentials, so that no request can succeed.
var ErrProxyAuth = errors.New("the proxy refused us: check the user name and password in its URL")

var errDirect = errors.New("no proxy serves this request")

// A ProxyError is an answer that the proxy gave in the site's place.
type ProxyError struct{ Status int }

func (e *ProxyError) Error() string {
	return fmt.Sprintf("the proxy answered %d %s in the site's place", e.Status, http.StatusText(e.Status))
}

// viaKey holds a request's proxy in its context, so that it is chosen once.
type viaKey struct{}

// A proxy sends requests through http.Transport, which speaks CONNECT and SOCKS5.
type proxy struct {
	choose  func(*http.Request) (*url.URL, error)
	general *http.Transport
	chains  chains
	// accepted says that a proxy has taken our credentials.
	accepted atomic.Bool
}

func newProxy(d *Dialer, maxOpen int, config *tls.Config, chains chains, choose func(*http.Request) (*url.URL, error)) *proxy {
	return &proxy{choose: choose, chains: chains, general: &http.Transport{
		Proxy: func(req *http.Request) (*url.URL, error) { return req.Context().Value(viaKey{}).(*url.URL), nil },
		OnProxyConnectResponse: func(_ context.Context, _ *url.URL, _ *http.Request, resp *http.Response) error {
			switch resp.StatusCode {
			case http.StatusOK:
				return nil
			case http.StatusProxyAuthRequired:
				return ErrProxyAuth
			}
			return fmt.Errorf("the proxy answered %d %s", resp.StatusCode, http.StatusText(resp.StatusCode))
		},
		DialContext: func(ctx context.Context, _, address string) (net.Conn, error) {
			name, port, err := net.SplitHostPort(address)
			if err != nil {
				return nil, err
			}
			socket, _, err := d.dial(ctx, name, port, func(netip.Addr) error { return nil }) // the user chose this address
			return socket, err
		},
		TLSClientConfig:        config,
		DisableCompression:     true,
		MaxIdleConns:           max(1, maxOpen/3),
		MaxIdleConnsPerHost:    max(1, maxOpen/3), // plain requests to every host share the proxy's connections
		IdleConnTimeout:        maxIdle,
		MaxResponseHeaderBytes: MaxHeaderBytes,
	}}
}

func (p *proxy) roundTrip(req *http.Request, guard Guard) (*http.Response, error) {
	via, err := p.choose(req)
	switch {
	case err != nil:
		return nil, &ReachError{Connect, err}
	case via == nil:
		return nil, errDirect
	}
	if err := guardLiteral(req, guard); err != nil {
		return nil, &ReachError{Connect, err}
	}

	ctx, cancel := context.WithCancel(context.WithValue(req.Context(), viaKey{}, via))
	var connected, shookHands atomic.Bool
	trace := &httptrace.ClientTrace{
		GetConn: func(string) {
			if connected.Load() && !canResend(req) { // http.Transport is about to send it again
				cancel()
			}
		},
		GotConn:           func(httptrace.GotConnInfo) { connected.Store(true) },
		TLSHandshakeStart: func() { shookHands.Store(true) },
	}
	resp, err := p.transportFor(req.URL.Hostname()).RoundTrip(req.WithContext(httptrace.WithClientTrace(ctx, trace)))
	if err == nil {
		resp.Body = cancelOnClose{resp.Body, cancel}
		if err = p.ownAnswer(req, via, resp); err == nil {
			return resp, nil
		}
		_ = resp.Body.Close()
		return nil, err
	}
	defer cancel()
	switch {
	case ctx.Err() != nil && req.Context().Err() == nil:
		return nil, io.ErrUnexpectedEOF
	case strings.Contains(err.Error(), "authentication failed"), strings.Contains(err.Error(), "no acceptable authentication"): // SOCKS5
		return nil, ErrProxyAuth
	case strings.Contains(err.Error(), "server response headers exceeded"):
		return nil, ErrHeadersTooLarge
	case connected.Load():
		return nil, err
	case shookHands.Load():
		return nil, &ReachError{Handshake, err}
	}
	return nil, &ReachError{Connect, err}
}

// transportFor returns the general transport, or one for a single request to a host whose chain had to be completed.
func (p *proxy) transportFor(name string) *http.Transport {
	config := p.chains.configFor(p.general.TLSClientConfig, name)
	if config == p.general.TLSClientConfig {
		return p.general
	}
	single := p.general.Clone()
	single.TLSClientConfig, single.DisableKeepAlives = config, true
	return single
}

// ownAnswer returns an error for a response that the proxy made up. In a tunnel it cannot.
func (p *proxy) ownAnswer(req *http.Request, via *url.URL, resp *http.Response) error {
	if req.URL.Scheme != "http" || strings.HasPrefix(via.Scheme, "socks") {
		return nil
	}
	status, header := resp.StatusCode, resp.Header
	if status == http.StatusProxyAuthRequired {
		if header.Get("Proxy-Authenticate") != "" || !p.accepted.Load() {
			return ErrProxyAuth
		}
		return &ProxyError{status}
	}
	p.accepted.Store(true)
	server, _, _ := strings.Cut(strings.ToLower(header.Get("Server")), "/")
	signed := header.Get("X-Squid-Error") != "" || strings.Contains(header.Get("Proxy-Status"), "error=") ||
		server == "tinyproxy" || strings.HasPrefix(server, "mitmproxy")
	// Many proxies do not sign their errors. robots.txt is a host's first request, and so the one that finds it dead.
	unreached := req.URL.Path == "/robots.txt" && status >= http.StatusBadGateway && status <= http.StatusGatewayTimeout && header.Get("Retry-After") == ""
	if status >= http.StatusBadRequest && signed || unreached {
		return &ProxyError{status}
	}
	return nil
}

type cancelOnClose struct {
	io.ReadCloser
	cancel context.CancelFunc
}

func (c cancelOnClose) Close() error {
	defer c.cancel()
	return c.ReadCloser.Close()
}

// guardLiteral checks what can be known here: the proxy, not we, resolves names.
func guardLiteral(req *http.Request, guard Guard) error {
	name := strings.TrimSuffix(req.URL.Hostname(), ".")
	if name == "localhost" || strings.HasSuffix(name, ".localhost") {
		name = "127.0.0.1"
	}
	if address, err := netip.ParseAddr(name); err == nil {
		return guard(req.Context(), req.URL.Host, address)
	}
	return nil
}

package transport

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"sync/atomic"

	socks "golang.org/x/net/proxy"
)

// ErrProxyAuth means that the proxy wants other credentials, so that no request can succeed.
var ErrProxyAuth = errors.New("the proxy refused us: check the user name and password in its URL")

// A ProxyError is an answer that the proxy gave in the site's place.
type ProxyError struct{ Status int }

func (e *ProxyError) Error() string {
	return fmt.Sprintf("the proxy answered %d %s in the site's place", e.Status, http.StatusText(e.Status))
}

// A proxy chooses the way that a request takes.
type proxy struct {
	choose func(*http.Request) (*url.URL, error)
	// accepted says that a proxy has taken our credentials.
	accepted atomic.Bool
}

// via returns the proxy for a request, or nil. It guards what can be known here: the proxy, not we, resolves names.
func (p *proxy) via(req *http.Request, guard Guard) (*url.URL, error) {
	if p.choose == nil {
		return nil, nil
	}
	via, err := p.choose(req)
	if err != nil || via == nil {
		return nil, err
	}
	name := req.URL.Hostname()
	if IsLocalhost(name) {
		name = "127.0.0.1"
	}
	if address, err := netip.ParseAddr(strings.TrimSuffix(name, ".")); err == nil {
		return via, guard(req.Context(), req.URL.Host, address)
	}
	return via, nil
}

func isSOCKS(via *url.URL) bool { return strings.HasPrefix(via.Scheme, "socks") }

// relays reports whether the proxy reads a request and answers it, as opposed to opening a tunnel.
func relays(via, to *url.URL) bool { return via != nil && to.Scheme == "http" && !isSOCKS(via) }

// withCredentials returns the header that the proxy itself is to read.
func withCredentials(header http.Header, via *url.URL) http.Header {
	if via.User != nil {
		password, _ := via.User.Password()
		header = header.Clone()
		header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(via.User.Username()+":"+password)))
	}
	return header
}

// throughProxy readies a socket to the proxy for requests to the URL's host.
func (t *Transport) throughProxy(ctx context.Context, socket net.Conn, via, to *url.URL) (stream net.Conn, err error) {
	if stream = socket; via.Scheme == "https" {
		if stream, err = t.handshake(ctx, socket, via.Hostname()); err != nil {
			return nil, &ReachError{Handshake, err}
		}
	}
	defer context.AfterFunc(ctx, func() { _ = socket.Close() })()
	switch target := net.JoinHostPort(to.Hostname(), portOf(to)); {
	case isSOCKS(via):
		err = openSOCKS(stream, via, target)
	case !relays(via, to):
		err = openTunnel(stream, via, target)
	}
	if err != nil {
		return nil, &ReachError{Connect, blame(ctx, err)}
	}
	return stream, nil
}

func openTunnel(stream net.Conn, via *url.URL, target string) error {
	resp, err := newConn(nil, origin{}, netip.Addr{}, nil, stream).exchange(
		&http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: target}, Host: target, Header: withCredentials(http.Header{}, via)}, nil)
	if err != nil {
		return err
	}
	// Its body is the tunnel, and closing that would wait for the end.
	switch resp.Body = http.NoBody; resp.StatusCode {
	case http.StatusOK:
		return resp.Body.Close()
	case http.StatusProxyAuthRequired:
		return ErrProxyAuth
	}
	return fmt.Errorf("the proxy answered %d %s", resp.StatusCode, http.StatusText(resp.StatusCode))
}

// connected is a dialer that has dialled already.
type connected struct{ net.Conn }

func (c connected) Dial(_, _ string) (net.Conn, error) { return c.Conn, nil }

func openSOCKS(stream net.Conn, via *url.URL, target string) error {
	client, err := socks.FromURL(via, connected{stream})
	if err == nil {
		_, err = client.Dial("tcp", target)
	}
	if err != nil && (strings.Contains(err.Error(), "authentication failed") || strings.Contains(err.Error(), "no acceptable authentication")) {
		return ErrProxyAuth
	}
	return err
}

// ownAnswer returns an error for a response that a relaying proxy made up.
func (p *proxy) ownAnswer(req *http.Request, resp *http.Response) error {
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

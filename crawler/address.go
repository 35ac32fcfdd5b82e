package crawler

import (
	"context"
	"io"
	"net/http"
	"net/netip"

	"github.com/crawl/crawl/internal/fetch"
	"github.com/crawl/crawl/internal/transport"
)

// An addressLimit bounds the open requests to one IP address. It lies just above the
// connections, since only a request that gets that far has an address.
type addressLimit struct {
	run    *run
	next   http.RoundTripper
	lookup func(ctx context.Context, name string) ([]netip.Addr, error)
}

func (l addressLimit) RoundTrip(req *http.Request) (*http.Response, error) {
	ctx := req.Context()
	addresses, err := l.lookup(ctx, req.URL.Hostname())
	if err != nil {
		return nil, &transport.ReachError{Stage: transport.Resolve, Err: err}
	}
	leave, err := l.run.polite.EnterAddress(ctx, req.URL.Host, addresses[0], func() func() { return l.standAside(req) })
	if err != nil {
		return nil, err
	}
	resp, err := l.next.RoundTrip(req)
	if err != nil {
		leave()
		return nil, err
	}
	resp.Body = &leavingBody{resp.Body, leave}
	return resp, nil
}

// standAside gives a waiting request's worker and its host's place to the hosts at other addresses.
func (l addressLimit) standAside(req *http.Request) (over func()) {
	resume := func() {}
	if resp := responseOf(req); resp != nil {
		resume = resp.Suspend()
	}
	l.run.hosts.setPaused(true)
	l.run.Engine.addWorkers(1)
	return func() {
		l.run.Engine.addWorkers(-1)
		l.run.hosts.setPaused(false)
		resume()
	}
}

type responseKey struct{}

// responseOf returns the response that a request is going to fill in, unless a layer has made the request up.
func responseOf(req *http.Request) *fetch.Response {
	if p := PageOf(req); p != nil {
		return p.response
	}
	resp, _ := req.Context().Value(responseKey{}).(*fetch.Response)
	return resp
}

type leavingBody struct {
	io.ReadCloser
	leave func()
}

func (b *leavingBody) Close() error {
	if leave := b.leave; leave != nil {
		b.leave = nil
		defer leave()
	}
	return b.ReadCloser.Close()
}

package crawler

import (
	"net/http"

	"github.com/crawl/crawl/internal/body"
	"github.com/crawl/crawl/internal/transport"
)

const (
	// spareFiles are left for outputs, state and the rest of the program.
	spareFiles = 64
	// filesPerWorker is a connection in use, and one more for DNS, a file being written or an idle connection.
	filesPerWorker = 2
	// idlePerWorker bounds idle connections where descriptors are plenty.
	idlePerWorker = 3
)

// connect builds the client in layers: the caller's, then secrets and cookies, then the guarded transport.
func (r *run) connect(seeds []string) {
	ample := spareFiles + max(r.Workers, DefaultWorkers)*(filesPerWorker+idlePerWorker)
	limit := transport.OpenFileLimit(ample)
	files := max(filesPerWorker, limit-min(spareFiles, limit/2))
	r.Workers = min(r.Workers, files/filesPerWorker)

	r.client, r.closeIdle = r.Transport, func() {}
	if r.client == nil {
		g := &guard{policy: r.Private, named: r.named, seeds: seeds}
		g.dialer = transport.NewDialer(transport.Network{Lookup: r.Lookup, Dial: r.Dial}, g.check)
		kept := transport.New(g.dialer, files-r.Workers, r.TLS, r.Proxy)
		r.client, r.closeIdle = kept, kept.CloseIdle
	}
	r.signedIn = r.Cookies != nil || len(r.named.users) > 0 || hasCredentials(r.Header)
	r.client = newSession(r)
	if r.Wrap != nil {
		r.client = r.Wrap(r.client)
	}
	r.header = http.Header{"User-Agent": {r.UserAgent}, "Accept": {"*/*"}, "Accept-Encoding": {body.Accepted}}
}

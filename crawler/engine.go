package crawler

import (
	"crypto/tls"
	"sync"
	"sync/atomic"
	"time"

	"github.com/crawl/crawl/internal/polite"
	"github.com/crawl/crawl/internal/transport"
	"github.com/crawl/crawl/workpool"
)

const (
	idleWorkerTimeout = 10 * time.Second
	// spareFiles are left for outputs, state and the rest of the program.
	spareFiles = 64
	// filesPerWorker is a connection in use, and one more for DNS, a file being written or an idle connection.
	filesPerWorker = 2
	// idlePerWorker bounds idle connections where descriptors are plenty.
	idlePerWorker = 3
)

// An Engine lets runs in one process share a pool of workers, connections, robots.txt
// and each host's pace, so that together they are as polite as one. A host gets the
// longest delay and the least PerHost of the runs that are using it. Secrets, cookies
// and the address guard stay with each run.
//
// Connections are shared by runs with the same TLS and no Proxy, Lookup or Dial,
// and robots.txt by runs that are not signed in. The zero value is ready.
type Engine struct {
	mu      sync.Mutex
	pool    *workpool.Pool
	limiter *polite.Limiter
	robots  *polite.RobotsCache
	byTLS   map[*tls.Config]*sharedTransport
	files   int // the descriptors that connections may take
	workers int // what the runs have brought to the pool
	runs    atomic.Int64
}

type sharedTransport struct {
	*transport.Transport
	runs int
}

// Close ends the engine's idle workers and connections. No run may be using it.
func (e *Engine) Close() {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.pool == nil {
		return
	}
	e.pool.Close()
	for _, t := range e.byTLS {
		t.CloseIdle()
	}
	e.pool, e.limiter, e.robots, e.byTLS = nil, nil, nil, nil
}

// join adds a run's workers to the pool, after lowering them to what the descriptors allow.
func (e *Engine) join(c *Crawler) (leave func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.pool == nil {
		limit := transport.OpenFileLimit(spareFiles + max(c.Workers, DefaultWorkers)*(filesPerWorker+idlePerWorker))
		e.files = max(filesPerWorker, limit-min(spareFiles, limit/2))
		e.pool = workpool.New(workpool.Options{IdleTimeout: idleWorkerTimeout})
		e.limiter, e.robots, e.byTLS = polite.NewLimiter(e.pool), polite.NewRobotsCache(), map[*tls.Config]*sharedTransport{}
	}
	c.Workers = min(c.Workers, e.files/filesPerWorker)
	if c.Renderer != nil {
		c.Workers = max(c.Workers, 2) // one to render, and one for the page's requests
	}
	e.resize(1, c.Workers)
	return func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		e.resize(-1, -c.Workers)
	}
}

// addWorkers stands in for workers that are blocked, or takes them back.
func (e *Engine) addWorkers(n int) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.resize(0, n)
}

func (e *Engine) resize(runs, workers int) {
	e.runs.Add(int64(runs))
	e.workers += workers
	e.pool.SetMaxWorkers(max(1, e.workers))
}

// hostsPerRun is how many hosts each run may work on at once, within its share of the descriptors.
func (e *Engine) hostsPerRun() int { return max(1, e.files/filesPerWorker/int(e.runs.Load())) }

// connect returns a run's connections, which have no address guard yet.
func (e *Engine) connect(c *Crawler) (_ *transport.Transport, release func()) {
	open := func() *transport.Transport {
		return transport.New(transport.NewDialer(transport.Network{Lookup: c.Lookup, Dial: c.Dial}, nil), max(1, e.files-c.Workers), c.TLS, c.Proxy)
	}
	if c.Proxy != nil || c.Lookup != nil || c.Dial != nil {
		own := open()
		return own, own.CloseIdle
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	t := e.byTLS[c.TLS]
	if t == nil {
		t = &sharedTransport{Transport: open()}
		e.byTLS[c.TLS] = t
	}
	t.runs++
	return t.Transport, func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		if t.runs--; t.runs == 0 && c.TLS != nil { // each run may bring a configuration of its own
			t.CloseIdle()
			delete(e.byTLS, c.TLS)
		}
	}
}

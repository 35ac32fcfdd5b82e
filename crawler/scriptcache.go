package crawler

import (
	"context"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/crawl/crawl/internal/cache"
	"github.com/crawl/crawl/internal/fetch"
)

const (
	scriptBytes = 64 << 20
	// scriptLife lets a long crawl notice a new release of a site's scripts.
	scriptLife = time.Hour
)

// A scriptCache holds the scripts and sheets that rendered pages used last.
// Pages that want a file at the same time make one request for it.
type scriptCache struct {
	files *cache.Cache[scriptKey, *wholeResponse]

	mu     sync.Mutex
	coming map[scriptKey]chan struct{}
}

type scriptKey struct {
	url, origin string // the answer to a cross-origin request may name the asker
	credentials bool
}

func newScriptCache() *scriptCache {
	return &scriptCache{files: cache.New[scriptKey, *wholeResponse](scriptBytes), coming: map[scriptKey]chan struct{}{}}
}

func (c *scriptCache) get(ctx context.Context, key scriptKey, sub Subrequest, load func() (*wholeResponse, error)) (r *wholeResponse, err error) {
	for ctx.Err() == nil {
		kept, coming := c.claim(key)
		if kept != nil {
			return kept, nil
		}
		if coming == nil {
			defer func() { c.settle(key, r) }()
			return load()
		}
		over := sub.waits()
		select {
		case <-coming:
		case <-ctx.Done():
		}
		over()
	}
	return nil, ctx.Err()
}

// claim returns the file, or else a channel that closes when another page's
// request for it ends. With neither, the caller must load it and call settle.
func (c *scriptCache) claim(key scriptKey) (*wholeResponse, <-chan struct{}) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if file, ok := c.files.Get(key); ok {
		return file, nil
	}
	coming := c.coming[key]
	if coming == nil {
		c.coming[key] = make(chan struct{})
	}
	return nil, coming
}

func (c *scriptCache) settle(key scriptKey, r *wholeResponse) {
	c.mu.Lock()
	defer c.mu.Unlock()
	close(c.coming[key])
	delete(c.coming, key)
	if r != nil && reusable(r) {
		file := &wholeResponse{r.status, r.header.Clone(), r.content}
		file.header.Del("Set-Cookie")
		c.files.Put(key, file, len(key.url)+fetch.HeaderSize(file.header)+cap(file.content), time.Now().Add(scriptLife))
	}
}

// reusable disregards max-age and no-cache, which many servers put on every file:
// a crawl is one visit, and asking again would only cost the site.
func reusable(r *wholeResponse) bool {
	says := func(name, word string) bool {
		return strings.Contains(strings.ToLower(strings.Join(r.header[name], ",")), word)
	}
	lasting := r.status == http.StatusOK || r.status == http.StatusNotFound || r.status == http.StatusGone || fetch.Redirects(r.status)
	return lasting && !says("Cache-Control", "no-store") && !says("Vary", "*") && !says("Vary", "referer")
}

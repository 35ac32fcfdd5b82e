package crawler

import (
	"math"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

const (
	sharedBytes = 64 << 20
	// sharedLife lets a long crawl notice a new release of a site's scripts.
	sharedLife = time.Hour
	// sharedOverhead makes small files count, so that there is a bound on their number too.
	sharedOverhead = 1 << 10
)

// sharedFiles holds the scripts and sheets that rendered pages used last, within
// sharedBytes. Pages that want a file at the same time make one request for it.
type sharedFiles struct {
	mu     sync.Mutex
	files  *simplelru.LRU[sharedKey, sharedFile]
	bytes  int
	coming map[sharedKey]chan struct{}
}

type sharedKey struct {
	url, origin string // the answer to a cross-origin request may name the asker
	credentials bool
}

type sharedFile struct {
	*answer
	size  int
	until time.Time
}

func (c *sharedFiles) get(req *http.Request, sub Subrequest, fetch func() (*answer, error)) (a *answer, err error) {
	key := sharedKey{req.URL.String(), req.Header.Get("Origin"), sub.Credentials}
	for {
		kept, coming := c.claim(key)
		if kept != nil {
			return kept, nil
		}
		if coming == nil {
			defer func() { c.settle(key, a) }()
			return fetch()
		}
		over := sub.waits()
		select {
		case <-coming:
		case <-req.Context().Done():
		}
		over()
		if err := req.Context().Err(); err != nil {
			return nil, err
		}
	}
}

// claim returns the file, or else a channel that closes when another page's
// request for it ends. With neither, the caller must fetch it and call settle.
func (c *sharedFiles) claim(key sharedKey) (*answer, <-chan struct{}) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.files == nil {
		c.files, _ = simplelru.NewLRU(math.MaxInt, func(_ sharedKey, old sharedFile) { c.bytes -= old.size })
		c.coming = map[sharedKey]chan struct{}{}
	}
	if file, ok := c.files.Get(key); ok && time.Now().Before(file.until) {
		return file.answer, nil
	}
	coming := c.coming[key]
	if coming == nil {
		c.coming[key] = make(chan struct{})
	}
	return nil, coming
}

func (c *sharedFiles) settle(key sharedKey, a *answer) {
	c.mu.Lock()
	defer c.mu.Unlock()
	close(c.coming[key])
	delete(c.coming, key)
	c.files.Remove(key)
	if a == nil || !a.reusable() {
		return
	}
	file := sharedFile{answer: &answer{a.status, a.header.Clone(), a.content}, until: time.Now().Add(sharedLife)}
	file.header.Del("Set-Cookie")
	file.size = sharedOverhead + len(key.url) + cap(a.content)
	for name, values := range file.header {
		file.size += len(name) + len(strings.Join(values, ""))
	}
	if file.size > sharedBytes {
		return
	}
	c.files.Add(key, file)
	for c.bytes += file.size; c.bytes > sharedBytes; {
		c.files.RemoveOldest()
	}
}

// reusable disregards max-age and no-cache, which many servers put on every file:
// a crawl is one visit, and asking again would only cost the site.
func (a *answer) reusable() bool {
	says := func(name, word string) bool {
		return strings.Contains(strings.ToLower(strings.Join(a.header[name], ",")), word)
	}
	lasting := a.status == http.StatusOK || a.status == http.StatusNotFound || a.status == http.StatusGone || redirectStatus(a.status)
	return lasting && !says("Cache-Control", "no-store") && !says("Vary", "*") && !says("Vary", "referer")
}

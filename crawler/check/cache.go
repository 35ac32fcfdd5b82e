package check

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/internal/urls"
)

const (
	// CacheLife is how long an outside link that was fine is not asked for again.
	CacheLife    = 24 * time.Hour
	cacheVersion = 1
)

// A Cache remembers the outside URLs that were fine. The zero value is empty, and nil is no cache.
type Cache struct {
	mu      sync.Mutex
	entries map[string]cacheEntry
	used    map[string]bool // answered from the cache in this run
	doubted map[string]bool
}

type cacheFile struct {
	Version int                   `json:"crawl_link_cache"`
	Links   map[string]cacheEntry `json:"links"`
}

type cacheEntry struct {
	Checked  time.Time `json:"checked"`
	Status   int       `json:"status"`
	Location string    `json:"location,omitempty"`
	HTML     bool      `json:"html,omitempty"`
	Anchors  anchorSet `json:"anchors,omitempty"`
}

// ReadCache reads what [Checker.WriteCache] wrote, without what has expired. Empty input is an empty cache.
func ReadCache(r io.Reader) (*Cache, error) {
	data, err := io.ReadAll(r)
	if err != nil || len(bytes.TrimSpace(data)) == 0 {
		return new(Cache), err
	}
	var file cacheFile
	if json.Unmarshal(data, &file) != nil || file.Version != cacheVersion {
		return nil, errors.New("it is not a cache of links: remove it, or name another file")
	}
	maps.DeleteFunc(file.Links, func(_ string, e cacheEntry) bool {
		age := time.Since(e.Checked)
		return age < 0 || age >= CacheLife || e.Status < http.StatusOK || e.Status >= http.StatusBadRequest
	})
	return &Cache{entries: file.Links}, nil
}

// Hits counts the URLs that the cache has answered for.
func (c *Cache) Hits() int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return int64(len(c.used))
}

// answerFromCache fills in the response for a URL that was fine, and had every anchor that links have named so far.
func (c *Checker) answerFromCache(p *crawler.Page, resp *http.Response) bool {
	cache := c.options.Cache
	if cache == nil || p.InScope() {
		return false
	}
	e, known := cache.entries[p.URL]
	if !known || e.HTML && slices.ContainsFunc(c.wantedIn(p.URL), func(f string) bool { return !e.Anchors.has(f) && !isForScript(f) }) {
		return false
	}
	if resp.StatusCode = e.Status; e.Location != "" {
		resp.Header.Set("Location", e.Location)
	}
	cache.mu.Lock()
	defer cache.mu.Unlock()
	if cache.used == nil {
		cache.used = map[string]bool{}
	}
	cache.used[p.URL] = true
	return true
}

// restore gives a page that the cache answered for its outcome.
func (c *Cache) restore(p *crawler.Page, o *outcome) bool {
	if c == nil {
		return false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.used[p.URL] || p.Err != nil {
		return false
	}
	if o.content = opaque; c.entries[p.URL].HTML {
		o.content, o.anchors = partial, c.entries[p.URL].Anchors
	}
	return true
}

// forget has the next run ask for a URL whose anchors are in doubt.
func (c *Cache) forget(url string) {
	if c == nil {
		return
	}
	if c.doubted == nil {
		c.doubted = map[string]bool{}
	}
	c.doubted[url] = true
}

// WriteCache writes the cache, with the outside URLs that were fine in this run. Call it after Result or Walk.
func (c *Checker) WriteCache(w io.Writer) error {
	cache := c.options.Cache
	file := cacheFile{cacheVersion, map[string]cacheEntry{}}
	for url, e := range cache.entries {
		if id := c.targets.ids[urls.Key(url)]; id == 0 || c.targets.at(id).content == unknown {
			file.Links[url] = e
		}
	}
	for id := ID(1); int(id) < c.targets.list.Len(); id++ {
		t := c.targets.at(id)
		if !t.outside || cache.doubted[t.url] {
			continue
		}
		v := c.follow(address{to: id})
		switch {
		case v.state != fine, c.targets.at(v.end).status >= http.StatusMultipleChoices:
		case cache.used[t.url]:
			file.Links[t.url] = cache.entries[t.url]
		case v.redirects > 0:
			location := withFragment(c.targets.at(t.next.to).url, t.next.fragment)
			file.Links[t.url] = cacheEntry{Checked: time.Now(), Status: int(t.status), Location: location}
		default:
			file.Links[t.url] = cacheEntry{Checked: time.Now(), Status: int(t.status), HTML: t.content != opaque, Anchors: t.anchors}
		}
	}
	return json.NewEncoder(w).Encode(file)
}

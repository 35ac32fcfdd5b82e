package modules

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/crawl/crawl/internal/importmap"
)

const (
	// maxCarried bounds the import map that goes into the frontier with each of its modules.
	maxCarried = 64 << 10
	// maxHeld bounds all the larger maps of a run.
	maxHeld = 64 << 20
	// heldPrefix starts the name of a map that is held. No JSON does.
	heldPrefix = "import map "
)

var (
	errTooManyMaps = errors.New("the crawl's large import maps are over 64 MiB in all, so what this page's modules import by its map was not followed")
	errMapLost     = errors.New("its page's import map is over 64 KiB, and stayed with the process that read the page, so what it imports by that map was not followed")
)

// A carrier takes import maps from pages to their modules. A small map travels as a
// module's data. A larger one is held here, once, and the data only names it.
type carrier struct {
	mu    sync.Mutex
	held  map[string]*importmap.Map
	bytes int
}

// pack returns the data for a page's modules, which is nil if they need no map.
func (c *carrier) pack(whole *importmap.Map) ([]byte, error) {
	needed := whole.WithoutPlainNames()
	if !needed.Redirects() {
		return nil, nil
	}
	text, err := json.Marshal(needed)
	if err != nil || len(text) <= maxCarried {
		return text, err
	}
	name := fmt.Sprintf("%s%x", heldPrefix, sha256.Sum256(text))
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.held[name] == nil {
		if c.bytes+len(text) > maxHeld {
			return nil, errTooManyMaps
		}
		c.held[name], c.bytes = needed, c.bytes+len(text)
	}
	return []byte(name), nil
}

// unpack returns a module's map, which is empty if its data is something else. It must not be changed.
func (c *carrier) unpack(data []byte) (*importmap.Map, error) {
	imports := new(importmap.Map)
	if name := string(data); strings.HasPrefix(name, heldPrefix) {
		c.mu.Lock()
		defer c.mu.Unlock()
		if held := c.held[name]; held != nil {
			return held, nil
		}
		return imports, errMapLost
	}
	_ = json.Unmarshal(data, imports) // another plugin may have queued the module
	return imports, nil
}

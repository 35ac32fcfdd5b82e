package mirror

import (
	"path"
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/crawl/crawl/internal/admit"
	"github.com/crawl/crawl/internal/urls"
)

// A catalogue is a manifest without its bodies.
type catalogue struct {
	entries []entry
	byKey   map[uint64]int
	// loads has what each page's scripts requested.
	loads           map[string][]string
	computesImports bool
	normalizer      *admit.Normalizer
	// modules are the entries that a script may import, sorted by URL.
	modules func() []*entry
}

func newCatalogue() *catalogue {
	c := &catalogue{byKey: map[uint64]int{}, loads: map[string][]string{}}
	c.modules = sync.OnceValue(func() (modules []*entry) {
		for i := range c.entries {
			if e := &c.entries[i]; e.kind == redirect || slices.Contains([]string{".js", ".mjs", ".json", ".css"}, path.Ext(e.to)) {
				modules = append(modules, e)
			}
		}
		slices.SortFunc(modules, func(a, b *entry) int { return strings.Compare(a.url, b.url) })
		return modules
	})
	return c
}

func (c *catalogue) modulesUnder(prefix string) []*entry {
	all := c.modules()
	start := sort.Search(len(all), func(i int) bool { return all[i].url >= prefix })
	all = all[start:]
	return all[:sort.Search(len(all), func(i int) bool { return !strings.HasPrefix(all[i].url, prefix) })]
}

// findLink is find for a URL as a link has it, which the crawl may have queued as another.
func (c *catalogue) findLink(url []byte) (name, fragment string) {
	if name, fragment = c.find(urls.Key(url)); name != "" {
		return name, fragment
	}
	queued, _ := c.normalizer.Apply(url)
	return c.find(urls.Key(queued))
}

// add lets content win over a redirect, for a URL that gave both because it wanted a cookie.
func (c *catalogue) add(e entry) {
	key := urls.Key(e.url)
	switch i, seen := c.byKey[key]; {
	case e.kind == loadedByScript:
		c.loads[e.url] = append(c.loads[e.url], e.to)
	case e.kind == computedImport:
		c.computesImports = true
	case !seen:
		c.byKey[key] = len(c.entries)
		c.entries = append(c.entries, e)
	case e.kind != redirect:
		c.entries[i] = e
	}
}

// find returns the file that a URL leads to, or "". If a redirect on the way
// has a fragment, which replaces the link's own, it returns that with its '#'.
func (c *catalogue) find(key uint64) (name, fragment string) {
	for range maxHops + 1 {
		i, ok := c.byKey[key]
		if !ok {
			break
		}
		e := &c.entries[i]
		if e.kind != redirect {
			return e.to, fragment
		}
		target := e.to
		if hash := strings.IndexByte(target, '#'); hash >= 0 {
			target, fragment = target[:hash], target[hash:]
		}
		key = urls.Key(target)
	}
	return "", ""
}

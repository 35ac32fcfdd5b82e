package mirror

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"fmt"
	"html"
	"strings"
	"sync"

	"github.com/crawl/crawl/internal/urls"
)

// A URL that a script computes cannot be rewritten. So a page whose scripts do that first
// loads its host's locator: a script with the name of each file, which it puts in place of the URL.
//
//go:embed locator.js
var locatorSource []byte

// locatorName is no URL's file, since a tilde within a name is followed by a key or by the ending.
const locatorName = "crawl~locator.js"

func hostFolder(name string) string { return name[:strings.IndexByte(name, '/')+1] }

// addLocator has the page load the locator before any script of its own.
func (r *rewriter) addLocator() {
	computes := r.found.HasModule && r.catalogue.computesImports || len(r.catalogue.loads[r.entry.url]) > 0
	if !computes || r.isWide() || !bytes.Contains(bytes.ToLower(r.body), []byte("<script")) {
		return
	}
	folder, hasMap := hostFolder(r.entry.to), ""
	if len(r.found.ImportMaps) > 0 {
		hasMap = " data-has-map=''"
	}
	at := startOfHead(r.body)
	r.replace(at, at, fmt.Sprintf("<script src='%s' data-url='%s'%s></script>",
		appendRelative(nil, r.entry.to, folder+locatorName), html.EscapeString(r.entry.url), hasMap))
	r.locators.want(folder)
}

// locators are the hosts' folders that need one.
type locators struct {
	mu      sync.Mutex
	folders map[string]bool
}

func (l *locators) want(folder string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.folders == nil {
		l.folders = map[string]bool{}
	}
	l.folders[folder] = true
}

// writeLocators gives each locator its host's URLs, and those that the host's pages loaded from elsewhere.
func (m *Mirror) writeLocators(c *catalogue, wanted *locators) error {
	tables := map[string]map[string]string{}
	for folder := range wanted.folders {
		tables[folder] = map[string]string{}
	}
	for i := range c.entries {
		e := &c.entries[i]
		name, _ := c.find(urls.Key(e.url))
		if folder := hostFolder(name); tables[folder] != nil {
			for _, url := range append([]string{e.url}, c.loads[e.url]...) {
				if name, _ := c.findLink([]byte(url)); name != "" {
					tables[folder][url] = string(appendRelative([]byte("./"), folder, name))
				}
			}
		}
	}
	for folder, table := range tables {
		names, err := json.Marshal(table)
		if err == nil {
			err = m.write(folder+locatorName, bytes.NewReader(fmt.Appendf(nil, "%s(%s);\n", bytes.TrimSpace(locatorSource), names)), false)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

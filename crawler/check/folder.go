package check

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/crawler/folder"
	"github.com/crawl/crawl/internal/admit"
	"github.com/crawl/crawl/internal/urls"
)

// A Folder relates a local site's URLs to its files. A nil Folder has none.
type Folder struct {
	// Seeds is the URL of every HTML file that the patterns let through.
	Seeds []string

	site *folder.Site
	base url.URL
	// placeholder says that the base's host is a name that cannot exist.
	placeholder bool
	spareSeed   string

	mu     sync.Mutex
	owners map[string]string // by file, the URL under which its links are reported
}

// NewFolder lists the pages of a site that the crawl's patterns let through.
func NewFolder(site *folder.Site, include, exclude []*regexp.Regexp) (*Folder, error) {
	dir := site.Dir
	pages, err := site.Pages()
	if err != nil {
		return nil, fmt.Errorf("listing %s: %w", dir, err)
	}
	f := &Folder{site: site, owners: make(map[string]string, len(pages))}
	urls.Fill(&f.base, site.Base)
	f.placeholder = strings.HasSuffix(f.base.Hostname(), ".invalid")
	for _, page := range pages {
		seed, _, err := urls.ParseSeed(page)
		if err != nil {
			return nil, fmt.Errorf("listing %s: %w", dir, err)
		}
		if !admit.MatchesAny(exclude, seed) && (len(include) == 0 || admit.MatchesAny(include, seed)) {
			f.Seeds = append(f.Seeds, seed)
			f.claim(seed, "")
		}
	}
	switch {
	case len(pages) == 0:
		return nil, fmt.Errorf("%s holds no HTML file", dir)
	case len(f.Seeds) == 0:
		return nil, fmt.Errorf("--include and --exclude leave none of the HTML files in %s", dir)
	}
	// Each seed brings only its own folder into the scope, so one of them must be at the top.
	if !slices.ContainsFunc(f.Seeds, func(seed string) bool { return !strings.Contains(strings.TrimPrefix(seed, site.Base), "/") }) {
		f.Seeds, f.spareSeed = append(f.Seeds, site.Base), site.Base
		f.owners[f.file(site.Base)] = leftOut
	}
	return f, nil
}

// Site returns the site that the folder is served as.
func (f *Folder) Site() *folder.Site { return f.site }

// File returns the path that a URL is served from, or "" if there is no such file.
func (f *Folder) File(link string) string {
	file := f.file(link)
	for _, path := range []string{file, file + ".html"} {
		if info, err := os.Stat(path); file != "" && err == nil && !info.IsDir() {
			return path
		}
	}
	return ""
}

// leftOut owns a file that the patterns do not let through.
const leftOut = "-"

// isSpare reports whether a seed is there only to set the scope.
func (f *Folder) isSpare(seed string) bool { return f != nil && seed == f.spareSeed }

func (f *Folder) onHost(host string) bool {
	return urls.Site(host) == urls.Site(f.base.Host)
}

// name returns a URL's path below the base.
func (f *Folder) name(link string) (name string, below bool) {
	if !f.onHost(urls.Host(link)) {
		return "", false
	}
	var u url.URL
	urls.Fill(&u, link)
	if u.Path+"/" == f.base.Path {
		return "", true
	}
	return strings.CutPrefix(u.Path, f.base.Path)
}

// file returns the path that a URL names, or "".
func (f *Folder) file(link string) string {
	if f == nil {
		return ""
	}
	name, below := f.name(link)
	if !below {
		return ""
	}
	if name == "" || strings.HasSuffix(name, "/") {
		name += "index.html"
	}
	return filepath.Join(f.site.Dir, filepath.FromSlash(name))
}

// claim returns the file that answered for a URL, whose own URL is location if that is not empty.
// It also returns any other URL that stands for that file, as /a/ does for /a/index.html.
func (f *Folder) claim(link, location string) (file, owner string) {
	if file = f.file(cmp.Or(location, link)); file == "" {
		return "", ""
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	owner, claimed := f.owners[file]
	if !claimed {
		f.owners[file] = link
	} else if urls.Key(owner) == urls.Key(link) {
		owner = ""
	}
	return file, owner
}

// SameFile reports whether two URLs are names for one file, as /a and /a.html are.
func (f *Folder) SameFile(a, b string) bool {
	stem := func(link string) string { return strings.TrimSuffix(f.file(link), ".html") }
	return stem(a) != "" && (stem(a) == stem(b) || stem(a) == filepath.Join(stem(b), "index"))
}

// isBeside reports whether a URL is on the folder's host but not below its base.
func (f *Folder) isBeside(link string) bool {
	if f == nil || f.base.Path == "/" || !f.onHost(urls.Host(link)) {
		return false
	}
	_, below := f.name(link)
	return !below
}

func (f *Folder) cannotReach(link string) bool { return f != nil && f.placeholder && f.isBeside(link) }

// steer puts off a link beside the folder: it shares a queue with the files, which must not wait if the real host is down.
func (f *Folder) steer(p *crawler.Page, link string) {
	if f.isBeside(link) {
		_ = p.Follow(link, crawler.Priority(-1)) // it has been resolved once already
	}
}

package folder

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/internal/scan"
	"github.com/crawl/crawl/internal/urls"
)

const (
	index       = "index.html"
	headBytes   = 4 << 20 // how far into the root page its canonical link may be
	defaultBase = "http://site.invalid/"
)

// A Site is a folder and the address that it is served at.
type Site struct {
	// Base ends with a slash.
	Base string
	// Dir is as it was given to Open.
	Dir  string
	base url.URL
	root *os.Root
	last lastFolder
	// redirects are the rules of the _redirects file, in order.
	redirects []redirect
}

// Open serves dir at base. An empty base means the folder of the root page's
// canonical link, since built sites link to their own public address.
func Open(dir, base string) (*Site, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	s := &Site{Dir: dir, root: root}
	if base, _, err = urls.ParseSeed(cmp.Or(base, s.canonicalFolder(), defaultBase)); err != nil {
		return nil, errors.Join(fmt.Errorf("bad base URL: %w", err), root.Close())
	}
	base, _, _ = strings.Cut(base, "?")
	s.Base = strings.TrimSuffix(base, "/") + "/"
	urls.Fill(&s.base, s.Base)
	if s.redirects, err = readRedirects(root); err != nil {
		return nil, errors.Join(err, root.Close())
	}
	return s, nil
}

func (s *Site) canonicalFolder() string {
	page, err := s.root.Open(index)
	if err != nil {
		return ""
	}
	defer page.Close()
	start, err := io.ReadAll(io.LimitReader(page, headBytes))
	if err != nil {
		return ""
	}
	var resolver urls.Resolver
	canonical, err := resolver.Resolve(canonicalLink(start))
	if err != nil {
		return ""
	}
	address, _, _ := strings.Cut(string(canonical.URL), "?")
	if folder, last := path.Split(address); strings.Contains(last, ".") {
		return folder
	}
	return address // a root page is a folder's, even if it is named without the slash
}

func canonicalLink(page []byte) []byte {
	for _, link := range new(scan.Scanner).HTML(page, scan.Options{}).Links {
		rel, _ := scan.AttrValue(page, link.TagStart, "rel")
		if link.Tag == "link" && slices.Contains(strings.Fields(strings.ToLower(string(rel))), "canonical") {
			return link.Value
		}
	}
	return nil
}

// Close releases the folder.
func (s *Site) Close() error { return errors.Join(s.last.close(), s.root.Close()) }

// ReadFile returns a file by its name within the folder.
func (s *Site) ReadFile(name string) ([]byte, error) { return s.root.ReadFile(name) }

// HasIndex reports whether the folder has a root page.
func (s *Site) HasIndex() bool {
	_, err := s.root.Stat(index)
	return err == nil
}

// Pages returns the URL of every HTML file, with an index page named by its folder.
func (s *Site) Pages() (pages []string, err error) {
	// The walk follows no symbolic link, so it needs no root, which would stat every file.
	err = fs.WalkDir(os.DirFS(s.Dir), ".", func(name string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() && strings.Contains(mediaType(name), "html") {
			if path.Base(name) == index {
				name = strings.TrimSuffix(name, index)
			}
			pages = append(pages, s.Base+escapeName.Replace(name))
		}
		return err
	})
	return pages, err
}

// escapeName escapes only what a link would have to, so that a page's URL is the one that links to it give.
var escapeName = strings.NewReplacer("%", "%25", "?", "%3F", "#", "%23", `\`, "%5C", " ", "%20", "\t", "%09", "\n", "%0A")

// Plugin answers the requests below Base from the folder, and narrows the scope to
// that unless it is [crawler.ScopeAny]. Give the crawl Base as its seed.
func (s *Site) Plugin() crawler.Plugin {
	return crawler.Plugin{
		Configure: func(c *crawler.Crawler) error {
			if c.Scope != crawler.ScopeAny {
				c.Scope = crawler.ScopePath
			}
			return nil
		},
		Wrap: func(next http.RoundTripper) http.RoundTripper { return layer{s, next} },
	}
}

type layer struct {
	*Site
	next http.RoundTripper
}

func (l layer) RoundTrip(req *http.Request) (*http.Response, error) {
	if urls.Site(req.URL.Host) != urls.Site(l.base.Host) {
		return l.next.RoundTrip(req)
	}
	name, below := strings.CutPrefix(req.URL.Path, l.base.Path)
	switch p := crawler.PageOf(req); {
	case p != nil && p.Kind == crawler.KindRobots:
		return reply(req, http.StatusNotFound), nil // the site's own rules are for strangers
	case req.URL.Path+"/" == l.base.Path:
		return addSlash(req), nil
	case !below:
		return l.next.RoundTrip(req)
	}
	return l.serve(req, name)
}

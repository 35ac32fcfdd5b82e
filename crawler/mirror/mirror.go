package mirror

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/crawler/modules"
	"github.com/crawl/crawl/internal/admit"
	"github.com/crawl/crawl/internal/bulk"
	"github.com/crawl/crawl/internal/filename"
	"github.com/crawl/crawl/internal/scan"
	"github.com/crawl/crawl/internal/urls"
	"github.com/crawl/crawl/journal"
)

// The manifest has two names, so that a crawl in memory spares that of a stored one.
const (
	keptManifest    = ".crawl-manifest"
	passingManifest = ".crawl-manifest-tmp"
)

// Options are a mirror's settings.
type Options struct {
	// Resumable keeps the manifest for the next run of a stored crawl, and syncs each file before listing it there.
	Resumable bool
	// MaxFile is the largest body that is saved. Zero means 4 GiB.
	MaxFile int64
}

// A Mirror is a folder that a crawl is saved in. Give the crawler its Plugin, and then call Finish.
type Mirror struct {
	options      Options
	limits       bulk.Limits
	logger       *slog.Logger // is warned of each body that could not be saved as it should be
	normalizer   *admit.Normalizer
	root         *os.Root
	manifestName string
	manifest     *journal.File
}

// Open makes the folder if it is missing.
func Open(dir string, o Options) (*Mirror, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	m := &Mirror{options: o, root: root, manifestName: passingManifest}
	if o.Resumable {
		m.manifestName = keptManifest
	}
	if err := m.openManifest(filepath.Join(dir, m.manifestName)); err != nil {
		return nil, errors.Join(err, root.Close())
	}
	return m, nil
}

func (m *Mirror) openManifest(path string) error {
	// The journal opens it by its path, and would follow a link out of the folder.
	if info, err := m.root.Lstat(m.manifestName); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file: move it away", path)
	}
	m.manifest = journal.New("mirror's manifest", path)
	m.manifest.Header = []byte(manifestHeader)
	return nil
}

// Plugin saves the crawl's pages, and has it fetch their assets from any host. Those include
// what modules import and, with a [crawler.Renderer], what scripts load.
func (m *Mirror) Plugin() crawler.Plugin {
	followImports := modules.Plugin().Process
	return crawler.Plugin{
		Outputs: []*journal.File{m.manifest}, Settings: map[string]string{"mirror": "on", "mirror's manifest going to": "a file"},
		Configure: func(c *crawler.Crawler) error {
			c.OutsideAssets, m.logger, m.limits = true, c.Logger, bulk.Limits{Bytes: m.options.MaxFile, Timeout: c.Timeout}
			m.normalizer = admit.NewNormalizer(c.DropParams, c.KeepParams, c.Normalize)
			if c.Renderer != nil {
				c.Renderer = loadFollower{c.Renderer, m.manifest}
			}
			return nil
		},
		Wrap:      func(next http.RoundTripper) http.RoundTripper { return keepPacked{next} },
		OnHeaders: m.onHeaders,
		Process: func(ctx context.Context, p *crawler.Page) error {
			return errors.Join(followImports(ctx, p), m.process(p))
		},
	}
}

// Close removes the manifest, unless a later run may need it.
func (m *Mirror) Close() error {
	err := m.manifest.Close()
	// One that this run never opened may be that of a mirror which is still running.
	if opened := m.manifest.Mark().Length > 0; opened && !m.options.Resumable {
		err = errors.Join(err, m.root.Remove(m.manifestName))
	}
	return errors.Join(err, m.root.Close())
}

// onHeaders sends to disk each body that the crawl has no use for, or no room for.
func (m *Mirror) onHeaders(p *crawler.Page) {
	if !hasContent(p) {
		return
	}
	announced := p.Size
	save := func(body io.Reader) error { return m.stream(p, &metered{body, m.limits.Start(announced)}) }
	// A seed may be a sitemap, and a body of no type may yet prove to be a page.
	if p.NeedsBody() || p.IsSeed() || p.ContentType == "" || scan.IsScript(p.ContentType) {
		p.KeepOrStreamBody(save)
	} else {
		p.StreamBody(save)
	}
}

// hasContent reports whether a response is the thing that its URL names, and not an error page.
func hasContent(p *crawler.Page) bool {
	return p.StatusCode/100 == 2 && p.StatusCode != http.StatusNoContent && p.StatusCode != http.StatusResetContent &&
		p.Kind != crawler.KindSitemap && urls.Route(p.URL) == "" && p.Method() == http.MethodGet
}

func (m *Mirror) stream(p *crawler.Page, body io.Reader) error {
	err := m.save(p, body)
	switch {
	case errors.Is(err, bulk.ErrTooLarge), errors.Is(err, bulk.ErrTooSlow):
		m.warn("not saved", p.URL, err)
		return nil
	case err == nil && (p.IsHTML() || p.IsCSS()):
		m.warn("saved with its links as they are", p.URL, errors.New("the body is too large to hold in memory"))
	}
	return err
}

func (m *Mirror) warn(what, url string, cause error) {
	if m.logger != nil {
		m.logger.Warn(what, "url", url, "cause", cause)
	}
}

// save writes the file before the manifest lists it, so that a kill between the two only repeats the work.
func (m *Mirror) save(p *crawler.Page, body io.Reader) error {
	name := nameOf(p)
	if err := m.write(name, body, m.options.Resumable); err != nil {
		return err
	}
	p.Append(m.manifest, entry{kind: savedFile, url: p.URL, to: name}.line(0))
	return nil
}

func (m *Mirror) write(name string, content io.Reader, durable bool) error {
	if err := filename.Write(m.root, name, content, durable); err != nil {
		return fmt.Errorf("saving %s: %w", m.path(name), err)
	}
	return nil
}

func (m *Mirror) path(name string) string {
	return filepath.Join(m.root.Name(), filepath.FromSlash(name))
}

// process notes a redirect, or saves a body that the crawl has kept.
func (m *Mirror) process(p *crawler.Page) error {
	e, body := entry{url: p.URL}, p.Body
	switch {
	case p.Method() != http.MethodGet: // a link to its URL would give something else
		return nil
	case urls.Route(p.URL) != "": // a rendered page such as #/cart has the file of its document
		return p.Follow(urls.WithoutRoute(p.URL), crawler.FoundAt(p.Referrer, p.Depth, crawler.KindPage))
	case p.Location != "" && p.Err == nil:
		if target, err := p.Resolve(p.Header.Get("Location")); err == nil { // unlike Location, it has the fragment
			p.Append(m.manifest, entry{kind: redirect, url: p.URL, to: target}.line(0))
		}
		return nil
	case p.Body == nil || !hasContent(p):
		return nil
	case p.IsCSS():
		e.kind = sheet
	case p.ContentType == xhtmlType:
		e.kind, body = xhtmlPage, withRefresh(p)
	case p.IsHTML():
		e.kind, body = htmlPage, withRefresh(p)
	case scan.IsScript(p.ContentType) && m.imports(p):
		e.kind = script
	default:
		return m.save(p, bytes.NewReader(p.Body))
	}
	e.to, e.charset = nameOf(p), p.Charset()
	p.Append(m.manifest, e.line(len(body)))
	p.Append(m.manifest, body)
	return nil
}

// imports reports whether a script has links to rewrite, and notes one whose imports cannot be.
func (m *Mirror) imports(p *crawler.Page) bool {
	found := new(scan.Scanner).JS(p.Body)
	if found.ComputesImport {
		p.Append(m.manifest, entry{kind: computedImport, url: p.URL}.line(0))
	}
	return len(found.Links) > 0
}

type metered struct {
	body  io.Reader
	meter bulk.Meter
}

func (m *metered) Read(p []byte) (int, error) {
	n, err := m.body.Read(p)
	if limitErr := m.meter.Add(n); limitErr != nil {
		return 0, limitErr
	}
	return n, err
}

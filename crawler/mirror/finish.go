package mirror

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/crawl/crawl/internal/filename"
	"github.com/crawl/crawl/internal/urls"
)

// A Result describes the copy, over all runs of its crawl.
type Result struct {
	Files int64
	// Modules counts the pages that load module scripts, which browsers refuse from file://.
	Modules int64
	// Start has the path of each seed's file or, if no seed has one, of the first page.
	Start []string
}

// Finish is the last pass. The run must have returned.
func (m *Mirror) Finish(seeds []string) (Result, error) {
	manifest, err := m.root.Open(m.manifestName)
	if err != nil {
		return Result{}, err
	}
	defer manifest.Close()
	c, err := readCatalogue(manifest)
	if err != nil {
		return Result{}, fmt.Errorf("%s: %w", m.path(m.manifestName), err)
	}
	c.normalizer = m.normalizer
	result := Result{Start: m.start(c, seeds)}
	for i := range c.entries {
		if c.entries[i].kind != redirect {
			result.Files++
		}
	}
	result.Modules, err = m.writePages(manifest, c)
	return result, errors.Join(err, filename.Sweep(m.root))
}

func (m *Mirror) writePages(manifest io.ReaderAt, c *catalogue) (withModules int64, err error) {
	var taken, modules atomic.Int64
	sprites, locators := newSprites(m.root.FS()), new(locators)
	group, failed := errgroup.WithContext(context.Background())
	for range runtime.GOMAXPROCS(0) {
		group.Go(func() error {
			w := pageWriter{catalogue: c, sprites: sprites, locators: locators, mirror: m, manifest: manifest}
			defer func() { modules.Add(w.modules) }()
			for i := taken.Add(1) - 1; i < int64(len(c.entries)) && failed.Err() == nil; i = taken.Add(1) - 1 {
				if e := &c.entries[i]; e.hasLinks() {
					if err := w.write(e); err != nil {
						return err
					}
				}
			}
			return nil
		})
	}
	if err = group.Wait(); err == nil {
		err = m.writeLocators(c, locators)
	}
	return modules.Load(), err
}

// A pageWriter is one core's share of the last pass.
type pageWriter struct {
	rewriter
	mirror   *Mirror
	manifest io.ReaderAt
	original []byte
}

func (w *pageWriter) write(e *entry) error {
	w.original = slices.Grow(w.original[:0], int(e.size))[:e.size]
	if _, err := w.manifest.ReadAt(w.original, e.at); err != nil {
		return fmt.Errorf("reading %s from %s: %w", e.url, w.mirror.path(w.mirror.manifestName), err)
	}
	content, err := w.rewrite(e, w.original)
	if err != nil {
		w.mirror.warn("saved with some links as they are", e.url, err)
	}
	return w.mirror.write(e.to, bytes.NewReader(content), false) // the next run can write it again
}

func (m *Mirror) start(c *catalogue, seeds []string) (paths []string) {
	listed := map[string]bool{}
	for _, seed := range seeds {
		if url, _, err := urls.ParseSeed(seed); err == nil {
			if name, _ := c.find(urls.Key(url)); name != "" && !listed[name] {
				listed[name], paths = true, append(paths, m.path(name))
			}
		}
	}
	first := slices.IndexFunc(c.entries, func(e entry) bool { return e.kind == htmlPage || e.kind == xhtmlPage })
	if len(paths) == 0 && first >= 0 {
		return []string{m.path(c.entries[first].to)}
	}
	return paths
}

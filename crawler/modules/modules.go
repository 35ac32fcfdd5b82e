// Package modules has a crawl fetch what JavaScript modules import, as a copy of a site needs.
//
// It reads import and export statements, import() of a string, new URL("…", import.meta.url)
// and import maps, in scripts and in pages. It runs no script, so it cannot know a URL that one computes,
// but for the search files of Material for MkDocs.
package modules

import (
	"context"
	"errors"
	"sync"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/internal/failure"
	"github.com/crawl/crawl/internal/fetch"
	"github.com/crawl/crawl/internal/importmap"
	"github.com/crawl/crawl/internal/scan"
	"github.com/crawl/crawl/internal/urls"
)

// Plugin queues imports as assets. A module has what it needs of its page's import map as its
// [crawler.Page.Data], so a stored crawl can resume anywhere. If that is over 64 KiB the plugin holds
// it instead, and a module that another process then reads fails with [crawler.ErrTooLarge].
func Plugin() crawler.Plugin {
	maps := &carrier{held: map[string]*importmap.Map{}}
	return crawler.Plugin{Process: func(_ context.Context, p *crawler.Page) error {
		followAll(p, maps)
		return nil
	}}
}

var errTooManyImports = errors.New("the imports are over 128 MiB, or their map over 4 MiB; the rest were not followed")

var scanners = sync.Pool{New: func() any { return new(scan.Scanner) }}

func followAll(p *crawler.Page, maps *carrier) {
	isScript := scan.IsScript(p.ContentType) && p.Kind != crawler.KindOutside
	if !fetch.Successful(p.StatusCode) || !isScript && (!p.IsHTML() || !p.InScope()) {
		return
	}
	i := importer{page: p, maps: maps}
	if !isScript {
		for _, link := range mkdocsFiles(p.Body) {
			i.follow(link)
		}
	}
	if !scan.MayImport(p.Body) {
		return
	}
	scanner := scanners.Get().(*scan.Scanner)
	defer scanners.Put(scanner)
	defer scanner.Release()
	var err error
	if isScript {
		err = i.readScript(scanner.JS(p.Body))
	} else {
		err = i.readPage(scanner.HTML(p.Body, scan.Options{Charset: p.Charset(), Scripts: true, XML: p.ContentType != "text/html"}))
	}
	if i.spent > maxFollowed || i.imports.Cut() {
		err = errTooManyImports
	}
	if err != nil {
		p.Err = failure.New(crawler.ErrTooLarge, err)
	}
}

// An importer is a page or a script whose imports are being followed.
type importer struct {
	page    *crawler.Page
	base    urls.Resolver
	maps    *carrier
	imports *importmap.Map
	carried []byte
	spent   int
}

func (i *importer) readScript(found *scan.Result) (err error) {
	i.base.Reset(i.page.URL, nil)
	if i.imports, err = i.maps.unpack(i.page.Data); err != nil || i.imports.Redirects() {
		i.carried = i.page.Data
	}
	i.followImports(found)
	if len(found.Links) == 0 {
		return nil // it has no need of the map
	}
	return err
}

func (i *importer) readPage(found *scan.Result) (err error) {
	base, _ := i.page.Resolve("") // which cannot fail
	i.base.Reset(base, nil)
	i.imports = new(importmap.Map)
	for _, text := range found.ImportMaps {
		i.imports.Add(text.Value, &i.base)
	}
	if i.carried, err = i.maps.pack(i.imports); i.carried != nil {
		for _, link := range i.page.Links() {
			if link.Tag == "script" || link.Tag == "link" && i.page.LinkAttr(link, "rel") == "modulepreload" {
				i.follow(link.URL)
			}
		}
	}
	for _, url := range i.imports.Modules() {
		i.follow(url)
	}
	i.followImports(found)
	return err
}

func (i *importer) followImports(found *scan.Result) {
	for _, link := range found.Links {
		switch {
		case i.spent > maxFollowed:
			return
		case link.Syntax == scan.Specifier:
			i.follow(i.imports.Resolve(string(link.Value), i.page.URL, &i.base))
		case link.Syntax == scan.ScriptURL:
			i.follow(string(link.Value))
		}
	}
}

// maxFollowed bounds what one file may have the crawl hold: its imports' URLs at their longest, each with its copy of the map.
const maxFollowed = 128 << 20

func (i *importer) follow(link string) {
	p := i.page
	if i.spent += len(link) + urls.MaxLength + len(i.carried); link != "" && i.spent <= maxFollowed {
		_ = p.Follow(link, crawler.FoundAt(p.URL, p.Depth+1, crawler.KindAsset), crawler.Data(i.carried)) // such as node:fs
	}
}

// Package modules has a crawl fetch what JavaScript modules import, as a copy of a site needs.
//
// It reads import and export statements, import() of a string, new URL("…", import.meta.url)
// and import maps, in scripts and in pages. It runs no script, so it cannot know a URL that one computes.
package modules

import (
	"context"
	"encoding/json"
	"errors"
	"sync"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/internal/failure"
	"github.com/crawl/crawl/internal/fetch"
	"github.com/crawl/crawl/internal/importmap"
	"github.com/crawl/crawl/internal/scan"
	"github.com/crawl/crawl/internal/urls"
)

// maxCarried bounds the import map that goes into the frontier with each of its modules.
const maxCarried = 64 << 10

// Plugin queues imports as assets. A module has its page's import map as its [crawler.Page.Data],
// if it needs that to be read, so a stored crawl can resume anywhere.
func Plugin() crawler.Plugin { return crawler.Plugin{Process: process} }

var errTooManyImports = errors.New("the imports are over 128 MiB, or their map over 4 MiB; the rest were not followed")

var scanners = sync.Pool{New: func() any { return new(scan.Scanner) }}

func process(_ context.Context, p *crawler.Page) error {
	isScript := scan.IsScript(p.ContentType) && p.Kind != crawler.KindOutside
	if !fetch.Successful(p.StatusCode) || !isScript && (!p.IsHTML() || !p.InScope()) || !scan.MayImport(p.Body) {
		return nil
	}
	scanner := scanners.Get().(*scan.Scanner)
	defer scanners.Put(scanner)
	defer scanner.Release()
	i := importer{page: p}
	if isScript {
		i.readScript(scanner.JS(p.Body))
	} else {
		i.readPage(scanner.HTML(p.Body, scan.Options{Charset: p.Charset(), Scripts: true, XML: p.ContentType != "text/html"}))
	}
	if i.spent > maxFollowed || i.imports.Cut() {
		p.Err = failure.New(crawler.ErrTooLarge, errTooManyImports)
	}
	return nil
}

// An importer is a page or a script whose imports are being followed.
type importer struct {
	page    *crawler.Page
	base    urls.Resolver
	imports importmap.Map
	carried []byte
	spent   int
}

func (i *importer) readScript(found *scan.Result) {
	i.base.Reset(i.page.URL, nil)
	if json.Unmarshal(i.page.Data, &i.imports) == nil && i.imports.Redirects() {
		i.carried = i.page.Data
	}
	i.followImports(found)
}

func (i *importer) readPage(found *scan.Result) {
	base, _ := i.page.Resolve("") // which cannot fail
	i.base.Reset(base, nil)
	for _, text := range found.ImportMaps {
		i.imports.Add(text.Value, &i.base)
	}
	if text, err := json.Marshal(i.imports); err == nil && i.imports.Redirects() && len(text) <= maxCarried {
		i.carried = text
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

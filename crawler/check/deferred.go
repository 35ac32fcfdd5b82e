package check

import (
	"path/filepath"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/internal/spool"
)

// Most open links in a folder lead to a page that is listed and has yet to be read, and nearly all
// of those prove fine. Such a link is deferred: only its address and its offset are kept, and its
// file is read again for its line and text if it proves broken.

// canDefer reports whether a page's links can be found again in its file.
func (c *Checker) canDefer(v *Visit) bool {
	return v.Source.File != "" && v.ContentType == "text/html" && !c.renders
}

// isAwaited reports whether a link plainly leads to a listed page that has yet to be read.
func (c *Checker) isAwaited(s *spelling) bool {
	return s.to <= c.listed && s.written == "" && !s.embedded && c.targets.at(s.to).content == unknown
}

func appendDeferred(r spool.Record, link address, start int) spool.Record {
	return r.Int(int(link.to)).Text(link.fragment).Int(start)
}

func (w *walk) judgeDeferred(r *spool.Reader) {
	source := &Source{URL: r.Text(), File: r.Text()}
	var file *rereadFile
	for r.More() {
		s, start := spelling{to: ID(r.Int()), fragment: r.Text()}, r.Int()
		link := w.judge(source, s, 1)
		if link == nil {
			continue
		}
		if file == nil {
			file = w.options.Folder.reread(source)
		}
		if !file.reported[s.address] {
			file.reported[s.address] = true
			found := file.links[start]
			link.Line, link.Tag, link.Asset = found.Line, found.Tag, found.Kind == crawler.KindAsset
			link.Text, link.Rel = wordsOf(&file.page, &found)
			w.each(link)
		}
	}
}

type rereadFile struct {
	page     crawler.Page
	links    map[int]crawler.Link // by their Start
	reported map[address]bool
}

// reread finds no links in a file that has gone since. Its findings stand, without their lines.
func (f *Folder) reread(source *Source) *rereadFile {
	name, _ := filepath.Rel(f.site.Dir, source.File) // which was joined to it
	body, _ := f.site.ReadFile(name)
	file := &rereadFile{crawler.Page{URL: source.URL, ContentType: "text/html", Body: body}, map[int]crawler.Link{}, map[address]bool{}}
	for _, link := range file.page.Links() {
		file.links[link.Start] = link
	}
	return file
}

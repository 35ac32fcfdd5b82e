package mirror

import (
	"bytes"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/crawl/crawl/internal/importmap"
	"github.com/crawl/crawl/internal/scan"
	"github.com/crawl/crawl/internal/urls"
)

// maxLinkBytes bounds one page's resolved links, which a long base could multiply without end.
const maxLinkBytes = 128 << 20

var errTooManyLinks = errors.New("the page has over 500,000 links or 128 MiB of them")

// A rewriter changes one page, sheet or script at a time, reusing its memory.
type rewriter struct {
	catalogue *catalogue
	sprites   *sprites
	locators  *locators
	inner     *rewriter // for the documents in srcdoc attributes
	depth     int       // of those around this one
	scanner   scan.Scanner
	resolver  urls.Resolver
	modules   int64 // pages so far that load module scripts

	entry *entry
	body  []byte
	found *scan.Result
	base  string
	spent int

	edits []edit
	texts []byte // what the edits insert, in ASCII
	link  []byte // a replacement that is yet to be escaped
	out   []byte
}

// An edit replaces a range of the body with a range of texts.
type edit struct{ start, end, textStart, textEnd int }

// rewrite returns the file's content, which is valid until the next call, and usable even with an error.
func (r *rewriter) rewrite(e *entry, body []byte) (content []byte, err error) {
	r.entry, r.body, r.base, r.spent = e, body, e.url, 0
	r.edits, r.texts = r.edits[:0], r.texts[:0]
	r.scan()
	r.resolver.Reset(e.url, r.found.Encoding)
	r.takeBase()

	freed := -1 // the tag that was last dealt with, which may hold many links
	for i := range r.found.Links {
		link := &r.found.Links[i]
		if local := r.rewriteLink(link); local && link.Kind != scan.Page && link.Tag != "" && link.TagStart != freed {
			r.freeAsset(link)
			freed = link.TagStart
		}
		if r.spent > maxLinkBytes {
			break
		}
	}
	for i := range r.found.ImportMaps {
		r.rewriteImportMap(&r.found.ImportMaps[i])
	}
	for i := range r.found.Frames {
		r.rewriteFrame(&r.found.Frames[i])
	}
	if r.found.Cut || r.spent > maxLinkBytes {
		err = errTooManyLinks
	}
	if r.found.HasModule {
		r.modules++
	}
	return r.apply(), err
}

// scan finds the links, and makes up for what the file loses with its origin and its headers.
func (r *rewriter) scan() {
	options := scan.Options{Charset: r.entry.charset, Assets: true, Scripts: true, FramesApart: true, XML: r.entry.kind == xhtmlPage}
	switch r.entry.kind {
	case script:
		r.found = r.scanner.JS(r.body)
	case sheet:
		r.found = r.scanner.CSS(r.body, options)
		r.declareEncoding()
	default:
		r.found = r.scanner.HTML(r.body, options)
		if r.dropPolicy(); r.depth == 0 {
			r.declareEncoding()
			r.addLocator()
		}
	}
}

// takeBase resolves links against the page's base, and points the element at the
// file itself. Removing it would lose its target, and bring a second one into force.
func (r *rewriter) takeBase() {
	base := r.found.Base
	if base == nil || len(base.Value) == 0 {
		return
	}
	if ref, err := r.resolver.Resolve(base.Value); err == nil {
		r.base = string(ref.URL)
		r.resolver.Reset(r.base, r.found.Encoding)
	}
	r.link = appendRelative(r.link[:0], r.entry.to, r.entry.to)
	r.replaceLink(base)
}

// rewriteLink points a link at its file, or else at the web, and reports whether there is a file.
func (r *rewriter) rewriteLink(link *scan.Link) (local bool) {
	written := bytes.TrimSpace(link.Value)
	// An asset's bare fragment names something in the same document, whatever the base.
	if len(written) == 0 || written[0] == '#' && (r.found.Base == nil || link.Kind == scan.Asset) {
		return false
	}
	ref, err := r.resolver.Resolve(link.Value)
	if err != nil || link.Syntax == scan.Specifier && !importmap.IsURL(string(link.Value)) {
		return false
	}
	r.spent += len(ref.URL)
	name, fragment := r.catalogue.findLink(ref.URL)
	if r.inlineSprite(link, name, ref.Fragment) {
		return true
	}
	if name == "" {
		if isAbsolute(written) {
			return false
		}
		r.link = append(r.link[:0], ref.URL...)
	} else {
		r.link = appendRelative(r.link[:0], r.entry.to, name)
		if fragment == "" && r.alreadyLeads(written, name) {
			return true
		}
		if link.Syntax == scan.Specifier {
			r.link = append(r.link[:0], r.specifierFor(name)...)
		}
	}
	if fragment != "" {
		r.link = append(r.link, fragment...)
		r.spent += len(fragment)
	} else if ref.HasFragment {
		r.link = append(append(r.link, '#'), ref.Fragment...)
	}
	r.replaceLink(link)
	return name != ""
}

func isAbsolute(link []byte) bool {
	return bytes.HasPrefix(link, []byte("https://")) || bytes.HasPrefix(link, []byte("http://"))
}

// alreadyLeads reports whether a link opens the named file as it is written. The shortest such link is in r.link.
func (r *rewriter) alreadyLeads(written []byte, name string) bool {
	written, _, _ = bytes.Cut(written, []byte("#"))
	if bytes.Equal(written, r.link) {
		return true
	}
	// Only such links mean to package path what they mean to a browser.
	plain := len(written) > len(r.link) && written[0] != '/' && bytes.HasSuffix(written, []byte(path.Base(name))) &&
		!bytes.ContainsAny(written, `:?%\`) && !bytes.Contains(written, []byte("//"))
	return plain && path.Join(path.Dir(r.entry.to), string(written)) == name
}

func (r *rewriter) replaceLink(link *scan.Link) {
	from := len(r.texts)
	r.texts = appendEscaped(r.texts, r.link, link.Syntax, r.entry.kind != sheet)
	r.edits = append(r.edits, edit{link.Start, link.End, from, len(r.texts)})
}

func (r *rewriter) replace(start, end int, text string) {
	r.texts = append(r.texts, text...)
	r.edits = append(r.edits, edit{start, end, len(r.texts) - len(text), len(r.texts)})
}

func (r *rewriter) isWide() bool { return strings.HasPrefix(r.found.EncodingName, "utf-16") }

// apply returns the body with its edits. They are ASCII, which only UTF-16 spells otherwise.
func (r *rewriter) apply() []byte {
	wide := r.isWide()
	if len(r.edits) == 0 && !wide {
		return r.body
	}
	slices.SortStableFunc(r.edits, func(a, b edit) int { return a.start - b.start })
	r.out = r.out[:0]
	if wide && !r.found.DeclaresEncoding {
		r.appendUTF16(byteOrderMark)
	}
	copied := 0
	for _, e := range r.edits {
		if e.start < copied {
			continue
		}
		r.out, copied = append(r.out, r.body[copied:e.start]...), e.end
		if text := r.texts[e.textStart:e.textEnd]; wide {
			r.appendUTF16(string(text))
		} else {
			r.out = append(r.out, text...)
		}
	}
	r.out = append(r.out, r.body[copied:]...)
	return r.out
}

func (r *rewriter) appendUTF16(text string) {
	for _, unit := range text {
		if r.found.EncodingName == "utf-16be" {
			r.out = append(r.out, byte(unit>>8), byte(unit))
		} else {
			r.out = append(r.out, byte(unit), byte(unit>>8))
		}
	}
}

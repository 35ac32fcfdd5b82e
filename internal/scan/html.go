package scan

import (
	"bytes"
	"slices"

	"golang.org/x/net/html/atom"
)

// readPage scans UTF-8 HTML and returns the encoding that it declares.
func (s *Scanner) readPage(text []byte) namedEncoding {
	z := &s.tokens
	z.reset(text, s.options.XML)
	z.skimming, z.anyAttribute = true, s.options.Assets || s.options.Anchors
	for token := z.next(); token != endOfInput; token = z.next() {
		if token == startTag && (z.element != 0 || z.tag.present != 0) {
			s.readElement()
		}
	}
	if s.declared.name == "" || s.options.XML {
		if prolog := declaredInProlog(text); prolog.name != "" {
			return prolog
		}
	}
	return s.declared
}

func (s *Scanner) readElement() {
	z, first := &s.tokens, len(s.result.Links)
	switch z.tag.namespace {
	case inHTML:
		s.readHTMLElement()
	case inSVG:
		s.readSVGElement()
	}
	if s.options.Anchors {
		s.addAnchor(attrID)
		if z.element == atom.A {
			s.addAnchor(attrName)
		}
	}
	if s.options.Assets && z.tag.has(attrStyle) {
		s.addCSS(s.attribute(attrStyle), StyleAttribute)
	}
	if z.tag.has(attrDataset) && z.tag.namespace == inHTML {
		s.readLazyAttributes()
	}
	if links := s.result.Links[first:]; len(links) > 1 {
		slices.SortFunc(links, func(a, b Link) int { return a.Start - b.Start })
	}
	if z.element == atom.Template && s.opensTemplate() && !s.isShadowRoot() {
		s.skipTemplate()
	}
}

func (s *Scanner) opensTemplate() bool {
	z := &s.tokens
	return z.tag.namespace == inHTML && (!z.xml || !z.tag.selfClosing)
}

func (s *Scanner) isShadowRoot() bool {
	mode := s.text(attrShadowRootMode)
	return equalFold(mode, "open") || equalFold(mode, "closed")
}

// skipTemplate passes over a template's content, which is a pattern for a script and no part of the page.
func (s *Scanner) skipTemplate() {
	z := &s.tokens
	z.skimming = false // which would pass over end tags
	for open := 1; open > 0; {
		switch token := z.next(); {
		case token == endOfInput:
			open = 0
		case token == startTag && z.element == atom.Template && s.opensTemplate():
			open++
		case token == endTag && equalFold(z.tag.name.of(z.b), "template"):
			open--
		}
	}
	z.skimming = true
}

func (s *Scanner) readHTMLElement() {
	switch z := &s.tokens; z.element {
	case atom.A, atom.Area:
		s.addAttribute(attrHref, Page)
	case atom.Frame:
		s.addAttribute(attrSrc, Page)
	case atom.Iframe:
		s.addAttribute(attrSrc, Page)
		s.readSrcdoc()
	case atom.Link:
		s.readLinkElement()
	case atom.Meta:
		s.readMeta()
	case atom.Base:
		if s.result.Base == nil && z.tag.has(attrHref) {
			s.fill(&s.base, s.text(attrHref), z.tag.values[attrHref], Page, Attribute)
			s.result.Base = &s.base
		}
	case atom.Title:
		if !s.hasTitle {
			s.readTitle()
		}
	default:
		if z.element == atom.Script && s.options.Scripts {
			s.readScriptElement()
		}
		if s.options.Assets {
			s.readAssetElement()
		}
	}
}

// maxTitle is far above any real title. One that is never closed takes in the whole page, and every record and file would repeat it.
const maxTitle = 64 << 10

func (s *Scanner) readTitle() {
	raw, title := s.tokens.content.of(s.tokens.b), s.scratch[:0]
	if len(raw) > maxTitle {
		raw = bytes.ToValidUTF8(raw[:maxTitle], nil)
	}
	for s.options.XML {
		i := bytes.Index(raw, []byte(cdataOpen))
		if i < 0 {
			break
		}
		content, end := readCDATA(raw, i)
		title, raw = appendCollapsed(appendText(title, raw[:i]), content.of(raw)), raw[end:]
	}
	s.scratch = appendText(title, raw)
	s.result.Title, s.hasTitle = string(validUTF8(trimSpace(s.scratch))), true
}

func (s *Scanner) readAssetElement() {
	z := &s.tokens
	if z.tag.has(attrBackground) {
		if z.nameElement(); z.element == atom.Body || z.element == atom.Table || isTablePart(z.element) {
			s.addAttribute(attrBackground, Asset)
		}
	}
	switch z.element {
	case atom.Img, atom.Image, atom.Source:
		s.addAttribute(attrSrc, Asset)
		s.addSrcset(s.attribute(attrSrcset))
	case atom.Script, atom.Audio, atom.Track, atom.Embed:
		s.addAttribute(attrSrc, Asset)
	case atom.Video:
		s.addAttribute(attrSrc, Asset)
		s.addAttribute(attrPoster, Asset)
	case atom.Object:
		s.addAttribute(attrData, Asset)
	case atom.Input:
		if equalFold(s.text(attrType), "image") {
			s.addAttribute(attrSrc, Asset)
		}
	case atom.Style:
		if z.xml {
			s.addXMLStyle()
		} else {
			s.addCSS(verbatim(z.b, z.content), CSS)
		}
	}
}

func (s *Scanner) readSVGElement() {
	z, href := &s.tokens, attrHref
	if !z.tag.has(href) {
		href = attrXlinkHref
	}
	switch name := z.tag.name.of(z.b); {
	case z.element == atom.A:
		s.addAttribute(href, Page)
	case !s.options.Assets:
	case z.element == atom.Image || z.element == atom.Script:
		s.addAttribute(href, Asset)
	case z.element == atom.Style:
		s.addXMLStyle()
	case equalFold(name, "use"):
		s.addAttribute(href, Asset)
	}
}

// addSrcset adds each candidate's URL. A URL may hold commas, but does not end with one.
func (s *Scanner) addSrcset(set decoded) {
	for b, i := set.text, 0; i < len(b); {
		if b[i] == ',' || is(b, i, space) {
			i++
			continue
		}
		url := span{i, until(b, i, space)}
		for b[url.end-1] == ',' {
			url.end--
		}
		s.addPart(&set, url, url.of(b), Asset, Srcset)
		for i = url.end; i < len(b) && b[i] != ','; i++ {
			if b[i] == '(' {
				i = find(b, i, ')')
			}
		}
	}
}

func (s *Scanner) addAnchor(a attr) {
	if s.tokens.tag.has(a) {
		if name := s.text(a); len(name) > 0 {
			s.result.Anchors = append(s.result.Anchors, name)
		}
	}
}

func (s *Scanner) addAttribute(a attr, kind Kind) {
	if value := s.text(a); len(value) > 0 {
		s.fill(s.newLink(), value, s.tokens.tag.values[a], kind, Attribute)
	}
}

// addPart adds a link that was found at part of a decoded text.
func (s *Scanner) addPart(in *decoded, part span, value []byte, kind Kind, syntax Syntax) {
	if len(value) > 0 {
		at := span{in.source(part.start), in.source(part.end)}
		s.fill(s.newLink(), validUTF8(value), at, kind, syntax)
	}
}

func (s *Scanner) newLink() *Link {
	if len(s.result.Links) == MaxLinks {
		s.result.Cut = true
		return &s.spare
	}
	if n := len(s.result.Links); n == cap(s.result.Links) {
		s.result.Links = slices.Grow(s.result.Links, min(n, MaxLinks-n)) // append would grow by a quarter
	}
	s.result.Links = append(s.result.Links, Link{})
	return &s.result.Links[len(s.result.Links)-1]
}

// fill describes a link of the current tag in place, which is cheaper than copying one.
func (s *Scanner) fill(link *Link, value []byte, at span, kind Kind, syntax Syntax) {
	z := &s.tokens
	if z.element == 0 {
		z.nameElement()
	}
	name := z.element.String()
	if name == "" && equalFold(z.tag.name.of(z.b), "use") {
		name = "use" // which has no atom
	}
	link.Value, link.Kind, link.Syntax = value, kind, syntax
	link.Tag, link.TagStart, link.Start, link.End = name, z.start, at.start, at.end
}

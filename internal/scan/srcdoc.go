package scan

import (
	"bytes"
	"regexp"
	"slices"
)

// MaxFrameDepth is how many srcdoc attributes within each other are read. Each level is read once more.
const MaxFrameDepth = 4

// readSrcdoc adds the links of the document that a frame holds in its attribute.
func (s *Scanner) readSrcdoc() {
	doc := s.attribute(attrSrcdoc)
	if len(doc.text) == 0 || s.depth == MaxFrameDepth {
		return
	}
	if s.options.FramesApart {
		s.result.Frames = s.appendWhole(s.result.Frames, doc.text, s.tokens.tag.values[attrSrcdoc])
		return
	}
	if s.frame == nil {
		s.frame = &Scanner{depth: s.depth + 1}
	}
	found := s.frame.HTML(doc.text, Options{Charset: utf8Encoding.name, Assets: s.options.Assets, Scripts: s.options.Scripts})
	s.result.Cut = s.result.Cut || found.Cut
	s.result.HasModule = s.result.HasModule || found.HasModule
	tags := doc // a second cursor, since many links may share a tag
	for _, link := range found.Links {
		if len(s.result.Links) == MaxLinks {
			s.result.Cut = true
			break
		}
		start := len(s.values)
		if found.Base != nil && link.Syntax != Specifier {
			s.values = append(s.values, baseFor(trimSpace(link.Value), trimSpace(found.Base.Value))...)
			link.Value = trimSpace(link.Value)
		}
		s.values = append(s.values, link.Value...)
		if link.Value = s.values[start:len(s.values):len(s.values)]; len(link.Value) == 0 || link.Value[0] == '#' {
			continue // it names a place in the frame, not in the page
		}
		link.TagStart, link.Start, link.End = tags.source(link.TagStart), doc.source(link.Start), doc.source(link.End)
		*s.newLink() = link
	}
	s.frame.reset()
}

// appendWhole describes a stretch of the current element that is no URL.
func (s *Scanner) appendWhole(list []Link, text []byte, at span) []Link {
	if len(list) == MaxLinks {
		s.result.Cut = true
		return list
	}
	list = append(list, Link{})
	s.fill(&list[len(list)-1], validUTF8(text), at, Asset, Attribute)
	return list
}

var (
	schemeOrHost = regexp.MustCompile(`^([a-zA-Z][a-zA-Z0-9+.-]*:|//)`)
	origin       = regexp.MustCompile(`^(?i:https?:)?//[^/?#]*`)
)

// longestFrameBase keeps a frame from multiplying a long base by many links.
const longestFrameBase = 256

// baseFor returns the part of a frame's own base that, put before a link, makes it relative to the page instead.
func baseFor(link, base []byte) []byte {
	if len(base) > longestFrameBase || schemeOrHost.Match(link) {
		return nil
	}
	host := origin.Find(base)
	base = base[:min(find(base, 0, '?'), find(base, 0, '#'))]
	switch {
	case host == nil && schemeOrHost.Match(base): // such as about:srcdoc
		return nil
	case isByte(link, 0, '/'):
		return host
	case isByte(link, 0, '?'), isByte(link, 0, '#'):
		return base
	case host != nil && len(host) == len(base):
		return slices.Concat(host, []byte("/"))
	}
	return base[:bytes.LastIndexByte(base, '/')+1]
}

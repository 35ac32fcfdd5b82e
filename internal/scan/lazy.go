package scan

import (
	"bytes"
	"slices"

	"golang.org/x/net/html/atom"
)

// Scripts that load pictures late keep their URLs in data-* attributes. These are the names
// that the common ones use, without the prefix, besides any that ends in "src" or "srcset".
var (
	lazySources     = []string{"original", "lazy", "lazyload", "lazy-load", "echo", "poster", "flickity-lazyload", "splide-lazy", "src-retina"}
	lazySets        = []string{"original-set"}
	lazyBackgrounds = []string{"bg", "bg-hidpi", "bg-multi", "bg-image", "background", "background-image", "lazy-bg"}
)

const datasetPrefix = "data-"

func (s *Scanner) readLazyAttributes() {
	z, kind, embeds := &s.tokens, Asset, false
	switch z.element {
	case atom.Iframe:
		kind, embeds = Page, true
	case atom.Img, atom.Source, atom.Video, atom.Audio:
		embeds = true
	}
	assets := s.options.Assets
	if !assets && kind != Page {
		return
	}
	for i := skip(z.b, z.tag.name.end, space|slash); z.b[i] != '>'; i = skip(z.b, i, space|slash) {
		nameEnd, value, end := readAttribute(z.b, i)
		name := z.b[i:nameEnd]
		if i = end; !hasPrefixFold(name, datasetPrefix) {
			continue
		}
		switch name = name[len(datasetPrefix):]; {
		case hasSuffixFold(name, "src") || isOneOf(name, lazySources):
			if embeds || namesPicture(value.of(z.b)) {
				s.addLazy(s.decode(value), value, kind)
			}
		case !assets:
		case embeds && (hasSuffixFold(name, "srcset") || isOneOf(name, lazySets)), equalFold(name, "bgset"):
			if set := s.decode(value); mayBeURL(set.text) {
				s.addSrcset(set)
			}
		case isOneOf(name, lazyBackgrounds):
			s.addLazyBackground(value)
		}
	}
}

func (s *Scanner) addLazy(value decoded, at span, kind Kind) {
	if mayBeURL(value.text) {
		s.fill(s.newLink(), validUTF8(value.text), at, kind, Attribute)
	}
}

// addLazyBackground takes a URL or a CSS value. Themes keep colours and class names under the same names.
func (s *Scanner) addLazyBackground(at span) {
	if value := s.decode(at); mayHoldLink(value.text) {
		s.addCSS(value, StyleAttribute)
	} else if !bytes.ContainsAny(trimSpace(value.text), "(#"+whiteSpace) {
		s.addLazy(value, at, Asset)
	}
}

var pictureEndings = []string{".jpg", ".jpeg", ".png", ".gif", ".webp", ".avif", ".svg"}

// namesPicture is for an element such as a div, whose data-src may be anything.
func namesPicture(url []byte) bool {
	path := url[:find(url, 0, '?')]
	return slices.ContainsFunc(pictureEndings, func(ending string) bool { return hasSuffixFold(path, ending) })
}

// mayBeURL rules out what else such attributes hold: a word such as "true", JSON, and patterns such as "{width}.jpg".
func mayBeURL(value []byte) bool {
	return bytes.ContainsAny(value, "./?") && !bytes.ContainsAny(value, "{<")
}

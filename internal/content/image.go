package content

import (
	"cmp"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

func (w *writer) image(img *html.Node) {
	if w.plain || isPixel(img) {
		return
	}
	source := imageSource(img)
	// An emoji's alt is its character, and a drawing whose alt is empty is an icon.
	if hasClass(img, "emoji", "smilie") || strings.HasSuffix(source, ".svg") && hasEmptyAlt(img) {
		source = ""
	}
	if source != "" {
		source = w.resolve(source)
	}
	if alt := attr(img, "alt"); source == "" {
		w.add(alt)
	} else if len(alt) < longText || w.fits(printedLength(alt)) {
		w.inline.image(alt, source)
	}
}

func hasEmptyAlt(img *html.Node) bool {
	alt, has := Attribute(img, "alt")
	return has && alt == ""
}

func isPixel(img *html.Node) bool {
	width := attr(img, "width")
	return (width == "1" || width == "0") && attr(img, "height") == width
}

// imageSource returns the address that an image has once scripts have loaded it. Until then its src is a stand-in.
func imageSource(img *html.Node) string {
	var src, set, lazySet string
	for _, a := range img.Attr {
		if a.Val == "" || strings.HasPrefix(a.Val, "data:") {
			continue
		}
		switch a.Key {
		case "data-src", "data-original", "data-lazy-src", "data-lazy", "data-lazyload", "data-original-src", "data-actualsrc",
			"data-echo", "data-url", "data-img-url", "data-image-src", "data-delayed-url", "data-cfsrc", "nitro-lazy-src", "lazy-src":
			return a.Val
		case "data-srcset", "data-lazy-srcset", "data-original-set":
			lazySet = a.Val
		case "srcset":
			set = a.Val
		case "src":
			src = a.Val
		}
	}
	if lazySet != "" {
		return largest(lazySet)
	}
	if twin := noscriptTwin(img); twin != nil {
		return attr(twin, "src")
	}
	if src != "" && !isStandIn(src) {
		return src
	}
	if first := img.Parent.FirstChild; set == "" && img.Parent.DataAtom == atom.Picture && nextElement(img) == nil {
		if first.Type != html.ElementNode {
			first = nextElement(first)
		}
		set = attr(first, "data-srcset") + " " + attr(first, "srcset")
	}
	return cmp.Or(largest(set), src)
}

func isStandIn(src string) bool {
	switch name, _, _ := strings.Cut(src[strings.LastIndexByte(src, '/')+1:], "."); name {
	case "blank", "spacer", "placeholder", "pixel", "transparent", "loading", "lazy", "grey", "gray", "1x1":
		return true
	}
	return false
}

// noscriptTwin returns the copy of a lazy image that follows it for browsers without scripts, or nil.
func noscriptTwin(img *html.Node) *html.Node {
	next := nextElement(img)
	if next == nil || next.DataAtom != atom.Noscript {
		return nil
	}
	for c := range next.ChildNodes() {
		if c.DataAtom == atom.Img && !isPixel(c) {
			return c
		}
	}
	return nil
}

func nextElement(n *html.Node) *html.Node {
	for n = n.NextSibling; n != nil && n.Type != html.ElementNode; {
		n = n.NextSibling
	}
	return n
}

// largest returns the widest candidate of a srcset.
func largest(set string) (best string) {
	var candidate string
	var widest float64
	for field := range strings.FieldsSeq(set) {
		size, rest, _ := strings.Cut(field, ",")
		width, err := strconv.ParseFloat(strings.TrimRight(size, "wx"), 64)
		if err != nil {
			candidate = strings.Trim(field, ",")
			best = cmp.Or(best, candidate)
			continue
		}
		if width > widest {
			best, widest = candidate, width
		}
		candidate = rest
	}
	return best
}

func previousElement(n *html.Node) *html.Node {
	for n = n.PrevSibling; n != nil && n.Type != html.ElementNode; {
		n = n.PrevSibling
	}
	return n
}

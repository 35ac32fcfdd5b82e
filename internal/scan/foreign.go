package scan

import "golang.org/x/net/html/atom"

// namespace decides how an element's content is tokenized: SVG and MathML have no raw text,
// and do have CDATA sections and self-closing tags.
type namespace uint8

const (
	inHTML namespace = iota
	inSVG
	inMath
)

// foreignElement is an open svg or math element, or any open element inside one.
type foreignElement struct {
	name      span
	element   atom.Atom
	namespace namespace
	holdsHTML bool
}

// maxForeignDepth bounds the search that each end tag makes.
const maxForeignDepth = 128

func (z *tokenizer) inForeignElement() bool {
	return len(z.foreign) > 0 && z.foreign[len(z.foreign)-1].namespace != inHTML
}

// openInForeign gives the current start tag its namespace and, unless it is empty, opens it.
func (z *tokenizer) openInForeign() {
	t := &z.tag
	if n := len(z.foreign); n > 0 && !z.foreign[n-1].holdsHTML {
		switch parent := z.foreign[n-1]; {
		case breaksOut(z.element) || z.element == atom.Font && (t.has(attrColor) || t.has(attrFace) || t.has(attrSize)):
			z.leaveForeign()
		case parent.element != atom.AnnotationXml || z.element != atom.Svg:
			t.namespace = parent.namespace
		}
	}
	if t.namespace == inHTML {
		switch {
		case z.element == atom.Svg:
			t.namespace = inSVG
		case z.element == atom.Math:
			t.namespace = inMath
		case len(z.foreign) == 0 || isVoid(z.element):
			return
		}
	}
	if empty := t.selfClosing && (t.namespace != inHTML || z.xml); !empty && len(z.foreign) < maxForeignDepth {
		z.foreign = append(z.foreign, foreignElement{t.name, z.element, t.namespace, z.holdsHTML()})
	}
}

// holdsHTML reports whether the children of the current start tag are HTML.
func (z *tokenizer) holdsHTML() bool {
	switch z.element {
	case atom.Foreignobject, atom.Desc, atom.Title:
		return z.tag.namespace != inMath
	case atom.Mi, atom.Mo, atom.Mn, atom.Ms, atom.Mtext:
		return z.tag.namespace != inSVG
	case atom.AnnotationXml:
		if encoding := z.value(attrEncoding); equalFold(encoding, "text/html") || equalFold(encoding, "application/xhtml+xml") {
			return z.tag.namespace != inSVG
		}
	}
	return z.tag.namespace == inHTML
}

// leaveForeign closes elements until HTML is allowed.
func (z *tokenizer) leaveForeign() {
	for n := len(z.foreign); n > 0 && !z.foreign[n-1].holdsHTML; n-- {
		z.foreign = z.foreign[:n-1]
	}
}

// closeInForeign closes what the current end tag names.
func (z *tokenizer) closeInForeign() {
	name := z.tag.name.of(z.b)
	for i := len(z.foreign) - 1; i >= 0; i-- {
		if equalFold(name, z.foreign[i].name.of(z.b)) {
			z.foreign = z.foreign[:i]
			return
		}
	}
	// The HTML elements around the svg are not tracked. One whose end tag comes is taken to be open.
	switch z.element {
	case atom.Body, atom.Head:
	case atom.A, atom.Button, atom.Label, atom.Template:
		z.leaveForeign()
	default:
		if breaksOut(z.element) || isBlock(z.element) || isTablePart(z.element) {
			z.leaveForeign()
		}
	}
}

package dom

import "golang.org/x/net/html/atom"

func (b *builder) endTagInBody() {
	switch t := &b.token; {
	case t.traits&formatting != 0:
		b.closeFormatting()
	case t.traits&container != 0:
		b.open.close(t.atom, endsScope)
	case t.traits&heading != 0:
		if i := b.open.findAny(heading, endsScope); i >= 0 {
			b.open.closeFrom(i)
		}
	default:
		b.closeByName()
	}
}

func (b *builder) closeByName() {
	switch t := &b.token; t.atom {
	case atom.Template:
		b.closeTemplate()
	case atom.Body:
		if b.open.find(atom.Body, endsScope) >= 0 {
			b.mode = afterBody
		}
	case atom.Html:
		if b.open.find(atom.Body, endsScope) >= 0 {
			b.mode = afterAfterBody
		}
	case atom.Form:
		b.closeForm()
	case atom.P:
		if !b.open.closeParagraph() {
			b.insertVoid()
		}
	case atom.Li:
		b.open.close(atom.Li, endsScope|endsListScope)
	case atom.Applet, atom.Marquee, atom.Object:
		if b.open.close(t.atom, endsScope) {
			b.active.clearToMarker()
		}
	case atom.Br:
		t.kind = startTag
		b.startTagInBody()
	default:
		b.closeOrdinary()
	}
}

// closeForm leaves open what is open inside the form, except in a template.
func (b *builder) closeForm() {
	if b.withinTemplate() {
		b.open.close(atom.Form, endsScope)
		return
	}
	if i := b.open.findNode(b.form, endsScope); i >= 0 {
		b.open.closeImplied(0)
		b.open.remove(i)
	}
	b.form = nil
}

// closeOrdinary is the standard's rule for any other end tag.
func (b *builder) closeOrdinary() {
	t := &b.token
	i := b.open.search(special, func(e element) bool {
		return e.atom == t.atom && (t.atom != 0 || !e.is(foreign) && e.node.Data == t.name)
	})
	if i >= 0 {
		b.open.closeFrom(i)
	}
}

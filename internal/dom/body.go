package dom

import (
	"strings"

	"golang.org/x/net/html/atom"
)

func (b *builder) inBody() {
	switch b.token.kind {
	case text:
		b.textInBody()
	case startTag:
		b.startTagInBody()
	case endTag:
		b.endTagInBody()
	case comment:
		b.insertComment()
	case endOfInput:
		if b.withinTemplate() {
			b.closeTemplate()
			b.process()
		}
	}
}

func (b *builder) textInBody() {
	s := b.token.data
	if top := b.open.top(); (top.atom == atom.Pre || top.atom == atom.Listing) && top.node.FirstChild == nil {
		s = trimLeadingNewline(s)
	}
	if s = strings.ReplaceAll(s, "\x00", ""); s == "" {
		return
	}
	b.reopenFormatting()
	b.insertText(s)
	b.framesetOK = b.framesetOK && isBlank(s)
}

func (b *builder) startTagInBody() {
	switch t := &b.token; {
	case t.traits&anyRule == 0:
		b.openInline()
	case t.traits&formatting != 0:
		b.openFormatting()
	case t.traits&block != 0:
		b.openBlock()
	case t.traits&heading != 0:
		if b.open.closeParagraph(); b.open.top().is(heading) {
			b.open.pop()
		}
		b.openElement()
	case t.traits&metadata != 0:
		b.openMetadata()
	case t.traits&tablePart == 0:
		b.openByName()
	}
}

func (b *builder) openInline() {
	b.reopenFormatting()
	b.openElement()
}

func (b *builder) openBlock() {
	b.open.closeParagraph()
	b.openElement()
}

// openByName handles the start tags that have a rule to themselves.
func (b *builder) openByName() {
	t := &b.token
	if rulesOutFrameset(t) {
		b.framesetOK = false
	}
	switch t.atom {
	case atom.Head, atom.Frame:
	case atom.Html:
		if !b.withinTemplate() {
			b.mergeAttributes(b.open.elements[0].node)
		}
	case atom.Body:
		if b.hasBody() && !b.withinTemplate() {
			b.framesetOK = false
			b.mergeAttributes(b.open.elements[1].node)
		}
	case atom.Frameset:
		if b.hasBody() && b.framesetOK {
			detach(b.open.elements[1].node)
			b.open.closeFrom(1)
			b.openElement()
			b.mode = inFrameset
		}
	case atom.Pre, atom.Listing:
		b.openBlock()
	case atom.Li, atom.Dd, atom.Dt:
		b.closeListItem()
		b.openBlock()
	case atom.Form:
		if b.withinTemplate() {
			b.openBlock()
		} else if b.form == nil {
			b.openBlock()
			b.form = b.open.top().node
		}
	case atom.Plaintext:
		b.openBlock()
		t.kind, t.data = text, b.readRawText()
		b.textInBody()
	case atom.Button:
		b.open.close(atom.Button, endsScope)
		b.openInline()
	case atom.Applet, atom.Marquee, atom.Object:
		b.openInline()
		b.active.addMarker()
	case atom.Table:
		if !b.quirks {
			b.open.closeParagraph()
		}
		b.openElement()
		b.mode = inTable
	case atom.Image:
		t.tagName = nameOf(atom.Img)
		b.openByName()
	case atom.Input:
		b.open.close(atom.Select, endsScope)
		fallthrough
	case atom.Area, atom.Br, atom.Embed, atom.Img, atom.Keygen, atom.Wbr:
		b.reopenFormatting()
		b.insertVoid()
	case atom.Param, atom.Source, atom.Track:
		b.insertVoid()
	case atom.Hr:
		if b.open.closeParagraph(); b.open.find(atom.Select, endsScope) >= 0 {
			b.open.closeImplied(0)
		}
		b.insertVoid()
	case atom.Xmp:
		b.open.closeParagraph()
		b.reopenFormatting()
		b.insertRawText()
	case atom.Textarea, atom.Iframe, atom.Noembed:
		b.insertRawText()
	case atom.Noscript:
		if b.scripting {
			b.insertRawText()
		} else {
			b.openInline()
		}
	case atom.Select:
		if !b.open.close(atom.Select, endsScope) {
			b.openInline()
		}
	case atom.Option, atom.Optgroup:
		b.closeOption()
		b.openInline()
	case atom.Rb, atom.Rtc, atom.Rp, atom.Rt:
		b.closeRubyPart()
		b.openElement()
	case atom.Math, atom.Svg:
		b.reopenFormatting()
		b.openForeign(t.name)
	}
}

// rulesOutFrameset reports whether a start tag shows something, so that no frameset may replace the body.
func rulesOutFrameset(t *token) bool {
	switch t.atom {
	case atom.Applet, atom.Area, atom.Br, atom.Button, atom.Dd, atom.Dt, atom.Embed, atom.Hr, atom.Iframe, atom.Img, atom.Keygen,
		atom.Li, atom.Listing, atom.Marquee, atom.Object, atom.Pre, atom.Select, atom.Table, atom.Textarea, atom.Wbr, atom.Xmp:
		return true
	}
	return t.atom == atom.Input && !t.isHiddenInput()
}

func (t *token) isHiddenInput() bool {
	kind, _ := t.attribute("type")
	return lowerASCII(kind) == "hidden"
}

func (b *builder) hasBody() bool {
	return len(b.open.elements) > 1 && b.open.elements[1].atom == atom.Body
}

// closeListItem closes the item that the current start tag follows.
func (b *builder) closeListItem() {
	i := b.open.search(wholeStack, func(e element) bool {
		return e.is(special) && e.atom != atom.Address && e.atom != atom.Div && e.atom != atom.P
	})
	if open := b.open.elements[i].atom; open == b.token.atom || b.token.atom != atom.Li && (open == atom.Dd || open == atom.Dt) {
		b.open.closeFrom(i)
	}
}

func (b *builder) closeOption() {
	switch {
	case b.open.find(atom.Select, endsScope) < 0:
		if b.open.top().atom == atom.Option {
			b.open.pop()
		}
	case b.token.atom == atom.Option:
		b.open.closeImplied(atom.Optgroup)
	default:
		b.open.closeImplied(0)
	}
}

func (b *builder) closeRubyPart() {
	switch {
	case b.open.find(atom.Ruby, endsScope) < 0:
	case b.token.atom == atom.Rp, b.token.atom == atom.Rt:
		b.open.closeImplied(atom.Rtc)
	default:
		b.open.closeImplied(0)
	}
}

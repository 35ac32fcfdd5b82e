package scan

import "golang.org/x/net/html/atom"

// The HTML parser's groups of elements.

// Outside HTML a name means nothing to these groups, so such elements go by one of two stand-ins.
const (
	htmlHolder   = ^atom.Atom(0) // such as foreignObject
	otherForeign = htmlHolder - 1
)

// breaksOut reports whether a start tag ends any SVG or MathML around it.
func breaksOut(element atom.Atom) bool {
	switch element {
	case atom.B, atom.Big, atom.Blockquote, atom.Body, atom.Br, atom.Center, atom.Code, atom.Dd, atom.Div,
		atom.Dl, atom.Dt, atom.Em, atom.Embed, atom.Head, atom.Hr, atom.I, atom.Img, atom.Li, atom.Listing,
		atom.Menu, atom.Meta, atom.Nobr, atom.Ol, atom.P, atom.Pre, atom.Ruby, atom.S, atom.Small, atom.Span,
		atom.Strong, atom.Strike, atom.Sub, atom.Sup, atom.Table, atom.Tt, atom.U, atom.Ul, atom.Var:
		return true
	}
	return isHeading(element)
}

// isBlock reports whether a start tag ends an open paragraph.
func isBlock(element atom.Atom) bool {
	switch element {
	case atom.Address, atom.Article, atom.Aside, atom.Blockquote, atom.Center, atom.Dd, atom.Details,
		atom.Dialog, atom.Dir, atom.Div, atom.Dl, atom.Dt, atom.Fieldset, atom.Figcaption, atom.Figure,
		atom.Footer, atom.Form, atom.Header, atom.Hgroup, atom.Hr, atom.Li, atom.Listing, atom.Main, atom.Menu,
		atom.Nav, atom.Ol, atom.P, atom.Pre, atom.Search, atom.Section, atom.Summary, atom.Table, atom.Ul, atom.Xmp:
		return true
	}
	return isHeading(element)
}

func isHeading(element atom.Atom) bool {
	switch element {
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		return true
	}
	return false
}

func isTablePart(element atom.Atom) bool {
	switch element {
	case atom.Caption, atom.Colgroup, atom.Tbody, atom.Thead, atom.Tfoot, atom.Tr, atom.Td, atom.Th:
		return true
	}
	return false
}

// isVoid reports whether an element never has content.
func isVoid(element atom.Atom) bool {
	switch element {
	case atom.Area, atom.Base, atom.Basefont, atom.Bgsound, atom.Br, atom.Col, atom.Embed, atom.Frame, atom.Hr,
		atom.Image, atom.Img, atom.Input, atom.Keygen, atom.Link, atom.Meta, atom.Param, atom.Source, atom.Track, atom.Wbr:
		return true
	}
	return false
}

// isFormatting reports whether an element is reopened when something else closes it.
func isFormatting(element atom.Atom) bool {
	switch element {
	case atom.A, atom.B, atom.Big, atom.Code, atom.Em, atom.Font, atom.I, atom.Nobr, atom.S, atom.Small,
		atom.Strike, atom.Strong, atom.Tt, atom.U:
		return true
	}
	return false
}

// confinesFormatting reports whether formatting from outside an element is not reopened in it.
func confinesFormatting(element atom.Atom) bool {
	switch element {
	case atom.Td, atom.Th, atom.Caption, atom.Applet, atom.Marquee, atom.Object, atom.Template:
		return true
	}
	return false
}

// endsScope reports whether tags inside an element cannot close those outside it.
func endsScope(element atom.Atom) bool {
	return element == atom.Table || element == atom.Select || element == htmlHolder || confinesFormatting(element)
}

// isAside reports whether a start tag, though not a block's, leaves closed formatting closed.
func isAside(element atom.Atom) bool {
	switch element {
	case atom.Base, atom.Basefont, atom.Bgsound, atom.Frame, atom.Iframe, atom.Link, atom.Meta, atom.Noembed,
		atom.Noframes, atom.Noscript, atom.Param, atom.Rb, atom.Rp, atom.Rt, atom.Rtc, atom.Script, atom.Source,
		atom.Style, atom.Template, atom.Textarea, atom.Title, atom.Track:
		return true
	}
	return false
}

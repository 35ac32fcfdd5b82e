package content

import (
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// Rules overrule the choice of content. Either may be nil.
type Rules struct {
	// Keep matches the elements that are the content. A page with none is judged as usual.
	Keep func(*html.Node) bool
	// Drop matches the elements to leave out.
	Drop func(*html.Node) bool
}

func (r Rules) drops(n *html.Node) bool { return r.Drop != nil && r.Drop(n) }

// named returns the outline of what Keep matches, or nil.
func (r Rules) named(doc *html.Node) *node {
	if r.Keep == nil {
		return nil
	}
	b := builder{rules: r}
	root := b.node(atom.Div, doc, nil)
	tail := &root.first
	var visit func(*html.Node)
	visit = func(from *html.Node) {
		for src := range from.ChildNodes() {
			switch {
			case src.Type != html.ElementNode || r.drops(src):
			case r.Keep(src):
				n := b.node(atom.Div, src, root)
				b.fill(n, &n.first, src)
				n.total()
				*tail, tail = n, &n.next
			default:
				visit(src)
			}
		}
	}
	if visit(doc); root.first == nil {
		return nil
	}
	root.total()
	return root
}

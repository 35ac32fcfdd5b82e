package content

import (
	"golang.org/x/net/html"
)

// slots holds the children of the shadow host that is being read, until a slot shows them.
type slots struct {
	assigned map[string][]*html.Node
	outer    *slots // those of the host that this one lies in
}

// isShadowRoot reports whether a template is what its parent shows in place of its other children.
func isShadowRoot(n *html.Node) bool {
	return attr(n, "shadowrootmode") != "" || attr(n, "shadowroot") != ""
}

// fillShadow adds a shadow root, with the siblings after it in its slots. Servers write it first; whatever
// comes before it has been added where it stands.
func (b *builder) fillShadow(at *cursor, shadow *html.Node) {
	outer := b.slots
	b.slots = slots{map[string][]*html.Node{}, &outer}
	for c := shadow.NextSibling; c != nil; c = c.NextSibling {
		name := attr(c, "slot")
		b.slots.assigned[name] = append(b.slots.assigned[name], c)
	}
	b.fill(at, shadow)
	b.slots = outer
}

func (b *builder) fillSlot(at *cursor, slot *html.Node) {
	inner, name := b.slots, attr(slot, "name")
	assigned := inner.assigned[name]
	if assigned == nil || b.depth >= maxDepth {
		b.fill(at, slot)
		return
	}
	delete(inner.assigned, name)
	b.slots = *inner.outer
	for _, c := range assigned {
		b.add(at, c)
	}
	b.slots = inner
}

package content

import "golang.org/x/net/html"

// Rules overrule the choice of content. Either may be nil.
type Rules struct {
	// Keep matches the elements that are the content. A page with none is judged as usual.
	Keep func(*html.Node) bool
	// Drop matches the elements to leave out.
	Drop func(*html.Node) bool
}

func (r Rules) drops(n *html.Node) bool { return r.Drop != nil && r.Drop(n) }

// appendKept appends the outermost elements below n that Keep matches.
func (r Rules) appendKept(kept []*html.Node, n *html.Node) []*html.Node {
	for c := n.FirstChild; c != nil && r.Keep != nil; c = c.NextSibling {
		switch {
		case c.Type != html.ElementNode:
		case r.Keep(c) && r.drops(c):
			kept = append(kept, &html.Node{Type: html.ElementNode}) // it is named, though nothing of it is left
		case r.Keep(c):
			kept = append(kept, c)
		case !r.drops(c):
			kept = r.appendKept(kept, c)
		}
	}
	return kept
}

package selector

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// CSS is a compiled list of CSS selectors.
type CSS struct {
	list list
	// self and siblings say where a match may lie besides below the scope: the
	// scope itself, and within so many of the elements that follow it.
	self     bool
	siblings int
}

// A list matches if any of its chains does.
type list []chain

// A chain is compounds with combinators between them.
type chain []compound

// A compound is all that is asked of one element.
type compound struct {
	// combinator relates the element to that of the compound before: ' ', '>', '+' or '~'.
	combinator byte
	name       string // "" for any
	isScope    bool
	tests      []test
}

type test func(*search, *html.Node) bool

type search struct {
	*Limit
	scope *html.Node
}

// Match reports whether a node matches, with the root element as the scope.
func (c *CSS) Match(n *html.Node) bool {
	return n.Type == html.ElementNode && c.list.matches(&search{Limit: new(Limit)}, n)
}

// Select implements [Selector].
func (c *CSS) Select(scope *html.Node, limit *Limit, found func(Match) bool) error {
	s := &search{limit, scope}
	visit := func(n *html.Node) bool { return !c.list.matches(s, n) || found(Match{Node: n}) }
	more := (!c.self || scope.Type != html.ElementNode || visit(scope)) && s.below(scope, visit)
	for n, left := nextElement(scope), c.siblings; more && n != nil && left > 0; n, left = nextElement(n), left-1 {
		more = s.step() && visit(n) && s.below(n, visit)
	}
	return limit.err()
}

// below visits the elements within n in document order, and reports whether it came to their end.
func (s *search) below(n *html.Node, visit func(*html.Node) bool) bool {
	for c := n.FirstChild; c != nil; c = c.NextSibling {
		if c.Type == html.ElementNode && (!s.step() || !visit(c) || !s.below(c, visit)) {
			return false
		}
	}
	return true
}

func (s *search) isScope(n *html.Node) bool {
	if s.scope == nil || s.scope.Type == html.DocumentNode {
		return n.Parent != nil && n.Parent.Type == html.DocumentNode
	}
	return n == s.scope
}

func (l list) matches(s *search, n *html.Node) bool {
	for _, c := range l {
		if matched, _ := c.endsAt(s, n); matched {
			return true
		}
	}
	return false
}

func (c *compound) matches(s *search, n *html.Node) bool {
	if c.name != "" && (len(c.name) != len(n.Data) || !strings.EqualFold(c.name, n.Data)) || c.isScope && !s.isScope(n) {
		return false
	}
	for _, passes := range c.tests {
		if !passes(s, n) {
			return false
		}
	}
	return true
}

// endsAt matches from right to left. Hopeless says that no sibling or ancestor of n
// can match either, which keeps "div div div p" from trying every choice of ancestors.
func (c chain) endsAt(s *search, n *html.Node) (matched, hopeless bool) {
	last, rest := &c[len(c)-1], c[:len(c)-1]
	if matched = last.matches(s, n); !matched || len(rest) == 0 {
		return matched, false
	}
	back := previousElement
	if last.goesDown() {
		back = parentElement
	}
	for n = back(n); n != nil && s.step(); n = back(n) {
		if matched, hopeless = rest.endsAt(s, n); matched || hopeless || last.takesOneStep() {
			return matched, hopeless
		}
	}
	return false, last.goesDown()
}

// leadsFrom matches from left to right, as :has does: the first compound's combinator relates it to n.
func (c chain) leadsFrom(s *search, n *html.Node) bool {
	if len(c) == 0 {
		return true
	}
	first := &c[0]
	fails := func(n *html.Node) bool { return !first.matches(s, n) || !c[1:].leadsFrom(s, n) }
	next := n.NextSibling
	switch first.combinator {
	case ' ':
		return !s.below(n, fails) && !s.passed
	case '+':
		next = nextElement(n)
		return next != nil && !fails(next)
	case '>':
		next = n.FirstChild
	}
	for ; next != nil && s.step(); next = next.NextSibling {
		if next.Type == html.ElementNode && !fails(next) {
			return true
		}
	}
	return false
}

func (l list) leadsFrom(s *search, n *html.Node) bool {
	return slices.ContainsFunc(l, func(c chain) bool { return c.leadsFrom(s, n) })
}

func (c *compound) goesDown() bool     { return c.combinator == ' ' || c.combinator == '>' }
func (c *compound) takesOneStep() bool { return c.combinator == '>' || c.combinator == '+' }

func parentElement(n *html.Node) *html.Node {
	if n = n.Parent; n != nil && n.Type == html.ElementNode {
		return n
	}
	return nil
}

func previousElement(n *html.Node) *html.Node {
	for n = n.PrevSibling; n != nil && n.Type != html.ElementNode; {
		n = n.PrevSibling
	}
	return n
}

func nextElement(n *html.Node) *html.Node {
	for n = n.NextSibling; n != nil && n.Type != html.ElementNode; {
		n = n.NextSibling
	}
	return n
}

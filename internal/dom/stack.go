package dom

import (
	"slices"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// An element is an open node.
type element struct {
	node   *html.Node
	atom   atom.Atom // zero outside HTML, where a name means nothing to HTML's rules
	traits traits
}

func (e element) is(t traits) bool { return e.traits&t != 0 }

// A stack is the standard's stack of open elements. Its searches return an index, or -1.
type stack struct {
	elements []element
	budget   *budget
}

func (s *stack) top() element { return s.elements[len(s.elements)-1] }

func (s *stack) push(e element) {
	if s.elements = append(s.elements, e); len(s.elements) > maxDepth {
		s.budget.tooDeep = true
	}
}

func (s *stack) pop() { s.elements = s.elements[:len(s.elements)-1] }

// closeFrom pops the element at i, and all inside it.
func (s *stack) closeFrom(i int) { s.elements = s.elements[:i] }

func (s *stack) remove(i int) { s.elements = slices.Delete(s.elements, i, i+1) }

// search returns the innermost element that matches, unless one that ends the scope comes first.
func (s *stack) search(scope traits, matches func(element) bool) int {
	for i := len(s.elements) - 1; i >= 0; i-- {
		s.budget.steps++
		if e := s.elements[i]; matches(e) {
			return i
		} else if e.is(scope) {
			break
		}
	}
	return -1
}

// wholeStack is the scope that nothing ends.
const wholeStack traits = 0

func (s *stack) find(name atom.Atom, scope traits) int {
	return s.search(scope, func(e element) bool { return e.atom == name })
}

func (s *stack) findAny(t, scope traits) int {
	return s.search(scope, func(e element) bool { return e.is(t) })
}

func (s *stack) findNode(n *html.Node, scope traits) int {
	return s.search(scope, func(e element) bool { return e.node == n })
}

// close pops up to and including the named element, if it is in scope.
func (s *stack) close(name atom.Atom, scope traits) bool {
	i := s.find(name, scope)
	if i >= 0 {
		s.closeFrom(i)
	}
	return i >= 0
}

func (s *stack) closeParagraph() bool { return s.close(atom.P, endsScope|endsButtonScope) }

// closeImplied pops the elements that need no end tag, up to one named except.
func (s *stack) closeImplied(except atom.Atom) {
	for s.top().is(impliedEnd) && s.top().atom != except {
		s.pop()
	}
}

// Package selector finds nodes in HTML and XML trees, by CSS or XPath.
//
// Cascadia tests an element's class, attributes and position. The combinators and the
// pseudo-classes that hold selectors are ours, since it has no :is, :scope or relative :has.
package selector

import (
	"errors"
	"regexp"
	"strings"
	"time"

	"golang.org/x/net/html"
)

// XPathPrefix starts a selector that is XPath.
const XPathPrefix = "xpath:"

// A Selector may be used concurrently.
type Selector interface {
	// Select passes on what matches from scope, in document order, until found returns false.
	Select(scope *html.Node, limit *Limit, found func(Match) bool) error
}

// A Match is a node. From XPath it may also be a node's attribute, or a value with no node.
type Match struct {
	Node      *html.Node
	Attribute string
	// Value is set unless the match is the node itself.
	Value string
}

// Compile reads CSS, or XPath behind [XPathPrefix].
func Compile(text string) (Selector, error) {
	if expression, ok := strings.CutPrefix(strings.TrimSpace(text), XPathPrefix); ok {
		return compileXPath(expression)
	}
	return CompileCSS(text)
}

var (
	predicate    = regexp.MustCompile(`\[[^\[\]]*\]`)
	absolutePath = regexp.MustCompile(`^\s*` + XPathPrefix + `\s*/(?:[\w/@:.()-]|/\*)*$`)
)

// IsAbsolute reports whether a selector is plainly a path from the root, which finds the same from any scope.
func IsAbsolute(text string) bool {
	for predicate.MatchString(text) {
		text = predicate.ReplaceAllString(text, "")
	}
	return absolutePath.MatchString(text)
}

// ErrLate is what [Selector.Select] returns once its Limit has passed.
var ErrLate = errors.New("the selectors took too long")

// A Limit ends searches at a time, since a short selector can be quadratic or
// worse in a page's size. It is for one goroutine. The zero value is no limit.
type Limit struct {
	Deadline time.Time

	steps  int
	passed bool
}

// clockEvery is how many steps are taken between looks at the clock.
const clockEvery = 64

// step reports whether the search may go on.
func (l *Limit) step() bool {
	if l.steps++; l.steps%clockEvery == 0 {
		l.check()
	}
	return !l.passed
}

func (l *Limit) check() { l.passed = !l.Deadline.IsZero() && time.Now().After(l.Deadline) }

func (l *Limit) err() error {
	if l.passed {
		return ErrLate
	}
	return nil
}
